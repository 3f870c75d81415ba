"""Dragging the cut in Chromium. Sixty frames in one second is as fluid as a screen gets."""

import atexit
import functools
import shutil
import tempfile
from pathlib import Path

import linkwood as lw
from benchmarks.harness import Job
from benchmarks.inputs import points

FRAMES = 60

# Each frame moves the pointer of a drag that the real mouse began, down the whole dendrogram.
_DRAG = """async (frames) => {
  const line = document.getElementById("cutline"), counts = new Set();
  const { top, height } = document.getElementById("dendrogram").getBoundingClientRect();
  for (let frame = 0; frame < frames; frame++) {
    const clientY = top + (height * frame) / frames;
    line.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, clientY }));
    await new Promise(requestAnimationFrame);
    counts.add(line.ariaValueNow);
  }
  return counts.size;
}"""


def held_cut(n, columns, method):
    """A saved page in Chromium, with the mouse pressed on the cut line."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        raise FileNotFoundError("the cutter's jobs need `chromium` on PATH")
    driver = sync_playwright().start()
    atexit.register(driver.stop)
    browser = driver.chromium.launch(executable_path=chromium)
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "page.html")
        lw.explore(points("clustered", n, columns), method).save(path)
        page.goto(path.as_uri())
        page.wait_for_selector("body[aria-busy=false]")
    page.hover("#cutline")
    page.mouse.down()
    return page


def drag(page):
    cuts = page.evaluate(_DRAG, FRAMES)
    if cuts < 2:
        raise RuntimeError("the cut did not follow the pointer")
    return cuts


JOBS = [
    Job(
        f"cutter, {FRAMES} frames of a drag, {method} 100k × {columns}",
        functools.partial(held_cut, 100_000, columns, method),
        drag,
    )
    for method, columns in [("single", 2), ("ward", 2), ("single", 12)]
]
