"""Submits a job's tasks, shows their progress, and cancels what is left when the job ends."""

import itertools
import threading
import uuid
import warnings
import weakref
from collections.abc import Callable, Iterable
from typing import Any

from linkwood.runtime.jobs import Job, report
from linkwood.runtime.threads import serial_blas

Future = Any

_SMALL_PARCEL = 1 << 20
_TICK = 0.25


class _Call:
    """A function and its constants, in a form that Dask does not look into.

    A worker runs one task on each of its threads, so one thread is a task's share of the cores.
    """

    def __init__(self, function: Callable[..., Any], constants: dict[str, Any]) -> None:
        self.function, self.constants = function, constants

    def __call__(self, *results: Any) -> Any:
        with Job(threads=1, progress=False), serial_blas():
            return self.function(*results, **self.constants)


class Tasks:
    """``with Tasks(client) as tasks:`` around a job.

    No task changes its arguments, and none takes data that only a worker holds, so Dask can compute
    again whatever it loses with a worker.
    """

    def __init__(self, client: Any) -> None:
        self.client = client
        self.threads = max(1, sum(client.nthreads().values()))
        workers = client.scheduler_info()["workers"].values()
        limits = [
            each["memory_limit"] / each["nthreads"] for each in workers if each["memory_limit"]
        ]
        self.memory = min(limits, default=float("inf"))
        """The bytes of a worker's limit that fall to one task."""
        self._live: weakref.WeakSet[Future] = weakref.WeakSet()
        self._job, self._numbers = uuid.uuid4().hex, itertools.count()

    def __enter__(self) -> "Tasks":
        return self

    def __exit__(self, *exception: object) -> None:
        """Dask cancels the tasks that nobody wants, and a traceback would keep them wanted."""
        for future in list(self._live):
            future.release()

    def submit(self, function: Callable[..., Any], *futures: Any, **constants: Any) -> Future:
        """Run ``function(*results, **constants)``. `futures` may stand in lists, or be None."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # scattered data can be lost
            future = self.client.submit(
                _Call(function, constants), *futures, key=self._key(function)
            )
        self._live.add(future)
        return future

    def on_chunks(self, function: Callable[..., Any], collection: Any) -> list[Future]:
        """Run `function` on each chunk of a Dask collection."""
        from dask import delayed

        chunks = _delayed_chunks(collection)
        call = delayed(_Call(function, {}), name=self._key(_Call))
        futures = self.client.compute([call(c, dask_key_name=self._key(function)) for c in chunks])
        self._live.update(futures)
        return futures

    def watch(self, futures: list[Future], stage: str, done: int = 0, total: int = 0) -> None:
        """Wait for `futures`, which follow `done` of a stage's `total`; raise the first error."""
        finished, end = threading.Semaphore(0), done + len(futures)
        for future in futures:
            future.add_done_callback(lambda _: finished.release())
        while done < end:
            done += finished.acquire(timeout=_TICK)
            report(stage, done, total or end)
        for future in futures:
            if future.status in ("error", "cancelled"):
                future.result()

    def gather(self, futures: Iterable[Future], stage: str) -> list[Any]:
        """The results of `futures`."""
        futures = list(futures)
        self.watch(futures, stage)
        return self.client.gather(futures)

    def map(
        self, function: Callable[..., Any], futures: list[Future], stage: str, **constants: Any
    ) -> list[Any]:
        """The results of one function on each of `futures`."""
        return self.gather((self.submit(function, each, **constants) for each in futures), stage)

    def split(self, future: Future) -> tuple[Future, Future]:
        """The two halves of a pair, so that one can stay on its worker."""
        return self.submit(_half, future, place=0), self.submit(_half, future, place=1)

    def deliver(
        self, parcels: list[Future], stage: str
    ) -> dict[int, list[tuple[int, int, Future]]]:
        """Sort out dicts from block numbers to contents.

        Returns, for each block, the place of each sender, the bytes sent, and a dict that has them.
        """
        post: dict[int, list[tuple[int, int, Future]]] = {}
        for sender, sizes in enumerate(self.map(_sizes, parcels, stage)):
            whole = len(sizes) == 1 or sum(sizes.values()) <= _SMALL_PARCEL
            for block, size in sizes.items():
                parcel = parcels[sender]
                parcel = parcel if whole else self.submit(_share, parcel, block=block)
                post.setdefault(block, []).append((sender, size, parcel))
        return post

    def _key(self, function: Callable[..., Any]) -> str:
        return f"linkwood_{function.__name__.strip('_')}-{self._job}-{next(self._numbers)}"


class TasksHere(Tasks):
    """Without a cluster, a task runs at once, and its result stands for its future."""

    threads = 1

    def __init__(self) -> None:
        pass

    def submit(self, function: Callable[..., Any], *futures: Any, **constants: Any) -> Future:
        return function(*futures, **constants)

    def on_chunks(self, function: Callable[..., Any], collection: Any) -> list[Future]:
        from dask import compute

        return [*map(function, compute(*_delayed_chunks(collection)))]

    def gather(self, futures: Iterable[Future], stage: str) -> list[Any]:
        return list(futures)


def _delayed_chunks(collection: Any) -> list[Any]:
    chunks = collection.to_delayed()
    return chunks if isinstance(chunks, list) else chunks.ravel().tolist()


def _half(pair: tuple[Any, Any], place: int) -> Any:
    return pair[place]


def _sizes(parcel: dict[int, Any]) -> dict[int, int]:
    from dask.sizeof import sizeof

    return {block: sizeof(contents) for block, contents in parcel.items()}


def _share(parcel: dict[int, Any], block: int) -> dict[int, Any]:
    return {block: parcel[block]}
