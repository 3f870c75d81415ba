"""Stands in for six estimators and three functions of ``sklearn.cluster``.

They have scikit-learn's parameters, fitted attributes and conventions, over Linkwood's engines.

Examples
--------
>>> from linkwood.estimators import AgglomerativeClustering
>>> AgglomerativeClustering(2).fit_predict([[1], [2], [4], [8], [11], [12]]).tolist()
[1, 1, 1, 0, 0, 0]
"""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ImportError("linkwood.estimators needs scikit-learn: pip install 'linkwood[sklearn]'")

from linkwood.estimators.agglomerative import AgglomerativeClustering, FeatureAgglomeration
from linkwood.estimators.bisecting import BisectingKMeans
from linkwood.estimators.flat_density import DBSCAN, dbscan
from linkwood.estimators.hdbscan import HDBSCAN
from linkwood.estimators.optics import OPTICS
from linkwood.estimators.trees import linkage_tree, ward_tree

__all__ = [
    "DBSCAN",
    "HDBSCAN",
    "OPTICS",
    "AgglomerativeClustering",
    "BisectingKMeans",
    "FeatureAgglomeration",
    "dbscan",
    "linkage_tree",
    "ward_tree",
]
