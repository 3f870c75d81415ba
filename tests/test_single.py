"""Known answers for single linkage, its cuts, and the errors that bad input gets."""

import gzip

import naive
import numpy as np
import pandas as pd
import polars as pl
import pytest
from naive import TWELVE, line
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import linkage
from scipy.io import arff
from scipy.spatial.distance import pdist, squareform

import linkwood as lw


def sizes(labels):
    return sorted(np.bincount(labels).tolist(), reverse=True)


@pytest.mark.parametrize(
    ("points", "heights", "k", "labels"),
    [
        (line(1, 2, 4, 8, 11, 12), [1, 1, 2, 3, 4], 2, [0, 0, 0, 1, 1, 1]),
        (line(0, 1.2, 4, 6.5, 11), [1.2, 2.5, 2.8, 4.5], 3, [0, 0, 1, 1, 2]),
        ([(0, 0), (2, 0), (6, 0), (6, 3), (11, 3), (11, 9)], [2, 3, 4, 5, 6], 2, [0] * 5 + [1]),
        (line(0, 3, 4, 9, 10), [1, 1, 3, 5], 3, [0, 1, 1, 2, 2]),
        (line(4, 4, 9), [0, 5], 2, [0, 0, 1]),
        (line(0, 2e-9, 7e-9), [2e-9, 5e-9], 2, [0, 0, 1]),
    ],
)
def test_textbook_points(engine, both_tiers, points, heights, k, labels):
    tree = lw.cluster(points)
    assert_allclose(tree.heights, heights, rtol=1e-14)
    assert_array_equal(lw.mst(points).weights, tree.heights)
    assert tree.cut(k=k).tolist() == labels


@pytest.mark.parametrize(
    ("names", "condensed", "merges"),
    [
        ("PQRST", [3, 8, 10, 11, 6, 9, 12, 2, 7, 5], {"RS": 2, "PQ": 3, "ST": 5, "QR": 6}),
        ("ABCD", [4, 9, 8, 3, 7, 6], {"BC": 3, "AB": 4, "CD": 6}),
        ("JKLM", [6, 10, 9, 3, 8, 4], {"KL": 3, "LM": 4, "JK": 6}),
        ("ABCDE", pdist(line(0, 12, 40, 65, 110)), {"AB": 12, "CD": 25, "BC": 28, "DE": 45}),
    ],
)
def test_textbook_matrices(engine, both_tiers, names, condensed, merges):
    table = pd.DataFrame(squareform(condensed), list(names), list(names))
    for tree in (lw.cluster(condensed, "single", "precomputed"), lw.cluster(table)):
        assert [names[a] + names[b] for a, b in tree.pairs] == list(merges)
        assert tree.heights.tolist() == list(merges.values())


def test_the_twelve_points(engine):
    tree = lw.cluster(TWELVE)
    assert_array_equal(tree.heights, np.sqrt([1] * 8 + [4.5, 4.5, 20]))
    assert [sizes(column) for column in tree.cut(k=[2, 4]).T] == [[11, 1], [5, 5, 1, 1]]
    with pytest.warns(lw.TieWarning):
        assert len(set(tree.cut(k=3))) == 3


def test_a_tie_still_gives_k_clusters():
    with pytest.warns(lw.TieWarning, match="tie"):
        assert lw.cluster(line(0, 1, 2, 3)).cut(k=2).tolist() == [0, 0, 0, 1]


def test_a_cut_by_height_is_inclusive():
    labels = lw.cluster(line(0, 1, 3)).cut(height=[0, 1, np.nextafter(2, 0), 2])
    assert labels.T.tolist() == [[0, 1, 2], [0, 0, 1], [0, 0, 1], [0, 0, 0]]


def test_the_matrix_is_scipys():
    points = naive.awkward("blobs", 900, 4)
    assert_allclose(np.asarray(lw.cluster(points)), linkage(points), rtol=1e-14)


def test_one_row_has_no_merges():
    tree = lw.cluster([[1.0, 2.0]])
    assert tree.linkage.shape == (0, 4)
    assert tree.cut(k=1).tolist() == [0]


def test_reprs_say_what_was_found():
    assert repr(lw.cluster(line(0, 1, 3))) == "Tree(3 rows, single, euclidean, heights 1 to 2)"
    assert repr(lw.mst(line(0, 1, 3))) == "SpanningTree(3 rows, 2 edges, euclidean, total weight 3)"


def test_a_zero_edge_is_stored():
    assert sorted(lw.mst(line(4, 4, 9)).to_sparse().data) == [0, 5]


def test_every_container_gives_one_answer(tmp_path):
    points = naive.awkward("grid", 700, 3)
    np.save(tmp_path / "points.npy", points)
    expected, untouched = lw.cluster(points).linkage, points.copy()
    for given in (
        points.tolist(),
        points.astype(np.float32),
        points.astype(">i2"),
        np.asfortranarray(points),
        np.repeat(points, 2, axis=1)[:, ::2],
        np.load(tmp_path / "points.npy", mmap_mode="r"),
        pd.DataFrame(points),
        pd.DataFrame(points).astype("Int32"),
        pl.DataFrame(points),
    ):
        assert_array_equal(lw.cluster(given).linkage, expected)
    assert_array_equal(points, untouched)


def test_column_names_may_repeat():
    assert lw.mst(pd.DataFrame([[0, 0], [3, 4]], columns=["x", "x"])).weights.tolist() == [5]


def test_a_frame_keeps_its_names():
    assert lw.cluster(pd.DataFrame({"x": [1, 5]}, ["a", "b"])).names == ["a", "b"]
    assert lw.cluster(pd.DataFrame({"x": [1, 5]})).names is None


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([[0, 1], [np.nan, 2], [3, 3]], r"row 1, column 0 is missing \(NaN\)"),
        ([[0, 1], [2, -np.inf], [3, 3]], "row 1, column 1 is -infinity"),
        (pd.DataFrame({"x": [1, None]}, ["a", "b"]), "row 'b', column 'x' is missing"),
        (pd.DataFrame({"x": [1, 2, 3], "y": list("abc")}), "row 0, column 'y' is text"),
        ([[1, 2], [3, "4"]], "row 1, column 1 is text"),
        ([[1, 2], [3]], "row 1 has 1 values"),
        (np.zeros((0, 2)), "no rows"),
        (np.zeros((3, 0)), "no columns"),
        (np.zeros((2, 2, 2)), "3 dimensions"),
        ([[1j], [2j]], "not a real number"),
        ([1, 2, 3], "euclidean.*precomputed"),
        (squareform(pdist(line(0, 2, 7))), "euclidean.*precomputed"),
    ],
)
def test_bad_data_is_named(data, message):
    with pytest.raises(ValueError, match=message):
        lw.cluster(data)


@pytest.mark.parametrize(
    "cut", [{"k": 0}, {"k": 4}, {"k": 1.5}, {"height": -1}, {"height": np.nan}]
)
def test_an_impossible_cut_is_refused(cut):
    with pytest.raises(ValueError, match=f"{next(iter(cut))} must be"):
        lw.cluster(line(0, 1, 3)).cut(**cut)


def test_worms(data_dir):
    points = np.loadtxt(data_dir / "shapes/sipu_worms_2.data.gz")
    assert lw.mst(points).weights.sum() == pytest.approx(611667.32545, abs=1e-5)


def test_zip_codes(data_dir):
    tree = lw.cluster(pd.read_csv(data_dir / "geo/zipcodes.csv.gz")[["latitude", "longitude"]])
    assert tree.heights.sum() == pytest.approx(3239.30603, abs=1e-5)
    assert np.count_nonzero(tree.heights == 0) == 8594
    assert tree.cut(height=1).max() + 1 == 47


def test_diamonds(data_dir):
    table = pd.read_csv(data_dir / "tables/diamonds.csv.gz", index_col=0).select_dtypes("number")
    heights = lw.cluster(table).heights
    assert heights.sum() == pytest.approx(78685.24920, abs=1e-5)
    assert np.count_nonzero(heights == 0) == 208


def test_letter(data_dir):
    with gzip.open(data_dir / "tables/letter.arff.gz", "rt") as file:
        heights = lw.cluster(pd.DataFrame(arff.loadarff(file)[0]).select_dtypes("number")).heights
    assert heights.sum() == pytest.approx(39280.23349, abs=1e-5)
    assert np.count_nonzero(heights == 0) == 1332


def test_usps(data_dir):
    table = pd.read_csv(data_dir / "tables/usps_zip_train.csv.gz").drop(columns="digit")
    tree = lw.cluster(table, metric="cosine")
    assert tree.heights.sum() == pytest.approx(731.79167, abs=1e-5)
    found = sizes(tree.cut(height=0.01))
    assert (len(found), found[0]) == (6552, 710)


def test_thefts(data_dir):
    tree = lw.cluster(pd.read_csv(data_dir / "geo/nyc_vehicle_thefts.csv.gz"), metric="haversine")
    found = [sizes(labels) for labels in tree.cut(height=[100, 500]).T]
    assert [(len(each), each[0]) for each in found] == [(9844, 253), (55, 22789)]


def test_eurodist(data_dir):
    tree = lw.cluster(pd.read_csv(data_dir / "small/eurodist_square.csv", index_col=0))
    assert (tree.heights.sum(), tree.heights[-1]) == (8521, 817)


def test_listeria(data_dir):
    alleles = pd.read_csv(data_dir / "outbreak/Listeria_alleles.tsv.gz", sep="\t", index_col=0)
    published = pd.read_csv(data_dir / "outbreak/Lm_dist_hamming.tsv.gz", sep="\t", index_col=0)
    good = alleles[(alleles != 0).mean(axis=1) >= 0.95]
    tree = lw.cluster(published)
    assert_array_equal(
        lw.cluster(good.loc[published.index], metric="alleles").linkage, tree.linkage
    )
    assert (tree.cut(height=[4, 7, 15]).max(axis=0) + 1).tolist() == [556, 484, 345]
    everyone = lw.cluster(alleles, metric="alleles")
    assert (everyone.cut(height=[4, 7, 15]).max(axis=0) + 1).tolist() == [558, 485, 346]
