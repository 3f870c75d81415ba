"""SciPy's compiled functions, behind a full check of the linkage matrix."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.cluster import hierarchy

from linkwood.hierarchy.matrices import sound
from linkwood.runtime import memory
from linkwood.tree.merges import from_children


def _guard(function: Callable[..., Any], check: Callable[[Any], Any] = sound) -> Callable[..., Any]:
    @functools.wraps(function)
    def guarded(Z: Any, *arguments: Any, **options: Any) -> Any:
        return function(check(Z), *arguments, **options)

    guarded.__module__ = __name__
    guarded.__doc__ = f"``scipy.cluster.hierarchy.{function.__name__}``, after a full check of `Z`."
    return guarded


def _sound_and_small(Z: Any) -> np.ndarray:
    matrix = sound(Z)
    n = len(matrix) + 1
    advice = "Tree.cophenetic takes pairs, and Tree.cophenetic_correlation needs no matrix"
    memory.require(4 * n * (n - 1), f"the cophenetic matrix of {n:,} rows", advice)
    return matrix


def _sound_from_one(Z: Any) -> np.ndarray:
    """MATLAB's matrix numbers its nodes from 1, and has no sizes."""
    matrix = np.asarray(Z, np.float64)
    if matrix.ndim == 2 and len(matrix):
        if matrix.shape[1] != 3:
            raise ValueError(f"MATLAB's linkage matrix has three columns; got {matrix.shape[1]}")
        from_children(matrix[:, :2] - 1, matrix[:, 2])
    return matrix


cophenet = _guard(hierarchy.cophenet, _sound_and_small)
from_mlab_linkage = _guard(hierarchy.from_mlab_linkage, _sound_from_one)
inconsistent = _guard(hierarchy.inconsistent)
leaders = _guard(hierarchy.leaders)
leaves_list = _guard(hierarchy.leaves_list)
maxRstat = _guard(hierarchy.maxRstat)
maxdists = _guard(hierarchy.maxdists)
maxinconsts = _guard(hierarchy.maxinconsts)
