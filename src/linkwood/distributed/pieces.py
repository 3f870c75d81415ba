"""Solves a cell alone, and finds which of its edges no other cell can displace.

The least edge that leaves a set of rows is in the whole tree. A row's *floor* is a lower bound on
its edges to other cells, so an edge of the cell's own forest is *certain* if it is the first to
leave a set whose floors are all above it. Certain edges join the cell's rows into *pieces*.
"""

from typing import NamedTuple

import numpy as np

from linkwood.distributed.guests import box_of, keys_to_boxes
from linkwood.distributed.pairs import block_forest
from linkwood.distributed.recipe import Block, Recipe
from linkwood.runtime.jit import kernel, unsigned
from linkwood.runtime.sets import find, singletons, unite
from linkwood.space.edges import edge_ends
from linkwood.spanning.kruskal import Edges, renumbered

_LANDMARKS = 16


class Links(NamedTuple):
    """Edges that may be in the tree, and in `ends`, (m, 2), the piece or component at each end."""

    keys: np.ndarray
    codes: np.ndarray
    ends: np.ndarray

    def take(self, chosen: np.ndarray) -> "Links":
        return Links(self.keys[chosen], self.codes[chosen], self.ends[chosen])


class Cell(NamedTuple):
    """A solved block, which stays on its worker. The arrays are by position in its tree."""

    block: Block
    pieces: np.ndarray
    floors: np.ndarray
    cores: np.ndarray | None


class Solution(NamedTuple):
    """What the client learns of a cell."""

    certain: Edges
    links: Links
    sizes: np.ndarray
    """The rows in each piece."""
    box: np.ndarray


def solve(
    block: Block, cores: np.ndarray | None, region: np.ndarray, recipe: Recipe
) -> tuple[Cell, Solution]:
    """Solve a cell. The points of all others lie on or beyond the faces of its `region`."""
    forest = block_forest(block, cores, recipe)
    floors = keys_to_boxes(block.tree.formula, block.values, beyond(region))
    floors = floors if cores is None else np.maximum(floors, cores)
    sets, certain = singletons(block.n), np.empty(len(forest.keys), bool)
    _certify(forest, floors.copy(), sets, certain)
    pieces = np.empty(block.n, np.int32)
    number_sets(sets, pieces)
    keys, codes = renumbered(forest, block.rows)
    ends = pieces[np.column_stack(edge_ends(forest.codes[~certain]))]
    links = Links(keys[~certain], codes[~certain], ends)
    order = block.tree.rows
    cell = Cell(block, pieces[order], floors[order], None if cores is None else cores[order])
    edges = Edges(keys[certain], codes[certain])
    return cell, Solution(edges, links, np.bincount(pieces), box_of(block.values))


def landmarks(cell: Cell, first_piece: int) -> tuple[Block, np.ndarray, np.ndarray]:
    """A few rows from all over a cell, with their pieces and cores."""
    positions = np.arange(0, cell.block.n, -(-cell.block.n // _LANDMARKS))
    places = cell.block.tree.rows[positions]
    cores = np.zeros(len(places)) if cell.cores is None else cell.cores[positions]
    block = Block(cell.block.values[places], cell.block.rows[places])
    return block, first_piece + cell.pieces[positions], cores


def bridges(found: list[tuple[Block, np.ndarray, np.ndarray]], recipe: Recipe) -> Links:
    """Edges that connect the landmarks of all cells, so that every component knows a way out."""
    blocks, *others = zip(*found, strict=True)
    pieces, cores = map(np.concatenate, others)
    values, rows = (np.concatenate([block[field] for block in blocks]) for field in (0, 1))
    forest = block_forest(Block(values, rows), cores if cores.any() else None, recipe)
    return Links(*renumbered(forest, rows), pieces[np.column_stack(edge_ends(forest.codes))])


def beyond(region: np.ndarray) -> np.ndarray:
    """The half-spaces outside a region's faces, as boxes."""
    faces = np.argwhere(np.isfinite(region))
    boxes = np.full((len(faces), *region.shape), [-np.inf, np.inf])
    for box, (column, side) in zip(boxes, faces, strict=True):
        box[column, 1 - side] = region[column, side]
    return boxes


@kernel
def _certify(forest: Edges, floors: np.ndarray, sets: np.ndarray, certain: np.ndarray) -> None:
    """Take the edges in order; `floors` becomes the least of each set.

    A set whose floor is above an edge had all its earlier edges certified, so this is its first.
    """
    for edge in range(len(certain)):
        low, high = edge_ends(forest.codes[edge])
        a, b = find(sets, low), find(sets, high)
        first, second = floors[unsigned(a)], floors[unsigned(b)]
        certain[edge] = forest.keys[edge] < max(first, second)
        if certain[edge]:
            floors[unsigned(unite(sets, a, b))] = min(first, second)


@kernel
def number_sets(sets: np.ndarray, numbers: np.ndarray) -> int:
    """Give each element its set's number, from 0 without gaps, and count the sets."""
    count = 0
    for element in range(len(sets)):
        numbers[element] = count
        count += sets[element] < 0
    for element in range(len(sets)):
        numbers[element] = numbers[unsigned(find(sets, element))]
    return count
