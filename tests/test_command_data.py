"""The known answers on public data, and the manual's recipes, through the command."""

import gzip
import io
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import linkwood as lw
from linkwood.cli import main
from linkwood.runtime import jit

RECIPES = Path(__file__).parents[1] / "docs" / "recipes.md"


@pytest.fixture
def run(data_dir, tmp_path, monkeypatch, capsys):
    """Cluster a public file; return the labels, the tree and what was said."""
    monkeypatch.chdir(tmp_path)

    def run(name, options=""):
        status = main(["cluster", str(data_dir / name), "--save", "tree", *options.split()])
        out, err = capsys.readouterr()
        assert status == 0, err
        labels = pd.read_csv(io.StringIO(out), index_col=0, dtype={0: str}) if out else None
        return labels, lw.load("tree"), err

    return run


@pytest.mark.parametrize(
    ("name", "options", "total", "zeros"),
    [
        ("shapes/sipu_worms_2.data.gz", "", 611667.32545, None),
        ("tables/diamonds.csv.gz", "", 78685.24920, 208),
        ("small/eurodist_square.csv", "", 8521, 0),
    ],
)
def test_sums_of_heights(run, name, options, total, zeros):
    _, tree, _ = run(name, options)
    assert tree.heights.sum() == pytest.approx(total, abs=1e-5)
    assert zeros in (None, np.count_nonzero(tree.heights == 0))
    assert total != 8521 or tree.heights[-1] == 817


def test_zipcodes(run):
    labels, tree, _ = run("geo/zipcodes.csv.gz", "--columns latitude,longitude --height 1")
    assert tree.heights.sum() == pytest.approx(3239.30603, abs=1e-5)
    assert np.count_nonzero(tree.heights == 0) == 8594
    assert (labels["cluster"].nunique(), labels.index[0]) == (47, "00501")


def test_digits(run):
    labels, tree, _ = run(
        "tables/usps_zip_train.csv.gz", "--metric cosine --exclude digit --height 0.01"
    )
    assert tree.heights.sum() == pytest.approx(731.79167, abs=1e-5)
    sizes = np.bincount(labels["cluster"])
    assert (len(sizes), sizes.max()) == (6552, 710)


def test_thefts(run):
    labels, _, _ = run("geo/nyc_vehicle_thefts.csv.gz", "--metric haversine --height 100m,0.5km")
    sizes = [np.bincount(column) for _, column in labels.items()]
    assert [(len(each), each.max()) for each in sizes] == [(9844, 253), (55, 22789)]


@pytest.mark.parametrize(
    ("name", "options", "sizes"),
    [
        ("small/USArrests.csv", "-k 3", [16, 14, 20]),
        ("small/USArrests.csv", "-k 3 --scale", [8, 11, 31]),
        ("expression/NCI60.csv.gz", "-k 4 --scale", [40, 7, 8, 9]),
    ],
)
def test_complete_linkage(run, name, options, sizes):
    labels, _, _ = run(name, f"--method complete {options}")
    assert np.bincount(labels["cluster"]).tolist() == sizes


def test_outbreaks(run, data_dir):
    published, _, _ = run("outbreak/Lm_dist_hamming.tsv.gz", "--height 4,7,15")
    assert published.nunique().tolist() == [556, 484, 345]
    profiles = "outbreak/Listeria_alleles.tsv.gz"
    good, _, said = run(profiles, "--metric alleles --min-called 0.95 --height 4,7,15")
    pd.testing.assert_frame_equal(good, published, check_names=False)
    everyone, _, _ = run(profiles, "--metric alleles --height 4,7,15")
    assert everyone.nunique().tolist() == [558, 485, 346]
    assert all(name in said for name in everyone.index.difference(good.index))
    coded, _, _ = run("outbreak/chewbbaca_100.tab.gz", "--metric alleles --height 5,10,50")
    assert coded.nunique().tolist() == [63, 59, 46]


def test_phylip(run):
    _, tree, _ = run("small/primates14_lower.phy")
    assert [tree.names[row] for row in tree.pairs[0]] == ["Jpn Macaq", "Rhesus Mac"]
    assert (tree.n, tree.heights[0], tree.cophenetic("Chimp", "Human")) == (14, 0.1022, 0.2712)
    _, tree, _ = run("small/primates7_square.phy")
    assert (tree.n, tree.heights[0]) == (7, 0.2692)


def test_flights_merge_from_the_busiest_route_down(run, data_dir):
    flights = pd.read_csv(data_dir / "small/flights-airport.csv")
    busiest = flights.loc[flights["count"].idxmax()]
    labels, tree, _ = run("small/flights-airport.csv", f"--similarity --height {busiest['count']}")
    together = labels.index[labels.duplicated(keep=False)]
    assert sorted(together) == sorted(busiest[["origin", "destination"]])
    assert tree.n == 305


def test_expression_tables(data_dir):
    shapes = {"all_aml_train.gct.gz": (7129, 38), "cyano.txt": (90, 5)}
    for name, shape in shapes.items():
        assert lw.read(data_dir / "expression" / name).shape == shape


@pytest.fixture
def cook(tmp_path, monkeypatch, capsys):
    """Run the commands under one heading of the recipes, and return their standard output."""
    monkeypatch.setattr(jit, "interpreter_seconds", float("inf"))
    monkeypatch.chdir(tmp_path)

    def cook(heading):
        section = RECIPES.read_text("utf-8").split(f"## {heading}\n")[1].split("\n## ")[0]
        script = "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL)).replace("\\\n", "")
        for line in script.splitlines():
            program, *arguments = shlex.split(line)
            assert (program, main(arguments)) == ("linkwood", 0), capsys.readouterr().err
        return capsys.readouterr().out

    return cook


def test_recipe_gene_expression(cook):
    rng = np.random.default_rng(0)
    tissues = np.arange(8) % 2
    values = rng.normal(size=(120, 8)) + 9 * ((np.arange(120) % 2)[:, None] == tissues)
    samples = pd.Index([f"s{i}" for i in range(8)], name="sample")
    pd.DataFrame(values, [f"g{i}" for i in range(120)], samples).to_csv("expression.tsv", sep="\t")
    pd.DataFrame({"tissue": np.array(["liver", "lung"])[tissues]}, samples).to_csv("samples.csv")
    cook("Gene expression")
    assert pd.read_csv("sample-clusters.csv")["cluster"].tolist() == tissues.tolist()
    assert Path("heatmap.png").read_bytes().startswith(b"\x89PNG")


def test_recipe_outbreak_clusters(cook):
    calls = np.ones((5, 40), int).astype(object)
    calls[1, :3], calls[2, :9], calls[3, :30], calls[4, :5] = "INF-2", 2, 3, "LNF"
    table = pd.DataFrame(calls, [f"S{i}" for i in range(1, 6)]).add_prefix("locus")
    table.rename_axis("FILE").to_csv("profiles.tsv", sep="\t")
    chain = cook("Outbreak clusters")
    labels = pd.read_csv("clusters.tsv", sep="\t", index_col="FILE")
    assert labels.to_numpy().T.tolist() == [[0, 0, 1, 2], [0, 0, 0, 1], [0, 0, 0, 1]]
    assert [line.split()[:3] for line in chain.splitlines()[1:]] == [
        ["S1", "S2", "3"],
        ["S2", "S3", "6"],
    ]


def test_recipe_places_within_a_distance(cook):
    latitudes = [*(50 + 0.0001 * np.arange(12)), 50.004, 51]
    places = pd.DataFrame({"kind": "theft", "longitude": 8.5, "latitude": latitudes})
    Path("places.csv.gz").write_bytes(gzip.compress(places.to_csv(index=False).encode()))
    cook("Places within a distance")
    groups = pd.read_csv("groups.csv")
    assert groups[["cluster_h100m", "cluster_h0.5km"]].nunique().tolist() == [3, 2]
    assert groups["kind"].eq("theft").all()
    assert pd.read_csv("hotspots.csv")["size"].tolist() == [12]


def test_recipe_near_duplicate_embeddings(cook):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(20, 64))[np.arange(60) % 20] + rng.normal(0, 0.02, (60, 64))
    ids = [f"doc{i}" for i in range(60)]
    table = pd.DataFrame({"id": ids, "embedding": list(vectors.astype(np.float32))})
    table.to_parquet("embeddings.parquet")
    cook("Near-duplicate embeddings")
    groups = pd.read_parquet("duplicates.parquet")
    assert groups["cluster"].tolist() == [i % 20 for i in range(60)]
    assert sorted(groups.query("id == representative")["cluster"]) == list(range(20))
