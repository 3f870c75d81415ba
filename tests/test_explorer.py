"""The cutter without a browser: its arguments, its file and its server."""

import base64
import http.client
import json
import re
import signal
import socket
import subprocess
import sys
import threading
import webbrowser
from queue import Queue
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from naive import TWELVE, awkward, line
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

import linkwood as lw
from linkwood.explorer.server import Server
from linkwood.runtime.threads import steps
from linkwood.space.inputs import as_space


def content(explorer):
    found = re.search(r'<script id="payload"[^>]*>(.*?)</script>', explorer.html())
    return unpacked(found[1])


def unpacked(text):
    def array(entry):
        packed = "dtype" in entry
        return np.frombuffer(base64.b64decode(entry["base64"]), entry["dtype"]) if packed else entry

    return json.loads(text, object_hook=array)


def ask(url, path=None, body=None, **headers):
    address = urlsplit(url)
    connection = http.client.HTTPConnection(address.hostname, address.port, timeout=60)
    try:
        connection.request("POST" if body else "GET", path or address.path, body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers
    finally:
        connection.close()


def ask_tree(url, method="single", moved=None):
    return ask(f"{url}tree", body=json.dumps({"method": method, "moved": moved or {}}))[:2]


@pytest.fixture
def url():
    with lw.explore(TWELVE, k=2).serving() as url:
        yield url


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 2, "height": 1}, "either k or height"),
        ({"k": 13}, "from 1 to 12"),
        ({"height": -1}, "at least 0"),
        ({"method": "nearest"}, "unknown method"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        lw.explore(TWELVE, **options)


def test_bad_data_is_refused():
    with pytest.raises(ValueError, match="one row"):
        lw.explore([[1, 2]])
    with pytest.raises(ValueError, match="row 1"):
        lw.explore([[1, 2], [np.nan, 3], [4, 4]])


def test_the_first_cut_is_the_suggested_one():
    explorer = lw.explore(awkward("blobs", 200, 2))
    tree, level = explorer.tree, content(explorer)["level"]
    assert (tree.cut(**level) == tree.cut(height=tree.suggest()["height"].iloc[0])).all()


@pytest.mark.parametrize(("method", "extreme"), [("average", np.min), ("complete", np.max)])
def test_each_merge_has_its_extreme_pair(method, extreme):
    points = awkward("grid", 40, 2)
    tree = content(lw.explore(points, method))["tree"]
    distances, members = cdist(points, points), [[row] for row in range(40)]
    for merge, (left, right) in enumerate(tree["children"].reshape(-1, 2)):
        a, b = tree["pairs"][2 * merge : 2 * merge + 2]
        across = distances[np.ix_(members[left], members[right])]
        members.append(members[left] + members[right])
        assert {a, b} <= set(members[-1])
        assert (a in members[left]) != (b in members[left])
        assert distances[a, b] == tree["lengths"][merge] == extreme(across)
    assert (tree["edges"].reshape(-1, 2) == lw.mst(points).edges).all()


@pytest.mark.parametrize("convert", [np.asarray, csr_array])
def test_a_wide_table_shows_its_most_variable_columns(convert):
    values = np.random.default_rng(0).normal(size=(20, 260))
    values[:, :60] /= 100
    heatmap = content(lw.explore(convert(values)))["heatmap"]
    columns = list(map(int, heatmap["features"]))
    assert sorted(columns) == list(range(60, 260))
    scores = ((values - values.mean(0)) / values.std(0, ddof=1))[:, columns]
    shown = (heatmap["cells"].reshape(20, -1) / 127 - 1) * heatmap["high"]
    assert np.allclose(shown, scores.clip(heatmap["low"], heatmap["high"]), atol=0.02)


def test_missing_cells_are_marked():
    values = awkward("uniform", 9, 4)
    values[3, 2] = np.nan
    heatmap = content(lw.explore(values, metric="nan_euclidean"))["heatmap"]
    assert np.flatnonzero(heatmap["cells"] == 255) == [3 * 4 + heatmap["features"].index("2")]


def test_allele_numbers_are_not_drawn_as_quantities():
    page = content(lw.explore([[1, 1, 1], [1, 1, 900], [2, 2, 2], [2, 2, 1]], metric="alleles"))
    assert page["plane"] is None
    assert page["heatmap"]["cells"][:4].tolist() == [0, 85, 254, 169]


def test_the_saved_page_holds_names_as_data_alone(tmp_path):
    names = ["</script><b>x", "<!--", "$payload", "Zoë \u2028"]
    explorer = lw.explore(pd.DataFrame(line(0, 1, 5, 7), names), title="</title><b>")
    explorer.save(tmp_path / "page.html")
    text = (tmp_path / "page.html").read_text("utf-8")
    assert text == explorer.html()
    assert "<b>" not in text
    assert content(explorer)["names"] == names


def test_the_server_gives_the_page_only_for_its_token_and_host(url):
    address = urlsplit(url)
    assert address.hostname == "127.0.0.1"
    assert ask(url)[0] == ask(url, Host="localhost:8000")[0] == 200
    for path in ("/", "/tree", f"{address.path[:-2]}/", f"{address.path}main.js"):
        assert ask(url, path)[0] == ask(url, path, "{}")[0] == 404
    for host in ("other.invalid", "localhost.other.invalid", ""):
        assert ask(url, Host=host)[0] == ask(f"{url}tree", body="{}", Host=host)[0] == 404


def test_each_server_has_its_own_token_and_frees_its_port():
    explorer = lw.explore(TWELVE, k=2)
    with explorer.serving() as first:
        port = urlsplit(first).port
    with explorer.serving(port) as second:
        assert urlsplit(second).port == port
        assert ask(first)[0] == 404
    with pytest.raises(ValueError, match="port"):
        explorer.serve(70000)


def test_the_browser_is_given_an_address_that_works_once(monkeypatch):
    opened = Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)
    with lw.explore(TWELVE, k=2).serving(browser=True) as url:
        ticket = opened.get(timeout=30)
        assert urlsplit(url).path.strip("/") not in ticket
        assert ask(ticket)[2]["Location"] == urlsplit(url).path
        assert ask(ticket)[0] == 404


def test_the_server_recomputes_without_touching_the_input():
    points = TWELVE.copy()
    with lw.explore(points, k=2, gini_threshold=0.1).serving() as url:
        tree = unpacked(ask_tree(url, "ward", {"10": [1, 7]})[1])
        genie = unpacked(ask_tree(url, "genie")[1])
    assert (points == TWELVE).all()
    assert (genie["heights"] == lw.cluster(points, "genie", gini_threshold=0.1).heights).all()
    points[10] = 1, 7
    assert (tree["heights"] == lw.cluster(points, "ward").heights).all()


def test_moved_points_keep_the_metrics_parameters():
    for data in (TWELVE, as_space(TWELVE, "minkowski", p=3)):
        with lw.explore(data, "single", "minkowski", p=3, k=2).serving() as url:
            tree = unpacked(ask_tree(url, moved={"0": [1, 1]})[1])
        assert (tree["heights"] == lw.cluster(TWELVE, "single", "minkowski", p=3).heights).all()


def test_places_move_with_longitude_across():
    places = pd.DataFrame({"lon": [10.0, 11, 20], "lat": [50.0, 50, 40]})
    with lw.explore(places, metric="haversine").serving() as url:
        assert unpacked(ask_tree(url, moved={"2": [11, 50]})[1])["heights"][0] == 0
        assert "latitude" in ask_tree(url, moved={"2": [11, 120]})[1]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("{", "Expecting"),
        ("[]", "a method and the moved points"),
        ('{"method": "other", "moved": {}}', "unknown method"),
        ('{"method": "single", "moved": {"12": [0, 0]}}', "no row '12'"),
        ('{"method": "single", "moved": {"1": [0]}}', "two numbers"),
        ('{"method": "single", "moved": {"1": [0, NaN]}}', "row 1"),
    ],
)
def test_a_bad_request_gets_its_reason(url, body, message):
    status, text, _ = ask(f"{url}tree", body=body)
    assert status == 400
    assert message in text
    assert ask_tree(url)[0] == 200


@pytest.mark.parametrize("ending", ["hang up", "stop serving"])
def test_a_computation_ends_when_nobody_waits_for_it(ending):
    started, ended = threading.Event(), threading.Event()

    def endless(request):
        try:
            for _ in steps(10**12, 1, "Counting"):
                started.set()
        finally:
            ended.set()

    with Server("", endless, 0) as server:
        connection = http.client.HTTPConnection(*server.server_address)
        connection.request("POST", f"{server.home}tree", "{}")
        server.handle_request()
        assert started.wait(30)
        assert not ended.is_set()
        (connection.close if ending == "hang up" else server.server_close)()
        assert ended.wait(30)
    connection.close()


def test_a_port_in_use_is_an_error(url):
    with pytest.raises(OSError, match="in use"):
        lw.explore(TWELVE, k=2).serve(urlsplit(url).port)


def test_an_idle_connection_blocks_nothing(url):
    address = urlsplit(url)
    with socket.create_connection((address.hostname, address.port)):
        assert ask(url)[0] == 200


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_ends_serving_quietly():
    script = (
        "import signal, linkwood; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "linkwood.explore([[0], [1], [5]], k=2, progress=False).serve(browser=False)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True) as run:
        try:
            assert ask(re.search(r"http\S+", run.stderr.readline())[0])[0] == 200
        finally:
            run.send_signal(signal.SIGINT)
        assert run.stderr.read() == ""
    assert run.returncode == 0
