"""The hierarchy as Newick text."""

import re

import numpy as np

from linkwood.runtime.sorting import sorted_order
from linkwood.tree import cuts, layout
from linkwood.tree.merges import Merges

_PLAIN = re.compile(r"[A-Za-z0-9.|/-]+")
_CONTROL = re.compile("[\x00-\x1f\x7f\x85\u2028\u2029]")


def newick(merges: Merges, names: list[str] | None, halve: bool) -> str:
    """One line for each piece. Each node writes its text when its last leaf has been written."""
    n, placed, parents = len(merges.heights) + 1, layout.layout(merges), layout.parents(merges)
    heights = np.concatenate([np.zeros(n), cuts.subtree_heights(merges), [np.inf]])
    real = heights[:-1] < np.inf
    opened = np.bincount(placed.starts[n:][real[n:]], minlength=n)[placed.starts[:n]]
    labels = map(str, range(n)) if names is None else map(_label, names)
    texts = ["(" * count + label for count, label in zip(opened.tolist(), labels, strict=True)]

    nodes = sorted_order(placed.stops)
    nodes = nodes[real[nodes]]
    above = parents[nodes]
    lengths = (heights[above] - heights[nodes]) / (2 if halve else 1)
    commas = np.where(placed.stops[nodes] < placed.stops[above], ",", "")
    return "".join(
        (texts[node] if node < n else ")") + (f":{length!r}{comma}" if length < np.inf else ";\n")
        for node, length, comma in zip(
            nodes.tolist(), lengths.tolist(), commas.tolist(), strict=True
        )
    )


def _label(name: str) -> str:
    """Quoted unless plain; a bare underscore would mean a space. Newick has no line breaks.

    Some readers take a backslash for an escape, so a space keeps it away from any quote.
    """
    if _PLAIN.fullmatch(name):
        return name
    closed = _CONTROL.sub(" ", name).replace("'", "''") + "'"
    return "'" + closed.replace("\\'", "\\ '")
