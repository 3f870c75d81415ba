"""What a command says when it is given no cut."""

import numpy as np

from linkwood.cli import levels
from linkwood.cli.messages import tell
from linkwood.files.similarity import Similarity
from linkwood.tree.tree import Tree


def suggest(tree: Tree, similarity: Similarity | None, min_size: int | None) -> None:
    """The cuts that hold over the widest ranges, each as the options that ask for it."""
    found = tree.suggest(min_size=min_size).to_dict("records")
    heights, lines = np.sort(tree.heights), []
    for cut in found:
        options = f"--height {_short(cut['height'], heights, similarity)}"
        options += f" --min-size {cut['min_size']}" if cut["noise"] else ""
        low, high = sorted(levels.shown(np.array([cut["low"], cut["high"]]), similarity))
        noise = f" and {cut['noise']:,} of noise" if cut["noise"] else ""
        lines.append(
            f"  {options:36}{cut['clusters']:,} clusters{noise}; holds from {low:.4g} to {high:.4g}"
        )
    opening = "no cut given; these hold longest:" if lines else "no cut given, and none stands out"
    tell("\n".join([opening, *lines, "Ask for labels with --height H, or -k K for K clusters."]))


def _short(height: float, heights: np.ndarray, similarity: Similarity | None) -> str:
    """A height in the fewest digits that still make the same merges."""
    value = float(levels.shown(np.array(height), similarity))
    made = np.searchsorted(heights, height, "right")
    for digits in range(2, 18):
        rounded = float(f"{value:.{digits}g}")
        if np.searchsorted(heights, levels.as_distance(rounded, similarity), "right") == made:
            break
    return repr(rounded).removesuffix(".0")
