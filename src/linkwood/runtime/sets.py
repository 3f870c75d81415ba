"""The one union-find: an integer array in which a root holds minus its set's size."""

import numpy as np

from linkwood.runtime.jit import kernel, routine, signed, unsigned


def singletons(n: int) -> np.ndarray:
    """`n` sets of one element each."""
    sets = np.empty(n, np.int32)
    sets.fill(-1)
    return sets


def roots_of(sets: np.ndarray) -> np.ndarray:
    """The root of each element's set."""
    roots = np.empty_like(sets)
    _find_roots(sets, roots)
    return roots


@kernel
def _find_roots(sets: np.ndarray, roots: np.ndarray) -> None:
    for element in range(len(sets)):
        roots[element] = find(sets, element)


@routine
def find(sets: np.ndarray, element: int) -> int:
    """The root of an element's set. Halves the path on the way."""
    element = signed(element)
    while sets[unsigned(element)] >= 0:
        parent = sets[unsigned(element)]
        above = sets[unsigned(parent)]
        if above < 0:
            return signed(parent)
        sets[unsigned(element)] = above
        element = signed(above)
    return element


@routine
def unite(sets: np.ndarray, a: int, b: int) -> int:
    """Join two different roots, the smaller set under the larger, and return the new root."""
    size_a, size_b = sets[unsigned(a)], sets[unsigned(b)]
    kept = a if size_a <= size_b else b
    sets[unsigned(kept)] = size_a + size_b
    sets[unsigned(a + b - kept)] = kept
    return kept
