"""The table of metrics: each name leads to prepared values, a formula, and heights for its keys."""

import functools
import inspect
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from linkwood.runtime import memory
from linkwood.space import formulas, globe, prepare
from linkwood.space.base import Space
from linkwood.space.delegated import Delegated
from linkwood.space.moments import column_covariance, inverse_covariance
from linkwood.space.points import Points
from linkwood.space.sparse import SparsePoints
from linkwood.space.tables import Table, is_sparse, label

_SQUARES = formulas.SquaredEuclidean()
_BOOLEAN = ("dice", "rogerstanimoto", "russellrao", "sokalmichener", "sokalsneath", "yule")
_SPARSE = ("euclidean", "sqeuclidean", "cityblock", "chebyshev", "minkowski", "cosine", "hamming")
_PACKED = ("hamming", "jaccard", "alleles", *_BOOLEAN)
_ROW_BYTES = 100
_SHORT_NAMES = {
    "euclidean": "l2 e eu euclid",
    "sqeuclidean": "sqe sqeuclid",
    "cityblock": "l1 manhattan c cb cblock",
    "chebyshev": "infinity chebychev cheby cheb ch",
    "minkowski": "p m mi pnorm",
    "cosine": "cos",
    "correlation": "co pearson",
    "hamming": "matching h ha hamm",
    "jaccard": "j ja jacc",
    "jensenshannon": "js",
    "mahalanobis": "mah mahal",
    "seuclidean": "s se",
}
ALIASES = {short: name for name, shorts in _SHORT_NAMES.items() for short in shorts.split()}


def metric_space(table: Table, metric: Any, parameters: dict[str, Any]) -> Space:
    """The rows of a 2-D table as points under `metric`, a canonical name or a function."""
    n, stored = table.values.shape[0], table.stored
    copies = 1 if stored.dtype.char == "d" and stored.flags.c_contiguous else 2
    size = _ROW_BYTES * n + copies * (stored.nbytes if metric in _PACKED else 8 * stored.size)
    memory.require(size, f"clustering {n:,} rows", "Dask can spread single linkage over machines")
    if callable(metric):
        space: Space = Delegated(table, table.values, metric, parameters)
    else:
        build = _BUILDERS[metric]
        parameters = {name: value for name, value in parameters.items() if value is not None}
        if parameters:
            _check_parameters(metric, parameters)
        if "w" in parameters:
            space = _weighted(table, metric, parameters)
        elif is_sparse(table.values) and metric not in (*_SPARSE, "jaccard", *_DELEGATED):
            space = _sparse_fallback(table, metric, parameters)
        else:
            space = build(table, **parameters)
    space.metric, space.parameters = metric, parameters | space.parameters
    return space


def canonical_name(metric: str) -> str:
    """The name under which a metric is listed, or an error that lists the names."""
    name = ALIASES.get(metric.lower(), metric.lower())
    if name not in _BUILDERS and name != "precomputed":
        known = ", ".join(sorted([*_BUILDERS, "precomputed"]))
        raise ValueError(f"unknown metric {metric!r}; choose a function or one of: {known}")
    return name


def _check_parameters(metric: str, parameters: dict[str, Any]) -> None:
    takes = list(inspect.signature(_BUILDERS[metric]).parameters)[1:]
    if metric in (*_SPARSE, *_BOOLEAN, "jaccard", "correlation", "braycurtis", "canberra"):
        takes.append("w")
    for name in parameters.keys() - takes:
        offer = f"takes only {' and '.join(takes)}" if takes else "has no parameters"
        raise ValueError(f"unknown option {name!r}; the {metric} metric {offer}")


def _points(table: Table, values: np.ndarray, formula: formulas.Formula, heights: Any) -> Space:
    return (SparsePoints if is_sparse(table.values) else Points)(table, values, formula, heights)


def _roots(p: float, exponent: int, keys: np.ndarray) -> np.ndarray:
    distances = keys if p == 1 else np.sqrt(keys) if p == 2 else keys ** (1 / p)
    return np.ldexp(distances, exponent) if exponent else distances


def _divided(divisor: float, keys: np.ndarray) -> np.ndarray:
    return keys / divisor


def _one_minus_cosine(keys: np.ndarray) -> np.ndarray:
    return keys / 2


def _norm(table: Table, p: float, formula: formulas.Formula, missing: bool = False) -> Space:
    values, exponent = prepare.coordinates(table, p, missing)
    if exponent > 0:
        _check_extent(table)
    return _points(table, values, formula, functools.partial(_roots, p, exponent))


def _check_extent(table: Table, power: int = 1) -> None:
    limit = (np.finfo(np.float64).max / table.values.shape[1]) ** (1 / power) / 2
    table.refuse(np.abs(table.stored) > limit, "distances that large overflow float64")


def _euclidean(table: Table) -> Space:
    return _norm(table, 2, _SQUARES)


def _sqeuclidean(table: Table) -> Space:
    values, exponent = prepare.coordinates(table, 2)
    if exponent > 0:
        _check_extent(table, 2)
    return _points(table, values, _SQUARES, functools.partial(_roots, 1, 2 * exponent))


def _minkowski(table: Table, p: float = 2) -> Space:
    if not isinstance(p, numbers.Real) or not p > 0:
        raise ValueError(f"p must be a number above 0; got {p!r}")
    if p == np.inf:
        return _norm(table, 1, formulas.Chebyshev())
    if p in (1, 2):
        return _norm(table, p, formulas.Cityblock() if p == 1 else _SQUARES)
    kind = formulas.HalfStepMinkowski if p in (1.5, 2.5, 3, 3.5, 4, 4.5) else formulas.Minkowski
    return _norm(table, float(p), kind(float(p)))


def _nan_euclidean(table: Table) -> Space:
    for row in np.flatnonzero(np.isnan(table.values).all(axis=1))[:1]:
        raise ValueError(f"{table.row(row)} has no values at all")
    if not np.isnan(table.values).any():
        return _euclidean(table)
    return _norm(table, 2, formulas.SharedEuclidean(float(table.values.shape[1])), missing=True)


def _angular(table: Table, metric: str) -> Space:
    """For unit vectors, 1 − cos is half the squared distance, which is free of cancellation."""
    source = table
    if metric == "spearman":
        from scipy.stats import rankdata

        source = table._replace(values=rankdata(prepare.finite(table)[0], axis=1))
    values = prepare.directions(source, metric, centred=metric != "cosine")
    return _points(table, values, _SQUARES, _one_minus_cosine)


def _seuclidean(table: Table, V: Any = None) -> Space:
    values = prepare.finite(table)[0]
    if V is None:
        V = column_covariance(values, crossed=False) if len(values) > 1 else np.ones(values.size)
    V = _parameter("V", V, values.shape[1:])
    for column in np.flatnonzero(V <= 0)[:1]:
        name = label("column", table.columns, column)
        raise ValueError(f"{name} has no variance, so seuclidean can't scale it")
    return _transformed(table, (values - values.min(axis=0)) / np.sqrt(V), V=V)


def _mahalanobis(table: Table, VI: Any = None) -> Space:
    values = prepare.finite(table)[0]
    n, d = values.shape
    if VI is None:
        spread = column_covariance(values, crossed=True) if n > d else np.zeros((d, d))
        VI = inverse_covariance(spread)
    values = values - values.min(axis=0)
    VI = _parameter("VI", VI, (d, d))
    units = np.sqrt(np.where(np.diag(VI) > 0, np.diag(VI), 1.0))
    stretches, axes = np.linalg.eigh((VI + VI.T) / 2 / np.outer(units, units))
    if stretches[0] < -1e-10 * stretches[-1]:
        raise ValueError("VI must be positive semi-definite")
    # einsum, unlike BLAS, treats every row alike, so equal rows stay equal.
    whitened = np.einsum("ij,jk->ik", values * units, axes * np.sqrt(np.maximum(stretches, 0)))
    return _transformed(table, whitened, VI=VI)


def _transformed(table: Table, values: np.ndarray, **fitted: np.ndarray) -> Space:
    space = _euclidean(table._replace(values=values))
    space.table, space.parameters = table, fitted
    return space


def _parameter(name: str, value: Any, shape: tuple[int, ...]) -> np.ndarray:
    array = np.asarray(value, np.float64)
    if array.shape != shape or not np.isfinite(array).all():
        raise ValueError(f"{name} must hold finite numbers in shape {shape}; got {array.shape}")
    return array


def _hamming(table: Table) -> Space:
    values, share = table.stored, functools.partial(_divided, table.values.shape[1])
    if values.dtype.kind == "f":
        prepare.finite(table)
    if is_sparse(table.values):
        return SparsePoints(table, values.astype(np.float64), formulas.Mismatches(), share)
    if ((values == 0) | (values == 1)).all():
        return Points(table, prepare.packed(values != 0), formulas.BitMismatches(), share)
    return Points(table, prepare.categories(values), formulas.Mismatches(), share)


def _jaccard(table: Table) -> Space:
    truths = prepare.truth_values(table, "jaccard")
    words = truths.astype(np.int64) if is_sparse(table.values) else prepare.packed(truths)
    return _points(table, words, formulas.Jaccard(), np.asarray)


def _alleles(table: Table) -> Space:
    values = table.values
    table.refuse(np.isinf(values) | (values < 0), "an allele is a number above 0; 0 is missing")
    calls = prepare.categories(np.where(values == values, values, 0))
    called, loci = np.count_nonzero(calls, axis=1), calls.shape[1]
    for row in np.flatnonzero(2 * called < loci)[:1]:
        raise ValueError(
            f"sample {table.row(row).removeprefix('row ')} has only {called[row]:,} of {loci:,} "
            "loci called, and would glue clusters together; drop such samples with "
            "--min-called 0.5, or min_called=0.5 in lw.read"
        )
    return Points(table, calls, formulas.CalledMismatches(), np.asarray)


def _relative(table: Table, metric: str, formula: formulas.Formula) -> Space:
    if is_sparse(table.values):
        return _delegated(table, metric)
    values, _, greatest = prepare.finite(table)
    if greatest > 2.0**960:
        _check_extent(table)
    return Points(table, values, formula, np.asarray)


def _haversine(table: Table) -> Space:
    return Points(table, globe.unit_vectors(table), _SQUARES, globe.metres)


def _delegated(table: Table, metric: str, **options: Any) -> Space:
    boolean = metric in (*_BOOLEAN, "jaccard")
    values = prepare.truth_values(table, metric) if boolean else prepare.finite(table)[0]
    if metric == "jensenshannon":
        table.refuse(values < 0, "jensenshannon takes no negative values")
        for row in np.flatnonzero(table.values.sum(axis=1) == 0)[:1]:
            raise ValueError(f"{table.row(row)} is all zeros, so it is no distribution")
    if is_sparse(matrix := table.values):
        values = type(matrix)((values, matrix.indices, matrix.indptr), shape=matrix.shape)
    return Delegated(table, values, metric.replace("sokalmichener", "rogerstanimoto"), options)


def _weighted(table: Table, metric: str, parameters: dict[str, Any]) -> Space:
    weights = _parameter("w", parameters["w"], table.values.shape[1:])
    if (weights < 0).any():
        raise ValueError("w must not be negative")
    return _delegated(table, metric, **(parameters | {"w": weights}))


def _sparse_fallback(table: Table, metric: str, parameters: dict[str, Any]) -> Space:
    if metric != "correlation":
        raise ValueError(f"the {metric} metric needs dense data; pass data.toarray()")
    return _delegated(table, metric, **parameters)


def _bound(build: Callable[..., Space], *fixed: Any) -> Callable[..., Space]:
    return lambda table: build(table, *fixed)


_DELEGATED = (*_BOOLEAN, "braycurtis", "canberra", "jensenshannon")
"""The metrics that take sparse rows through SciPy."""
_BUILDERS: dict[str, Callable[..., Space]] = {
    "euclidean": _euclidean,
    "sqeuclidean": _sqeuclidean,
    "cityblock": _bound(_minkowski, 1),
    "chebyshev": _bound(_minkowski, np.inf),
    "minkowski": _minkowski,
    "nan_euclidean": _nan_euclidean,
    "seuclidean": _seuclidean,
    "mahalanobis": _mahalanobis,
    "hamming": _hamming,
    "jaccard": _jaccard,
    "alleles": _alleles,
    "haversine": _haversine,
    **{name: _bound(_angular, name) for name in ("cosine", "correlation", "spearman")},
    **{name: _bound(_delegated, name) for name in (*_BOOLEAN, "jensenshannon")},
    "braycurtis": _bound(_relative, "braycurtis", formulas.BrayCurtis()),
    "canberra": _bound(_relative, "canberra", formulas.Canberra()),
}
