"""`cluster` and `mst`."""

from typing import Any

from linkwood.api.forests import forest_of
from linkwood.methods.single import single_linkage
from linkwood.runtime.jobs import Job, whole_number
from linkwood.space.inputs import as_space
from linkwood.spanning.result import SpanningTree
from linkwood.tree.tree import Tree


def cluster(
    data: Any,
    method: str = "single",
    metric: Any = None,
    *,
    threads: int | None = None,
    progress: bool | None = None,
    **parameters: Any,
) -> Tree:
    """Cluster the rows of `data` hierarchically."""
    with Job(threads, progress):
        return single_linkage(as_space(data, metric, **parameters))


def mst(
    data: Any,
    metric: Any = None,
    *,
    min_samples: int = 1,
    threads: int | None = None,
    progress: bool | None = None,
    **parameters: Any,
) -> SpanningTree:
    """The exact minimum spanning tree of the rows of `data`."""
    with Job(threads, progress):
        min_samples = whole_number("min_samples", min_samples)
        space, forest = forest_of(data, metric, parameters, min_samples=min_samples)
        weights = space.heights(forest.keys)
        return SpanningTree(forest.edges, weights, space.n, space.names, space.metric_name)
