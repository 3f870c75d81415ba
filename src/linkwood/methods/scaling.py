"""Keeps the update formulas clear of overflow and underflow, by an exact change of unit."""

import math
from collections.abc import Callable

import numpy as np

from linkwood.runtime.jit import kernel
from linkwood.runtime.lanes import reinterpret
from linkwood.runtime.threads import parallel

_ROOM = 940
"""Keys stay below 2 to this power, which leaves room for two factors of n."""
_CHUNK = 1 << 21
_INFINITY_BITS = 0x7FF0000000000000


def to_keys(distances: np.ndarray, squared: bool) -> tuple[float, int]:
    """Turn distances into keys, in place. Return the factor applied, and how many are infinite."""
    size, greatest, missing = len(distances), 0.0, 0
    for high, count in parallel(lambda start, stop: _extent(distances[start:stop]), size, _CHUNK):
        greatest, missing = max(greatest, high), missing + count
    exponent = math.frexp(greatest)[1]
    factor = 2.0 ** (min(_ROOM // 2 - exponent, 1000) if squared else min(_ROOM - exponent, 0))
    if squared or factor != 1:
        parallel(lambda start, stop: _scale(distances[start:stop], factor, squared), size, _CHUNK)
    return factor, missing


def to_heights(keys: np.ndarray, squared: bool, factor: float) -> np.ndarray:
    """The heights that finite keys from `to_keys` stand for."""
    heights = np.sqrt(keys) if squared else keys
    if factor < 1:
        return finite_heights(lambda each: each / factor, heights)
    return heights / factor if factor > 1 else heights


def finite_heights(convert: Callable[[np.ndarray], np.ndarray], keys: np.ndarray) -> np.ndarray:
    """``convert(keys)``, unless that overflows: infinity would pass for a missing edge."""
    with np.errstate(over="ignore"):
        heights = convert(keys)
    if np.count_nonzero(heights == np.inf):
        raise ValueError("the heights of this tree overflow float64; scale the data down")
    return heights


@kernel
def _extent(distances: np.ndarray) -> tuple[float, int]:
    """The greatest finite distance and the number of infinite ones, found on their bits."""
    greatest = missing = 0
    for i in range(len(distances)):
        word = reinterpret(distances[i], np.int64)
        greatest = max(greatest, word if word < _INFINITY_BITS else 0)
        missing += word == _INFINITY_BITS
    return reinterpret(greatest, np.float64), missing


@kernel
def _scale(distances: np.ndarray, factor: float, squared: bool) -> None:
    for i in range(len(distances)):
        value = distances[i] * factor
        distances[i] = value * value if squared else value
