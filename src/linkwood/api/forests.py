"""The one way from a user's arguments to a spanning forest."""

import functools
from typing import Any

import numpy as np

from linkwood.distributed.parts import is_remote
from linkwood.space.base import Space
from linkwood.space.inputs import as_space
from linkwood.spanning.forest import Forest, spanning_forest


def forest_of(
    data: Any,
    metric: Any,
    parameters: dict[str, Any],
    *,
    min_samples: int = 1,
    weights: Any = None,
    client: Any = None,
) -> tuple[Space, Forest]:
    """The checked input and its forest. `weights` are the user's sample weights, unchecked."""
    if is_distributed(data, client):
        from linkwood.distributed.forest import cluster_forest

        checked = functools.partial(sample_weights, weights)
        return cluster_forest(data, metric, parameters, min_samples, checked, client)
    space = as_space(data, metric, **parameters)
    return space, spanning_forest(space, min_samples, sample_weights(weights, space.n))


def is_distributed(data: Any, client: Any) -> bool:
    """Whether a call with these arguments asks for a cluster. It does not load Dask."""
    return client is not None or is_remote(data)


def sample_weights(weights: Any, n: int) -> np.ndarray | None:
    """One finite, non-negative float64 weight for each of `n` rows, or None."""
    if weights is None:
        return None
    weights = np.array(weights, np.float64)
    weights = np.full(n, weights) if weights.ndim == 0 else weights
    if weights.shape != (n,):
        raise ValueError(f"sample_weight must hold one number for each of {n:,} rows")
    for row in np.flatnonzero(~((weights >= 0) & (weights < np.inf)))[:1]:
        raise ValueError(
            f"the weight of row {row} is {weights[row]}; it must be finite, at least 0"
        )
    return weights
