"""A sweep: one neighbour search, then every merge that its lists can prove.

The clusters at the start of a sweep are its *atoms*. A linkage that is swept never puts two
clusters closer than their two closest atoms. So a cluster's nearest neighbour is among those that
its atoms list, provided that it is closer than every list's end: the cluster's *floor*.
"""

from typing import NamedTuple

import numpy as np

from linkwood.methods.points.between import ClusterSpace
from linkwood.methods.points.clusters import Clusters, absorb, splice
from linkwood.methods.points.listing import first_lists, lower_bound, slack_of
from linkwood.runtime.heap import precedes
from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.sets import find, singletons, unite
from linkwood.runtime.threads import even_chunk, parallel, steps
from linkwood.search.choice import build_index
from linkwood.search.query import UNWEIGHTED, Lists
from linkwood.space.edges import edge_code
from linkwood.space.points import Points
from linkwood.spanning.kruskal import Edges

_FREE, _CHAINED, _BLOCKED = range(3)


class Sweep(NamedTuple):
    length: int
    """Of each list."""
    region: int = 0
    """If not 0, threads merge within runs of about this many positions, and not across them."""
    by_centres: bool = True
    """Whether to search the centres, which is quick, or the linkage's own keys."""


class _Atoms(NamedTuple):
    """By position. The root of a set of atoms stands for their cluster."""

    lists: Lists
    floors: np.ndarray
    sets: np.ndarray
    ring: np.ndarray
    states: np.ndarray
    seen: np.ndarray
    """The number of the last search that measured this cluster."""


class _Region(NamedTuple):
    merges: Edges
    chain: np.ndarray
    counts: np.ndarray
    """Merges made and searches run."""


def sweep(points: Points, clusters: Clusters, plan: Sweep) -> tuple[Clusters, list[Edges]]:
    """The clusters that are left, and the merges, with children before parents."""
    m = len(clusters.rows)
    if plan.by_centres:
        index = build_index(points.with_values(clusters.centres))
        weighting = clusters.weighting(index.rows)
    else:
        index, weighting = build_index(ClusterSpace(points, clusters)), UNWEIGHTED
    lists = first_lists(index, weighting, clusters, plan.length)
    clusters = clusters.take(index.rows)
    del index
    states, seen = np.zeros(m, np.uint8), np.zeros(m, np.int64)
    atoms = _Atoms(lists, np.empty(m), singletons(m), np.arange(m, dtype=np.int32), states, seen)

    def merge_within(start: int, stop: int) -> Edges:
        merges = Edges(np.empty(stop - start), np.empty(stop - start, np.int64))
        region = _Region(merges, np.empty(stop - start, np.int64), np.zeros(2, np.int64))
        _bound_lists(
            clusters.centres,
            clusters.sizes,
            points.is_euclidean,
            plan.by_centres,
            atoms,
            start,
            stop,
        )
        for first, last in steps(
            stop - start, 1 + m * 4096 // (points.n * (1 + points.cost // 32))
        ):
            _follow_chains(clusters, atoms, region, start + first, start + last)
        return Edges(*(each[: region.counts[0]].copy() for each in merges))

    size = even_chunk(m, plan.region) if plan.region and m > plan.region // 8 else m
    merges = parallel(merge_within, m, size, "Merging clusters")
    return clusters.take(np.flatnonzero(atoms.sets < 0)), merges


@kernel
def _bound_lists(
    centres: np.ndarray,
    sizes: np.ndarray,
    squared: bool,
    blurred: bool,
    atoms: _Atoms,
    start: int,
    stop: int,
) -> None:
    """Turn listed keys into lower bounds, and end each list where it leaves the region."""
    for atom in range(start, stop):
        keys, others = atoms.lists.keys[atom], atoms.lists.positions[atom]
        slack = slack_of(centres[atom], sizes[atom]) if blurred else 0.0
        for place in range(len(keys)):
            atoms.floors[atom] = keys[place] = lower_bound(keys[place], slack, squared)
            if not start <= others[place] < stop:
                break


@kernel
def _follow_chains(
    clusters: Clusters, atoms: _Atoms, region: _Region, start: int, stop: int
) -> None:
    """Follow nearest neighbours until two choose each other, and merge those.

    A cluster that can't prove its neighbour never will in this sweep, since keys only grow. It is
    blocked, and so is the chain that leads to it.
    """
    chain, states, made = region.chain, atoms.states, region.counts[0]
    for atom in range(start, stop):
        length = 0
        while length or states[unsigned(find(atoms.sets, atom))] == _FREE:
            if not length:
                chain[0], length = find(atoms.sets, atom), 1
            tip = chain[unsigned(length - 1)]
            states[unsigned(tip)] = _CHAINED
            region.counts[1] += 1
            other, key, code = _nearest(clusters, atoms, tip, region.counts[1])
            if length > 1 and other == chain[unsigned(length - 2)]:
                region.merges.keys[made], region.merges.codes[made] = key, code
                _merge(clusters, atoms, tip, other)
                made, length = made + 1, length - 2
            elif other >= 0 and states[unsigned(other)] == _FREE:
                chain[unsigned(length)], length = other, length + 1
            else:
                for link in chain[:length]:
                    states[unsigned(link)] = _BLOCKED
                length = 0
    region.counts[0] = made


@routine
def _nearest(clusters: Clusters, atoms: _Atoms, own: int, search: int) -> tuple[int, float, int]:
    """The nearest cluster under the floor (−1 if there is none), its key, and the merge's code."""
    bounds, others = atoms.lists
    nearest, best, best_code, atom = -1, atoms.floors[unsigned(own)], -1, unsigned(own)
    atoms.seen[atom] = search
    while True:
        for place in range(bounds.shape[1]):
            if bounds[atom, place] >= best:
                break
            other = find(atoms.sets, others[atom, place])
            if atoms.seen[unsigned(other)] != search:
                atoms.seen[unsigned(other)] = search
                key = clusters.key(unsigned(own), unsigned(other))
                code = edge_code(clusters.rows[unsigned(own)], clusters.rows[unsigned(other)])
                if precedes((key, code), (best, best_code)):
                    nearest, best, best_code = other, key, code
        atom = unsigned(atoms.ring[atom])
        if signed(atom) == own:
            return nearest, best, best_code


@routine
def _merge(clusters: Clusters, atoms: _Atoms, a: int, b: int) -> None:
    kept = unite(atoms.sets, a, b)
    absorb(clusters, kept, a + b - kept)
    splice(atoms.ring, a, b)
    atoms.floors[kept], atoms.states[kept] = min(atoms.floors[a], atoms.floors[b]), _FREE
