"""The one way from a user's `data` and `metric` to a Space. It never guesses between readings."""

from typing import Any

import numpy as np

from linkwood.space.base import Space
from linkwood.space.globe import coordinate_columns
from linkwood.space.graph import Graph
from linkwood.space.matrix import Matrix, first_asymmetry, rounding_noise
from linkwood.space.metrics import canonical_name, metric_space
from linkwood.space.tables import Table, as_frame, as_table, is_sparse

_BOTH_WAYS = 'pass metric="euclidean" for points, or metric="precomputed" for distances'


def as_space(data: Any, metric: Any = None, **parameters: Any) -> Space:
    """Check `data` under `metric` and its `parameters`. A Space is returned as it is."""
    if isinstance(data, Space):
        return data
    if isinstance(metric, str):
        metric = canonical_name(metric)
    elif metric is not None and not callable(metric):
        raise ValueError(f"metric must be a name or a function; got {metric!r}")
    table = read_table(data, metric)
    if metric is None:
        metric = _default_metric(table)
    if metric == "precomputed":
        for name in parameters:
            raise ValueError(f"unknown option {name!r}; precomputed distances have no parameters")
        return Graph(table) if is_sparse(table.values) else Matrix(table)
    if table.values.ndim == 1:
        table = table._replace(values=table.values[:, None])
    return metric_space(table, metric, parameters)


def extended(space: Space, new: Any) -> Space:
    """`space` with the rows of `new` after its own. A frame's columns are matched by name."""
    old = space.table
    if not space.has_points:
        raise ValueError("new rows can be placed only among points, not among given distances")
    added = matching_table(old, new, space.metric)
    metric_space(added, space.metric, space.parameters)  # its errors number the new rows alone
    if is_sparse(old.values):
        from scipy.sparse import csr_array, vstack

        values = vstack([old.values, csr_array(added.values)], format="csr")
    else:
        rows = added.values.toarray() if is_sparse(added.values) else added.values
        values = np.concatenate([old.values, rows])
    return metric_space(Table(values, None, old.columns), space.metric, space.parameters)


def matching_table(old: Table, new: Any, metric: Any = None) -> Table:
    """`new` as a table with the columns of `old`, in their order."""
    added, width = read_table(new, metric), old.values.shape[1]
    if added.values.ndim == 1:
        added = added._replace(values=added.values.reshape((-1, 1) if width == 1 else (1, -1)))
    if added.values.shape[1] != width:
        raise ValueError(
            f"the new rows have {added.values.shape[1]} columns, and the fit had {width}"
        )
    if metric == "haversine" or not old.columns or added.columns in (None, old.columns):
        return added
    places = {name: place for place, name in enumerate(added.columns or ())}
    if len(set(old.columns)) < width:
        raise ValueError("the fit's column names repeat, so the new rows need them in its order")
    for name in old.columns:
        if name not in places:
            raise ValueError(f"the new rows have no column {name!r}")
    return Table(added.values[:, [places[name] for name in old.columns]], added.names, old.columns)


def read_table(data: Any, metric: Any) -> Table:
    """`data` as a table; under haversine, a frame's latitude and longitude alone."""
    if metric == "haversine" and (frame := as_frame(data)) is not None:
        places = coordinate_columns(frame.columns)
        data = data if places is None else frame[:, list(places)].to_native()
    return as_table(data)


def _default_metric(table: Table) -> str:
    values = table.values
    if values.ndim == 1:
        raise ValueError(
            f"a 1-D array could be points on a line or condensed distances; {_BOTH_WAYS}"
        )
    if values.shape[0] != values.shape[1] or values.shape[0] == 1:
        return "euclidean"
    if table.names and table.columns and sorted(table.names) == sorted(table.columns):
        places = {name: place for place, name in enumerate(table.columns)}
        own = values[np.arange(len(values)), [places[name] for name in table.names]]
        if (np.abs(own) <= rounding_noise(table.stored)).all():
            return "precomputed"
    if _could_be_distances(values):
        raise ValueError(
            "a square, symmetric table with a zero diagonal could be points or distances; "
            + _BOTH_WAYS
        )
    return "euclidean"


def _could_be_distances(values: Any) -> bool:
    noise = rounding_noise(values.data if is_sparse(values) else values)
    if not (np.abs(values.diagonal()) <= noise).all():
        return False
    if is_sparse(values):
        values = values.astype(np.float64)
        return not abs(values - values.T).max() > noise
    plain = values.dtype.isnative and values.dtype.char not in "eg"
    return first_asymmetry(values if plain else values.astype(np.float64), noise) is None
