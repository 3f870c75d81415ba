"""Deals the rows into blocks: runs of consecutive rows, or the cells of a partition by space."""

import math
from typing import Any, NamedTuple

import numpy as np

from linkwood.distributed.chunks import Chunk, Source
from linkwood.distributed.recipe import Block, Recipe, joined
from linkwood.distributed.tasks import Future, Tasks
from linkwood.runtime.jit import frozen, kernel
from linkwood.search.walk import TreeIndex
from linkwood.space.points import Points
from linkwood.space.tables import Table

FEW_COLUMNS = 10
"""Up to this many, blocks are cells."""

_TASK_BYTES = 1 << 30
_TASK_WORK = 4e11  # pairs times columns: about ten seconds
_AS_CHUNKED = 16
_SAMPLE_PER_CELL = 512


class Cuts(NamedTuple):
    """A k-d tree whose leaves are cells. Points on a cut go by row, so equal ones can be parted."""

    axes: np.ndarray
    values: np.ndarray
    rows: np.ndarray
    children: np.ndarray
    """Per node, its two children: a node's number, or the complement of a cell's."""


def by_space(recipe: Recipe) -> bool:
    """Whether a partition by space can keep most blocks apart."""
    model = recipe.model
    return isinstance(model, Points) and model.formula.boxes and model.cost <= FEW_COLUMNS


def block_count(tasks: Tasks, source: Source, recipe: Recipe, neighbours: int) -> int:
    """Enough blocks to fit a task's memory and to busy every thread; up to 16, one per chunk."""
    n, cost = source.starts[-1], recipe.model.cost
    rows = min(_TASK_BYTES, tasks.memory / 4) / (40 * cost + 200 + 64 * neighbours)
    if by_space(recipe):
        busy = 2 * tasks.threads
    else:
        busy, rows = 3 * tasks.threads**0.5, min(rows, (_TASK_WORK / (cost + 16)) ** 0.5)
    return min(n, math.ceil(max(n / rows, busy, min(len(source.chunks), _AS_CHUNKED))))


def deal(
    tasks: Tasks, source: Source, recipe: Recipe, count: int, weights: np.ndarray | None
) -> tuple[list[Future], np.ndarray | None]:
    """`count` Blocks, none empty, and if they are cells, each one's region as (d, 2) limits.

    This takes the chunks out of `source`, so that the workers can forget them.
    """
    n, cuts, regions = source.starts[-1], None, None
    if by_space(recipe):
        share = _SAMPLE_PER_CELL * count / n
        samples = [tasks.submit(_sample, c, recipe=recipe, share=share) for c in source.chunks]
        [(cuts, regions)] = tasks.gather([tasks.submit(_cut, samples, count=count)], "Sampling")
    shares = (
        [None] * len(source.chunks) if weights is None else np.split(weights, source.starts[1:-1])
    )
    parcels = [
        tasks.submit(_deal, chunk, recipe=recipe, weights=share, cuts=cuts, count=count, n=n)
        for chunk, share in zip(source.chunks, shares, strict=True)
    ]
    source.chunks.clear()
    post = tasks.deliver(parcels, "Dealing rows")
    return [
        tasks.submit(_collect, [each for *_, each in post[block]], block=block, recipe=recipe)
        for block in range(count)
    ], regions


def _sample(chunk: Chunk, recipe: Recipe, share: float) -> Block:
    size = min(chunk.n, math.ceil(share * chunk.n))
    chosen = np.sort(np.random.default_rng(chunk.start).choice(chunk.n, size, replace=False))
    return Block(recipe.prepare(Table(chunk.table.values[chosen])), chunk.start + chosen)


def _cut(samples: list[Block], count: int) -> tuple[Cuts, np.ndarray]:
    """Cut the sample where it is most spread, until `count` cells hold equal shares of it."""
    values, rows, *_ = joined(samples)
    nodes = count - 1
    cuts = Cuts(
        np.empty(nodes, int), np.empty(nodes), np.empty(nodes, int), np.empty((nodes, 2), int)
    )
    regions = np.full((count, values.shape[1], 2), [-np.inf, np.inf])
    pending = [(0, 0, count, np.arange(len(rows)))] if nodes else []
    for node, first, last, members in pending:
        low, high = np.quantile(values[members], [0.05, 0.95], axis=0, method="nearest")
        axis, middle = np.argmax(high - low), (first + last) // 2
        members = members[np.lexsort((rows[members], values[members, axis]))]
        below = len(members) * (middle - first) // (last - first)
        value = values[members[below], axis]
        cuts.axes[node], cuts.values[node], cuts.rows[node] = axis, value, rows[members[below]]
        regions[first:middle, axis, 1] = regions[middle:last, axis, 0] = value
        for side, half in enumerate(
            [(first, middle, members[:below]), (middle, last, members[below:])]
        ):
            if half[1] - half[0] > 1:
                cuts.children[node, side] = len(pending)
                pending.append((len(pending), *half))
            else:
                cuts.children[node, side] = ~half[0]
    return cuts, regions


def _deal(
    chunk: Chunk, recipe: Recipe, weights: Any, cuts: Cuts | None, count: int, n: int
) -> dict[int, Block]:
    values, rows = recipe.prepare(chunk.table), chunk.start + np.arange(chunk.n)
    homes = rows * count // n
    if cuts is not None and count > 1:
        _find_cells(cuts, frozen(values), chunk.start, homes)
    order = np.argsort(homes.astype(np.min_scalar_type(count)), kind="stable")
    shares = np.split(order, np.cumsum(np.bincount(homes))[:-1])
    return {
        block: Block(
            values.take(share, axis=0) if isinstance(values, np.ndarray) else values[share],
            rows[share].astype(np.int32),
            None if weights is None else weights[share],
        )
        for block, share in enumerate(shares)
        if len(share)
    }


@kernel
def _find_cells(cuts: Cuts, values: np.ndarray, start: int, cells: np.ndarray) -> None:
    for i in range(len(values)):
        node = 0
        while node >= 0:
            value, cut = values[i, cuts.axes[node]], cuts.values[node]
            beyond = (value > cut) | ((value == cut) & (start + i >= cuts.rows[node]))
            node = cuts.children[node, 1 if beyond else 0]
        cells[i] = ~node


def _collect(parcels: list[dict[int, Block]], block: int, recipe: Recipe) -> Block:
    whole = joined([parcel[block] for parcel in parcels])
    space = recipe.space(whole)
    return (
        whole._replace(tree=TreeIndex(space))
        if by_space(recipe) and isinstance(space, Points)
        else whole
    )
