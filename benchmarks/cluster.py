"""Measures the spanning tree on a local Dask cluster, and prints Markdown tables.

The speed runs start with their input on the workers, and every answer is compared with one
machine's. CPU time is that of all processes: the client, the scheduler and the workers.
"""

import argparse
import os
import sys
import time

import dask.array as da
import numpy as np
import psutil

import linkwood as lw
from benchmarks import inputs
from benchmarks.harness import peak_bytes
from linkwood.distributed.connect import local_client

BLOCKS = 16
SPEED_UP = 1.6
WIDE = 3072


def cases(scale):
    """Name, input, metric, and the most CPU time allowed over one machine's."""
    n = int(100_000 * scale)
    yield f"embeddings {n:,} × 384", inputs.embeddings(n), "cosine", 1.5
    n = int(8_000_000 * scale)
    for kind in ("uniform", "clustered"):
        yield f"{kind} {n:,} × 3", inputs.points(kind, n, 3), "euclidean", 3


def timed(call):
    """The answer, the time taken, and the CPU time of this process and its children."""

    def cpu():
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    used, started = cpu(), time.perf_counter()
    answer = call()
    return answer, time.perf_counter() - started, cpu() - used


def on_workers(points, metric, workers):
    with local_client(workers, 1) as client:
        lw.mst(points[:: 1 + len(points) // 10_000], metric, client=client)  # loads the kernels
        blocks = client.scatter(np.array_split(points, BLOCKS))
        shapes = [part.shape for part in np.array_split(points, BLOCKS)]
        data = da.concatenate(
            [da.from_delayed(*each, points.dtype) for each in zip(blocks, shapes, strict=True)]
        )
        return timed(lambda: lw.mst(data, metric, client=client))


def same(a, b):
    return np.array_equal(a.edges, b.edges) and np.array_equal(a.weights, b.weights)


def speed(scale):
    print("| Input | One thread | 1 worker | 2 workers | Speed-up | CPU time | Answers |")
    print("|---" * 7 + "|")
    agreed = True
    for name, points, metric, most in cases(scale):
        lw.mst(points[:: 1 + len(points) // 10_000], metric)
        expected, alone, least = timed(lambda: lw.mst(points, metric, threads=1))  # noqa: B023
        (first, one, _), (second, two, cpu) = (on_workers(points, metric, n) for n in (1, 2))
        agree = same(first, expected) and same(second, expected)
        cells = [
            name,
            *(f"{seconds:.3g} s" for seconds in (alone, one, two)),
            f"{one / two:.2f}× (at least {SPEED_UP}×)",
            f"{cpu / least:.2f}× (at most {most}×)",
            "agree" if agree else "DIFFER",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
        agreed &= agree
    return agreed


def memory(scale, limit=700e6):
    """The workers make the input themselves, and Dask restarts any that nears its limit."""
    n = int(32_000 * scale)
    data = da.random.default_rng(0).standard_normal((n, WIDE), chunks=(500, -1))
    with local_client(2, 1, memory_limit=limit) as client:
        before = client.run(os.getpid)
        answer, seconds, _ = timed(lambda: lw.mst(data, "cosine", client=client))
        survived, peak = client.run(os.getpid) == before, max(client.run(peak_bytes).values())
    agree = same(answer, lw.mst(data.compute(scheduler="threads"), "cosine"))
    print("| Input | Size | Worker's limit | Worker's peak | Restarts | Time | Answers |")
    print("|---" * 7 + "|")
    cells = [
        f"normal {n:,} × {WIDE:,}",
        *(f"{size / 1e6:,.0f} MB" for size in (data.nbytes, limit, peak)),
        "none" if survived else "SOME",
        f"{seconds:.3g} s",
        "agree" if agree else "DIFFER",
    ]
    print(f"| {' | '.join(cells)} |\n", flush=True)
    return agree and survived


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cluster", description=__doc__)
    parser.add_argument("only", nargs="?", choices=["memory", "speed"], help="run one part")
    parser.add_argument("--scale", type=float, default=1.0, help="multiply the rows by this")
    options = parser.parse_args()
    # Memory goes first: a new process starts with its parent's peak as its own.
    parts = [part for part in (memory, speed) if options.only in (None, part.__name__)]
    return int(not all([part(options.scale) for part in parts]))  # noqa: C419


if __name__ == "__main__":
    sys.exit(main())
