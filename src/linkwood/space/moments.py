"""Variances and covariances from exact integer sums, which no order or split of the rows changes.

A value becomes its distance from the column's least, as a 64-bit fraction of the column's range in
four digits. Products of digits are summed exactly: by BLAS within a chunk, and in int64 beyond.
"""

from typing import NamedTuple

import numpy as np

from linkwood.runtime.threads import steps

_BITS = 16
_DIGITS = 4


class Moments(NamedTuple):
    """Those of several sets of rows add up, field by field."""

    rows: int
    sums: np.ndarray
    """(digits, d)"""
    products: np.ndarray
    """(digits, digits, d, d), or (digits, digits, d) for each column with itself alone."""


def moments(values: np.ndarray, low: np.ndarray, high: np.ndarray, crossed: bool) -> Moments:
    """The moments of finite float64 rows whose columns lie between `low` and `high`."""
    n, d = values.shape
    sums = np.zeros((_DIGITS, d), np.int64)
    products = np.zeros((_DIGITS, _DIGITS, d, d) if crossed else (_DIGITS, _DIGITS, d), np.int64)
    for start, stop in steps(n, max(1024, (1 << 17) // d), "Measuring columns"):
        rest = np.ldexp(values[start:stop] / 2 - low / 2, -_exponents(low, high))
        digits = np.empty((_DIGITS, *rest.shape))
        for digit in digits:
            rest *= 1 << _BITS
            rest -= np.floor(rest, out=digit)
        sums += digits.sum(axis=1).astype(np.int64)
        found = np.einsum(
            "ani,bnj->abij" if crossed else "ani,bni->abi", digits, digits, optimize=crossed
        )
        products += found.astype(np.int64)
    return Moments(n, sums, products)


def covariance(total: Moments, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The sample covariance matrix of two or more rows, or its diagonal if not `crossed`."""
    n, crossed = total.rows, total.products.ndim == 4
    places = np.array([1 << _BITS * place for place in reversed(range(_DIGITS))], object)
    sums = places @ total.sums.astype(object)
    products = np.tensordot(np.outer(places, places), total.products.astype(object))
    squares = np.outer(sums, sums) if crossed else sums * sums
    scaled = ((n * products - squares) / (n * (n - 1))).astype(np.float64)
    shifts = _exponents(low, high) + 1 - _BITS * _DIGITS
    return np.ldexp(scaled, np.add.outer(shifts, shifts) if crossed else 2 * shifts)


def column_covariance(values: np.ndarray, crossed: bool) -> np.ndarray:
    """`covariance` for rows that are all at hand."""
    low, high = values.min(axis=0), values.max(axis=0)
    return covariance(moments(values, low, high, crossed), low, high)


def inverse_covariance(matrix: np.ndarray) -> np.ndarray:
    """The VI of the Mahalanobis distance."""
    spreads = np.sqrt(np.diag(matrix))
    if not spreads.all() or np.linalg.matrix_rank(matrix / np.outer(spreads, spreads)) < len(
        matrix
    ):
        raise ValueError("the columns' covariance is singular; give mahalanobis its VI")
    return np.linalg.inv(matrix)


def _exponents(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Powers of two just above half of each range. Halves can't overflow."""
    return np.frexp(high / 2 - low / 2)[1]
