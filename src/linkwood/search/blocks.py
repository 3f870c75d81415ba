"""Cuts rows into blocks of similar rows, and bounds the keys between blocks."""

import numpy as np

from linkwood.runtime.threads import parallel

_SAMPLE = 192
_SMALLEST = 96


def similar_blocks(values: np.ndarray, size: int) -> list[np.ndarray]:
    """Blocks of at most `size` rows, by repeated 2-means splits; siblings stand side by side.

    How rows are grouped affects speed alone, so overflow and rounding here are harmless.
    """
    blocks = [np.arange(len(values))]

    def split(place: int, _: int) -> list[np.ndarray]:
        rows = blocks[place]
        if len(rows) <= size:
            return [rows]
        with np.errstate(all="ignore"):
            centre, direction = _two_means(values[rows[:: 1 + len(rows) // _SAMPLE]])
            chunks = np.array_split(rows, 1 + len(rows) * len(centre) // (1 << 16))
            sides = np.concatenate([values.take(chunk, axis=0) @ direction for chunk in chunks])
            below = int(np.count_nonzero(sides < centre @ direction))
        least = min(max(_SMALLEST, len(rows) // 16), len(rows) // 2)
        stray = min(below, len(rows) - below) < least // 8
        middle = len(rows) // 2 if stray else min(max(below, least), len(rows) - least)
        order = np.argpartition(sides, middle)
        return [np.sort(rows[order[:middle]]), np.sort(rows[order[middle:]])]

    while max(map(len, blocks)) > size:
        blocks = [
            half for halves in parallel(split, len(blocks), 1, "Sorting rows") for half in halves
        ]
    return blocks


def _two_means(sample: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A point on the plane between two rough centres, and the plane's normal."""
    mean = sample.mean(axis=0)
    sample = sample - mean
    scale = np.abs(sample).max()
    sample /= scale
    centre, direction = np.zeros_like(mean), sample[np.einsum("ij,ij->i", sample, sample).argmax()]
    for _ in range(3):
        direction = (sample @ direction) @ sample
        direction /= np.abs(direction).max()
    for _ in range(3):
        beyond = sample @ direction > centre @ direction
        shares = np.array([beyond / beyond.sum(), ~beyond / (~beyond).sum()])
        far, near = shares @ sample
        centre, direction = (far + near) / 2, far - near
    return mean + centre * scale, direction


def squared_gaps(values: np.ndarray, blocks: list[np.ndarray]) -> np.ndarray:
    """Lower bounds on the squared Euclidean distances between each two blocks.

    Along the line through two blocks' centres, no pair is closer than the gap between the blocks'
    shadows. This is never weaker than a bound by balls, and in many columns far stronger. Each
    length is taken from differences to a centre, so its error is at most (d + 8) 2⁻⁵² of the
    lengths involved, and four times that is given away.
    """
    centres = np.array(parallel(lambda i, _: values[blocks[i]].mean(axis=0), len(blocks), 1))
    margin = (values.shape[1] + 8) * 2.0**-50

    def half_gaps(block: int, _: int) -> np.ndarray:
        rows, lines = values[blocks[block]] - centres[block], centres - centres[block]
        lengths = np.sqrt(np.einsum("ij,ij->i", lines, lines))
        radius = np.sqrt(np.einsum("ij,ij->i", rows, rows).max())
        shadows = (rows @ lines.T).max(axis=0) / np.maximum(lengths, 2.0**-480)
        return np.where(
            lengths > 2.0**-480, lengths / 2 - shadows - margin * (lengths + radius), -np.inf
        )

    halves = np.array(parallel(half_gaps, len(blocks), 1, "Bounding blocks"))
    return np.maximum(halves + halves.T, 0.0) ** 2 * (1 - margin)
