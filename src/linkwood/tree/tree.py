"""The hierarchy as users see it. Each method checks its arguments, then calls one module."""

import functools
import os
import pickle
from collections.abc import Callable
from typing import Any

import numpy as np

from linkwood.runtime.atomic import replacing
from linkwood.runtime.jit import frozen
from linkwood.runtime.jobs import Job, whole_number
from linkwood.space.base import Space
from linkwood.space.inputs import as_space
from linkwood.tree import chains, cophenetic, cuts, explanation, layout, newick, ordering
from linkwood.tree.items import Items
from linkwood.tree.merges import Merges, as_linkage
from linkwood.tree.suggestions import suggest
from linkwood.tree.summary import summary

_SAVED = ("method", "metric", "joinable", "names", "metadata")


class Tree:
    """A hierarchy of `n` rows, made by `linkwood.cluster` and its relatives.

    An *item* is a row's name, as text, or its number. Tables are pandas frames. A method that takes
    `data` wants the rows that the tree was built from, and measures them under the tree's metric
    and parameters. Its `options` are `threads`, `progress`, and another `metric` with parameters.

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
        self.joinable = bool(joinable)

    @functools.cached_property
    def linkage(self) -> np.ndarray:
        """SciPy's linkage matrix, of shape (n - 1, 4): two children, the height and the size."""
        return as_linkage(self.merges)

    @property
    def n_components(self) -> int:
        """The number of pieces that no edge connects."""
        return 1 + int(np.count_nonzero(self.heights == np.inf))

    def cut(self, k: Any = None, *, height: Any = None, min_size: int = 1) -> np.ndarray:
        """Flat clusters, numbered from 0 by first appearance.

        Parameters
        ----------
        k : int or list of int
            Exactly this many clusters, by undoing the last k − 1 merges. Warns if a tie decided.
        height : float or list of float
            Make the merges up to and including this height. Where heights invert, a subtree counts
            by its highest merge.
        min_size : int
            After the cut, clusters of fewer rows become noise, with the label −1.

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
        wanted, min_size = height if k is None else k, whole_number("min_size", min_size)
        if np.ndim(wanted) == 0:
            return self._cut(wanted, k is None, min_size)
        labels = np.empty((self.n, len(wanted)), np.int64)
        for column, each in enumerate(wanted):
            labels[:, column] = self._cut(each, k is None, min_size)
        return labels

    def _cut(self, level: Any, by_height: bool, min_size: int) -> np.ndarray:
        if by_height:
            kept = cuts.kept_by_height(self.merges, level)
        else:
            kept = cuts.kept_by_count(self.merges, level, self.joinable)
        labels = cuts.labels_of(self.merges, kept)
        return labels if min_size == 1 else cuts.without_small(labels, min_size)

    def suggest(self, count: int = 3, *, min_size: int | None = None) -> Any:
        """The `count` cuts that hold over the widest ranges of heights, the widest first.

        From `low` up to `high`, the same `clusters` have at least `min_size` rows (default: √n / 2,
        at least 2). ``cut(height=height, min_size=min_size)`` gives them, with the least `noise`.

        Examples
        --------
        >>> import linkwood as lw
        >>> lw.cluster([[0], [1], [2], [7], [8], [9], [30]]).suggest()
           clusters  height  low  high  noise  min_size
        0         2     3.0  1.0   5.0      1         2
        """
        return suggest(self.merges, whole_number("count", count), _optional("min_size", min_size))

    def explain(
        self, data: Any = None, *, steps: bool = False, last: int | None = None, **options: Any
    ) -> Any:
        """The merges as a table: who merged, how high, by which pair, and whether a tie decided.

        Parameters
        ----------
        data : optional
            Also find the ties that leave no trace in the heights. Single linkage has none; for
            other methods this takes quadratic time and memory.
        steps : bool
            Return a list of steps in place of the table, each with the `distances` between the
            clusters before its merge. It prints as a worked example. Needs `data`; at most 30 rows.
        last : int, optional
            Only this many merges, from the top of the tree.

        Examples
        --------
        >>> import linkwood as lw
        >>> lw.cluster([[0], [3], [4]]).explain().loc[2].tolist()[:2]
        ['0', '{1, 2}']
        """
        last, made = _optional("last", last), (self.merges, self.pairs, self._items)
        if data is None and (steps or options):
            raise ValueError(f"{next(iter(options), 'steps')} needs the tree's data as well")
        with _job(options):
            space = None if data is None else self._space(data, **options)
            if steps and space is not None:
                return explanation.step_by_step(*made, self.method, space, last)
            return explanation.table(*made, explanation.ties(self.merges, self.method, space), last)

    def path(self, a: Any, b: Any) -> Any:
        """The chain of nearest pairs from item `a` to item `b`, with its `longest` link marked.

        Examples
        --------
        >>> import linkwood as lw
        >>> lw.cluster([[0], [3], [4]]).path(0, 2)
           from  to  distance  step  longest
        0     0   1       3.0     2     True
        1     1   2       1.0     1    False
        """
        items = self._items
        return chains.path(self.merges, self._pairs("path"), items, items.row(a), items.row(b))

    def bridges(self, *, min_size: int | None = None) -> Any:
        """The few items that hold groups of `min_size` rows together (default: √n, at least 3).

        A bridge lies on the chain between two groups, and `joined` its own at no less than half the
        `height` at which they merge, and twice that at which its own formed.

        Examples
        --------
        >>> import linkwood as lw
        >>> lw.cluster([[0], [1], [2], [6], [10], [11], [12]]).bridges()["item"].tolist()
        [3]
        """
        min_size = _optional("min_size", min_size)
        return chains.bridges(self.merges, self._pairs("bridges"), self._items, min_size)

    def cophenetic(self, a: Any, b: Any) -> Any:
        """The height at which two items first share a cluster. Arrays of items broadcast.

        Examples
        --------
        >>> import linkwood as lw
        >>> lw.cluster([[0], [3], [4]]).cophenetic(1, [0, 1, 2]).tolist()
        [3.0, 0.0, 1.0]
        """
        heights = cophenetic.meeting_heights(self._spines, self._items.rows(a), self._items.rows(b))
        return heights if heights.ndim else float(heights)

    def cophenetic_correlation(self, data: Any, **options: Any) -> float:
        """Pearson's r between all distances and their cophenetic heights, in linear memory.

        Examples
        --------
        >>> import linkwood as lw
        >>> points = [[0], [3], [4]]
        >>> round(lw.cluster(points).cophenetic_correlation(points), 3)
        0.945
        """
        with _job(options):
            return cophenetic.correlation(self.merges, self._space(data, **options))

    def summary(self, labels: Any, data: Any, **options: Any) -> Any:
        """Each cluster's `size`, `medoid`, `diameter`, and `gap` to its `nearest` other cluster.

        A diameter far above the gap is the mark of chaining. Noise, −1, takes no part.

        Examples
        --------
        >>> import linkwood as lw
        >>> points = [[1], [2], [4], [8], [11], [12]]
        >>> tree = lw.cluster(points)
        >>> tree.summary(tree.cut(k=2), points)["medoid"].tolist()
        [1, 4]
        """
        with _job(options):
            return summary(self._space(data, **options), self._items, labels)

    def order(self) -> np.ndarray:
        """The rows from left to right, as a dendrogram shows them."""
        return layout.layout(self.merges).order

    def reorder(self, data: Any, **options: Any) -> "Tree":
        """A copy whose `order` has the least possible total distance between neighbours.

        It takes 8 n² bytes and at most cubic time.

        Examples
        --------
        >>> import linkwood as lw
        >>> points = [[0], [4], [3]]
        >>> lw.cluster(points).reorder(points).order().tolist()
        [0, 2, 1]
        """
        with _job(options):
            merges = ordering.optimal_order(self.merges, self._space(data, **options))
        tree = Tree.__new__(Tree)
        tree.__setstate__(self._state() | {"merges": merges, "metadata": dict(self.metadata)})
        return tree

    def to_newick(self, path: str | os.PathLike[str] | None = None, *, halve: bool = False) -> str:
        """Newick text, with one line for each piece. It is also written to `path`, if given.

        A branch is as long as its ends differ in height, so each leaf lies a merge's height below
        that merge. With `halve`, the way between two leaves is their cophenetic height.

        Examples
        --------
        >>> import linkwood as lw
        >>> lw.cluster([[0], [3], [4]]).to_newick().strip()
        '(0:3.0,(1:1.0,2:1.0):2.0);'
        """
        text = newick.newick(self.merges, self.names, halve)
        if path is not None:
            with replacing(path) as temporary:
                temporary.write_text(text, "utf-8")
        return text

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write all of the tree, for `linkwood.load`; of a metric that is a function, its name."""
        from linkwood.tree import saving

        named = isinstance(self.measure, str)
        header = {field: getattr(self, field) for field in _SAVED} | {"function": not named}
        parameters = self.parameters if named else {}
        saving.write(path, saving.Contents(self.merges, self.pairs, parameters, header))

    def plot(self, k: int | None = None, **options: Any) -> Any:
        """Draw the dendrogram; see `linkwood.plots.dendrogram.plot_dendrogram`."""
        from linkwood.plots.dendrogram import plot_dendrogram

        return plot_dendrogram(self, k, **options)

    @functools.cached_property
    def _items(self) -> Items:
        return Items(self.n, self.names)

    @functools.cached_property
    def _spines(self) -> Any:
        return cophenetic.spines_of(self.merges)

    def _pairs(self, query: str) -> np.ndarray:
        if self.pairs is None:
            raise ValueError(
                f"{query} follows the nearest pairs that made the merges, and this {self.method} "
                'tree has none; cluster with method="single"'
            )
        return self.pairs

    def _space(self, data: Any, metric: Any = None, **parameters: Any) -> Space:
        if metric is None and not isinstance(data, Space):
            if self.measure is None:
                raise ValueError(f"the function {self.metric} was not saved; pass it as metric=")
            metric, parameters = self.measure, self.parameters | parameters
        space = as_space(data, metric, **parameters)
        self._items.require_same(space)
        return space

    def _state(self) -> dict[str, Any]:
        cached = ("linkage", "_items", "_spines", "heights")
        return {name: value for name, value in vars(self).items() if name not in cached}

    def __getstate__(self) -> dict[str, Any]:
        """A function that can't be pickled, such as a lambda, is left out as `save` leaves it."""
        try:
            pickle.dumps(self.measure)
        except (pickle.PicklingError, AttributeError, TypeError):
            return self._state() | {"measure": None, "parameters": {}}
        return self._state()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.merges = Merges(*map(frozen, self.merges))
        self.heights = self.merges.heights
        self.pairs = None if self.pairs is None else frozen(self.pairs)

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


def load(path: str | os.PathLike[str]) -> Tree:
    """Read a file that `Tree.save` wrote. A damaged or newer one raises ValueError.

    Examples
    --------
    >>> import linkwood as lw, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     lw.cluster([[0], [3], [4]]).save(f"{folder}/three.tree")
    ...     lw.load(f"{folder}/three.tree")
    Tree(3 rows, single, euclidean, heights 1 to 3)
    """
    from linkwood.tree import saving

    merges, pairs, parameters, header = saving.read(path)
    tree = Tree(
        merges, pairs=pairs, parameters=parameters, **{each: header[each] for each in _SAVED}
    )
    tree.measure = None if header["function"] else tree.metric
    return tree


def _job(options: dict[str, Any]) -> Job:
    """Take the job's options out, which leaves the metric's."""
    return Job(options.pop("threads", None), options.pop("progress", None))


def _optional(name: str, value: Any) -> int | None:
    return None if value is None else whole_number(name, value)
