"""Marks functions for Numba, and decides when they are worth compiling.

A *kernel* is called from Python. A *routine* is called from kernels and other routines; it may be a
method of a named tuple, which then acts as a compile-time strategy (a metric, an update formula).

Both are plain loops over arrays that the caller allocates: they run without Numba's reference
counting, so they can't create or return arrays. Both must also be valid Python with the same
result, because tiny inputs are interpreted, which spares them Numba's start-up. In practice: widen
with `signed` or ``np.float64`` before arithmetic on narrower values. Numba mistypes ``:=``.
"""

import functools
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

signed = cast(Callable[[Any], int], np.int64)
"""Widens an integer to 64 bits."""

unsigned = cast(Callable[[Any], int], np.uint64)
"""Wraps an index that is known not to be negative, which spares a hot loop the test for it."""

TINY = 600
"""A kernel may be interpreted if none of its arrays has more elements than this."""

interpreter_seconds = 0.1
"""What is left of the time that this process may interpret for before it compiles everything."""

undeclared: list[Callable[..., Any]] = []
"""Routines that Numba has not been told about yet."""


def routine(function: Function) -> Function:
    """Let kernels call `function`. It stays an ordinary Python function."""
    undeclared.append(function)
    return function


def kernel(function: Function) -> Function:
    """Compile `function` on its first real use, cached on disk, to run without the GIL."""
    compiled = None

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        global interpreter_seconds
        if interpreter_seconds > 0 and _is_tiny(arguments):
            return _interpret(function, arguments)
        if compiled is None:
            from linkwood.runtime.compiler import dispatcher

            compiled = dispatcher(function)
            interpreter_seconds /= 10  # there is no start-up left to spare
        return compiled(*arguments)

    return cast(Function, call)


def frozen(array: np.ndarray) -> np.ndarray:
    """A read-only view. Numba compiles anew for each writable flag, so inputs all take this one."""
    if not array.flags.writeable:
        return array
    view = array.view()
    view.setflags(write=False)
    return view


def _is_tiny(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_tiny, value))
    return not isinstance(value, np.ndarray) or value.size <= TINY


def _interpret(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    global interpreter_seconds
    started = time.perf_counter()
    with np.errstate(all="ignore"):
        result = function(*arguments)
    interpreter_seconds -= time.perf_counter() - started
    return result
