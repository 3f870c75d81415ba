"""Exact hierarchical clustering without the n² wall.

Public names are imported on first use, so that ``import linkwood`` costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from linkwood.api.between import between as between
    from linkwood.api.bisecting import bisect as bisect
    from linkwood.api.density import dbscan as dbscan
    from linkwood.api.density import hdbscan as hdbscan
    from linkwood.api.linkage import cluster as cluster
    from linkwood.api.linkage import mst as mst
    from linkwood.explorer import explore as explore
    from linkwood.files import read as read
    from linkwood.plots.heatmap import heatmap as heatmap
    from linkwood.spanning.result import SpanningTree as SpanningTree
    from linkwood.tree.cuts import PiecesWarning as PiecesWarning
    from linkwood.tree.cuts import TieWarning as TieWarning
    from linkwood.tree.tree import Tree as Tree
    from linkwood.tree.tree import load as load

_HOMES = {
    "PiecesWarning": "tree.cuts",
    "SpanningTree": "spanning.result",
    "TieWarning": "tree.cuts",
    "Tree": "tree.tree",
    "between": "api.between",
    "bisect": "api.bisecting",
    "cluster": "api.linkage",
    "dbscan": "api.density",
    "explore": "explorer",
    "hdbscan": "api.density",
    "heatmap": "plots.heatmap",
    "load": "tree.tree",
    "mst": "api.linkage",
    "read": "files",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in ("estimators", "hierarchy"):
        return import_module(f"linkwood.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'linkwood' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"linkwood.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__", "estimators", "hierarchy"]
