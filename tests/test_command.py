"""Every command, as a user runs it."""

import csv
import errno
import gzip
import io
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import linkwood as lw
from linkwood.cli import main
from linkwood.cli.messages import in_options
from linkwood.files import writing
from linkwood.files.escaping import all_escaped, escaped
from linkwood.runtime import jit

LINE = "name,x,note\nA,0,one\nB,1.20,\nC,4,one\nD,6.5,two\nE,11,two\n"
TWELVE = "x,y\n1,1\n2,1\n1,2\n2,2\n3,2\n6,5\n7,5\n6,6\n7,6\n8,6\n4.5,3.5\n9,1\n"
GROUPS = [0] * 5 + [1] * 5 + [-1] * 2
SIMILAR = "source,target,score\na,b,0.9\nb,c,0.3\nc,d,0.7\ne,f,0.1\n"
COMMAND = [sys.executable, "-m", "linkwood"]


class Outcome(NamedTuple):
    out: str
    err: str

    @property
    def table(self):
        return pd.read_csv(io.StringIO(self.out), keep_default_na=False)

    @property
    def labels(self):
        return self.table["cluster"].tolist()


@pytest.fixture(autouse=True)
def _interpreted(monkeypatch, _compiled):
    """Small files need no compilation, as in a new process."""
    monkeypatch.setattr(jit, "interpreter_seconds", float("inf"))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command line in a folder with a few small files, and check its exit status."""
    monkeypatch.chdir(tmp_path)
    for name, text in {"line": LINE, "twelve": TWELVE, "similar": SIMILAR}.items():
        Path(f"{name}.csv").write_text(text)

    def run(line, status=0):
        found = main(shlex.split(line))
        outcome = Outcome(*capsys.readouterr())
        assert found == status, outcome.err
        return outcome

    return run


def test_labels_go_to_standard_output_and_all_else_to_standard_error(run):
    assert run("cluster line.csv -k 2") == (
        "name,cluster\nA,0\nB,0\nC,0\nD,0\nE,1\n",
        "linkwood: 5 rows; using x; names from name; not using note (text)\n"
        "linkwood: 2 clusters, the largest of 4\n",
    )
    assert run("cluster line.csv -k 2 -q").err == ""


def test_several_cuts_from_one_tree(run):
    table = run("cluster line.csv -k 2,3 --height 1.2").table
    assert table.to_dict("list") == {
        "name": list("ABCDE"),
        "cluster_k2": [0, 0, 0, 0, 1],
        "cluster_k3": [0, 0, 1, 1, 2],
        "cluster_h1.2": [0, 0, 1, 2, 3],
    }


def test_unnamed_rows_are_numbered_and_a_tie_is_one_line(run):
    outcome = run("cluster twelve.csv -k 3 -q")
    assert outcome.table["row"].tolist() == list(range(12))
    assert outcome.err.startswith("linkwood: warning: a tie at height")
    assert outcome.err.count("\n") == 1


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        ("--method Ward", {"method": "ward"}),
        ("--method average --neighbors 4", {"method": "average", "connectivity": 4}),
        ("--method genie --gini-threshold 0.1", {"method": "genie", "gini_threshold": 0.1}),
        ("--metric minkowski --p 1", {"metric": "cityblock"}),
    ],
)
def test_options_reach_the_library(run, options, keywords):
    expected = lw.cluster(lw.read("twelve.csv"), **keywords).cut(2).tolist()
    assert run(f"cluster twelve.csv -k 2 {options}").labels == expected


def test_append_representative_and_summary(run):
    outcome = run("cluster line.csv -k 2 --scale --append --representative")
    assert outcome.out.splitlines()[:3] == [
        "name,x,note,cluster,representative",
        "A,0,one,0,B",
        "B,1.20,,0,B",
    ]
    run("cluster line.csv -k 2 --summary s.csv")
    assert Path("s.csv").read_text().splitlines() == [
        "cluster,size,medoid,diameter,gap,nearest",
        "0,4,B,6.5,4.5,1",
        "1,1,E,0,4.5,0",
    ]
    run("cluster line.csv -k 1,2 --summary s.csv")
    assert Path("s.csv").read_text().splitlines()[1] == "k1,0,5,C,11,inf,"


def test_append_follows_dropped_rows_and_keeps_an_earlier_result(run):
    Path("gaps.csv").write_text("id,x,cluster\n01,1,a\n02,,b\n03,9.0,c\n")
    outcome = run("cluster gaps.csv -k 2 --missing drop --append")
    assert outcome.out == "id,x,cluster,cluster_2\n01,1,a,0\n03,9.0,c,1\n"
    run("cluster gaps.csv -k 2 --missing drop --append -o o.parquet")
    assert pd.read_parquet("o.parquet")[["id", "x"]].to_numpy().tolist() == [["01", 1], ["03", 9]]


def test_missing_values_pairwise(run):
    Path("gaps.csv").write_text("g,a,b,c,d\nu,1,2,,4\nv,10,20,30,40\nw,4,3,2,\n")
    assert run("cluster gaps.csv -k 2 --missing pairwise").labels == [0, 1, 0]
    Path("gaps.csv").write_text("g,a,b,c,d\nu,1,2,,4\nv,10,20,30,40\nw,4,3,,2\n")
    assert run("cluster gaps.csv -k 2 --missing pairwise --metric correlation").labels == [0, 0, 1]


def test_the_extension_chooses_the_format(run):
    for name in ("o.csv", "o.TSV", "o.csv.gz", "o.parquet", "o.nwk"):
        assert run(f"cluster line.csv -k 2 -o {name}").out == ""
    assert Path("o.TSV").read_text() == Path("o.csv").read_text().replace(",", "\t")
    assert gzip.decompress(Path("o.csv.gz").read_bytes()) == Path("o.csv").read_bytes()
    assert pd.read_parquet("o.parquet").to_dict() == pd.read_csv("o.csv").to_dict()
    assert Path("o.nwk").read_text().strip() == lw.cluster(lw.read("line.csv")).to_newick().strip()


def test_suggested_options_give_the_suggested_clusters(run):
    outcome = run("cluster twelve.csv")
    assert outcome.out == ""
    options, _, said = outcome.err.splitlines()[2].strip().partition("  ")
    assert said.strip().startswith("2 clusters and 2 of noise")
    assert run(f"cluster twelve.csv {options}").labels == GROUPS


def test_a_saved_tree_cuts_as_the_first_command_did(run):
    for source, cuts in (("line.csv", "-k 2,3"), ("similar.csv --similarity", "--height 0.3,0.7")):
        first = run(f"cluster {source} {cuts} --save t.lwt")
        assert run(f"cut t.lwt {cuts}").out == first.out


def test_heights_are_similarities(run):
    table = run("cluster similar.csv --similarity --height 1,0.9,0.7,0.3,-5").table
    assert (table.iloc[:, 1:].max() + 1).tolist() == [6, 5, 4, 3, 2]
    run("cluster similar.csv --similarity --height 0.7 --summary s.csv")
    assert Path("s.csv").read_text().splitlines()[2:4] == ["1,2,c,0.7,0.3,0", "2,1,e,,0.1,3"]
    edges = run("mst similar.csv --similarity").out
    assert edges == "source,target,similarity\na,b,0.9\nc,d,0.7\nb,c,0.3\ne,f,0.1\n"
    assert run("dbscan similar.csv --similarity --eps 0.7 --min-samples 2").labels[3:] == [
        1,
        -1,
        -1,
    ]
    run("explain similar.csv --similarity -o merges.csv")
    assert pd.read_csv("merges.csv")["similarity"].tolist() == [0.9, 0.7, 0.3, 0.1, -np.inf]
    Path("r.csv").write_text(",a,b,c\na,1,-0.5,0.8\nb,-0.5,1,0.1\nc,0.8,0.1,1\n")
    assert run("cluster r.csv --similarity --height 0.8").labels == [0, 1, 0]


def test_heights_take_units(run):
    Path("places.csv").write_text("lon,lat\n20,0\n20,0.0008\n20,0.004\n")
    table = run("cluster places.csv --metric haversine --height 80m,100m,0.5km,1mi").table
    assert table.columns[1:].tolist() == [f"cluster_h{h}" for h in ("80m", "100m", "0.5km", "1mi")]
    assert table.iloc[-1, 1:].tolist() == [2, 1, 0, 0]


def test_density_commands(run):
    table = run("dbscan twelve.csv --eps 1.5 --min-samples 3 --core --representative").table
    assert table["cluster"].tolist() == GROUPS
    assert table["core"].tolist() == [1] * 10 + [0] * 2
    assert table["representative"].tolist()[-2:] == ["", ""]
    fit = lw.hdbscan(lw.read("twelve.csv"), 3, 2)
    table = run("hdbscan twelve.csv --min-cluster-size 3 --min-samples 2 --scores").table
    assert table["cluster"].tolist() == fit.labels.tolist()
    np.testing.assert_allclose(table["outlier_score"], fit.outlier_scores)
    Path("weighed.csv").write_text("x,count\n0,9\n50,1\n")
    assert run("dbscan weighed.csv --eps 1 --weights count").labels == [0, -1]


def test_bisect(run):
    table = run("bisect line.csv -k 2,3 --strategy largest-cluster --n-init 9").table
    assert table["cluster_k2"].tolist() == [0, 0, 0, 1, 1]
    assert table["cluster_k3"].tolist() == [0, 0, 1, 2, 2]


def test_mst_and_explain(run):
    assert run("mst line.csv").out == "source,target,distance\nA,B,1.2\nC,D,2.5\nB,C,2.8\nD,E,4.5\n"
    third = run("explain line.csv").out.splitlines()[3]
    assert " ".join(third.split()) == "3 {A, B} {C, D} 2.8 4 B C"
    assert "{A, B} and {C, D} merge at 2.8, by B and C" in run("explain line.csv --steps").out
    links = run("explain line.csv --path A,D").out.splitlines()[1:]
    assert [link.split()[:2] for link in links] == [["A", "B"], ["B", "C"], ["C", "D"]]
    assert links[1].endswith("longest")


@pytest.mark.parametrize(
    "line",
    [
        "cluster similar.csv --similarity --height 0.7",
        "hdbscan twelve.csv --min-cluster-size 3",
        "bisect twelve.csv -k 3",
        "mst twelve.csv -k 2",
    ],
)
def test_plots(run, line):
    run(f"{line} --plot p.svg")
    picture = Path("p.svg").read_text()
    assert "<svg" in picture
    assert ("similarity" in picture) == ("--similarity" in line)


def test_heatmap(run):
    Path("t.csv").write_text("g,a,b,c,kind\nu,1,9,1.5,up\nv,8,2,,down\nw,1,8,2,up\n")
    Path("notes.csv").write_text("sample;dose\nc;high\na;low\nb;low\n")
    run("heatmap t.csv -o h.svg --column-annotations notes.csv -k 2 --table ordered.csv")
    assert all(f">{word}<" in Path("h.svg").read_text() for word in ("down", "high", "dose"))
    ordered = pd.read_csv("ordered.csv", index_col="g")
    assert ordered.index[1] != "v"
    assert ordered.loc["w", "b"] == 8
    run("heatmap t.csv -o h.svg --transpose --row-annotations notes.csv --z-score rows")
    assert all(f">{word}<" in Path("h.svg").read_text() for word in ("down", "high"))


def test_view_writes_a_page_that_knows_its_command(run, monkeypatch):
    seen, explore = {}, lw.explore
    monkeypatch.setattr(lw, "explore", lambda *a, **k: seen.update(k) or explore(*a, **k))
    run("view line.csv -k 2 --scale --exclude note --header -o page.html")
    assert Path("page.html").read_text().lower().startswith("<!doctype html>")
    assert run(f"{shlex.join(seen['command'][1:])} -k 2").labels == [0, 0, 0, 0, 1]
    assert seen["command"][3:] == ["--exclude", "note", "--scale", "--header"]


def test_workers_read_a_folder_themselves(run):
    Path("parts").mkdir()
    table = pd.read_csv("twelve.csv").assign(doc=list("abcdefghijkl"))
    for number, rows in ((1, slice(0)), (2, slice(7)), (10, slice(7, 12))):
        table[rows].to_parquet(f"parts/part.{number}.parquet")
    alone = run("cluster parts -k 4")
    assert alone.table["doc"].tolist() == list("abcdefghijkl")
    assert run("cluster parts -k 4 --workers 1").out == alone.out
    assert "rules out --scale" in run("cluster parts -k 4 --workers 1 --scale", 2).err
    assert "part of the input" in run("cluster parts -k 4 -o parts/o.parquet", 2).err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cluster nowhere.csv -k 2", "nowhere.csv: No such file or directory"),
        ("cluster line.csv -k 9", "-k must be a whole number from 1 to 5"),
        ("cluster line.csv -k two", "-k takes whole numbers"),
        ("cluster line.csv --height -1", "--height must be a number, at least 0"),
        ("cluster line.csv --height 2km", "needs --metric haversine"),
        ("cluster line.csv -k 2 --columns z", "no column 'z' for --columns"),
        ("cluster line.csv -k 2 --missing skip", "--missing must be one of"),
        ("cluster line.csv -k 2 --encoding klingon", "--encoding names no known one"),
        ("cluster line.csv -k 2 --gini-threshold 0.2", "--gini-threshold is for genie"),
        ("cluster line.csv -k 2 --neighbors 0", "--neighbors must be"),
        ("cluster line.csv -k 2 --threads 0", "--threads must be"),
        ("cluster line.csv -k 2 --min-called 95", "--min-called must be a share"),
        ("cluster line.csv -k 2 -o o.docx", "end it in .csv"),
        ("cluster line.csv -k 2 -o no/o.csv", "its folder doesn't exist"),
        ("cluster line.csv -k 2 -o ./line.csv", "part of the input"),
        ("cluster line.csv -k 2 --save line.csv", "part of the input"),
        ("cluster line.csv -k 2 -o o.csv --summary o.csv", "two outputs"),
        ("cluster line.csv -o o.csv", "give -k or --height"),
        ("cluster similar.csv -k 2 --scale", "distances already, so --scale"),
        ("cluster similar.csv -k 2 --append", "--append needs a table"),
        ("cut line.csv -k 2", "line.csv"),
        ("hdbscan line.csv --min-cluster-size 0", "--min-cluster-size must be"),
        ("hdbscan line.csv --selection best", "--selection must be"),
        ("dbscan line.csv --eps 1 --weights w", "no column 'w' for --weights"),
        ("dbscan line.csv --eps -1", "--eps must be"),
        ("bisect twelve.csv -k 2 --metric cosine", "only with the euclidean"),
        ("explain line.csv --path A,Z", "no row is named 'Z'"),
        ("view line.csv -o page.png", "must end in .html"),
    ],
)
def test_bad_input_ends_with_one_line_and_writes_nothing(run, line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    outcome = run(f"{line} -q", 2)
    assert outcome.out == ""
    assert outcome.err.startswith("linkwood: error: ")
    assert outcome.err.count("\n") == 1
    assert message in outcome.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_link_to_the_input_is_the_input(run):
    os.symlink("line.csv", "soft.csv")
    os.link("line.csv", "hard.csv")
    for name in ("soft.csv", "hard.csv"):
        run(f"cluster line.csv -k 2 -o {name}", 2)
    assert Path("line.csv").read_text() == LINE


def test_a_sample_without_calls_is_named_with_the_option(run):
    Path("calls.tsv").write_text("FILE\ta\tb\nx\t1\t2\nempty\tLNF\t-\nz\t3\t4\n")
    error = run("cluster calls.tsv --metric alleles --height 1 -q", 2).err
    assert "'empty'" in error
    assert error.endswith("--min-called 0.5\n")
    assert run("cluster calls.tsv --min-called 0.5 --height 1").labels == [0, 1]


def test_keywords_become_options_but_names_and_paths_stay():
    said = in_options("row 'min_samples' of a/min_size.csv can't go; pass metric=\"cosine\", top=")
    assert said == "row 'min_samples' of a/min_size.csv can't go; pass --metric cosine, --top"
    assert in_options('exclude="a b" or header=False') == '--exclude "a b" or --no-header'


def test_no_formula_comes_alive_and_other_names_stay(run):
    live = ["=1+1", "+A1", "-2+3", "@SUM(A1)", '=HYPERLINK("x","y")']
    plain = ["-5", "-1.5e-3", "+7", "-", "a-b", "x=1", "a,b", 'say "hi"', "two\nlines", "Zoë"]
    rows = [["=id", "x", "note"], *([name, -i * i, name] for i, name in enumerate(live + plain))]
    with open("names.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    header, *found = csv.reader(io.StringIO(run("cluster names.csv -k 1 --append").out))
    assert header[0] == "'=id"
    expected = [f"'{name}" for name in live] + plain
    assert [row[:3] for row in found] == [[n, str(-i * i), n] for i, n in enumerate(expected)]
    for cell in (*live, *plain, "\t=1", "\r=1", " =1"):
        assert all_escaped(["a", cell]) == ["a", escaped(cell)]
    assert escaped(" =1") == "' =1"


def test_long_output_is_whole_and_in_order(tmp_path):
    labels = np.random.default_rng(0).integers(-1, 40, 70_001)
    writing.write_table([("row", range(len(labels))), ("cluster", labels)], tmp_path / "o.csv")
    expected = pd.DataFrame({"cluster": labels}).rename_axis("row").to_csv(lineterminator="\n")
    assert (tmp_path / "o.csv").read_text() == expected


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        (KeyboardInterrupt(), 130, "interrupted"),
        (OSError(errno.ENOSPC, "No space left on device"), 2, "error: No space left on device"),
    ],
)
def test_a_fault_while_writing_leaves_the_old_file(run, monkeypatch, fault, status, message):
    def pieces(*_):
        yield b"half" * 10_000
        raise fault

    Path("o.csv").write_text("old")
    before = set(Path().iterdir())
    monkeypatch.setattr(writing, "_pieces", pieces)
    assert run("cluster line.csv -k 2 -o o.csv -q", status).err == f"linkwood: {message}\n"
    assert (Path("o.csv").read_text(), set(Path().iterdir())) == ("old", before)


def test_ctrl_c_inside_the_parser_is_no_parse_error(run, monkeypatch):
    class Interrupted(io.TextIOWrapper):
        def read(self, *_):
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr("linkwood.files.source.io.TextIOWrapper", Interrupted)
    assert run("cluster line.csv -k 2", 130).err == "linkwood: interrupted\n"


def process(*arguments, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    return subprocess.run(arguments, **streams, text=True, timeout=120, check=False)


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = process(*COMMAND, "cluster", "-", "-k", "2", "-q", input=LINE, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_behind_standard_output():
    with open("/dev/full", "w") as full:
        done = process(*COMMAND, "cluster", "-", "-k", "2", "-q", input=LINE, stdout=full)
    assert (done.returncode, done.stderr) == (2, "linkwood: error: No space left on device\n")


def test_help_and_small_files_load_little():
    script = (
        "import sys; from linkwood.cli import main\n"
        "def loaded(*names): print('loaded', sorted({*names} & {*sys.modules}))\n"
        "main(['--help']); main(['cluster', '--help']); loaded('numpy', 'pandas', 'rich')\n"
        "main(['cluster', '-', '-k', '2']); loaded('numba', 'scipy', 'matplotlib', 'dask')\n"
    )
    out = process(sys.executable, "-c", script, input=TWELVE).stdout
    assert [line for line in out.splitlines() if line.startswith("loaded")] == ["loaded []"] * 2
    assert "linkwood cluster table.csv -k 3" in out
    assert "\n11,1\n" in out
