"""The command: from a file to labels, and its help."""

import atexit
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import linkwood as lw
from benchmarks.harness import Job
from benchmarks.inputs import points
from linkwood.cli import main

CLUSTERS = 50


def table_file(n, ids):
    """A CSV of `n` 3-D points, whose first column holds "text" or "number" ids, or "no" ids."""
    import pandas as pd

    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    table = pd.DataFrame(points("clustered", n, 3).round(6), columns=["x", "y", "z"])
    if ids != "no":
        table.insert(0, "id", np.arange(n) if ids == "number" else [f"p{i}" for i in range(n)])
    table.to_csv(path := Path(folder, "points.csv"), index=False)
    return path


def command(path):
    output = path.with_name("labels.csv")
    if main(["cluster", str(path), "-k", str(CLUSTERS), "-o", str(output), "--quiet"]):
        raise RuntimeError("the command failed")
    return output


def reading_and_clustering(path):
    """The floor: the command's own overhead is its time less this one's."""
    import pandas as pd

    return lw.cluster(pd.read_csv(path)[["x", "y", "z"]].to_numpy()).cut(CLUSTERS)


def same_labels(output, labels, path):
    import pandas as pd

    return np.array_equal(pd.read_csv(output)["cluster"], labels)


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, check=True).stdout


JOBS = [
    *(
        Job(
            f"command CSV 1M × 3, {ids} ids",
            lambda ids=ids: table_file(1_000_000, ids),
            command,
            {"pandas' reading and our clustering alone": reading_and_clustering},
            agree=same_labels,
        )
        for ids in ("no", "number", "text")
    ),
    Job("command --help", lambda: None, lambda _: python("-m", "linkwood", "--help")),
]
