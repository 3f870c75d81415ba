"""The spanning forest in one pass over all pairs, for inputs in which a search prunes nothing.

An edge that comes after the whole path between its ends, in any forest of real edges, is in no
minimum spanning forest. Rows are taken in shuffled batches of growing size; each batch's edges are
sifted against the forest so far, and the few that pass are merged into it. As in Karger, Klein and
Tarjan's sampling lemma (1995), each batch lets a small multiple of n edges through.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from linkwood.runtime.heap import precedes
from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.lanes import bits, convert, first_bit, load, maximum
from linkwood.runtime.threads import parallel, serial_blas
from linkwood.search.query import WIDTH
from linkwood.space.base import Space
from linkwood.space.edges import edge_code
from linkwood.space.matrix import NO_PAIRS, Matrix
from linkwood.spanning.kruskal import Edges, merged
from linkwood.spanning.paths import Paths, last_edge, paths_of

SIDE = 1024
"""The longest side of a tile."""
_ROOM = 1 << 14


class _Mesh(NamedTuple):
    """Bounds the paths from any row to some `columns`, by way of one *reference* row.

    No path is later than both the row's path to the reference and the column's.
    """

    paths: Paths
    cores: np.ndarray
    columns: np.ndarray
    limits: np.ndarray
    """The key of each column's path to the reference."""
    passed: Edges
    counts: np.ndarray
    """The reference, the pairs let through in vain since it was chosen, and the edges passed."""


def sieve(space: Space, cores: np.ndarray) -> Edges:
    """The minimum spanning forest under max(key, cores), in order."""

    def sift(paths: Paths, batch: np.ndarray, later: np.ndarray) -> list[Edges]:
        if isinstance(space, Matrix):
            return _sift_lines(space, paths, cores, batch)
        return _sift_tiles(space, paths, cores, batch, later, within=True)

    return _in_batches(space.n, space.n, Edges(np.empty(0), np.empty(0, np.int64)), 3, sift)


def joined_forest(space: Space, split: int, known: Edges, cores: np.ndarray) -> Edges:
    """The same, where `known` holds the forest of the rows before `split` and that of the rest."""

    def sift(paths: Paths, batch: np.ndarray, _: np.ndarray) -> list[Edges]:
        return _sift_tiles(space, paths, cores, batch, np.arange(split, space.n), within=False)

    return _in_batches(space.n, split, merged(space.n, [known]), 6, sift)


def _in_batches(
    n: int, count: int, forest: Edges, growth: int, sift: Callable[..., list[Edges]]
) -> Edges:
    """Improve `forest` with ``sift(paths, batch, later rows)``, for the first `count` rows."""
    shuffled, start = np.random.default_rng(0).permutation(count), 0
    with serial_blas():
        while start < count:
            stop = 1 + growth * start
            stop = count if 2 * stop > count else stop
            paths = paths_of(n, forest)
            passed = sift(paths, _along(paths, shuffled[start:stop]), shuffled[stop:])
            forest, start = merged(n, [forest, *passed]), stop
    return forest


def _along(paths: Paths, rows: np.ndarray) -> np.ndarray:
    """Rows with short paths between them side by side, which keeps meshes and bounds tight."""
    return rows[np.argsort(paths.places[rows])]


def _sift_tiles(
    space: Space, paths: Paths, cores: np.ndarray, batch: np.ndarray, rest: np.ndarray, within: bool
) -> list[Edges]:
    """The edges from a batch to the `rest`, and maybe `within` the batch."""
    side = int(np.clip((5e8 / space.cost) ** 0.5, min(64, SIDE), SIDE))
    lefts = np.array_split(batch, -(-len(batch) // side))
    rights = np.array_split(_along(paths, rest), -(-len(rest) // side)) if len(rest) else []
    rights = lefts + rights if within else rights

    def sift(number: int, _: int) -> list[Edges]:
        left, right = divmod(number, len(rights))
        if within and left > right:
            return []
        a, b = lefts[left], rights[right]
        bounds = space.lower_bounds(a, b)
        tile, factor = bounds or (space.tile(a, b), 1.0)
        given = tile, factor, space.pairs if bounds else NO_PAIRS, bool(bounds), a is b
        return _passed(_sift_tile, paths, cores, a, b, *given)

    found = parallel(sift, len(lefts) * len(rights), 1, "Comparing rows")
    return [edges for each in found for edges in each]


def _sift_lines(matrix: Matrix, paths: Paths, cores: np.ndarray, batch: np.ndarray) -> list[Edges]:
    """The edges from each row of a batch to all higher rows, which lie side by side."""
    columns = np.arange(matrix.n)

    def sift(start: int, stop: int) -> list[Edges]:
        line = np.empty(matrix.n)
        return _passed(_sift_matrix, paths, cores, batch[start:stop], columns, matrix.pairs, line)

    found = parallel(sift, len(batch), min(256, 1 + len(batch) // 2), "Comparing rows")
    return [edges for each in found for edges in each]


def _passed(
    sift: Callable[..., int],
    paths: Paths,
    cores: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    *given: Any,
) -> list[Edges]:
    """Call a kernel, which stops when its room runs out, until it has seen all rows."""
    room = _ROOM + len(columns)
    passed, counts = Edges(np.empty(room), np.empty(room, np.int64)), np.array([-1, 0, 0])
    mesh, found, done = _Mesh(paths, cores, columns, np.empty(len(columns)), passed, counts), [], 0
    while done < len(rows):
        counts[2] = 0
        done = sift(mesh, rows, done, *given)
        found.append(Edges(*(each[: counts[2]].copy() for each in passed)))
    return found


@kernel
def _sift_tile(
    mesh: _Mesh,
    rows: np.ndarray,
    done: int,
    tile: np.ndarray,
    factor: float,
    pairs: Any,
    rough: bool,
    diagonal: bool,
) -> int:
    while done < len(rows) and mesh.counts[2] <= _ROOM:
        _sift_row(mesh, rows[done], tile[done], factor, pairs, rough, done + 1 if diagonal else 0)
        done += 1
    return done


@kernel
def _sift_matrix(mesh: _Mesh, rows: np.ndarray, done: int, matrix: Any, line: np.ndarray) -> int:
    while done < len(rows) and mesh.counts[2] <= _ROOM:
        row = rows[done]
        for column in range(row + 1, len(line)):
            line[unsigned(column)] = matrix.cell(row, column)
        _sift_row(mesh, row, line, 1.0, matrix, False, row + 1)
        done += 1
    return done


@routine
def _sift_row(
    mesh: _Mesh, row: int, values: np.ndarray, factor: float, pairs: Any, rough: bool, first: int
) -> None:
    """Pass a row's edges, from column `first` on, that come before their paths.

    ``values * factor`` are the keys or, if `rough`, lower bounds on those of `pairs`.
    """
    paths, cores, columns, limits, passed, counts = mesh
    if counts[0] < 0 or 4 * counts[1] > len(columns):
        counts[0], counts[1] = row, 0
        for j in range(len(columns)):
            limits[j] = _path_key(paths, row, columns[j])
    own = _path_key(paths, row, counts[0])
    for run in range(first, len(columns), WIDTH):
        if run + WIDTH <= len(columns):
            keys = convert(load(values, run, WIDTH), np.float64) * factor
            taken = bits(keys <= maximum(load(limits, run, WIDTH), own))
        else:
            taken = (1 << (len(columns) - run)) - 1
        while taken:
            j = unsigned(run + first_bit(taken))
            taken &= taken - 1
            floor = maximum(cores[row], cores[unsigned(columns[j])])
            key, code = maximum(np.float64(values[j]) * factor, floor), edge_code(row, columns[j])
            edge = last_edge(paths, row, columns[j])
            last = paths.keys[edge], paths.codes[edge]
            if rough and precedes((key, code), last):
                key = maximum(pairs.key(row, columns[j]), floor)
            light = signed(precedes((key, code), last))
            passed.keys[unsigned(counts[2])], passed.codes[unsigned(counts[2])] = key, code
            counts[1], counts[2] = counts[1] + 1 - light, counts[2] + light


@routine
def _path_key(paths: Paths, a: int, b: int) -> float:
    return paths.keys[last_edge(paths, a, b)] if a != b else 0.0
