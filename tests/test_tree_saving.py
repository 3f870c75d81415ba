"""Newick, saved files and pickles."""

import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from Bio import Phylo
from naive import TWELVE, awkward
from scipy.sparse import csr_array

import linkwood as lw
from linkwood.tree.merges import from_linkage

VERSION_1 = Path(__file__).parent / "files" / "version-1.tree"
NAMES = ["a b", "it's", "(x,y):1;", "[note]", "under_score", "Åse", "1e3", '"q"', "a\\b", "=1+1"]


def same(a, b):
    fields = ("n", "names", "method", "metric", "joinable", "metadata")
    return (
        all(getattr(a, field) == getattr(b, field) for field in fields)
        and np.array_equal(a.linkage, b.linkage)
        and np.array_equal(a.pairs, b.pairs)
        and a.parameters.keys() == b.parameters.keys()
        and all(np.array_equal(value, b.parameters[name]) for name, value in a.parameters.items())
    )


def saved(tree, folder):
    tree.save(folder / "saved")
    return lw.load(folder / "saved")


def pickled(tree, _):
    return pickle.loads(pickle.dumps(tree))


def rewritten(folder, header=(), compression=zipfile.ZIP_STORED, **arrays):
    """The version 1 file with other contents, under valid checksums."""
    with zipfile.ZipFile(VERSION_1) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["tree.json"] = json.dumps(json.loads(members["tree.json"]) | dict(header))
    for name, array in arrays.items():
        np.save(stored := io.BytesIO(), array)
        members[f"{name}.npy"] = stored.getvalue()
    with zipfile.ZipFile(folder / "other", "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return folder / "other"


@pytest.mark.parametrize("halve", [False, True])
def test_biopython_reads_names_order_and_lengths(halve, tmp_path):
    tree = lw.cluster(pd.DataFrame(awkward("uniform", len(NAMES), 2), NAMES))
    text = tree.to_newick(tmp_path / "tree.nwk", halve=halve)
    assert (tmp_path / "tree.nwk").read_text("utf-8") == text
    read = Phylo.read(io.StringIO(text), "newick")
    leaves = read.get_terminals()
    assert [leaf.name for leaf in leaves] == [NAMES[row] for row in tree.order()]
    for a in leaves:
        for b in leaves:
            expected = tree.cophenetic(a.name, b.name) * (1 if halve else 2)
            assert read.distance(a, b) == pytest.approx(expected)


def test_newick_of_pieces_inversions_and_line_breaks(both_tiers):
    graph = csr_array(([10.0, 19.0], ([0, 2], [1, 3])), (5, 5))
    lines = lw.cluster(graph, metric="precomputed").to_newick().splitlines()
    assert sorted(lines) == ["(0:10.0,1:10.0);", "(2:19.0,3:19.0);", "4;"]
    merges = from_linkage([[0, 1, 10, 2], [2, 3, 9, 3]])
    tree = lw.Tree(merges, method="centroid", metric="euclidean", names=["a\nb", "", "c"])
    assert tree.to_newick() == "(c:10.0,('a b':10.0,'':10.0):0.0);\n"


@pytest.mark.parametrize("copied", [saved, pickled])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "ward"},
        {"method": "ward", "connectivity": 1},
        {"metric": "minkowski", "p": np.inf},
        {"metric": "minkowski", "p": 3, "w": [1, 2]},
        {"metric": "mahalanobis"},
    ],
)
def test_a_copy_keeps_everything(copied, options, tmp_path):
    frame = pd.DataFrame(TWELVE, [*NAMES, "\x00", "line\nbreak"])
    tree = lw.cluster(frame, **options)
    tree.metadata["similarity"] = {"top": 0.5}
    labels = tree.cut(height=1.5)
    other = copied(tree, tmp_path)
    assert same(tree, other)
    assert not other.heights.flags.writeable
    assert other.summary(labels, frame).equals(tree.summary(labels, frame))


@pytest.mark.parametrize("copied", [saved, pickled])
@pytest.mark.parametrize("n", [1, 1200])
def test_equal_rows(copied, n, tmp_path):
    tree = lw.cluster(np.zeros((n, 2)))
    assert same(tree, copied(tree, tmp_path))
    assert tree.to_newick().count(",") == n - 1


@pytest.mark.parametrize("copied", [saved, pickled])
def test_a_lost_function_is_never_taken_for_the_metric_of_its_name(copied, tmp_path):
    def euclidean(a, b):
        return 2 * abs(a - b).sum()

    tree = copied(lw.cluster(TWELVE, metric=euclidean), tmp_path)
    with pytest.raises(ValueError, match="function euclidean was not saved; pass it as metric="):
        saved(tree, tmp_path).summary([0] * 12, TWELVE)
    assert tree.summary([0] * 12, TWELVE, metric=euclidean)["diameter"].item() == 24


def test_a_version_1_file():
    tree = lw.load(VERSION_1)
    assert (tree.names, tree.method, tree.metric) == (list("ABCDE"), "single", "minkowski")
    assert tree.heights.tolist() == [1.2, 2.5, 2.8, 4.5]
    assert tree.pairs.tolist() == [[0, 1], [2, 3], [1, 2], [3, 4]]
    assert (tree.parameters, tree.metadata) == ({"p": 1}, {"unit": "km"})
    assert tree.cut(k=3).tolist() == [0, 0, 1, 1, 2]


def test_a_failed_save_keeps_the_old_file(tmp_path):
    tree = saved(lw.load(VERSION_1), tmp_path)
    tree.metadata["bad"] = {1, 2}
    with pytest.raises(ValueError, match="JSON"):
        tree.save(tmp_path / "saved")
    del tree.metadata["bad"]
    tree.pairs = np.array([[0, 1], [2, 3], [1, 2], [3, 4]])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(np.lib.format, "write_array", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            tree.save(tmp_path / "saved")
    assert [path.name for path in tmp_path.iterdir()] == ["saved"]
    assert same(lw.load(tmp_path / "saved"), lw.load(VERSION_1))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"header": {"version": 2, "arrays": 0}}, "format version 2.*upgrade"),
        ({"header": {"format": "other"}}, "not a saved tree"),
        ({"header": {"names": ["A"]}}, "one name for each row"),
        ({"header": {"metadata": []}}, "metadata field"),
        ({"compression": zipfile.ZIP_DEFLATED}, "compressed"),
        ({"heights": np.array([1, 2, 3, None])}, "allow_pickle"),
        ({"heights": np.ones(3)}, "don't match"),
        ({"children": np.full((4, 2), 99)}, "merges 99"),
        ({"pairs": np.array([[0, 1], [2, 3], [0, 1], [3, 4]])}, "pairs don't match"),
        ({"pairs": np.full((4, 2), 5)}, "pairs don't match"),
    ],
)
def test_files_that_are_refused(changes, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        lw.load(rewritten(tmp_path, **changes))


def test_a_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError):
        lw.load(tmp_path / "none")


def test_damaged_bytes_give_an_error_or_the_same_tree(tmp_path):
    rng, whole, tree = np.random.default_rng(0), VERSION_1.read_bytes(), lw.load(VERSION_1)
    refused = 0
    for trial in range(800):
        start, length = rng.integers(len(whole)), rng.choice([1, 1, 4, 40])
        noise = rng.bytes(length)
        tails = (
            noise + whole[start + length :],
            noise + whole[start:],
            whole[start + length :],
            b"",
        )
        (tmp_path / "damaged").write_bytes(whole[:start] + tails[max(0, trial % 8 - 4)])
        try:
            assert same(lw.load(tmp_path / "damaged"), tree)
        except (ValueError, OSError):
            refused += 1
    assert refused > 500


def test_wrong_contents_give_an_error_or_a_tree_that_works(tmp_path):
    rng, tree, loaded = np.random.default_rng(0), lw.load(VERSION_1), 0
    fields = ["version", "method", "metric", "function", "joinable", "names", "metadata", "arrays"]
    values = [None, True, -1, 1.5, "x", [], [1], ["children", "heights"], {}]
    for _ in range(400):
        arrays = {"children": tree.merges.children, "heights": tree.heights, "pairs": tree.pairs}
        name, header = rng.choice([*arrays, "header"]), {}
        if name == "header":
            header[rng.choice(fields)] = values[rng.integers(len(values))]
        else:
            arrays[name] = array = arrays[name].copy()
            odd = [np.nan, np.inf, -1, 0, 9] if name == "heights" else range(-2, 11)
            array.flat[rng.integers(array.size)] = rng.choice(odd)
        try:
            other = lw.load(rewritten(tmp_path, header, **arrays))
        except ValueError:
            continue
        loaded += 1
        assert len(other.cut(height=3)) == len(other.explain()) + 1 == 5
        assert other.to_newick().endswith(";\n")
        assert other.pairs is None or other.path(0, 4)["longest"].sum() == 1
    assert loaded > 20


def test_a_backslash_never_escapes_a_quote():
    tree = lw.cluster(pd.DataFrame([0, 1, 5], ["a\\", "b\\',x", "c d"]))
    leaves = Phylo.read(io.StringIO(tree.to_newick()), "newick").get_terminals()
    assert [leaf.name for leaf in leaves] == ["c d", "a\\ ", "b\\ ',x"]
