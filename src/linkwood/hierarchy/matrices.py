"""Between a user's linkage matrix and merges. Nothing compiled ever sees an unchecked one."""

from typing import Any

import numpy as np

from linkwood.tree.merges import Merges, from_linkage


def merges_of(Z: Any) -> Merges:
    """The checked merges of a linkage matrix, which must have at least one."""
    merges = from_linkage(Z)
    if not len(merges.heights):
        raise ValueError("a linkage matrix needs at least one row, which merges two observations")
    return merges


def sound(Z: Any) -> np.ndarray:
    """`Z` in a form that SciPy's compiled code can index with.

    SciPy's own check passes NaN, fractions, wrong sizes and any matrix of one row. Wrong sizes
    that it passes are counted anew here.
    """
    sizes, matrix = merges_of(Z).sizes, np.asarray(Z, np.float64)
    if np.array_equal(sizes, matrix[:, 3]):
        return matrix
    from scipy.cluster.hierarchy import is_valid_linkage

    is_valid_linkage(matrix, throw=True, name="Z")
    return np.column_stack([matrix[:, :3], sizes])
