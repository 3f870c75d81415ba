"""Stands in for ``scipy.cluster.hierarchy``, with its names, signatures and conventions.

What is slow, recursive or wrong there is replaced; the rest is SciPy's own. Names are imported on
first use, so a program that needs none of the rest doesn't load SciPy at all.

Examples
--------
>>> from linkwood.hierarchy import fcluster, linkage
>>> fcluster(linkage([[1], [2], [4], [8], [11], [12]]), 2, "maxclust").tolist()
[1, 1, 1, 2, 2, 2]
"""

from importlib import import_module
from typing import Any

_NAMES = {
    "linkwood.hierarchy.building": (
        "average centroid complete fclusterdata linkage median optimal_leaf_ordering single ward "
        "weighted"
    ),
    "linkwood.hierarchy.cophenetic": "cophenet",
    "linkwood.hierarchy.cutting": "cut_tree",
    "linkwood.hierarchy.flat": "fcluster is_isomorphic leaders",
    "linkwood.hierarchy.drawing": "dendrogram set_link_color_palette",
    "linkwood.hierarchy.matrices": "from_mlab_linkage leaves_list",
    "linkwood.hierarchy.statistics": "inconsistent maxRstat maxdists maxinconsts",
    "scipy.cluster.hierarchy": (
        "ClusterNode ClusterWarning DisjointSet correspond is_monotonic is_valid_im "
        "is_valid_linkage num_obs_linkage to_mlab_linkage to_tree"
    ),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
