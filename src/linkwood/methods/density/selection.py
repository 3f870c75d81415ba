"""Chooses flat clusters from the condensed tree, and scores rows and clusters."""

import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np

from linkwood.methods.density.condensed import Condensed
from linkwood.runtime.jit import kernel
from linkwood.runtime.jobs import whole_number
from linkwood.search.cores import SLACK
from linkwood.space.base import LARGEST
from linkwood.tree.cuts import NOISE

_TIE = 1 + 1e-10  # sums of stabilities that differ by rounding alone are equal


@dataclass(frozen=True)
class Selection:
    """The checked options of `linkwood.hdbscan` that need no search."""

    min_cluster_size: int
    cluster_selection_method: str
    cluster_selection_epsilon: float
    max_cluster_size: int | None
    allow_single_cluster: bool

    def __post_init__(self) -> None:
        least = whole_number("min_cluster_size", self.min_cluster_size, 2)
        if self.max_cluster_size is not None:
            whole_number("max_cluster_size", self.max_cluster_size, least)
        if self.cluster_selection_method not in ("eom", "leaf"):
            given = self.cluster_selection_method
            raise ValueError(f'cluster_selection_method must be "eom" or "leaf"; got {given!r}')
        distance("cluster_selection_epsilon", self.cluster_selection_epsilon)
        if not isinstance(self.allow_single_cluster, bool | np.bool_):
            given = self.allow_single_cluster
            raise ValueError(f"allow_single_cluster must be True or False; got {given!r}")


def distance(name: str, value: Any) -> float:
    """`value` as a float that is not negative, or an error that names the argument."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not float(value) >= 0:
        raise ValueError(f"{name} must be a number, at least 0; got {value!r}")
    return float(value)


def root_reach(tree: Condensed, selection: Selection) -> float:
    """The height up to which rows count as members if the root is chosen, which has no birth."""
    reach = max(tree.ends[0], selection.cluster_selection_epsilon)
    return float(min(reach, LARGEST))


def chosen_by_exit(tree: Condensed, selection: Selection) -> np.ndarray:
    """For each exit, the chosen cluster that its rows belong to, or NOISE."""
    limit = (selection.max_cluster_size or np.inf) / SLACK
    allowed, reach = tree.sizes <= limit, root_reach(tree, selection)
    allowed[0] = selection.allow_single_cluster and tree.ends[0] < np.inf
    if allowed[0] and tree.sizes[0] > limit:
        allowed[0] = tree.exit_sizes[tree.exit_heights <= reach].sum() <= limit
    count = len(allowed)
    if selection.cluster_selection_method == "eom":
        wanted = np.empty(count, bool)
        _excess_of_mass(tree.parents, tree.stabilities, allowed, np.zeros(count), wanted)
    else:
        wanted = np.ones(count, bool)
        wanted[tree.parents[1:]] = False
    wanted |= tree.ends < selection.cluster_selection_epsilon
    owners = np.empty(count, np.int32)
    _choose_highest(tree.parents, wanted & allowed, owners)
    chosen = owners.take(tree.exit_clusters)
    if owners[0] == 0:
        chosen[tree.exit_heights > reach] = NOISE
    return chosen


def lowest_ends(tree: Condensed) -> np.ndarray:
    """Per cluster, the lowest height that it or a descendant lasts to: its peak of density."""
    lowest = tree.ends.copy()
    _lower_to_children(tree.parents, lowest)
    return lowest


@kernel
def _excess_of_mass(
    parents: np.ndarray,
    stabilities: np.ndarray,
    allowed: np.ndarray,
    below: np.ndarray,
    wins: np.ndarray,
) -> None:
    """A cluster wins unless a choice among its descendants, summed in `below`, is more stable."""
    for cluster in range(len(parents) - 1, -1, -1):
        wins[cluster] = allowed[cluster] and stabilities[cluster] * _TIE >= below[cluster]
        if cluster:
            below[parents[cluster]] += stabilities[cluster] if wins[cluster] else below[cluster]


@kernel
def _choose_highest(parents: np.ndarray, wanted: np.ndarray, owners: np.ndarray) -> None:
    """Give each cluster the highest wanted one among itself and its ancestors."""
    for cluster in range(len(parents)):
        owner = owners[parents[cluster]] if cluster else NOISE
        owners[cluster] = cluster if owner == NOISE and wanted[cluster] else owner


@kernel
def _lower_to_children(parents: np.ndarray, lowest: np.ndarray) -> None:
    for cluster in range(len(parents) - 1, 0, -1):
        lowest[parents[cluster]] = min(lowest[parents[cluster]], lowest[cluster])
