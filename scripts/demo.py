"""Clusters a million generated points, and writes a picture and a page into the given folder."""

import sys
import time
from pathlib import Path

import numpy as np

import linkwood as lw


def rings(n):
    """Three rings around one centre, which only their gaps tell apart."""
    rng = np.random.default_rng(0)
    radius = rng.choice([1, 2, 3], n, p=[0.2, 0.3, 0.5]) + rng.uniform(-0.2, 0.2, n)
    angle = rng.uniform(0, 2 * np.pi, n)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    points = rings(1_000_000)
    lw.cluster(points[:100_000])  # the first run compiles
    started = time.perf_counter()
    tree = lw.cluster(points)
    print(f"{tree}\nExact single linkage took {time.perf_counter() - started:.2f} s.\n")
    print(f"The cuts that hold longest:\n{tree.suggest()}\n")
    sizes = ", ".join(f"{size:,}" for size in np.bincount(tree.cut(k=3)))
    print(f"At k=3 the clusters are the rings, of {sizes} points.")

    tree.plot(k=3).figure.savefig(folder / "dendrogram.png", dpi=150)
    lw.explore(points[:50_000], k=3).save(folder / "cutter.html")
    print(f"Wrote {folder / 'dendrogram.png'}, and {folder / 'cutter.html'} to open in a browser.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
