"""A graph of clusters that contracts: two clusters never have more than one edge between them."""

from typing import NamedTuple

import numpy as np

from linkwood.runtime.jit import kernel, routine, signed, unsigned
from linkwood.runtime.threads import steps
from linkwood.space.edges import edge_ends

NONE = -1
END, NEXT = 0, 1


class Network(NamedTuple):
    """Edge e has the halves 2e and 2e + 1, one in each end's list. A cluster goes by one row.

    An edge that is gone has no ends, and leaves a list when that is next walked.
    """

    halves: np.ndarray
    """For each half, its END and the NEXT half in that end's list."""
    firsts: np.ndarray
    degrees: np.ndarray
    ties: np.ndarray
    """For each edge, the first of the given edges that it stands for."""
    buckets: np.ndarray
    """A hash table of the edges by their ends; `chains` leads on to the next in a bucket."""
    chains: np.ndarray


def new_network(n: int, codes: np.ndarray) -> Network:
    """The network of `n` rows and these distinct edges."""
    m = len(codes)
    network = Network(
        np.empty((2 * m, 2), np.int32),
        np.full(n, NONE, np.int32),
        np.zeros(n, np.int32),
        np.arange(m, dtype=np.int32),
        np.full(1 << m.bit_length(), NONE, np.int32),
        np.empty(m, np.int32),
    )
    for start, stop in steps(m, 1 << 20, "Listing edges"):
        _add_edges(network, codes, start, stop)
    return network


@routine
def ends_of(network: Network, edge: int) -> tuple[int, int]:
    """The two clusters, or NONE twice."""
    halves = network.halves
    return signed(halves[unsigned(2 * edge), END]), signed(halves[unsigned(2 * edge + 1), END])


@routine
def attach(network: Network, half: int, cluster: int) -> None:
    """Put a half at the front of a cluster's list."""
    at, own = unsigned(half), unsigned(cluster)
    network.halves[at, END], network.halves[at, NEXT] = cluster, network.firsts[own]
    network.firsts[own] = half
    network.degrees[own] += 1


@routine
def drop(network: Network, edge: int) -> None:
    """Remove an edge that `forget` has taken from the table."""
    for cluster in ends_of(network, edge):
        network.degrees[unsigned(cluster)] -= 1
    network.halves[2 * edge, END] = network.halves[2 * edge + 1, END] = NONE


@routine
def edge_between(network: Network, a: int, b: int) -> int:
    """The edge between two clusters, or NONE."""
    edge = signed(network.buckets[_bucket(network, a, b)])
    while edge != NONE:
        x, y = ends_of(network, edge)
        if min(x, y) == min(a, b) and max(x, y) == max(a, b):
            break
        edge = signed(network.chains[unsigned(edge)])
    return edge


@routine
def remember(network: Network, edge: int, a: int, b: int) -> None:
    """Enter the edge between a and b in the table."""
    bucket = _bucket(network, a, b)
    network.chains[unsigned(edge)], network.buckets[bucket] = network.buckets[bucket], edge


@routine
def forget(network: Network, edge: int, a: int, b: int) -> None:
    """Take the edge between a and b from the table."""
    bucket, chains = _bucket(network, a, b), network.chains
    before = network.buckets[bucket]
    if before == edge:
        network.buckets[bucket] = chains[unsigned(edge)]
        return
    while chains[unsigned(before)] != edge:
        before = chains[unsigned(before)]
    chains[unsigned(before)] = chains[unsigned(edge)]


@routine
def _bucket(network: Network, a: int, b: int) -> int:
    mixed = (min(a, b) * 0x5BD1E995 + max(a, b) * 0x2545F491) & 0x7FFFFFFF
    mixed = (mixed ^ (mixed >> 15)) * 0x6C8E9CF5
    return unsigned((mixed ^ (mixed >> 29)) & (len(network.buckets) - 1))


@kernel
def _add_edges(network: Network, codes: np.ndarray, start: int, stop: int) -> None:
    for edge in range(start, stop):
        low, high = edge_ends(codes[edge])
        attach(network, 2 * edge, low)
        attach(network, 2 * edge + 1, high)
        remember(network, edge, low, high)
