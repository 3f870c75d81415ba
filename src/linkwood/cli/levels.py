"""Cuts as they are typed: counts, and heights with units or as similarities."""

import re
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from linkwood.cli.options import Cutting, whole_numbers
from linkwood.files.similarity import Similarity
from linkwood.tree.tree import Tree

_METRES = {"m": "1", "km": "1000", "ft": "0.3048", "mi": "1609.344", "nmi": "1852"}
_HEIGHT = re.compile(rf"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{{1,3}})?) ?({'|'.join(_METRES)})?")


class Level(NamedTuple):
    """One cut. `name` is short, for a header: ``k3`` or ``h100m``."""

    name: str
    k: int | None = None
    height: float | None = None


def typed_height(text: str, option: str, metric: str | None) -> float:
    """A number; under haversine, one with a unit becomes metres, without a rounding on the way."""
    match = _HEIGHT.fullmatch(text.strip().lower())
    if match is None:
        raise ValueError(
            f"{option} takes numbers, such as 0.5, or for places 100m, 2km or 1mi; got {text!r}"
        )
    if match[2] and (metric or "").lower() != "haversine":
        raise ValueError(f"{option} {text.strip()} has a unit, which needs --metric haversine")
    return float(Decimal(match[1]) * Decimal(_METRES[match[2]]) if match[2] else match[1])


def levels_of(cutting: Cutting, metric: str | None) -> list[Level]:
    """The cuts that were asked for: by count, then by height."""
    heights = [] if cutting.height is None else cutting.height.replace(" ", "").split(",")
    return [Level(f"k{k}", k) for k in whole_numbers(cutting.k, "-k")] + [
        Level(f"h{text}", None, typed_height(text, "--height", metric))
        for text in dict.fromkeys(heights)
    ]


def as_distance(value: float, similarity: Similarity | None) -> float:
    """A typed height on the tree's own scale. It is negative above the highest similarity."""
    return value if similarity is None else float(similarity.distances(value))


def in_tree(level: Level, n: int, similarity: Similarity | None) -> Level:
    """A level as `Tree.cut` takes it. Above the highest similarity, every row stands alone."""
    if level.height is None or similarity is None:
        return level
    distance = as_distance(level.height, similarity)
    return Level(level.name, n) if distance < 0 else level._replace(height=distance)


def shown(heights: np.ndarray, similarity: Similarity | None) -> np.ndarray:
    """A tree's heights as the user thinks of them."""
    return heights if similarity is None else similarity.similarities(heights)


def remember_scale(tree: Tree, similarity: Similarity | None, id_header: str) -> None:
    """Keep with a tree what ``linkwood cut`` needs to give the same file as the first command."""
    tree.metadata["id_header"] = id_header
    if similarity is not None:
        tree.metadata["similarity"] = similarity.anchors(tree.heights)


def recalled_scale(tree: Tree) -> Similarity | None:
    """The scale that `remember_scale` kept."""
    anchors = tree.metadata.get("similarity")
    try:
        return None if anchors is None else Similarity.from_anchors(anchors)
    except (TypeError, ValueError, IndexError):
        raise ValueError("the tree's record of its similarities is damaged") from None
