"""An undirected edge as one integer, whose order is the tie rule: lower row, then higher row."""

from typing import Any

import numpy as np

from linkwood.runtime.jit import routine, signed

LAST = (1 << 63) - 1
"""Comes after every edge."""


@routine
def edge_code(a: int, b: int) -> int:
    """The code of the edge between two rows."""
    return signed(min(a, b)) << 32 | signed(max(a, b))


@routine
def edge_ends(code: Any) -> tuple[Any, Any]:
    """The lower and the higher row of a code, or of an array of codes."""
    return code >> 32, code & 0xFFFFFFFF


def edge_codes(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """`edge_code` for arrays of rows."""
    codes = np.minimum(a, b, dtype=np.int64)
    codes <<= 32
    codes |= np.maximum(a, b)
    return codes


def edge_rows(codes: np.ndarray) -> np.ndarray:
    """Codes as an (m, 2) array of rows, the lower one first."""
    rows, halves = (
        np.empty((len(codes), 2), np.int64),
        np.ascontiguousarray(codes, "<i8").view("<i4"),
    )
    rows[:, 0], rows[:, 1] = halves[1::2], halves[::2]
    return rows
