"""Between a user's linkage matrix and merges. Nothing compiled ever sees an unchecked one."""

import numbers
from typing import Any

import numpy as np

from linkwood.tree.layout import layout
from linkwood.tree.merges import Merges, as_linkage, from_columns, from_linkage


def merges_of(Z: Any) -> Merges:
    """The checked merges of a linkage matrix, which must have at least one."""
    merges = from_linkage(Z)
    if not len(merges.heights):
        raise ValueError("a linkage matrix needs at least one row, which merges two observations")
    return merges


def one_number(name: str, value: Any) -> float:
    """A number, or an array that holds just one, as a float."""
    given = np.asarray(value)
    if given.size != 1 or not isinstance(given.item(), numbers.Real):
        raise ValueError(f"{name} must be a number; got {value!r}")
    return float(given.item())


def from_mlab_linkage(Z: Any) -> np.ndarray:
    """The linkage matrix for MATLAB's, which numbers its nodes from 1 and has no sizes.

    Examples
    --------
    >>> from_mlab_linkage([[1, 2, 2], [3, 4, 5]]).tolist()
    [[0.0, 1.0, 2.0, 2.0], [2.0, 3.0, 5.0, 3.0]]
    """
    matrix = np.asarray(Z, np.float64)
    if not matrix.size:
        return matrix.copy()
    if matrix.shape[1:] != (3,):
        raise ValueError(f"MATLAB's linkage matrix has three columns; got shape {matrix.shape}")
    return as_linkage(from_columns(matrix, first=1))


def leaves_list(Z: Any) -> np.ndarray:
    """The observations from left to right, as a dendrogram shows them.

    Examples
    --------
    >>> leaves_list([[0, 1, 2, 2], [2, 3, 5, 3]]).tolist()
    [2, 0, 1]
    """
    return layout(merges_of(Z)).order.astype(np.int32)
