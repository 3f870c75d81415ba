"""Runs kernels on threads, in chunks short enough for progress and Ctrl-C.

Numba's own threading layers abort on concurrent calls or after a fork, so kernels release the GIL
and run on an ordinary pool. Results must not depend on which thread takes which chunk.
"""

import contextvars
import functools
import itertools
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from linkwood.runtime.jobs import Job, current_job, report

Result = TypeVar("Result")

_blas_lock = threading.Lock()
_blas_users = 0
_blas_limit: Any = None
_threads_outside = 1


def parallel(
    work: Callable[[int, int], Result], total: int, chunk: int, stage: str = ""
) -> list[Result]:
    """Call ``work(start, stop)`` for each chunk of ``range(total)``; return the results in order.

    Chunks are the same on any thread count. Keep each well under a second.
    """
    if total <= chunk:
        return [work(0, total)] if total else []
    count = -(-total // chunk)
    results: list[Any] = [None] * count
    tickets = itertools.count()
    failed = False

    def take_chunks(stage: str) -> None:
        nonlocal failed
        try:
            while not failed and (ticket := next(tickets)) < count:
                results[ticket] = work(ticket * chunk, min(total, (ticket + 1) * chunk))
                report(stage, ticket + 1, count)
        except BaseException:
            failed = True
            raise

    def assist() -> None:
        with Job(threads=1):
            take_chunks("")

    helpers = [
        _pool().submit(contextvars.copy_context().run, assist)
        for _ in range(min(thread_count(), count) - 1)
    ]
    take_chunks(stage)
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return results


def even_chunk(total: int, most: int) -> int:
    """A chunk of at most `most` that divides `total` into an even number of equal parts."""
    return -(-total // (2 * -(-total // (2 * most))))


def steps(total: int, chunk: int, stage: str = "") -> Iterable[tuple[int, int]]:
    """The chunks of ``range(total)`` in turn, for serial work that must stay interruptible."""
    return [(0, total)] if 0 < total <= chunk else _reported_steps(total, chunk, stage)


def _reported_steps(total: int, chunk: int, stage: str) -> Iterator[tuple[int, int]]:
    for start in range(0, total, chunk):
        if start:
            report(stage, start, total)
        yield start, min(total, start + chunk)


def thread_count() -> int:
    """The job's threads: by default the usable cores, within OpenMP's and BLAS's limits."""
    job = current_job()
    if job is None:
        return _default_threads()
    if job.threads is None:
        job.threads = _default_threads()
    return job.threads


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS to one thread while ours call it. The limit is global, so users are counted."""
    global _blas_users, _blas_limit, _threads_outside
    with _blas_lock:
        if not _blas_users:
            _threads_outside = _library_threads()
            _blas_limit = _libraries().limit(limits=1, user_api="blas")
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.restore_original_limits()


def _default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with _blas_lock:
        limits = [cores or 1, _threads_outside if _blas_users else _library_threads()]
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    if asked.isdecimal():
        limits.append(int(asked))
    return max(1, min(limits))


def _library_threads() -> int:
    counts = [library.num_threads for library in _libraries().lib_controllers]
    return min(filter(None, counts), default=os.cpu_count() or 1)


@functools.cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@functools.cache
def _pool() -> Any:
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(max_workers=256, thread_name_prefix="linkwood")


def _after_fork() -> None:
    """A child has none of its parent's threads."""
    global _blas_lock
    _blas_lock = threading.Lock()
    _pool.cache_clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
