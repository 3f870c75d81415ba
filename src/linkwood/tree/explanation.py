"""The merges in words: as one table, or step by step with the distances between the clusters."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from linkwood.space.base import Space
from linkwood.tree import layout
from linkwood.tree.items import Items
from linkwood.tree.merges import Merges
from linkwood.tree.replay import METHODS, replay

MOST_STEPS = 30
"""The most rows whose merges are shown step by step."""

_LISTED = 6
"""In a larger tree, a cluster of more rows than this goes by the step that made it."""


@dataclass(frozen=True, repr=False, eq=False)
class Step:
    """One merge, and the frame of `distances` between the clusters just before it."""

    number: int
    first: str
    second: str
    height: float
    pair: tuple[Any, Any] | None
    tie: bool
    distances: Any

    def __repr__(self) -> str:
        pair = "" if self.pair is None else ", by {} and {}".format(*self.pair)
        tie = "; a tie decided" if self.tie else ""
        table = self.distances.to_string(float_format="{:.6g}".format)
        merge = f"{self.first} and {self.second} merge at {self.height:.6g}{pair}{tie}"
        return f"Step {self.number}\n{table}\n{merge}"


class Steps(list[Step]):
    """Each merge's Step. It prints as a worked example."""

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self))


def ties(merges: Merges, method: str, space: Space | None) -> np.ndarray:
    """Which merges share their height with the next or the last, or passed over an equal one.

    Under single linkage the second kind always shows as the first.
    """
    heights = merges.heights
    tied = np.zeros(len(heights), bool)
    equal = np.flatnonzero((heights[1:] == heights[:-1]) & (heights[1:] < np.inf))
    tied[equal] = tied[equal + 1] = True
    if space is not None and method in METHODS and method != "single":
        for merge, state in enumerate(replay(merges, space, method)):
            tied[merge] |= state.tie
    return tied


def table(
    merges: Merges, pairs: np.ndarray | None, items: Items, tied: np.ndarray, last: int | None
) -> Any:
    """One line for each of the `last` merges."""
    import pandas as pd

    start = 0 if last is None else max(0, items.n - 1 - last)
    placed, children = layout.layout(merges), merges.children[start:]
    columns: dict[str, Any] = {
        "first": _descriptions(placed, items, children[:, 0]),
        "second": _descriptions(placed, items, children[:, 1]),
        "height": merges.heights[start:],
        "size": merges.sizes[start:],
    }
    if pairs is not None:
        ends = pairs[start:]
        swapped = placed.starts[ends[:, :1]] > placed.starts[ends[:, 1:]]
        for name, rows in zip(
            ("from", "to"), np.where(swapped, ends[:, ::-1], ends).T, strict=True
        ):
            shown = items.shown(rows)
            if (rows < 0).any():
                shown = np.where(rows < 0, np.array(None), shown)
            columns[name] = shown
    index = pd.RangeIndex(start + 1, items.n, name="step")
    return pd.DataFrame(columns | {"tie": tied[start:]}, index)


def step_by_step(
    merges: Merges,
    pairs: np.ndarray | None,
    items: Items,
    method: str,
    space: Space,
    last: int | None,
) -> Steps:
    import pandas as pd

    if items.n > MOST_STEPS:
        raise ValueError(f"steps are shown for up to {MOST_STEPS} rows; the tree has {items.n:,}")
    lines = table(merges, pairs, items, ties(merges, method, space), None).to_dict("records")
    found, texts = Steps(), np.array(_texts(items), object)
    for line, state in zip(lines, replay(merges, space, method), strict=False):
        slots = np.unique(state.slots)
        distances = state.distances[np.ix_(slots, slots)]
        np.fill_diagonal(distances, 0)
        names = [_listed(texts[state.slots == slot].tolist()) for slot in slots]
        pair = None if pairs is None else (line["from"], line["to"])
        merge = (line["first"], line["second"], line["height"], pair, line["tie"])
        found.append(Step(len(found) + 1, *merge, pd.DataFrame(distances, names, names)))
    return found if last is None else Steps(found[-last:])


def _descriptions(placed: layout.Layout, items: Items, nodes: np.ndarray) -> list[str]:
    text = str if items.names is None else items.names.__getitem__
    order, listed = placed.order.tolist(), items.n if items.n <= MOST_STEPS else _LISTED
    spans = zip(
        *(each.tolist() for each in (nodes, placed.starts[nodes], placed.stops[nodes])), strict=True
    )
    return [
        _listed(list(map(text, sorted(order[start:stop]))))
        if stop - start <= listed
        else f"step {node - items.n + 1} ({stop - start:,} rows)"
        for node, start, stop in spans
    ]


def _texts(items: Items) -> list[str]:
    return items.names or list(map(str, range(items.n)))


def _listed(members: list[str]) -> str:
    return members[0] if len(members) == 1 else "{" + ", ".join(members) + "}"
