"""Every command as a whole process, from file to file, beside a script of pandas and a peer."""

import tempfile
from pathlib import Path

import linkwood as lw
from benchmarks.jobs.startup import process
from benchmarks.sweep import SIZES, rows_of, sweep

READ = (
    "import numpy as np, pandas as pd; table = pd.read_csv('rows.csv', index_col=0)\n"
    "X, names = np.ascontiguousarray(table), table.index\n"
)


def folder_of(n):
    import pandas as pd

    folder, rows = tempfile.TemporaryDirectory(), rows_of(n).round(6)
    table = pd.DataFrame(rows, [f"p{i}" for i in range(n)]).add_prefix("x").rename_axis("id")
    table.to_csv(Path(folder.name, "rows.csv"))
    lw.cluster(table).save(Path(folder.name, "rows.tree"))
    return folder


def command(line, peers=None, **options):
    ours = process("-m", "linkwood", *line.split())
    return sweep(f"command {line.split()[0]}", folder_of, ours, peers, **options)


def script(peer, code):
    return {f"pandas + {peer}": process("-c", READ + code)}


def labelling(peer, module, model):
    write = f"pd.Series({module}.{model}.fit_predict(X), names).to_csv('out.csv')"
    return script(peer, f"import {module}; {write}")


JOBS = [
    *command(
        "cluster rows.csv -k 20 -o out.csv",
        labelling("genieclust", "genieclust", "Genie(20, gini_threshold=1)"),
    ),
    *command("cut rows.tree -k 20 -o out.csv"),
    *command(
        "hdbscan rows.csv --min-cluster-size 10 -o out.csv",
        labelling("hdbscan-rs", "hdbscan_rs", "HDBSCAN(10, 10)"),
    ),
    *command(
        "dbscan rows.csv --eps 2 -o out.csv",
        labelling("scikit-learn", "sklearn.cluster", "DBSCAN(2, n_jobs=-1)"),
        reach=10_000,
    ),
    *command(
        "bisect rows.csv -k 8 -o out.csv",
        labelling("scikit-learn", "sklearn.cluster", "BisectingKMeans(8, random_state=0)"),
    ),
    *command(
        "mst rows.csv -o out.csv",
        script(
            "quitefastmst",
            "import quitefastmst; weights, edges = quitefastmst.mst_euclid(X)\n"
            "columns = {'from': names[edges[:, 0]], 'to': names[edges[:, 1]], 'weight': weights}\n"
            "pd.DataFrame(columns).to_csv('out.csv', index=False)",
        ),
    ),
    *command("explain rows.csv -o out.csv"),
    *command(
        "heatmap rows.csv -o out.png",
        script("seaborn", "import seaborn; seaborn.clustermap(table).savefig('out.png', dpi=150)"),
        sizes=SIZES[:2],
    ),
    *command("view rows.csv -o out.html"),
    *sweep("read", folder_of, lambda folder: lw.read(Path(folder.name, "rows.csv"))),
]
