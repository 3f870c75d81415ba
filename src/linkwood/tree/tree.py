"""The hierarchy as users see it. Each method checks its arguments, then passes over the merges."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from linkwood.runtime.jit import frozen
from linkwood.space.base import Space
from linkwood.tree import cuts, layout
from linkwood.tree.merges import Merges


class Tree:
    """A hierarchy of `n` rows, made by `linkwood.cluster` and its relatives.

    Attributes
    ----------
    n : int
        The number of rows.
    heights : ndarray of shape (n - 1,)
        The merges' heights, in merge order. Pieces that no edge connects join last, at infinity.
    names : list of str, or None
        The rows' names.
    pairs : ndarray of shape (n - 1, 2), or None
        For trees built on a spanning tree, the two rows whose distance made each merge; −1 where
        pieces join.
    method, metric : str
        How the tree was made.
    parameters : dict
        The metric's parameters, given or fitted, such as `p`, `V`, `VI` and `w`.
    metadata : dict
        Yours to fill with anything that JSON can hold; `save` keeps it.
    """

    def __init__(
        self,
        merges: Merges,
        *,
        method: str,
        metric: str | Callable[..., float],
        names: list[str] | None = None,
        pairs: np.ndarray | None = None,
        joinable: bool = False,
        parameters: dict[str, Any] | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        """`merges` is trusted. `joinable`: distances chose the order in which pieces join."""
        self.merges = Merges(*map(frozen, merges))
        self.n, self.heights = len(merges.heights) + 1, self.merges.heights
        self.method, self.names = method, names
        self.measure: str | Callable[..., float] | None = metric
        """The metric's name or function; None once a function was lost by saving."""
        self.metric = metric if isinstance(metric, str) else getattr(metric, "__name__", "function")
        self.parameters, self.metadata = parameters or {}, metadata or {}
        self.pairs = None if pairs is None else frozen(pairs)
        self.joinable = joinable

    @functools.cached_property
    def linkage(self) -> np.ndarray:
        """SciPy's linkage matrix, of shape (n - 1, 4): two children, the height and the size."""
        matrix = np.empty((self.n - 1, 4))
        matrix[:, :2], matrix[:, 2], matrix[:, 3] = self.merges
        return matrix

    @property
    def n_components(self) -> int:
        """The number of pieces that no edge connects."""
        return 1 + int(np.count_nonzero(self.heights == np.inf))

    def cut(self, k: Any = None, *, height: Any = None) -> np.ndarray:
        """Flat clusters, numbered from 0 by first appearance.

        Parameters
        ----------
        k : int or list of int
            Exactly this many clusters, by undoing the last k − 1 merges. Warns if a tie decided.
        height : float or list of float
            Make the merges up to and including this height. Where heights invert, a subtree counts
            by its highest merge.

        Returns
        -------
        ndarray of shape (n,), or (n, cuts) for a list

        Examples
        --------
        >>> import linkwood as lw
        >>> lw.cluster([[1], [2], [4], [8], [11], [12]]).cut(k=2).tolist()
        [0, 0, 0, 1, 1, 1]
        """
        if (k is None) == (height is None):
            raise ValueError("give either k or height")
        wanted = height if k is None else k
        if np.ndim(wanted) == 0:
            return self._cut(wanted, k is None)
        labels = np.empty((self.n, len(wanted)), np.int64)
        for column, each in enumerate(wanted):
            labels[:, column] = self._cut(each, k is None)
        return labels

    def _cut(self, level: Any, by_height: bool) -> np.ndarray:
        if by_height:
            kept = cuts.kept_by_height(self.merges, level)
        else:
            kept = cuts.kept_by_count(self.merges, level, self.joinable)
        return cuts.labels_of(self.merges, kept)

    def order(self) -> np.ndarray:
        """The rows from left to right, as a dendrogram shows them."""
        return layout.layout(self.merges).order

    def plot(self, k: int | None = None, **options: Any) -> Any:
        """Draw the dendrogram; see `linkwood.plots.dendrogram.plot_dendrogram`."""
        from linkwood.plots.dendrogram import plot_dendrogram

        return plot_dendrogram(self, k, **options)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.linkage, dtype, copy=copy)

    def __repr__(self) -> str:
        real = self.heights[self.heights < np.inf]
        heights = f", heights {real.min():.6g} to {real.max():.6g}" if len(real) else ""
        pieces = f", {self.n_components:,} pieces" if self.n_components > 1 else ""
        return f"Tree({self.n:,} rows, {self.method}, {self.metric}{heights}{pieces})"


def tree_of(
    space: Space,
    merges: Merges,
    method: str,
    pairs: np.ndarray | None = None,
    joinable: bool = False,
) -> Tree:
    """The Tree of `merges` among the rows of `space`, with its names, metric and parameters."""
    return Tree(
        merges,
        method=method,
        metric=space.metric,
        names=space.names,
        pairs=pairs,
        joinable=joinable,
        parameters=space.parameters,
    )
