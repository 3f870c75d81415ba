"""The sweep: one call at a hundred, ten thousand and a million rows, on awkward inputs."""

from functools import partial

from benchmarks.harness import Job
from benchmarks.inputs import count, points

SIZES = (100, 10_000, 1_000_000)


def rows_of(n):
    """Seven columns while all methods are quick in them, and then two."""
    return points("heavy-tails", n, 7 if n <= 10_000 else 2, seed=1)


def sweep(name, make, ours, peers=None, *, sizes=SIZES, reach=SIZES[-1], agree=None):
    """A job for each size. The peers sit out above `reach` rows."""
    for n in sizes:
        present = peers if peers and n <= reach else {}
        target = None if not present else 1 if n < 1000 else 2
        yield Job(f"sweep {name}, {count(n)} rows", partial(make, n), ours, present, target, agree)
