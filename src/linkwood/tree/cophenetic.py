"""Where two leaves first meet, and how well those heights reflect the distances."""

from typing import NamedTuple

import numpy as np

from linkwood.runtime.jit import frozen, kernel, unsigned
from linkwood.runtime.threads import parallel, steps
from linkwood.space.base import TILE, Space
from linkwood.tree import layout
from linkwood.tree.merges import Merges


class Spines(NamedTuple):
    """The nodes, split into lines that follow larger children. A leaf is under log₂ n lines."""

    heads: np.ndarray
    """The top of each node's line."""
    parents: np.ndarray
    heights: np.ndarray


def spines_of(merges: Merges) -> Spines:
    heads = np.arange(2 * len(merges.heights) + 1)
    _share_heads(layout.smaller_first(merges).children, heads)
    return Spines(heads, layout.parents(merges), layout.node_heights(merges))


def meeting_heights(spines: Spines, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The height of the merge that first joins rows `a` and `b`, which broadcast together."""
    shape = np.broadcast_shapes(a.shape, b.shape)
    a, b = np.broadcast_to(a, shape).flatten(), np.broadcast_to(b, shape).flatten()
    found = np.empty(len(a))
    parallel(lambda i, j: _meet(spines, a[i:j], b[i:j], found[i:j]), len(a), 1 << 16)
    return found.reshape(shape)


def all_meeting_heights(merges: Merges) -> np.ndarray:
    """The same for all pairs of rows, in SciPy's condensed order."""
    n, placed = len(merges.heights) + 1, layout.layout(merges)
    found, above, heights = np.empty(n * (n - 1) // 2), layout.parents(merges), merges.heights

    def fill(start: int, stop: int) -> None:
        _meet_later_rows(placed, above, frozen(heights), start, stop, np.empty(n), found)

    parallel(fill, n, 1 + (1 << 21) // n, "Finding where rows meet")
    return found


@kernel
def _meet_later_rows(
    placed: layout.Layout,
    parents: np.ndarray,
    heights: np.ndarray,
    start: int,
    stop: int,
    line: np.ndarray,
    found: np.ndarray,
) -> None:
    """On a row's way up, each merge brings one run of places. `line` takes their heights."""
    (_, starts, stops), n = placed, len(line)
    for row in range(start, stop):
        node = row
        while parents[node] >= 0:
            parent = parents[node]
            is_left = starts[node] == starts[parent]
            first = stops[node] if is_left else starts[parent]
            run, height = (
                line[first : stops[parent] if is_left else starts[node]],
                heights[parent - n],
            )
            for place in range(len(run)):
                run[place] = height
            node = parent
        later, places = found[n * row - row * (row + 1) // 2 :], starts[row + 1 : n]
        for other in range(len(places)):
            later[other] = line[unsigned(places[other])]


@kernel
def _share_heads(children: np.ndarray, heads: np.ndarray) -> None:
    n = len(children) + 1
    for merge in range(n - 2, -1, -1):
        heads[unsigned(children[merge, 1])] = heads[n + merge]


@kernel
def _meet(spines: Spines, first: np.ndarray, second: np.ndarray, found: np.ndarray) -> None:
    """Ancestors come later, so the line with the earlier head can't hold the meeting."""
    heads, parents, heights = spines
    for i in range(len(found)):
        a, b = first[i], second[i]
        while heads[a] != heads[b]:
            if heads[a] < heads[b]:
                a = parents[heads[a]]
            else:
                b = parents[heads[b]]
        found[i] = heights[max(a, b)]


def correlation(merges: Merges, space: Space) -> float:
    """Pearson's r between all distances and the heights at which their rows meet, tile by tile.

    Both are shifted and scaled before they are summed, so no offset or scale costs digits.
    """
    n, heights = space.n, merges.heights
    if np.isinf(heights).any():
        raise ValueError("a tree in several pieces has no cophenetic correlation")
    if n < 3 or heights.min() == heights.max():
        raise ValueError("the cophenetic correlation needs merges at two different heights")
    placed, count = layout.layout(merges), n * (n - 1) / 2
    order, seams = placed.order, layout.seams(merges, placed)
    shares = layout.node_sizes(merges)[merges.children].prod(axis=1) / count
    centred = (heights - heights.min()) / np.ptp(heights)
    centred -= np.sum(shares * centred)
    sample = _known(space, order[:1], order[1:])
    scale = float(sample.max()) or 1.0
    shift = float(np.mean(sample / scale))

    def band(top: int, bottom: int) -> np.ndarray:
        def tile(start: int, stop: int) -> tuple[float, float, float]:
            left, right = top + 1 + start, top + 1 + stop
            block = _known(space, order[top:bottom], order[left:right])
            between = seams[bottom - 1 : left - 1].max(initial=-1)
            return _sum_tile(block, top, left, between, seams, centred, scale, shift)

        return np.sum(parallel(tile, n - top - 1, 2 * TILE), axis=0)

    bands = [band(*each) for each in steps(n - 1, TILE // 2, "Correlating distances")]
    mean, square, product = np.sum(bands, axis=0) / count
    if not square - mean**2 > 1e-14 * square:
        raise ValueError("the cophenetic correlation needs two different distances")
    spreads = np.sqrt((square - mean**2) * np.sum(shares * centred**2))
    return float(np.clip(product / spreads, -1, 1))


def _known(space: Space, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    distances = space.distances(a, b)
    if distances.max() == np.inf:
        i, j = np.argwhere(distances == np.inf)[0]
        raise ValueError(
            f"the cophenetic correlation needs every distance, and {space.row(a[i])} has none "
            f"to {space.row(b[j])}"
        )
    return distances


@kernel
def _sum_tile(
    block: np.ndarray,
    top: int,
    left: int,
    before: int,
    seams: np.ndarray,
    heights: np.ndarray,
    scale: float,
    shift: float,
) -> tuple[float, float, float]:
    """Σ d, Σ d² and Σ d h above the diagonal. `before` is the latest seam short of the tile."""
    total = squares = products = 0.0
    for i in range(top + len(block) - 1, top - 1, -1):
        if i < left - 1:
            before = max(before, seams[i])
        merge, distances = before, block[i - top]
        for j in range(max(left, i + 1), left + len(distances)):
            merge = max(merge, seams[unsigned(j - 1)])
            distance = distances[unsigned(j - left)] / scale - shift
            total += distance
            squares += distance * distance
            products += distance * heights[unsigned(merge)]
    return total, squares, products
