"""Turns scikit-learn's ways of giving data, metrics and options into ours."""

import numbers
import warnings
from collections.abc import Collection
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from scipy.sparse import issparse
from sklearn.exceptions import DataConversionWarning
from sklearn.metrics.pairwise import PAIRWISE_BOOLEAN_FUNCTIONS
from sklearn.utils.validation import validate_data

from linkwood.runtime.jobs import Job, whole_number
from linkwood.space.base import Space
from linkwood.space.globe import EARTH_RADIUS
from linkwood.space.inputs import as_space
from linkwood.space.metrics import canonical_name
from linkwood.space.tables import as_table


def checked(estimator: Any, X: Any, **options: Any) -> Any:
    """`X` as an array, with its columns noted or compared. The engines check its values."""
    return validate_data(estimator, X, ensure_all_finite=False, **options)


def one_of(name: str, value: Any, options: Collection[Any]) -> None:
    """Refuse a parameter that is none of `options`."""
    if not isinstance(value, str | bool | np.bool_ | None) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}; got {value!r}")


def number(name: str, value: Any, least: float = 0, most: float = np.inf) -> float:
    """A parameter as a float, or an error unless it lies from `least` to `most`."""
    if not isinstance(value, numbers.Real) or not least <= float(value) <= most:
        span = f"at least {least}" if most == np.inf else f"from {least} to {most}"
        raise ValueError(f"{name} must be a number, {span}; got {value!r}")
    return float(value)


def search_job(estimator: Any) -> Job:
    """The job for an estimator's `n_jobs`. Its other options for searching change nothing."""
    one_of("algorithm", estimator.algorithm, ("auto", "ball_tree", "kd_tree", "brute"))
    whole_number("leaf_size", estimator.leaf_size)
    return Job(None if estimator.n_jobs is None else effective_n_jobs(estimator.n_jobs))


def with_input_tags(tags: Any, metric: Any) -> Any:
    """`tags`, saying that X may be sparse, and whether a search must slice it on both axes."""
    tags.input_tags.sparse, tags.input_tags.pairwise = True, metric == "precomputed"
    return tags


def unit_of(metric: Any) -> float:
    """One of scikit-learn's units of distance, in ours: its haversine is on the unit sphere."""
    return EARTH_RADIUS if metric == "haversine" else 1.0


def as_points(X: Any, metric: Any) -> Any:
    """`X` as our metric reads it: degrees for radians, and truth values for a Boolean metric."""
    if metric == "haversine":
        return np.degrees(X, dtype=np.float64)
    if metric in PAIRWISE_BOOLEAN_FUNCTIONS and X.dtype != bool:
        table = as_table(X)
        table.refuse(~np.isfinite(table.stored), "every value must be a finite number")
        message = f"Data will be converted to boolean for metric {metric}: only 0 is false"
        warnings.warn(message, DataConversionWarning, 4)
        return X != 0
    return X


def space_of(X: Any, metric: Any, metric_params: Any = None, p: Any = None) -> Space:
    """The rows of a 2-D `X` under one of scikit-learn's metrics, in our units."""
    if metric == "precomputed":
        return given_distances(X, "closer")
    if metric is None:
        raise ValueError("metric must be a name or a function; got None")
    parameters = dict(metric_params or {})
    if metric == "pyfunc":
        metric = parameters.pop("func", metric)
    name = canonical_name(metric) if isinstance(metric, str) else None
    if name == "minkowski":
        if p is not None and "p" in parameters:
            message = "Parameter p is found in metric_params. The corresponding parameter from "
            warnings.warn(f"{message}__init__ is ignored.", SyntaxWarning, 3)
        parameters.setdefault("p", p)
    if name == "mahalanobis" and "V" in parameters:
        parameters.setdefault("VI", np.linalg.inv(parameters.pop("V")))
    return as_space(as_points(X, metric), metric, **parameters)


def given_distances(X: Any, of_two: str | None) -> Space:
    """A square matrix as distances. As in scikit-learn, its diagonal need not be zero.

    Where two mirrored cells differ, `of_two` says which counts: "upper", "closer", or None.
    """
    try:
        return as_space(X, "precomputed")
    except ValueError as error:
        if X.ndim != 2 or X.shape[0] != X.shape[1]:
            raise
        fault = str(error)
    X = X.astype(np.float64)
    if issparse(X):
        X = X.tocoo()
        X.data[X.row == X.col] = 0.0
    else:
        np.fill_diagonal(X, 0.0)
        if of_two is not None:
            X = np.minimum(X, X.T) if of_two == "closer" else np.triu(X) + np.triu(X).T
    space = as_space(X, "precomputed")
    remedy = f", and of two mirrored cells the {of_two} one counts" if of_two else ""
    warnings.warn(f"{fault}. The diagonal is ignored{remedy}", UserWarning, 4)
    return space
