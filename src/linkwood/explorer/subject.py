"""The rows under study, and the trees that the page asks of them."""

import functools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from linkwood.api.linkage import cluster, mst
from linkwood.explorer.pictures import plane_content
from linkwood.explorer.trees import tree_content
from linkwood.space.base import Space
from linkwood.space.inputs import as_space
from linkwood.tree.tree import Tree


@dataclass(eq=False)
class Subject:
    """Checked rows, with the user's options for `cluster` and `parameters` for the metric."""

    space: Space
    connectivity: Any
    gini_threshold: float | None
    parameters: dict[str, Any]

    @functools.cached_property
    def plane(self) -> dict[str, Any] | None:
        return plane_content(self.space)

    def tree(self, method: str) -> Tree:
        """The Gini threshold goes to genie alone, so that the page can switch to other methods."""
        threshold = self.gini_threshold if method == "genie" else None
        return cluster(self.space, method, connectivity=self.connectivity, gini_threshold=threshold)

    def content(self, tree: Tree) -> dict[str, Any]:
        """`tree` for the page, with the spanning tree if there is a plane to draw it on."""
        edges = self._edges if self.plane and tree.pairs is None else None
        return tree_content(tree, self.space, edges, self.connectivity is not None)

    @functools.cached_property
    def _edges(self) -> np.ndarray:
        return mst(self.space).edges

    def moved(self, places: dict[str, Any]) -> "Subject":
        """The same subject with some rows, given by number, at other places on the plane."""
        if not places:
            return self
        if not (self.plane and self.plane["movable"]):
            raise ValueError("these points can't be moved")
        space = self.space
        values = space.table.values.astype(np.float64)
        for row, place in places.items():
            if not (row.isdecimal() and int(row) < space.n):
                raise ValueError(f"there is no row {row!r}")
            match place:
                case [int() | float() as x, int() | float() as y]:
                    values[int(row)] = (y, x) if space.metric == "haversine" else (x, y)
                case _:
                    raise ValueError(f"the place of {space.row(int(row))} must be two numbers")
        space = as_space(space.table._replace(values=values), space.metric, **self.parameters)
        return replace(self, space=space)
