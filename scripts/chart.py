"""Draws the benchmark's chart from the table in docs/benchmarks.md."""

import re
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"
JOBS = [
    "single uniform 1M × 3",
    "single clustered 100k × 10",
    "single clustered 15k × 108",
    "embeddings 15k × 384, cosine",
    "given condensed 15k",
    "hdbscan clustered 300k × 2",
    "hdbscan clustered 60k × 10",
    "dbscan clustered 400k × 3, eps 0.2, min_samples 10",
    "ward clustered 60k × 3",
    "ward uniform 12k × 108",
    "average clustered 17k × 4",
    "average condensed clustered 15k × 10",
    "ward 10-neighbour graph 150k × 3",
    "bisect clustered 600k × 24, k = 50",
    "drop-in linkage single 60 × 4",
]


def main():
    text = (DOCS / "benchmarks.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (.+?) \| .+? \| (.+?) [\d.]+ m?s \| ([\d.]+)×", text, re.MULTILINE)
    found = {job: (peer, float(ratio)) for job, peer, ratio in rows}
    peers, ratios = zip(*(found[job] for job in JOBS), strict=True)
    figure = Figure((9, 5), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(JOBS, [ratio - 1 for ratio in ratios], left=1, color="#0072B2")
    for bar, peer, ratio in zip(bars, peers, ratios, strict=True):
        axes.text(max(ratio, 1) * 1.05, bar.get_center()[1], f"{ratio:g}× {peer}", va="center")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlim=(0.5, 1000), xlabel="The fastest peer's time over Linkwood's")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "images" / "speed.png", dpi=120)


if __name__ == "__main__":
    main()
