"""Finds or starts the cluster that a job runs on."""

import importlib.util
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from linkwood.runtime.jobs import whole_number
from linkwood.runtime.threads import thread_count

LOOPBACK = "127.0.0.1"

# Under Dask's own setting, glibc maps and zeroes fresh pages for every tile.
_MALLOC = {"MALLOC_MMAP_THRESHOLD_": 9 << 20, "MALLOC_TRIM_THRESHOLD_": 32 << 20}


@contextmanager
def connect(scheduler: str | None = None, workers: int | None = None) -> Iterator[Any]:
    """A client of `scheduler`, or of `workers` new processes that share this machine's cores.

    With neither it is None. The client, and any processes started, end with the block.
    """
    if scheduler is not None and workers is not None:
        raise ValueError("give either --scheduler or --workers, not both")
    if scheduler is not None:
        try:
            client = _dask().Client(scheduler, set_as_default=False)
        except OSError as error:
            raise ValueError(f"no Dask scheduler answers at {scheduler}: {error}") from None
        with client:
            yield client
    elif workers is not None:
        workers = whole_number("workers", workers)
        with local_client(workers, max(1, thread_count() // workers)) as client:
            yield client
    else:
        yield None


def client_for(client: Any) -> Any:
    """The client given, else Dask's current one, else None."""
    dask = sys.modules.get("distributed")
    if client is None and dask is not None:
        with suppress(ValueError):
            return dask.get_client()
    if client is not None and not (dask and isinstance(client, dask.Client)):
        raise ValueError(f"client must be a dask.distributed.Client; got {client!r}")
    return client


@contextmanager
def local_client(workers: int, threads: int, **options: Any) -> Iterator[Any]:
    """A client of a new cluster that listens on loopback alone and serves no dashboard."""
    distributed = _dask()
    from dask import config

    environment = dict(os.environ)
    settings = {f"distributed.nanny.pre-spawn-environ.{name}": n for name, n in _MALLOC.items()}
    try:
        with config.set(settings):
            cluster = distributed.LocalCluster(
                n_workers=workers,
                threads_per_worker=threads,
                host=LOOPBACK,
                dashboard_address=None,
                # Without a dashboard Dask still answers health checks, at an address of its choice.
                scheduler_kwargs={"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"},
                silence_logs=logging.CRITICAL,
                **options,
            )
    finally:  # Dask leaves its workers' settings behind, which would hold us to one thread
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)
    with cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


def _dask() -> Any:
    if importlib.util.find_spec("distributed") is None:
        raise ValueError("running on a cluster needs Dask: pip install 'linkwood[dask]'")
    return importlib.import_module("distributed")
