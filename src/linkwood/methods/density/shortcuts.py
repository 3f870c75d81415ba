"""What DBSCAN can decide without searching: from the order of an index, and from lists at hand."""

from typing import Any, NamedTuple

import numpy as np

from linkwood.runtime.jit import kernel, signed, unsigned
from linkwood.runtime.sets import find, unite
from linkwood.tree.cuts import NOISE

_LOOK_BACK = 12


class Order(NamedTuple):
    """The rows in the order of the index, and the largest key between neighbours."""

    pairs: Any
    rows: np.ndarray
    ceiling: float


class Known(NamedTuple):
    """By position: whether it is core, and the neighbours that have been seen."""

    core: np.ndarray
    nearby: np.ndarray
    """A list that ends in −1 holds them all, unless it starts with the position itself."""


def nothing_nearby(core: np.ndarray, width: int) -> Known:
    nearby = np.full((len(core), width), -1, np.int32)
    nearby[:, 0] = np.arange(len(core), dtype=np.int32)
    return Known(core, nearby)


@kernel
def prove_cores(
    order: Order,
    weights: np.ndarray,
    needed: float,
    patience: int,
    start: int,
    stop: int,
    core: np.ndarray,
) -> None:
    """Mark the positions that gather enough from those around them.

    Only real neighbours count, each once, so a mark is always right. The rest are undecided: a
    position gives up after `patience` misses, or sooner if it hardly ever hits. After a few
    failures in a row, only every eighth position tries.
    """
    pairs, rows, ceiling = order
    n, width = len(rows), min(len(rows), 4 * patience)
    failures = 0
    for position in range(start, stop):
        if failures > 2 and position % 8:
            continue
        row = signed(rows[unsigned(position)])
        gathered = weights[unsigned(position)] if len(weights) else 1.0
        hits = misses = step = 0
        while gathered < needed and misses < min(patience, 6 + 3 * hits) and step < 2 * width:
            step += 1
            other = position + (step + 1 >> 1 if step & 1 else -(step >> 1))
            if other < 0 or other >= n:
                continue
            within = pairs.key(row, signed(rows[unsigned(other)])) <= ceiling
            gathered += within * (weights[unsigned(other)] if len(weights) else 1.0)
            hits, misses = hits + within, misses + (not within)
        core[unsigned(position)] = gathered >= needed
        failures = 0 if gathered >= needed else failures + 1


@kernel
def look_back(order: Order, known: Known, start: int, stop: int) -> None:
    """Give each core position that didn't search a core neighbour among the few before it."""
    pairs, rows, ceiling = order
    core, nearby = known
    for position in range(start, stop):
        if core[unsigned(position)] and nearby[unsigned(position), 0] == position:
            row = signed(rows[unsigned(position)])
            for other in range(position - 1, max(position - _LOOK_BACK, 0) - 1, -1):
                if core[unsigned(other)] and pairs.key(row, signed(rows[other])) <= ceiling:
                    nearby[unsigned(position), 0] = other
                    break


@kernel
def unite_listed(
    positions: np.ndarray, lists: np.ndarray, core: np.ndarray, sets: np.ndarray
) -> None:
    """Unite each core position with the core positions in its list."""
    for slot in range(len(positions)):
        if core[unsigned(positions[slot])]:
            root = find(sets, positions[slot])
            for other in lists[slot]:
                if other < 0:
                    break
                far = find(sets, other) if core[unsigned(other)] else root
                if far != root:
                    root = unite(sets, root, far)


@kernel
def plain_borders(
    known: Known, start: int, stop: int, labels: np.ndarray, unsure: np.ndarray
) -> None:
    """Label the positions whose neighbours are all known and in no more than one cluster."""
    core, nearby = known
    for position in range(start, stop):
        if core[position] or nearby[position, 0] == position or nearby[position, -1] >= 0:
            continue
        label, torn = NOISE, False
        for other in nearby[position]:
            if other >= 0 and core[unsigned(other)]:
                torn |= label != NOISE and label != labels[unsigned(other)]
                label = signed(labels[unsigned(other)])
        labels[position], unsure[position] = label, torn


@kernel
def update_groups(sets: np.ndarray, groups: np.ndarray) -> None:
    for position in range(len(groups)):
        groups[position] = find(sets, groups[position])
