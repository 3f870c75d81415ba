"""Distances from dense rows to a few centres."""

import numpy as np

from linkwood.runtime.jit import frozen, kernel
from linkwood.runtime.lanes import load, lowest, minimum, root, splat
from linkwood.runtime.threads import parallel
from linkwood.space.formulas import SquaredEuclidean
from linkwood.space.prepare import as_float64

_WIDTH = 8
_SQUARES = SquaredEuclidean()


def measure_rows(rows: np.ndarray, centres: np.ndarray, found: np.ndarray, nearest: bool) -> None:
    """Fill a line of `found` for each row: its distances, or the square of the `nearest` one."""
    k, d = centres.shape
    panel = np.full((d, -(-k // _WIDTH) * _WIDTH), np.inf)
    panel[:, :k] = centres.T

    def fill(start: int, stop: int) -> None:
        _measure(frozen(as_float64(rows[start:stop])), panel, nearest, found[start:stop])

    parallel(fill, len(rows), 1 + (1 << 22) // (panel.size + 16 * d), "Measuring distances")


@kernel
def _measure(rows: np.ndarray, panel: np.ndarray, nearest: bool, found: np.ndarray) -> None:
    for i in range(len(rows)):
        least = splat(np.inf, _WIDTH)
        for first in range(0, panel.shape[1], _WIDTH):
            keys = splat(0.0, _WIDTH)
            for column in range(len(panel)):
                keys = _SQUARES.step(keys, rows[i, column], load(panel, (column, first), _WIDTH))
            least = minimum(least, keys)
            if not nearest:
                keys, line = root(keys), found[i, first:]
                for lane in range(_WIDTH):
                    if lane < len(line):
                        line[lane] = keys[lane]
        if nearest:
            found[i, 0] = lowest(least)
