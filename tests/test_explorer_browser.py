"""The cutter in real Chromium."""

import io
import shlex
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from naive import TWELVE, awkward, line
from scipy.sparse import csr_array

import linkwood as lw
from linkwood.plots.colours import PALETTE
from linkwood.runtime.threads import steps

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
CHROMIUM = shutil.which("chromium")
pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="the cutter's tests need `chromium` on PATH"),
    pytest.mark.filterwarnings("ignore::linkwood.TieWarning", "ignore::linkwood.PiecesWarning"),
]
MARKUP = "</script><b>x"
IN_PIECES = csr_array(([1.0, 0.0, 2.0], ([0, 3, 1], [4, 5, 4])), shape=(7, 7))


@pytest.fixture(scope="module")
def tab():
    with playwright.sync_playwright() as driver:
        expect.set_options(timeout=60_000)
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        yield browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()


@pytest.fixture
def show(tab, tmp_path):
    """Opens an explorer or a saved page. A script error fails the test, as does a stray request."""
    faults, home = [], []

    def requested(request):
        if not request.url.startswith((*home, "data:", "blob:")):
            faults.append(request.url)

    def failed(error):
        faults.append(error)

    def show(explorer, live=False, width=1200):
        if live:
            home.append(servers.enter_context(explorer.serving()))
        else:
            path = explorer if isinstance(explorer, Path) else tmp_path / "page.html"
            if path is not explorer:
                explorer.save(path)
            home.append(path.as_uri())
        tab.set_viewport_size({"width": width, "height": 700})
        tab.goto(home[-1])
        return settled(tab)

    tab.on("request", requested)
    tab.on("pageerror", failed)
    with ExitStack() as servers:
        show.stop = servers.close
        yield show
    tab.remove_listener("request", requested)
    tab.remove_listener("pageerror", failed)
    assert not faults


def settled(page):
    page.wait_for_selector("body[aria-busy=false]", timeout=120_000)
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page


def downloaded(page):
    with settled(page).expect_download() as download:
        page.click("#download")
    return Path(download.value.path()).read_bytes()


def labels(page):
    return pd.read_csv(io.BytesIO(downloaded(page)))["cluster"].tolist()


def patch(page, canvas, colour):
    """How many pixels of a canvas have a colour, and the page's coordinates of their middle one."""
    return (
        settled(page)
        .locator(canvas)
        .evaluate(
            """(canvas, [red, green, blue]) => {
          const { width, height } = canvas, box = canvas.getBoundingClientRect(), found = [];
          const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
          for (let i = 0; i < data.length; i += 4)
            if (data[i] == red && data[i + 1] == green && data[i + 2] == blue) found.push(i / 4);
          const at = found[found.length >> 1];
          return [found.length, box.x + at % width, box.y + Math.floor(at / width)];
        }""",
            list(bytes.fromhex(colour[1:])),
        )
    )


def colours(page, canvas):
    return [label for label, colour in enumerate(PALETTE[:5]) if patch(page, canvas, colour)[0]]


def drag(page, x, y, dx, dy):
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + dx, y + dy, steps=4)
    return settled(page)


def cut_line(page):
    box = settled(page).locator("#cutline").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


CASES = {
    "ties": (awkward("decimals", 60, 2), {}),
    "duplicates": (awkward("duplicates", 60, 3), {"method": "ward"}),
    "all equal": (np.ones((30, 2)), {}),
    "two rows": (line(0, 1), {}),
    "beyond float32": (line(*np.cumsum(1 + 1e-12 * np.arange(20))), {}),
    "inversions": (awkward("uniform", 60, 5), {"method": "centroid"}),
    "genie": (awkward("blobs", 60, 2), {"method": "genie"}),
    "forest": (IN_PIECES, {"metric": "precomputed"}),
    "no edges": (csr_array((3, 3)), {"metric": "precomputed"}),
    "joinable pieces": (awkward("blobs", 60, 2), {"method": "ward", "connectivity": 2}),
}


@pytest.mark.parametrize("case", CASES)
def test_every_cut_equals_the_trees(show, case):
    data, options = CASES[case]
    tree, page = lw.cluster(data, **options), show(lw.explore(data, **options))
    real = tree.heights[tree.heights < np.inf]
    heights = np.unique([0, *real, *np.nextafter(real, 0), 1e300]).tolist()
    counts = range(1 if tree.joinable else tree.n_components, tree.n + 1)
    levels = [{"k": k} for k in counts] + [{"height": height} for height in heights]
    found = page.evaluate(
        """async (levels) => {
          const { cutAt, state } = await import("cutter/store.js");
          return levels.map((level) => (cutAt(level), [...state.cut.labels]));
        }""",
        levels,
    )
    assert found == [tree.cut(**level).tolist() for level in levels]
    assert labels(page) == tree.cut(height=1e300).tolist()


def test_typing_and_dragging_recolour_both_pictures(show):
    page = show(lw.explore(TWELVE, k=1))
    assert colours(page, "#dendrogram") == colours(page, "#scatter") == [0]
    page.fill("#k", "3")
    assert colours(page, "#dendrogram") == colours(page, "#scatter") == [0, 1, 2]
    expect(page.locator("#caveat")).to_contain_text("A tie decided")
    drag(page, *cut_line(page), 0, 50)
    assert colours(page, "#dendrogram") == colours(page, "#scatter") == [0, 1, 2, 3]
    page.mouse.up()
    expect(page.locator("#k")).to_have_value("4")
    page.click("#copy")
    call = page.evaluate("navigator.clipboard.readText()")
    assert "height=" in call
    assert labels(page) == eval(call, {"lw": lw, "data": TWELVE}).tolist()


def test_a_cut_that_cannot_be_is_not_made(show):
    page = show(lw.explore(IN_PIECES, metric="precomputed", k=5))
    for field, text in [("#k", "3"), ("#k", "8"), ("#k", "4.5"), ("#height", "-1"), ("#k", "")]:
        page.fill(field, text)
        expect(settled(page).locator("#details h2")).to_have_text("5 clusters")


def test_the_copied_command_writes_the_downloaded_file(show, tmp_path):
    names = [MARKUP, "=1+1", 'a "b", c', "-5", "@x", "00501", "Zoë", "NA", *"wxyz"]
    table, saved = tmp_path / "my points.csv", tmp_path / "view.html"
    pd.DataFrame(TWELVE, pd.Index(names, name="id"), ["x", "y"]).to_csv(table)
    python = [sys.executable, "-m"]
    view = ["linkwood", "view", table, "--method", "average", "--scale", "-o", saved]
    subprocess.run([*python, *view], check=True)
    page = show(saved)
    page.fill("#height", "0.7")
    settled(page).click("#copy")
    words = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    written = subprocess.run([*python, *words], check=True, capture_output=True).stdout
    assert downloaded(page) == written
    assert b"\n'=1+1," in written


def test_names_stay_text(show):
    frame = pd.DataFrame(awkward("uniform", 4, 3), [MARKUP, *"abc"], [MARKUP, "y", "z"])
    page = show(lw.explore(frame, k=1, title=MARKUP))
    page.get_by_role("button", name="Cluster 0").click()
    expect(page.locator("#details .name", has_text=MARKUP)).to_have_text(MARKUP)
    page.fill("#search", "<B>")
    page.press("#search", "Enter")
    for place in ("h1", "#matches .name", "#details h2"):
        expect(page.locator(place)).to_have_text(MARKUP)
    assert page.locator("b").count() == 0


def test_clicks_show_a_merges_pair_and_a_clusters_members(show):
    page = show(lw.explore(pd.DataFrame(line(0, 1.2, 4, 6.5, 11), [*"ABCDE"]), height=2.8))
    x, y = cut_line(page)
    page.mouse.click(x + 30, y)  # the merge lies under the cut line
    expect(page.locator("#details h3").first).to_have_text("Nearest pair: 2.8")
    expect(page.locator("#details .list").first.locator(".name")).to_have_text(["B", "C"])
    page.keyboard.press("Escape")
    expect(page.locator("#details h2")).to_have_text("2 clusters")
    page.mouse.click(*patch(page, "#dendrogram", PALETTE[0])[1:])
    expect(page.locator("#details h2")).to_have_text("Cluster 0")
    expect(page.locator("#details .list").last.locator(".name")).to_have_text([*"ABCD"])


def test_pulling_the_bridge_away_lets_single_linkage_go(show):
    page = show(lw.explore(TWELVE, height=1.5), live=True)
    _, x, y = patch(page, "#scatter", PALETTE[2])
    page.fill("#height", "3")
    assert labels(page) == [0] * 11 + [1]
    drag(page, x, y, -130, -130)
    expect(page.locator("#k")).to_have_value("4")  # before the button is let go
    page.mouse.up()
    assert labels(page) == [0] * 5 + [1] * 5 + [2, 3]
    expect(page.locator("#copy")).to_be_disabled()
    page.click("#restore")
    assert labels(page) == [0] * 11 + [1]
    expect(page.locator("#copy")).to_be_enabled()


def test_switching_the_linkage_keeps_k_and_survives_refusals(show):
    points = awkward("uniform", 40, 2)
    page = show(lw.explore(points, "average", "cityblock", k=3), live=True)
    expect(page.locator("#method")).to_have_value("average")
    page.select_option("#method", "complete")
    wanted = lw.cluster(points, "complete", "cityblock").cut(k=3).tolist()
    assert labels(page) == wanted
    for method, reason in [("ward", "only the Euclidean"), ("single", "Python has stopped")]:
        page.select_option("#method", method)
        expect(page.locator("#notice")).to_contain_text(reason)
        expect(page.locator("#method")).to_have_value("complete")
        assert labels(page) == wanted
        show.stop()


def test_a_slow_linkage_can_be_left_for_another(show):
    def metric(a, b):
        for _ in steps(10**12 if slow.is_set() else 0, 1, "Counting"):
            slow.clear()
            started.set()
        return abs(a - b).sum()

    slow, started = threading.Event(), threading.Event()
    page = show(lw.explore(TWELVE, metric=metric, k=2, threads=1), live=True)
    slow.set()
    page.select_option("#method", "average")
    assert started.wait(60)
    page.select_option("#method", "complete")
    assert labels(page) == lw.cluster(TWELVE, "complete", "cityblock").cut(k=2).tolist()
    expect(page.locator("#notice")).to_be_empty()


@pytest.mark.parametrize("points", [TWELVE * 1e-200, TWELVE * 1e200, TWELVE + 1e15])
def test_extreme_scales_are_drawn(show, points):
    page = show(lw.explore(points, k=4))
    assert colours(page, "#dendrogram") == colours(page, "#scatter") == [0, 1, 2, 3]


def test_the_keyboard_alone_will_do(show):
    page = show(lw.explore(TWELVE, k=2), live=True)

    def tab_to(target):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.id") == target:
                return
        pytest.fail(f"Tab never reaches {target}")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
            settled(page)

    tab_to("dendrogram")
    press("+")
    expect(page.locator("#extent")).to_have_text("6 of 12 rows")
    press("0", "Tab", "ArrowDown", "ArrowDown")
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuenow", "4")
    press("/", "1", "0", "Enter")
    expect(page.locator("#details h2")).to_have_text("10")
    page.focus("#scatter")
    press("Shift+ArrowUp")
    expect(page.locator("#restore")).to_be_visible()


def test_a_narrow_window_holds_everything(show):
    page = show(lw.explore(awkward("blobs", 50, 12), k=3, title="long " * 40), width=340)
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    for each in page.locator("button:visible, input:visible, select, canvas:visible").all():
        box = each.bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= 340
    expect(page.locator("#method")).to_be_disabled()


def test_the_heatmap_follows_the_cut_and_the_zoom(show):
    values = np.repeat([[0.0] * 12, [1.0] * 12], [6, 6], axis=0)
    page = show(lw.explore(pd.DataFrame(values, [*"abcdefghijkl"]), k=1))
    whole, x, y = patch(page, "#heatmap", "#67001f")
    page.fill("#k", "2")
    assert 0.9 * whole < patch(page, "#heatmap", "#67001f")[0] < whole
    page.mouse.click(x, y)
    assert settled(page).inner_text("#details h2") in [*"ghijkl"]
    page.mouse.wheel(0, -600)
    expect(page.locator("#extent")).to_contain_text("of 12 rows")
    page.get_by_role("button", name="Points").click()
    assert colours(page, "#scatter") == [0, 1]


def test_a_long_chain_zooms_down_to_one_leaf(show):
    n = 100_000
    points = np.column_stack([np.arange(n) ** 1.5, np.zeros(n)])
    page = show(lw.explore(points, k=2))
    drag(page, *cut_line(page), 0, 100).mouse.up()
    height = float(page.input_value("#height"))
    assert labels(page) == lw.cluster(points).cut(height=height).tolist()
    assert colours(page, "#scatter") == [0, 1, 2, 3, 4]
    page.fill("#search", "54321")
    page.press("#search", "Enter")
    expect(page.locator("#extent")).to_have_text("30 of 100,000 rows")


def test_similarities_are_shown_and_typed_as_such(show):
    explorer = lw.explore(IN_PIECES, metric="precomputed", height=0, similarity=lambda d: 5 - d)
    page = show(explorer)
    expect(page.get_by_label("Similarity", exact=True)).to_have_value("5")
    page.fill("#height", "4")
    assert labels(page) == explorer.tree.cut(height=1).tolist()
    expect(page.locator("#command")).to_contain_text("k=5")


def test_a_notebook_shows_the_page_in_a_frame(show):
    explorer = lw.explore(pd.DataFrame(line(0, 1, 5), [MARKUP, '"&amp;', "c"]), k=2)
    page = show(explorer)
    page.goto("about:blank")
    page.set_content(explorer._repr_html_())
    frame = page.frame_locator("iframe")
    frame.get_by_role("button", name="Cluster 0").click()
    expect(frame.locator(".list").last.locator(".name")).to_have_text([MARKUP, '"&amp;'])
    with page.expect_download():
        frame.locator("#download").click()
