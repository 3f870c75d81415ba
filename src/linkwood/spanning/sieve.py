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
from linkwood.runtime.jobs import report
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
_GROWTH = 3
_ROOM = 1 << 14


class _Mesh(NamedTuple):
    """Bounds the paths from any row to some `columns`, by way of one *reference* row.

    No path is later than both the row's path to the reference and the column's.
    """

    paths: Paths
    columns: np.ndarray
    limits: np.ndarray
    """The key of each column's path to the reference."""
    passed: Edges
    counts: np.ndarray
    """The reference, the pairs let through in vain since it was chosen, and the edges passed."""


def sieve(space: Space) -> Edges:
    """The minimum spanning forest, in order."""
    n, forest = space.n, Edges(np.empty(0), np.empty(0, np.int64))
    shuffled, start = np.random.default_rng(0).permutation(n), 0
    with serial_blas():
        while start < n:
            paths, stop = paths_of(n, forest), min(n, 1 + _GROWTH * start)
            stop = n if 2 * stop > n else stop
            batch, rest = (
                rows[np.argsort(paths.places[rows])]
                for rows in (shuffled[start:stop], shuffled[stop:])
            )
            report("Comparing rows", start, n)
            if isinstance(space, Matrix):
                passed = _sift_lines(space, paths, batch)
            else:
                passed = _sift_tiles(space, paths, batch, rest)
            forest, start = merged(n, [forest, *passed]), stop
    return forest


def _sift_tiles(space: Space, paths: Paths, batch: np.ndarray, rest: np.ndarray) -> list[Edges]:
    """The edges within a batch, and from it to the rest."""
    side = int(np.clip((5e8 / space.cost) ** 0.5, min(64, SIDE), SIDE))
    blocks = np.array_split(batch, -(-len(batch) // side))
    count = len(blocks)
    blocks += np.array_split(rest, -(-len(rest) // side)) if len(rest) else []

    def sift(number: int, _: int) -> list[Edges]:
        left, right = divmod(number, len(blocks))
        if left > right:
            return []
        a, b = blocks[left], blocks[right]
        bounds = space.lower_bounds(a, b)
        tile, factor = bounds or (space.tile(a, b), 1.0)
        pairs = space.pairs if bounds else NO_PAIRS
        return _passed(_sift_tile, paths, a, b, tile, factor, pairs, bool(bounds), left == right)

    found = parallel(sift, count * len(blocks), 1, "Comparing rows")
    return [edges for each in found for edges in each]


def _sift_lines(matrix: Matrix, paths: Paths, batch: np.ndarray) -> list[Edges]:
    """The edges from each row of a batch to all higher rows, which lie side by side."""
    columns = np.arange(matrix.n)

    def sift(start: int, stop: int) -> list[Edges]:
        line = np.empty(matrix.n)
        return _passed(_sift_matrix, paths, batch[start:stop], columns, matrix.pairs, line)

    found = parallel(sift, len(batch), min(256, 1 + len(batch) // 2), "Comparing rows")
    return [edges for each in found for edges in each]


def _passed(
    sift: Callable[..., int], paths: Paths, rows: np.ndarray, columns: np.ndarray, *given: Any
) -> list[Edges]:
    """Call a kernel, which stops when its room runs out, until it has seen all rows."""
    room = _ROOM + len(columns)
    passed, counts = Edges(np.empty(room), np.empty(room, np.int64)), np.array([-1, 0, 0])
    mesh, found, done = _Mesh(paths, columns, np.empty(len(columns)), passed, counts), [], 0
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
    paths, columns, limits, passed, counts = mesh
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
            key, code = maximum(np.float64(values[j]) * factor, 0.0), edge_code(row, columns[j])
            edge = last_edge(paths, row, columns[j])
            last = paths.keys[edge], paths.codes[edge]
            if rough and precedes((key, code), last):
                key = pairs.key(row, columns[j])
            light = signed(precedes((key, code), last))
            passed.keys[unsigned(counts[2])], passed.codes[unsigned(counts[2])] = key, code
            counts[1], counts[2] = counts[1] + 1 - light, counts[2] + light


@routine
def _path_key(paths: Paths, a: int, b: int) -> float:
    return paths.keys[last_edge(paths, a, b)] if a != b else 0.0
