"""Photographs the cutter on generated points, for the README. It needs `chromium` on PATH."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

import linkwood as lw

IMAGE = Path(__file__).parents[1] / "docs" / "images" / "cutter.png"


def shapes():
    """Two interlocking arcs, a ring and the blob inside it, and another blob."""
    rng = np.random.default_rng(3)

    def arc(count, x, y, radius, start, turns):
        angles = 2 * np.pi * (start + turns * (np.arange(count) + rng.random(count)) / count)
        return (x, y) + radius * np.column_stack([np.cos(angles), np.sin(angles)])

    curves = np.vstack(
        [arc(70, 0, 0, 1, 0, 0.5), arc(70, 1, 0.35, 1, 0.5, 0.5), arc(90, 0, 2.6, 0.9, 0, 1)]
    )
    blobs = np.repeat([(0, 2.6), (1.8, 1.7)], 25, axis=0) + rng.normal(0, 0.13, (50, 2))
    points = np.vstack([curves + rng.normal(0, 0.05, curves.shape), blobs])
    return pd.DataFrame(points, [f"site {row}" for row in range(len(points))], ["x", "y"])


def main():
    chromium = shutil.which("chromium") or sys.exit("this needs `chromium` on PATH")
    explorer = lw.explore(shapes(), title="sites.csv", command=["linkwood", "cluster", "sites.csv"])
    with explorer.serving() as url, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1200, "height": 640}, device_scale_factor=1.5)
        page.goto(url)
        page.wait_for_selector("body[aria-busy=false]")
        page.hover("#cutline")
        page.screenshot(path=IMAGE)


if __name__ == "__main__":
    main()
