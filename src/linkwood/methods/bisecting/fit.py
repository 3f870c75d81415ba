"""The result of bisecting k-means."""

import functools
from typing import Any

import numpy as np

from linkwood.methods.bisecting.divide import Splits
from linkwood.methods.bisecting.passes import upper_side
from linkwood.methods.bisecting.rows import Plane, as_rows
from linkwood.runtime.jobs import Job
from linkwood.space.inputs import matching_table
from linkwood.space.prepare import finite
from linkwood.space.tables import Table
from linkwood.tree.merges import link
from linkwood.tree.tree import Tree


class BisectFit:
    """Clusters made by `linkwood.bisect`, and the splits behind them. It keeps no copy of the data.

    Attributes
    ----------
    labels : ndarray of shape (n,)
        Each row's cluster, numbered from 0 by first appearance.
    centers : ndarray of shape (n_clusters, d)
        The clusters' weighted means.
    inertia : float
        The weighted sum of squared distances from the rows to their centres.
    n_clusters : int
    splits : Splits
        Which node each split divided, and every node's size, inertia, centre and label.
    names : list of str, or None
        The rows' names.
    """

    def __init__(
        self, table: Table, labels: np.ndarray, splits: Splits, planes: list[Plane], exponent: int
    ) -> None:
        """`planes` divide the data times 2 ** -exponent."""
        finals = np.argsort(splits.labels)[len(splits.parents) :]
        self.labels, self.splits, self.names = labels, splits, table.names
        self.n_clusters, self.centers = len(finals), splits.centers[finals]
        self.inertia = float(splits.inertias[finals].sum())
        self._planes, self._exponent, self._columns = planes, exponent, table.columns

    @functools.cached_property
    def tree(self) -> Tree:
        """The splits, undone from the last, each at the sum of squares of the cluster it divided.

        The rows of a final cluster join at height 0, and ``tree.cut(k=j)`` gives the clusters as
        they stood after j − 1 splits.
        """
        labels, parents, n = self.labels, self.splits.parents, len(self.labels)
        is_first = np.diff(np.maximum.accumulate(labels), prepend=-1) > 0
        firsts, others = np.flatnonzero(is_first), np.flatnonzero(~is_first)
        rows = firsts[self.splits.labels]
        for split in reversed(range(len(parents))):
            rows[parents[split]] = rows[2 * split + 1]
        within = np.column_stack([firsts[labels[others]], others])
        pairs = np.concatenate([within, rows[1:].reshape(-1, 2)[::-1]])
        heights = np.concatenate([np.zeros(len(others)), self.splits.inertias[parents[::-1]]])
        return Tree(
            link(n, pairs, heights), method="bisecting", metric="euclidean", names=self.names
        )

    def predict(
        self, new: Any, *, threads: int | None = None, progress: bool | None = None
    ) -> np.ndarray:
        """The cluster of each new row, found by following the splits from the first.

        The rows of the fit get their own labels. A frame's columns are matched by name.

        Examples
        --------
        >>> import linkwood as lw
        >>> lw.bisect([[0], [2], [20], [22]], 2).predict([[19], [5]]).tolist()
        [1, 0]
        """
        with Job(threads, progress):
            table = matching_table(Table(self.centers, None, self._columns), new)
            values = finite(table)[0]
            if self._exponent:
                with np.errstate(over="ignore"):
                    values = np.ldexp(values, -self._exponent)
                table.refuse(np.abs(values) > 2.0**1000, "it is too far beyond the fit's scale")
            rows, n = as_rows(table.values, values), table.values.shape[0]
            reached = {0: np.arange(n)}
            for split, parent in enumerate(self.splits.parents.tolist()):
                if len(members := reached.pop(parent, np.empty(0, np.int64))):
                    upper = upper_side(rows, members, self._planes[split])
                    reached[2 * split + 1] = members.compress(~upper)
                    reached[2 * split + 2] = members.compress(upper)
            labels = np.empty(n, np.int64)
            for node, members in reached.items():
                labels[members] = self.splits.labels[node]
            return labels

    def plot(self, **options: Any) -> Any:
        """Draw the tree of splits; see `linkwood.plots.fits.plot_splits`."""
        from linkwood.plots.fits import plot_splits

        return plot_splits(self, **options)

    def __repr__(self) -> str:
        clusters = f"{self.n_clusters:,} cluster{'s' * (self.n_clusters != 1)}"
        return f"BisectFit({len(self.labels):,} rows, {clusters}, inertia {self.inertia:.6g})"
