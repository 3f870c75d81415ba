"""Make the dendrogram and the heatmap that the docs show, from generated data.

python scripts/pictures.py [FOLDER]
"""

import sys
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib import pyplot
from PIL import Image

import linkwood as lw
from linkwood.plots.saving import save_figure


def shapes():
    """A ring around a blob, and two arcs: shapes that single linkage follows."""
    rng = np.random.default_rng(3)

    def arc(count, centre, radius, start, stop):
        angles = np.pi * np.linspace(start, stop, count, endpoint=False)
        points = radius * np.c_[np.cos(angles), np.sin(angles)]
        return centre + points + rng.normal(scale=0.1, size=(count, 2))

    blob = rng.normal(scale=0.28, size=(30, 2))
    arcs = arc(40, (4.4, 0.1), 1.4, 0, 1), arc(40, (5.8, 0.1), 1.4, 1, 2)
    return np.concatenate([arc(90, (0, 0), 1.9, 0, 2), blob, *arcs])


def dendrogram():
    points = shapes()
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(10, 3.1), layout="constrained")
    lw.mst(points).plot(points, k=4, ax=left).get_legend().remove()
    lw.cluster(points).reorder(points).plot(k=4, ax=right)
    return figure


def heatmap():
    """Invented genes in four programmes, measured in invented samples of three tissues."""
    rng = np.random.default_rng(1)
    tissues = np.repeat([0, 1, 2], [9, 8, 7])
    programmes = np.array([[2, -1, -1], [-1, 2, -1], [-1, -1, 2], [1.2, 1.2, -2]])
    signal = programmes[rng.integers(4, size=160)][:, tissues] * rng.uniform(0.8, 1.3, (160, 1))
    values = 8 + signal + rng.normal(scale=0.7, size=signal.shape)
    values[rng.random(values.shape) < 0.002] = np.nan
    names = [f"S{number:02}" for number in range(1, 25)]
    table = pd.DataFrame(values, [f"gene {number}" for number in range(1, 161)], names)
    samples = {"Tissue": np.array(["brain", "liver", "muscle"])[tissues]}
    samples["Age"] = rng.integers(20, 80, size=24)
    return lw.heatmap(
        table,
        scale="rows",
        z_score="rows",
        row_k=4,
        column_annotations=pd.DataFrame(samples, names),
        label_rows=table.index[::20],
        figsize=(7.6, 5.8),
    )


def main(folder):
    matplotlib.use("agg")
    folder.mkdir(parents=True, exist_ok=True)
    for draw in (dendrogram, heatmap):
        path = folder / f"{draw.__name__}.png"
        save_figure(draw(), path, dpi=130)
        Image.open(path).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs" / "images")
