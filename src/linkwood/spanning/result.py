"""The spanning tree as users see it."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, repr=False, eq=False)
class SpanningTree:
    """A minimum spanning tree, or a forest if the input is in pieces.

    Attributes
    ----------
    edges : ndarray of shape (n - n_components, 2)
        The two rows of each edge, the lower one first. Tied edges are in the order of their rows.
    weights : ndarray of shape (n - n_components,)
        The edges' lengths, ascending.
    n : int
        The number of rows.
    names : list of str, or None
        The rows' names.
    metric : str
    """

    edges: np.ndarray
    weights: np.ndarray
    n: int
    names: list[str] | None = None
    metric: str = "euclidean"

    @property
    def n_components(self) -> int:
        """The number of pieces."""
        return self.n - len(self.edges)

    def to_sparse(self) -> Any:
        """The edges as an upper-triangular SciPy CSR array. A length of 0 is a stored zero."""
        from scipy.sparse import csr_array

        rows, columns = self.edges.T.astype(np.int32)
        return csr_array((self.weights, (rows, columns)), shape=(self.n, self.n))

    def plot(self, points: Any, **options: Any) -> Any:
        """Draw the points and their edges; see `linkwood.plots.spanning.plot_spanning_tree`."""
        from linkwood.plots.spanning import plot_spanning_tree

        return plot_spanning_tree(self, points, **options)

    def __repr__(self) -> str:
        pieces = f", {self.n_components:,} pieces" if self.n_components > 1 else ""
        return (
            f"SpanningTree({self.n:,} rows, {len(self.edges):,} edges{pieces}, {self.metric}, "
            f"total weight {self.weights.sum():.6g})"
        )
