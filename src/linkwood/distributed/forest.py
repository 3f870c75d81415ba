"""The spanning forest of any input, computed by a cluster's workers."""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from linkwood.distributed import chunks, partition
from linkwood.distributed.cells import Cells
from linkwood.distributed.connect import client_for
from linkwood.distributed.cores import core_list_length, global_cores
from linkwood.distributed.pairs import Pairs
from linkwood.distributed.recipe import Block, Recipe, fit, stacked
from linkwood.distributed.tasks import Future, Tasks, TasksHere
from linkwood.runtime import memory
from linkwood.search.cores import SLACK
from linkwood.space.base import Space
from linkwood.space.inputs import as_space
from linkwood.space.metrics import canonical_name
from linkwood.space.tables import Table
from linkwood.spanning.forest import Forest, spanning_forest

_CLIENT_BYTES_PER_ROW = 48
_ELSEWHERE = "this needs the points, and they were clustered on Dask workers, not in this process"


class RemoteSpace(Space):
    """What the client keeps of an input: its size, names and metric, and no points."""

    has_points = False

    def __init__(self, source: chunks.Source, recipe: Recipe) -> None:
        self.n, self.names = source.starts[-1], source.names
        self.metric, self.parameters = recipe.model.metric, recipe.model.parameters
        self._heights = recipe.model.heights

    def heights(self, keys: np.ndarray) -> np.ndarray:
        return self._heights(keys)

    @property
    def table(self) -> NoReturn:  # type: ignore[override]
        raise ValueError(_ELSEWHERE)

    @property
    def pairs(self) -> NoReturn:  # type: ignore[override]
        raise ValueError(_ELSEWHERE)


def cluster_forest(
    data: Any,
    metric: Any,
    parameters: dict[str, Any],
    min_samples: int,
    weights_for: Callable[[int], np.ndarray | None],
    client: Any,
) -> tuple[Space, Forest]:
    """The forest that `spanning_forest` would give. `weights_for` gives the weights of n rows.

    With no client, given or current, this process reads the rows and does the work. A Space,
    whose points are here already, is returned as it is.
    """
    given = data if isinstance(data, Space) else None
    if given is not None:
        data, metric, parameters = given.table, given.metric, given.parameters
    if isinstance(metric, str):
        metric = canonical_name(metric)
    elif metric is not None and not callable(metric):
        raise ValueError(f"metric must be a name or a function; got {metric!r}")
    if metric == "precomputed":
        raise ValueError("precomputed distances are clustered on one machine, without Dask")
    if (client := client_for(client)) is None:
        space = as_space(_loaded_here(data, metric), metric or "euclidean", **parameters)
        return space, spanning_forest(space, min_samples, weights_for(space.n))
    with Tasks(client) as tasks:
        source = chunks.load(tasks, data, metric)
        n = source.starts[-1]
        memory.require(_CLIENT_BYTES_PER_ROW * n, f"the spanning tree of {n:,} rows")
        weights = weights_for(n)
        recipe = fit(tasks, source, metric or "euclidean", parameters)
        space = given or RemoteSpace(source, recipe)
        return space, _forest(tasks, source, recipe, min_samples, weights)


def _loaded_here(data: Any, metric: Any) -> Table:
    source = chunks.load(TasksHere(), data, metric)
    values = stacked([chunk.table.values for chunk in source.chunks])
    return Table(values, source.names, source.columns)


def _forest(
    tasks: Tasks,
    source: chunks.Source,
    recipe: Recipe,
    min_samples: int,
    weights: np.ndarray | None,
) -> Forest:
    n, dense = source.starts[-1], min_samples > 1 or weights is not None
    if (n if weights is None else weights.sum()) < min_samples * SLACK:
        return Forest(np.empty(0), np.empty(0, np.int64), np.full(n, np.inf))
    length = core_list_length(n, min_samples, weights is not None) if dense else 0
    count = partition.block_count(tasks, source, recipe, length)
    blocks, regions = partition.deal(tasks, source, recipe, count, weights)
    plan = (
        Pairs(tasks, blocks, recipe, n)
        if regions is None
        else Cells(tasks, blocks, recipe, regions)
    )
    if not dense:
        return Forest(*plan.forest([None] * count), None)
    cores = global_cores(tasks, blocks, recipe, plan.meet, min_samples, length, n)
    keys = _gather_cores(tasks, blocks, cores, n)
    return Forest(*plan.forest(cores), keys)


def _gather_cores(tasks: Tasks, blocks: list[Future], cores: list[Future], n: int) -> np.ndarray:
    keys, stage = np.empty(n), "Collecting core distances"
    for rows, found in zip(
        tasks.map(_rows, blocks, stage), tasks.gather(cores, stage), strict=True
    ):
        keys[rows] = found
    return keys


def _rows(block: Block) -> np.ndarray:
    return block.rows
