"""Products of matrices in which a sum takes the place of a product, and a minimum that of a sum."""

from typing import NamedTuple

import numpy as np

from linkwood.runtime.jit import routine, unsigned
from linkwood.runtime.lanes import load, minimum, splat, store

WIDTH = 16
"""The columns of a panel. A matrix in panels has the shape (panels, rows, WIDTH)."""


class Block(NamedTuple):
    """A matrix within a flat array, whose rows may draw closer together as a triangle's do."""

    cells: np.ndarray
    first: int
    stride: int
    """From the first row to the second."""
    shrink: int
    """How much shorter each further stride is."""


@routine
def offset(block: Block, row: int) -> int:
    """Where a row starts among the cells."""
    return block.first + row * block.stride - block.shrink * (row * (row - 1) // 2)


@routine
def product(
    left: Block, rows: int, depth: int, right: np.ndarray, skip: int, out: np.ndarray
) -> None:
    """``out[p, i] = min over k < depth of left[i, k] + right[p, skip + k]``, for i < `rows`.

    Four rows at a time stay in registers while a panel streams past.
    """
    nothing = splat(np.inf, WIDTH)
    for i in range(0, rows - 3, 4):
        a, b = left.cells[offset(left, i) :], left.cells[offset(left, i + 1) :]
        c, d = left.cells[offset(left, i + 2) :], left.cells[offset(left, i + 3) :]
        for p in range(len(right)):
            panel = right[p, skip:]
            first = second = third = fourth = nothing
            for step in range(depth):
                k = unsigned(step)
                lanes = load(panel, (step, 0), WIDTH)
                first, second = minimum(first, lanes + a[k]), minimum(second, lanes + b[k])
                third, fourth = minimum(third, lanes + c[k]), minimum(fourth, lanes + d[k])
            store(out, (p, i, 0), first)
            store(out, (p, i + 1, 0), second)
            store(out, (p, i + 2, 0), third)
            store(out, (p, i + 3, 0), fourth)
    for i in range(rows - rows % 4, rows):
        a = left.cells[offset(left, i) :]
        for p in range(len(right)):
            panel, first = right[p, skip:], nothing
            for step in range(depth):
                first = minimum(first, load(panel, (step, 0), WIDTH) + a[unsigned(step)])
            store(out, (p, i, 0), first)


@routine
def pack(block: Block, rows: int, columns: int, panels: np.ndarray) -> None:
    """Copy a block into panels. Lanes beyond its columns keep what they held."""
    for i in range(rows):
        source = block.cells[offset(block, i) :]
        for p in range(columns // WIDTH):
            store(panels, (p, i, 0), load(source, p * WIDTH, WIDTH))
        for j in range(columns - columns % WIDTH, columns):
            panels[columns // WIDTH, i, j % WIDTH] = source[j]


@routine
def pack_transposed(block: Block, rows: int, columns: int, panels: np.ndarray) -> None:
    """Copy a block into panels, with each of its rows as a lane."""
    for i in range(rows):
        source, panel, lane = (
            block.cells[offset(block, i) :],
            panels[i // WIDTH],
            unsigned(i % WIDTH),
        )
        for j in range(columns):
            panel[unsigned(j), lane] = source[unsigned(j)]


@routine
def unpack(panels: np.ndarray, rows: int, columns: int, block: Block) -> None:
    """Copy panels into a block."""
    for i in range(rows):
        target = block.cells[offset(block, i) :]
        for p in range(columns // WIDTH):
            store(target, p * WIDTH, load(panels, (p, i, 0), WIDTH))
        for j in range(columns - columns % WIDTH, columns):
            target[j] = panels[columns // WIDTH, i, j % WIDTH]
