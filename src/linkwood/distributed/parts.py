"""Tables that are not in this process: Dask collections, and files that the workers read."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple


class Parts(NamedTuple):
    """A table in several files, which stands for `data` in calls that run on a cluster.

    Attributes
    ----------
    read : callable
        Given a path, returns that file's rows as a frame or an array. It runs on the workers.
    paths : sequence
        The files in row order, under names by which every worker can open them.
    """

    read: Callable[[Any], Any]
    paths: Sequence[Any]


def is_remote(data: Any) -> bool:
    """Whether workers compute or read the rows of `data`."""
    if not hasattr(data, "to_delayed"):
        return isinstance(data, Parts)
    return all(hasattr(type(data), mark) for mark in ("__dask_graph__", "to_delayed", "ndim"))
