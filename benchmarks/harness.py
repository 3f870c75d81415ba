"""What a job is, and how it is measured."""

import importlib
import pkgutil
import resource
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from benchmarks import jobs
from linkwood.runtime import jit

ROUNDS = 5
PATIENCE = 3.0
"""A contestant takes no further turn once its turns add up to this many seconds."""
COMPILING = {"ours": 20.0, "fast_hdbscan": float("inf")}
"""These may compile in their first turn, so they get a second within a longer limit."""
SHORTEST = 0.02
"""A call that is quicker than this is timed in a loop."""


def same_values(ours, theirs, data):
    """Whether two sets of heights or weights are equal, to the precision that peers keep."""
    return np.allclose(np.sort(ours), np.sort(theirs), rtol=1e-5, atol=1e-6 * np.max(ours))


@dataclass(frozen=True)
class Job:
    """One input, our whole public call on it, and the peers' calls, which import the peer."""

    name: str
    make: Callable[[], Any]
    ours: Callable[[Any], Any]
    peers: dict[str, Callable[[Any], Any]] = field(default_factory=dict)
    target: float | None = None
    """The fastest peer's time over ours that we aim for."""
    agree: Callable[[Any, Any, Any], bool] | None = same_values
    """Given our answer, a peer's and the input; it is not timed. None for a yardstick."""


def all_jobs():
    modules = [f"{jobs.__name__}.{each.name}" for each in pkgutil.iter_modules(jobs.__path__)]
    return {job.name: job for name in modules for job in importlib.import_module(name).JOBS}


def measure(job_name, with_peers=True):
    """Run the contestants in turn, and keep each one's best time.

    The first turn warms a contestant up, and counts only if it stays its best. Ours goes first, so
    the peak memory is that of Python, the input and our call.
    """
    jit.interpreter_seconds = 0  # warm: a new process would first interpret tiny inputs for 0.1 s
    job = all_jobs()[job_name]
    data = job.make()
    calls = {"ours": job.ours, **(job.peers if with_peers else {})}
    times, agreed = {name: [] for name in calls}, {}
    for turn in range(ROUNDS):
        for name, call in calls.items():
            patience = COMPILING.get(name, PATIENCE) if turn == 1 else PATIENCE
            if sum(times[name]) >= patience:
                continue
            seconds, result = _timed(call, data)
            times[name].append(seconds)
            if not turn and name == "ours":
                answer, peak = result, peak_bytes()
            elif not turn and job.agree:
                agreed[name] = bool(job.agree(answer, result, data))
    best = {name: min(each) for name, each in times.items()}
    return {"ours": best.pop("ours"), "peers": best, "agreed": agreed, "peak": peak}


def peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1024, 1)[sys.platform == "darwin"]


def _timed(call, data):
    started, count = time.perf_counter(), 0
    while True:
        result, count = call(data), count + 1
        if (seconds := time.perf_counter() - started) >= SHORTEST:
            return seconds / count, result
