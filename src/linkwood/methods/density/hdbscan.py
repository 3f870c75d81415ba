"""HDBSCAN (Campello, Moulavi and Sander, 2013): from the forest to a fit, and the fit itself."""

import dataclasses
import functools
from typing import Any

import numpy as np

from linkwood.methods.density.condensed import Condensed, condense
from linkwood.methods.density.prediction import attach
from linkwood.methods.density.reachability import Hierarchy
from linkwood.methods.density.selection import Selection, chosen_by_exit, lowest_ends, root_reach
from linkwood.runtime.jobs import Job, whole_number
from linkwood.search.cores import SLACK
from linkwood.tree.cuts import NOISE, by_first_appearance
from linkwood.tree.medoids import medoids


class HdbscanFit:
    """The result of `linkwood.hdbscan`. Scores are computed when they are first read.

    Attributes
    ----------
    labels : ndarray of shape (n,)
        Clusters, numbered from 0 by first appearance; noise is −1.
    n_clusters : int
    core_distances : ndarray of shape (n,)
        How far each row must reach to gather `min_samples`; infinite if it never does.
    names : list of str, or None
        The rows' names.
    tree : Tree
        The single-linkage hierarchy under mutual reachability.
    condensed : Condensed
        The condensed tree as flat arrays.
    selection : Selection
        The options that `select` can change.
    """

    def __init__(
        self, hierarchy: Hierarchy, selection: Selection, condensed: Condensed | None = None
    ) -> None:
        self._hierarchy, self.selection = hierarchy, selection
        self.tree, self.names = hierarchy.tree, hierarchy.tree.names
        self.core_distances = hierarchy.cores
        self.condensed = condensed or condense(
            hierarchy.tree.merges,
            selection.min_cluster_size,
            hierarchy.density.weights,
            hierarchy.cores,
        )
        self._owners = chosen_by_exit(self.condensed, selection)
        self.labels = self._labels()
        self.n_clusters = int(self.labels.max()) + 1

    def _labels(self) -> np.ndarray:
        """Anew, since the user may have changed `labels`."""
        return by_first_appearance(self._owners.take(self.condensed.exits))

    @functools.cached_property
    def chosen(self) -> np.ndarray:
        """For each label, its cluster in `condensed`."""
        chosen = np.empty(self.n_clusters + 1, np.int64)
        chosen[self._labels()] = self._owners.take(self.condensed.exits)
        return chosen[:-1]

    @functools.cached_property
    def probabilities(self) -> np.ndarray:
        """Each row's strength of membership, from 0 (noise) to 1 (it stays to its cluster's end).

        It is the height at which its cluster ends over the height at which the row leaves it.
        """
        tree, members = self.condensed, self._owners != NOISE
        ratios = np.zeros(len(members))
        heights = np.maximum(tree.exit_heights, ends := tree.ends.take(self._owners))
        return np.divide(ends, heights, out=ratios, where=members).take(tree.exits)

    @functools.cached_property
    def outlier_scores(self) -> np.ndarray:
        """Each row's GLOSH score, from 0 to 1 (Campello, Moulavi, Zimek and Sander, 2015).

        It is 1 − the lowest height in the last cluster that the row is in, descendants included,
        over the height at which the row leaves. It doesn't depend on which clusters are chosen.
        """
        tree = self.condensed
        peaks, heights = lowest_ends(tree).take(tree.exit_clusters), tree.exit_heights
        ratios = np.divide(peaks, heights, out=np.zeros(len(peaks)), where=heights < np.inf)
        return (1 - ratios).take(tree.exits)

    @functools.cached_property
    def persistence(self) -> np.ndarray:
        """Each cluster's stability, from 0 to 1.

        It would be 1 if all its rows lasted from an infinite height to the lowest of any cluster.
        """
        tree, chosen = self.condensed, self.chosen
        sizes = np.bincount(self._owners + 1, tree.exit_sizes, len(tree.sizes) + 1)[chosen + 1]
        most = sizes * (tree.unit / tree.ends.min())
        return np.minimum(tree.stabilities[chosen] / most, 1.0)

    @functools.cached_property
    def medoids(self) -> np.ndarray:
        """For each label, the row with the least weighted sum of distances to its cluster."""
        with Job():
            return medoids(self._hierarchy.space(), self._labels(), self._hierarchy.density.weights)

    def select(self, **options: Any) -> "HdbscanFit":
        """Another fit from the same hierarchy, without searching again. `min_samples` stays.

        Parameters
        ----------
        **options
            Any of `min_cluster_size`, `cluster_selection_method`, `cluster_selection_epsilon`,
            `max_cluster_size` and `allow_single_cluster`. The others stay as they are.

        Examples
        --------
        >>> import linkwood as lw
        >>> fit = lw.hdbscan([[0], [1], [4], [5], [20], [21], [22], [23]], 2)
        >>> fit.labels.tolist()
        [0, 0, 1, 1, 2, 2, 2, 2]
        >>> fit.select(min_cluster_size=4).labels.tolist()
        [0, 0, 0, 0, 1, 1, 1, 1]
        """
        known = [field.name for field in dataclasses.fields(Selection)]
        for name in options.keys() - known:
            raise ValueError(f"select can't change {name!r}; it takes {', '.join(known)}")
        selection = dataclasses.replace(self.selection, **options)
        same = selection.min_cluster_size == self.selection.min_cluster_size
        return HdbscanFit(self._hierarchy, selection, self.condensed if same else None)

    def cut(self, height: float, min_cluster_size: int | None = None) -> np.ndarray:
        """The clusters at one height, inclusive: DBSCAN's at that eps, without its border points.

        Clusters under `min_cluster_size` (by default the fit's) are noise.

        Examples
        --------
        >>> import linkwood as lw
        >>> lw.hdbscan([[0], [1], [2], [6], [10], [11], [12]], 3, 2).cut(1).tolist()
        [0, 0, 0, -1, 1, 1, 1]
        """
        size = self.selection.min_cluster_size if min_cluster_size is None else min_cluster_size
        size = whole_number("min_cluster_size", size)
        if np.ndim(height):
            raise ValueError("height must be one number")
        labels, cores = self.tree.cut(height=height), self.core_distances
        large = np.bincount(labels, self._hierarchy.density.weights) >= size * SLACK
        kept = large[labels] & (cores <= height) & (cores < np.inf)
        return by_first_appearance(np.where(kept, labels, NOISE))

    def predict(
        self, new: Any, *, threads: int | None = None, progress: bool | None = None
    ) -> np.ndarray:
        """Label new points, leaving the clusters as they are.

        A point takes the label of the row to which its mutual reachability is least, if that is
        below the birth of the row's cluster; otherwise it is noise. A point that equals a row of
        the fit takes that row's label.

        Parameters
        ----------
        new : array, frame or sparse matrix of shape (m, d)
            A frame's columns are matched by name.
        threads, progress
            As for `linkwood.hdbscan`.

        Examples
        --------
        >>> import linkwood as lw
        >>> fit = lw.hdbscan([[0], [1], [2], [10], [11], [12]], 3, 2)
        >>> fit.predict([[1.5], [9], [40]]).tolist()
        [0, 1, -1]
        """
        with Job(threads, progress):
            rows, heights = attach(self._hierarchy, new)
        births = np.append(self.condensed.births[self.chosen], 0.0)
        if self.n_clusters and self.chosen[0] == 0:
            births[0] = np.nextafter(root_reach(self.condensed, self.selection), np.inf)
        labels = self._labels()[rows]
        return np.where((rows >= 0) & (heights < births[labels]), labels, NOISE)

    def plot(self, **options: Any) -> Any:
        """Draw the condensed tree; see `linkwood.plots.fits.plot_condensed_tree`."""
        from linkwood.plots.fits import plot_condensed_tree

        return plot_condensed_tree(self, **options)

    def __repr__(self) -> str:
        noise = np.count_nonzero(self.labels == NOISE)
        return f"HdbscanFit({self.tree.n:,} rows, {self.n_clusters:,} clusters, {noise:,} noise)"
