"""A job is one public call: it carries the thread count and the progress bar to every engine."""

import numbers
import sys
import time
from contextvars import ContextVar
from typing import Any

PATIENCE = 2.0
"""Seconds that a job runs before its bar appears by default."""

_WHOLE: Any = (int, numbers.Integral)
_announced = False


class Job:
    """``with Job(threads, progress):`` around a computation. Inner jobs inherit what they omit."""

    def __init__(self, threads: int | None = None, progress: bool | None = None) -> None:
        if threads is not None:
            threads = whole_number("threads", threads)
        outer = _current.get()
        self.outermost: Job = outer.outermost if outer else self
        self.threads: int | None = outer.threads if outer and threads is None else threads
        self.progress: bool | None = outer.progress if outer and progress is None else progress
        self.started = time.monotonic()
        self.bar: Any = None

    def __enter__(self) -> "Job":
        self.token = _current.set(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _current.reset(self.token)
        if self.bar is not None:
            self.bar.stop()


_current: ContextVar[Job | None] = ContextVar("job", default=None)
current_job = _current.get


def whole_number(name: str, value: Any, least: int = 1) -> int:
    """`value` as an int, or an error that names the argument."""
    if isinstance(value, bool) or not isinstance(value, _WHOLE) or value < least:
        raise ValueError(f"{name} must be a whole number, at least {least}; got {value!r}")
    return int(value)


def report(stage: str, done: float, total: float) -> None:
    """Show how far the current stage is, if the job has a bar or is due one."""
    job = _current.get()
    if job is None or job.progress is False or not stage:
        return
    owner = job.outermost
    if owner.bar is None:
        if not job.progress and (time.monotonic() - owner.started < PATIENCE or not _watched()):
            return
        owner.bar = _new_bar()
    owner.bar.update(owner.bar.task_ids[0], description=stage, completed=done, total=total)


def announce_compilation() -> None:
    """Say, once in a process, why the first run takes longer."""
    global _announced
    job = _current.get()
    if not _announced and sys.stderr and (job is None or job.progress is not False):
        _announced = True
        print("linkwood: compiling for this machine, once; later runs are quick", file=sys.stderr)


def _watched() -> bool:
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


def _new_bar() -> Any:
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("")
    bar.start()
    return bar
