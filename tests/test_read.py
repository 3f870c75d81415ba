"""`lw.read`: files as they are really saved give the clean file's frame, or say why they can't."""

import gzip
import io
import random
import sys

import numpy as np
import pandas as pd
import pytest

import linkwood as lw
from linkwood.files.reader import load
from linkwood.files.similarity import Similarity

CLEAN = "name,x,y\nOslo,1.5,20\nBad Ems,-2.25,7\nNA,4,1300\n00501,0.5,9\n"
NAMES = ["Oslo", "Bad Ems", "NA", "00501"]
VALUES = [[1.5, 20], [-2.25, 7], [4, 1300], [0.5, 9]]
SQUARE = np.array([[0, 4, 9, 8], [4, 0, 3, 7], [9, 3, 0, 6], [8, 7, 6, 0]])


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", reader=lw.read, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return reader(tmp_path / name, **options)

    return read


def each_cell(text, change):
    return "".join(",".join(map(change, line.split(","))) + "\n" for line in text.splitlines())


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace(".", ","),
        each_cell(CLEAN, '"{}"'.format).replace(".", ","),
        CLEAN.replace(",", "   ").replace("Bad Ems", '"Bad Ems"'),
        CLEAN.replace(",", " ")
        .replace("Bad Ems", '"Bad Ems"')
        .replace(".", ",")
        .replace("20", "20,0")
        .replace("7", "7,0"),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        each_cell(CLEAN, '"{}"'.format),
        each_cell(CLEAN, " {} ".format),
        CLEAN.replace("\n", "\n\n  \n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        "Towns, 2020 edition\n\n" + CLEAN,
        "Towns,,\n,,\n" + CLEAN,
        "# made by, a program, today\n" + CLEAN,
        pytest.param("!note,5\n" * 300 + CLEAN, id="long preamble"),
        ",Position,\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "```csv\n" + CLEAN + "```\n",
        CLEAN.removeprefix("name,"),
        CLEAN.removeprefix("name"),
        CLEAN.partition("\n")[2],
        CLEAN.replace("1300", '"1,300.0"').replace("-", "−"),
        CLEAN.replace("1300", "1\xa0300"),
        "x,y,NAME\n1.5,20,Oslo\n-2.25,7,Bad Ems\n4,1300,NA\n0.5,9,00501\n",
    ],
)
def test_a_table_as_it_is_really_saved(read, text):
    frame = read(text)
    assert frame.index.tolist() == NAMES
    assert frame.to_numpy().tolist() == VALUES


def test_containers(read, tmp_path, monkeypatch):
    table = pd.DataFrame(VALUES, pd.Index(NAMES, name="name"), ["x", "y"])
    table.to_parquet(tmp_path / "indexed.parquet")
    table.reset_index().to_parquet(tmp_path / "plain.PARQUET")
    (tmp_path / "parts").mkdir()
    for part, rows in (("part.2", slice(2)), ("part.3", slice(0)), ("part.10", slice(2, 4))):
        table[rows].to_parquet(tmp_path / "parts" / f"{part}.parquet")
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        table.to_excel(book, sheet_name="Towns", startrow=2)
        pd.DataFrame({"about": ["nothing"]}).to_excel(book, sheet_name="Notes", index=False)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    frames = [lw.read(tmp_path / name) for name in ("indexed.parquet", "plain.PARQUET", "parts")]
    frames += [lw.read(tmp_path / "book.xlsx"), lw.read("-")]
    frames += [read(gzip.compress(CLEAN.encode()), "TABLE.CSV.GZ")]
    frames += [read(CLEAN.encode("utf-16"), encoding="utf-16")]
    for frame in frames:
        assert (frame.index.tolist(), frame.to_numpy().tolist()) == (NAMES, VALUES)
    with pytest.raises(ValueError, match=r"sheet 'Notes' .* no column of numbers"):
        lw.read(tmp_path / "book.xlsx", sheet="notes")


def test_a_parquet_column_of_vectors(tmp_path):
    vectors = np.arange(6, dtype=np.float32).reshape(3, 2) / 2
    table = pd.DataFrame({"doc": ["a", "b", "c"], "embedding": list(vectors)})
    table.to_parquet(tmp_path / "v.parquet")
    frame = lw.read(tmp_path / "v.parquet")
    assert frame.index.tolist() == ["a", "b", "c"]
    np.testing.assert_array_equal(frame.to_numpy(), vectors, strict=True)


def test_an_array_stays_on_disk(tmp_path):
    np.save(tmp_path / "a.npy", np.array(VALUES, np.float32))
    values = load(tmp_path / "a.npy").table.values
    assert isinstance(values.base, np.memmap)
    assert lw.read(tmp_path / "a.npy", columns=[2]).to_numpy().tolist() == [[20], [7], [1300], [9]]
    np.save(tmp_path / "d.npy", [2.0, 7.0, 5.0])
    assert lw.cluster(lw.read(tmp_path / "d.npy", metric="precomputed")).heights.tolist() == [2, 5]
    with pytest.raises(ValueError, match="could be points or condensed"):
        lw.read(tmp_path / "d.npy")
    np.save(tmp_path / "o.npy", np.array([{}], object))
    with pytest.raises(ValueError, match="no readable NumPy"):
        lw.read(tmp_path / "o.npy")


def test_numbers_are_read_to_the_last_bit(read):
    values = np.random.default_rng(0).normal(size=(300, 2)) * 1e-3
    text = "".join(f"{x!r},{y!r}\n" for x, y in values.tolist())
    np.testing.assert_array_equal(read(text), values)


@pytest.mark.parametrize(
    ("text", "message", "options"),
    [
        (CLEAN + "Total,3.75,1336\n", "totals row; pass footer=1", {"footer": 1}),
        (CLEAN.replace("y\n", "y\n,m,kg\n"), "row of units.* skip_lines=2", {"skip_lines": 2}),
        (CLEAN.replace("y\n", "y\n,-,-\n"), "row of units.* skip_lines=2", {"skip_lines": [2]}),
        (CLEAN.replace("1300", '"1,300"'), "'1,300', not a number; .*decimal=", {"decimal": "."}),
        (CLEAN + "Rome,,3\n", "row 'Rome', column 'x' is missing", {"missing": "drop"}),
        (CLEAN + "Rome,1,5,3\n", "line 6 .* 4 cells", {"skip_lines": 6}),
        (CLEAN.encode("utf-16"), "not utf-8 text.* encoding=", {"encoding": "utf-16"}),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(read, text, message, options):
    with pytest.raises(ValueError, match=message):
        read(text)
    assert read(text, **options).to_numpy().tolist() == VALUES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        (",2.5\n1.5,3\n7.5,4\n", "row 0, column '1' is missing"),
        ("orf,5,10,20,40,80\n" + "a,3,1,4,1,5\n" * 4, "header=True or header=False"),
        pytest.param(gzip.compress(b"1.5,2\n" * 99_999)[:-20], "cut-off or damaged", id="cut late"),
        pytest.param(b"1.5,2\n" * 99_999 + b"\xe9,2\n", "encoding=", id="late byte"),
        ("a,b\nx,y\nz,w\n", "no column of numbers"),
        (CLEAN.replace("-2.25", "2.2.5"), "row 'Bad Ems', column 'x' is '2.2.5', not a number"),
        (CLEAN.replace("1.5", "ca. 1.5"), "row 'Oslo', column 'x' is 'ca. 1.5'"),
        ("x,y\n" + "1.5,2\n" * 500 + "oops,2\n", "row 500, column 'x' is 'oops'"),
        ("x,y\n" + "1.5,2\n" * 500 + "1,2,3\n", "line 502 .* 3 cells"),
        ("1.5,oops,3\n4,5,6\n7,8,9.5\n", "row 0, column '2' is 'oops'"),
        ("x,y\n1,(4.5)\n5,(3)\n3,2\n", r"column 'y' is '\(4.5\)'"),
        ("x,y\n1,<0.1\n5,<0.1\n3,2\n", "column 'y' is '<0.1'"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "line 1 .* 2 cells, but the rows below have 4"),
        ("x\n1,5\n7,25\n3,5\n", "line 1 .* 1 cells"),
        ("x\ty\n1,250\t3\n2,500\t4\n", "could part decimals or thousands"),
        ("x,y\n1.250,3\n999,9\n20,4\n7,4\n", "could part decimals or thousands"),
        ("x,y\n1,7\n5,2\n2,2\n4,1\n9,3\n21,15\n", "is the sum of the others"),
        ('x,y\n1,2\n"3,4\n5,6\n', "quote that opens on line 3"),
        ("s,a,b\nx,1,LNF\ny,2,3\nz,2,3\n", 'metric="alleles"'),
        pytest.param(gzip.compress(CLEAN.encode() * 99)[:-20], "cut-off or damaged", id="cut"),
    ],
)
def test_bad_files(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "names", "columns"),
    [
        ("ID,x\n7,1\n3,5\n", ["7", "3"], ["x"]),
        (",x\n7,1\n3,5\n", ["7", "3"], ["x"]),
        ("x,sampleId\n1,1.10\n5,1e3\n", ["1.10", "1e3"], ["x"]),
        ("code,x\n007,1\n123,5\n", ["007", "123"], ["x"]),
        ("n,x\n1,1\n2,5\n3,2\n", ["1", "2", "3"], ["x"]),
        ("n\n1\n2\n3\n", [0, 1, 2], ["n"]),
        ("town,uid\na,4\nb,9\n", ["a", "b"], ["uid"]),
        ("s,x\n19647_6#11,1\nNA,5\nnull,2\n", ["19647_6#11", "NA", "null"], ["x"]),
        (",town,x\n0,a,1\n1,b,5\n2,c,2\n", ["a", "b", "c"], ["x"]),
        ("x,kind\n1,a\n5,a\n2,b\n9,b\n", [0, 1, 2, 3], ["x"]),
        ("x,ok\n1,TRUE\n5,FALSE\n", [0, 1], ["x"]),
        ("a,b\nTRUE,FALSE\nTRUE,TRUE\nFALSE,TRUE\n", [0, 1, 2], ["a", "b"]),
        ("width,humid\n4,1\n2,5\n9,9\n", [0, 1, 2], ["width", "humid"]),
        ("gene,0,15,30\na,1,2,3\nb,4,2,1\n", ["a", "b"], ["0", "15", "30"]),
        ("land,2019,2020\na,1,7\nb,4,2\nc,9,1\n", ["a", "b", "c"], ["2019", "2020"]),
        ("0,1\n" + "0.5,1.5\n2.5,.1\n" * 2, [0, 1, 2, 3], ["0", "1"]),
        ("land,2019\na,1\nb,4\nc,9\n", ["a", "b", "c"], ["2019"]),
        ("0,1\n5,2\n3,9\n", [0, 1, 2], ["1", "2"]),
        ("colour,x\n#f00,1\n#0f0,5\n", ["#f00", "#0f0"], ["x"]),
        ("# x y\n1 7\n5 2\n3 3\n", [0, 1, 2], ["x", "y"]),
    ],
)
def test_names_and_features_are_told_apart(read, text, names, columns):
    frame = read(text)
    assert (frame.index.tolist(), frame.columns.tolist()) == (names, columns)


def test_leading_zeros_far_down_still_make_an_id(read):
    codes = [f"{code:05}" for code in range(20_000, 0, -23)]
    frame = read("code,x\n" + "".join(f"{code},0.5\n" for code in codes))
    assert (frame.index.tolist(), frame.columns.tolist()) == (codes, ["x"])


def test_the_user_overrides_the_columns_and_is_told(read, capsys):
    text = "id,town,a,b,c,d\n5,x,1,7,3,4\n9,y,5,2,7,8\n"
    assert read(text).columns.tolist() == list("abcd")
    told = "linkwood: 2 rows; using a, b, c, d; names from id; not using town (text)\n"
    assert capsys.readouterr().err == told
    assert read(text, columns="D,id").columns.tolist() == ["d", "id"]
    assert read(text, columns="b:d", exclude=["c"]).columns.tolist() == ["b", "d"]
    assert read(text, id="a", quiet=True).index.tolist() == ["1", "5"]
    with pytest.raises(ValueError, match=r"no column 'towm' .* did you mean 'town'"):
        read(text, id="towm")
    with pytest.raises(ValueError, match="row '5', column 'town' is 'x'"):
        read(text, columns="a,town")


def test_transposing_comes_before_scaling(read):
    frame = read("g,a,b,c\nup,1,2,3\nflat,0.1,0.1,0.1\n", transpose=True, scale=True)
    assert frame.to_dict() == {"up": {"a": -1, "b": 0, "c": 1}, "flat": {"a": 0, "b": 0, "c": 0}}


def test_unnamed_rows_keep_their_numbers_when_others_are_dropped(read):
    text = "x,y\n1,5\nn/a,2\n7,3\n"
    assert read(text, missing="drop").index.tolist() == ["0", "2"]
    assert read(text, missing="pairwise").isna().sum().tolist() == [1, 0]


def test_places_are_found_by_name(read):
    frame = read("LNG,height,Lat\n10.5,3,50.5\n11,9,51\n", metric="haversine")
    assert frame.to_numpy().tolist() == [[50.5, 10.5], [51, 11]]


def test_gct(read):
    plain = "#1.2\n2\t2\nName\tDescription\ta\tb\n7\t1\t1.5\t2\n9\tna\t3\t4\n"
    noted = "#1.3\n2\t2\t1\t1\nid\tchr\ta\tb\ndose\tna\t5\t6\n7\t1\t1.5\t2\n9\t2\t3\t4\n"
    for text in (plain, noted):
        assert read(text).to_dict() == {"a": {"7": 1.5, "9": 3}, "b": {"7": 2, "9": 4}}
    with pytest.raises(ValueError, match="declares 3 rows, but has 2"):
        read(plain.replace("2\t2", "3\t2"))


@pytest.mark.parametrize(
    "text",
    [
        ",A,B,C,D\nA,0,4,9,8\nB,4,0,3,7\nC,9,3,0,6\nD,8,7,6,0\n",
        "snp-dists 0.8\tA\tB\tC\tD\nA\t0\t4\t9\t8\nB\t4\t0\t3\t7\nC\t9\t3\t0\t6\nD\t8\t7\t6\t0\n",
        "A B C D\nA 0 4 9 8\nB 4 0 3 7\nC 9 3 0 6\nD 8 7 6 0\n",
        ",d,c,b,a\nA,8,9,4,0\nB,7,3,0,4\nC,6,0,3,9\nD,0,6,7,8\n",
        ",A,B,C,D\nA,-,4,9,8\nB,4,-,3,7\nC,9,3,-,6\nD,8,7,6,-\n",
        ",A,B,C,D\nA,0,0,0,0\nB,4,0,0,0\nC,9,3,0,0\nD,8,7,6,0\n",
        ",A,B,C,D\nA,0,,,\nB,4,0,,\nC,9,3,0,\nD,8,7,6,0\n",
        ",A,B,C,D\nA,,4,9,8\nB,,,3,7\nC,,,,6\nD,,,,\n",
        "x,A,B,C,D\nA,0,4,9,8\nB,,0,3,7\nC,,,0,6\nD,,,,0\n",
        ",A,B,C,D,note\nA,0,,,,old\nB,4,0,,,new\nC,9,3,0,,new\nD,8,7,6,0,old\n",
        "A\nB,4\nC,9,3\nD,8,7,6\n",
        "A,B,C,D\n0\n4,0\n9,3,0\n8,7,6,0\n",
        "A,B,C,D\n0,4,9,8\n,0,3,7\n,,0,6\n,,,0\n",
        "  A B C\nB 4\nC 9 3\nD 8 7 6\n",
        ",B,C,D\nA,4,9,8\nB,,3,7\nC,,,6\n",
        "4\nA 0 4 9 8\nB 4 0 3 7\nC 9 3 0 6\nD 8 7 6 0\n",
        "4\nA\t4\t9\t8\nB\t3\t7\nC\t6\nD\n",
        "  4\nA 0\nB 4 0\nC 9 3\n0\nD 8 7\n6 0\n",
    ],
)
def test_every_shape_of_a_distance_matrix(read, text):
    frame = read(text)
    assert frame.index.tolist() == frame.columns.tolist() == list("ABCD")
    np.testing.assert_array_equal(frame, SQUARE)
    assert lw.cluster(frame).heights.tolist() == [3, 4, 6]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0,1,2\n1,0,1\n2,1,0\n", ["0", "1", "2"]),
        ("a,b,c\n0,1,2\n1,0,1\n2,1,0\n", ["a", "b", "c"]),
        ("a,0,1,2\nb,1,0,1\nc,2,1,0\n", ["a", "b", "c"]),
    ],
)
def test_a_square_without_names_on_both_sides_is_not_guessed(read, text, names):
    with pytest.raises(ValueError, match="could be points or distances"):
        read(text)
    frame = read(text, metric="precomputed")
    assert (frame.index.tolist(), frame.iloc[0].tolist()) == (names, [0, 1, 2])


def test_matrices_with_numbers_as_names_or_only_two_items(read):
    for corner in ("", "dists"):
        frame = read(f"{corner},07,12,3\n07,0,1,2\n12,1,0,5\n3,2,5,0\n")
        assert (frame.index.tolist(), frame.iloc[2].tolist()) == (["07", "12", "3"], [2, 5, 0])
    assert read(",a,b\na,0,3\nb,3,0\n", metric="precomputed").iloc[0].tolist() == [0, 3]


def test_a_table_whose_gaps_form_steps_is_no_triangle(read):
    frame = read("name,b,c,d\nx,1,2,3\ny,4,5,\nz,7,,\n", missing="pairwise")
    assert frame["b"].to_dict() == {"x": 1, "y": 4, "z": 7}


def test_a_gap_in_a_matrix(read):
    text = ",a,b,c\na,0,,2\nb,,0,5\nc,2,5,0\n"
    with pytest.raises(ValueError, match="row 'a', column 'b' is missing"):
        read(text)
    assert read(text, missing="drop").iloc[0].tolist() == [0, np.inf, 2]


def test_phylip_names(read):
    text = "3\nSample 1   0.0 1.0 2.5\nABCDEFGHIJ1.0 0.0 3.0\nA very long name 2.5 3.0\n  0.0\n"
    frame = read(text, "d.PHY")
    assert frame.index.tolist() == ["Sample 1", "ABCDEFGHIJ", "A very long name"]
    assert frame.iloc[1].tolist() == [1, 0, 3]
    with pytest.raises(ValueError, match=r"row 'b' .* too few"):
        read("3\na 0.0 1.0 2.0\nb 1.0 0.0\nc 2.0 3.0 0.0\n")
    with pytest.raises(ValueError, match="the 4 rows"):
        read("4\na 0.0 1.0 2.0\nb 1.0 0.0 3.0\nc 2.0 3.0 0.0\n", "d.phy")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a,b,0\nb,c,5\nc,b,2\nc,c,9\n", {}),
        ("km\tp\tq\tnote\n0\ta\tb\tnew\n2\tb\tc\told\n", {}),
        ("Source,Target,weight,year\na,b,0,2001\nb,c,2,1999\n", {"metric": "precomputed"}),
        ("a b 7\nb c 5\n", {"similarity": True}),
        ("p,q,w\na,b,0\nb,c,2\na,c,\n", {"missing": "drop"}),
    ],
)
def test_edge_lists(read, text, options):
    frame = read(text, **options)
    assert frame.index.tolist() == ["a", "b", "c"]
    assert frame.to_numpy().tolist() == [[0, 0, np.inf], [0, 0, 2], [np.inf, 2, 0]]
    assert lw.cluster(
        read(text, reader=load, **options).table, metric="precomputed"
    ).heights.tolist() == [0, 2]


def test_edge_lists_of_numbers_and_accents(read):
    assert read("from,to,w\n007,2,1.5\n2,9,3\n").index.tolist() == ["007", "2", "9"]
    assert read("1 2 .5\n2 3 .5\n3 4 .5\n", format="edges").index.tolist() == list("1234")
    assert read("a,\xe9,1\ne\u0301,b,2\n").index.tolist() == ["a", "\xe9", "b"]
    assert read("town,land,x\na,N,1\nb,S,7\n").columns.tolist() == ["x"]


def test_similarities_keep_their_order_and_come_back_exactly():
    values = np.array([1.0, 0.9, 0.30000000000000004, 0.3, 1e-20, 1e-30, 0.0, -0.7])
    scale = Similarity(values)
    distances = scale.distances(values)
    assert (np.diff(distances) > 0).all()
    np.testing.assert_allclose(distances, 1 - values, rtol=1e-15)
    for each in (scale, Similarity.from_anchors(scale.anchors(distances))):
        np.testing.assert_array_equal(each.similarities(distances), values)
        for least in (*values, 2.0, 0.95, 1e-25, -3.0):
            np.testing.assert_array_equal(distances <= each.distances(least), values >= least)


def test_allele_calls(read):
    uncalled = ["0", "-1", "-", "?", "", "LNF", "ASM", "ALM", "NIPH", "NIPHEM", "PLOT3", "PLOT5"]
    rows = [f"s{i}\t{i}\t1\t{call}" for i, call in enumerate([*uncalled, "INF-7", "*7", "7"])]
    frame = read("\n".join(["#FILE\tST\ta\tb", *rows]), metric="alleles")
    assert frame.to_dict("list") == {"a": [1] * 15, "b": [0] * 12 + [7] * 3}


def test_hashes_are_alleles(read):
    near = 2**60
    text = (
        "Sample name\ta\tb\tc\n"
        f"Listeria_monocytogenes_01\t{near}\t9e107d9d372bb682\t12345e99\n"
        f"Listeria_monocytogenes_02\t{near + 1}\t9E107D9D372BB682\t12346e99\n"
        f"Listeria_monocytogenes_03\t{near}\te4d909c290d0fb1c\t-\n"
    )
    first, second, third = read(text, metric="alleles").to_numpy()
    assert (first == second).tolist() == [False, True, False]
    assert (first == third).tolist() == [True, False, False]
    assert third[2] == 0


def test_poor_samples_are_dropped_by_name(read, capsys):
    frame = read("id,a,b,c,d\nx,1,1,1,0\ny,1,0,0,2\nz,2,2,1,1\n", min_called=0.75)
    assert frame.index.tolist() == ["x", "z"]
    assert "dropped 1 row with under 75% of loci called: y" in capsys.readouterr().err


def seeds(folder):
    table = pd.DataFrame(VALUES, NAMES, ["x", "y"])
    table.to_parquet(folder / "seed.parquet")
    table.to_excel(folder / "seed.xlsx")
    np.save(folder / "seed.npy", SQUARE)
    texts = [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        ",A,B,C\nA,0,4,9\nB,4,0,3\nC,9,3,0\n",
        "A B C\nB 4\nC 9 3\nD 8 7 6\n",
        "3\nA  0.0 1.0\n 2.0\nB b 1.0 0.0 3.0\nC 2.0 3.0 0.0\n",
        "#1.2\n2\t2\nName\tDescription\ta\tb\ng\tx\t1.5\t2\nh\ty\t3\t4\n",
        "source,target,w\na,b,1\nb,c,2\nc,a,0\n",
        "FILE\tST\ta\tb\ns\t1\tINF-2\tLNF\nt\t2\t2\t*3\nu\t2\t1\t3\n",
        "lat lon\n1 2\n3 4.5\n5 -6\n",
    ]
    packed = [path.read_bytes() for path in sorted(folder.glob("seed.*"))]
    return [*(text.encode() for text in texts * 2), gzip.compress(CLEAN.encode(), mtime=0), *packed]


PIECES = [*b',;\t \n\r"#-.0e\0\xff', b"1e999", b"9" * 30, b"NA", b"\n\n", b",,", "²".encode()]
OPTIONS = [
    *[{}] * 6,
    *({"metric": metric} for metric in ("precomputed", "alleles", "haversine")),
    *({"format": kind} for kind in ("table", "matrix", "edges", "phylip", "gct")),
    *({"header": False}, {"header": True}, {"similarity": True}, {"skip_lines": 2}, {"id": 2}),
    *({"missing": "drop", "scale": True}, {"transpose": True}, {"footer": 2}, {"columns": "1:2"}),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("rounds", "seed"), [(1000, 0)])
def test_damaged_files_raise_only_value_errors(tmp_path, rounds, seed):
    rng, originals, outcomes = random.Random(seed), seeds(tmp_path), set()
    for _ in range(rounds):
        content = bytearray(rng.choice(originals))
        for _ in range(rng.randrange(5)):
            at, piece = rng.randrange(len(content) + 1), rng.choice([*PIECES, b"", b""])
            cut = rng.choice([0, 0, 1, 1, 1, 2, 5, 12, 1000])
            content[at : at + cut] = [piece] if isinstance(piece, int) else piece
        (tmp_path / "damaged").write_bytes(content)
        options = rng.choice(OPTIONS)
        try:
            outcomes.add(lw.read(tmp_path / "damaged", quiet=True, **options).size > 0)
        except (ValueError, OSError):
            outcomes.add("refused")
        except Exception as error:
            raise AssertionError(f"{bytes(content[:300])} with {options}") from error
    assert outcomes == {True, "refused"}
