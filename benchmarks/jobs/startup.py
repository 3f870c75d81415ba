"""Whole new processes, beside one that runs SciPy's `linkage` on a small input."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import linkwood as lw
from benchmarks.harness import Job
from benchmarks.inputs import count, points

SCIPY = (
    "from scipy.cluster.hierarchy import linkage as f; import numpy as np; f(np.load('small.npy'))"
)
LIBRARY = "import linkwood as lw, numpy as np; lw.cluster(np.load('points.npy')).cut(k=2)"
COMMANDS = [
    "cluster points.csv -k 2",
    "cut points.tree -k 2",
    "hdbscan points.csv",
    "dbscan points.csv --eps 1",
    "bisect points.csv -k 2",
    "mst points.csv",
    "explain points.csv",
    "heatmap points.csv -o out.png",
    "view points.csv -o out.html",
]


def folder_of(n):
    folder, rows = tempfile.TemporaryDirectory(), points("clustered", n, 3)
    np.save(Path(folder.name, "points.npy"), rows)
    np.save(Path(folder.name, "small.npy"), rows[:1000])
    np.savetxt(
        Path(folder.name, "points.csv"), rows[:1000], "%.6f", ",", header="x,y,z", comments=""
    )
    lw.cluster(rows[:1000]).save(Path(folder.name, "points.tree"))
    return folder


def process(*arguments, first=False):
    def run(folder):
        with tempfile.TemporaryDirectory() as empty:
            settings = os.environ | ({"NUMBA_CACHE_DIR": empty} if first else {})
            command = [sys.executable, *arguments]
            subprocess.run(command, cwd=folder.name, env=settings, check=True, capture_output=True)

    return run


def job(what, arguments, n, first, most):
    return Job(
        f"start-up {what}, {count(n)} rows, {'first run' if first else 'cache warm'}",
        lambda: folder_of(n),
        process(*arguments, first=first),
        {"a SciPy process": process("-c", SCIPY)},
        1 / most,
        agree=None,
    )


JOBS = [
    job("library", ["-c", LIBRARY], 1000, False, 2),
    job("library", ["-c", LIBRARY], 12, True, 5),
    job("library", ["-c", LIBRARY], 1_000_000, True, 25),
    *(
        job(line.split()[0], ["-m", "linkwood", *line.split()], n, first, most)
        for line in COMMANDS
        for n, first, most in ((1000, False, 2), (12, True, 5))
    ),
]
