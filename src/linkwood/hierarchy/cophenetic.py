"""SciPy's `cophenet`: the heights at which all pairs meet, as a condensed matrix."""

from typing import Any

import numpy as np

from linkwood.hierarchy.matrices import merges_of
from linkwood.hierarchy.statistics import safe_factor
from linkwood.runtime import memory
from linkwood.runtime.jobs import Job
from linkwood.runtime.threads import parallel
from linkwood.tree.cophenetic import all_meeting_heights

_CHUNK = 1 << 15


def cophenet(Z: Any, Y: Any = None) -> Any:
    """The height at which each two observations first share a cluster.

    Parameters
    ----------
    Z : array_like of shape (n - 1, 4)
    Y : array_like, optional
        The condensed distances that `Z` was built from.

    Returns
    -------
    ndarray of shape (n (n - 1) / 2,)
        With `Y`, a pair: Pearson's r between `Y` and these heights, then the heights.

    Examples
    --------
    >>> cophenet([[0, 1, 2, 2], [2, 3, 5, 3]]).tolist()
    [2.0, 5.0, 5.0]
    """
    merges = merges_of(Z)
    n = len(merges.heights) + 1
    size = n * (n - 1) // 2
    for row in np.flatnonzero(np.asarray(Z)[:, 3] > n)[:1]:
        raise ValueError(f"row {row} of the linkage matrix has excessive observations, over {n:,}")
    if Y is not None and np.shape(Y) != (size,):
        raise ValueError(f"Y must hold the {size:,} distances of {n:,} rows; got {np.shape(Y)}")
    advice = "Tree.cophenetic takes pairs, and Tree.cophenetic_correlation needs no matrix"
    memory.require(8 * size, f"the cophenetic matrix of {n:,} rows", advice)
    with Job():
        heights = all_meeting_heights(merges)
        return heights if Y is None else (_pearson(np.asarray(Y), heights, n), heights)


def _pearson(x: np.ndarray, y: np.ndarray, n: int) -> np.float64:
    """Each chunk is centred in the cache, and its sums are then moved to the common centre."""
    factors = safe_factor(x[: n - 1]), safe_factor(y[: n - 1])  # the first row tells the scale

    def moments(start: int, stop: int) -> np.ndarray:
        a, b = np.multiply(x[start:stop], factors[0], dtype=np.float64), y[start:stop] * factors[1]
        means = a.sum() / len(a), b.sum() / len(b)
        a -= means[0]
        b -= means[1]
        products = (np.einsum("i,i", *pair) for pair in ((a, a), (b, b), (a, b)))
        return np.array([len(a), *means, *products])

    counts, a, b, aa, bb, ab = np.transpose(parallel(moments, len(x), _CHUNK, "Correlating"))
    a, b = a - counts @ a / len(x), b - counts @ b / len(x)
    spreads = np.sqrt((aa + counts * a * a).sum()) * np.sqrt((bb + counts * b * b).sum())
    return (ab + counts * a * b).sum() / spreads
