"""Hands kernels to Numba: the options, and a disk cache that is safe to keep.

Numba's own cache looks at a kernel's file alone, so an edit to a callee leaves stale code, and its
index can be torn by two processes. Here each compiled signature is one file, written atomically and
named by a digest of every source file that the kernel can reach.
"""

import contextlib
import functools
import hashlib
import inspect
import os
import pickle
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, serialize, types
from numba.core.runtime import rtsys

from linkwood.runtime import jit
from linkwood.runtime.atomic import replacing
from linkwood.runtime.jobs import announce_compilation

# No fast-math: a metric's order of operations is part of its definition.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SOURCES = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from (linkwood[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_declared_methods: set[tuple[str, int]] = set()


def dispatcher(function: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's lazy compiler for `function`, with our cache."""
    compiled = numba.njit(function, nogil=True, **_OPTIONS)
    compiled._cache = _Cache(function)
    return compiled


def _declare_routines() -> None:
    """Teach Numba the lane operations and every routine defined so far."""
    from numba.extending import overload

    import linkwood.runtime.lowering  # noqa: F401

    declare = functools.partial(
        overload, strict=False, jit_options={**_OPTIONS, "forceinline": True}
    )
    while jit.undeclared:
        function = jit.undeclared.pop()
        name, arity = function.__name__, function.__code__.co_argcount
        if function.__qualname__ == name:
            declare(function)(_chooser(function, lambda *_, chosen=function: chosen))
        elif (name, arity) not in _declared_methods:
            _declared_methods.add((name, arity))
            chooser = _chooser(function, functools.partial(_method_of_class, name))
            declare(chooser)(chooser)
            _declare_method(name, arity, chooser)


def _declare_method(name: str, arity: int, chooser: Callable[..., Any]) -> None:
    """Like `overload_method`, but only for our tuples that have it: others may have the field."""
    from numba.core.typing.templates import infer_getattr, make_overload_method_template

    template: Any = make_overload_method_template(types.BaseNamedTuple, name, chooser, "never")

    def resolve(self: Any, owner: Any, attribute: str) -> Any:
        method = _method_of_class(name, owner)
        ours = inspect.isfunction(method) and method.__module__.startswith("linkwood.")
        fits = ours and method.__code__.co_argcount == arity
        return template._resolve(self, owner, attribute) if fits else None

    infer_getattr(type(name, (template,), {"_resolve": resolve}))


def _chooser(function: Callable[..., Any], choose: Any) -> Callable[..., Any]:
    """Wrap `choose`, which maps argument types to an implementation, in `function`'s signature."""

    def chooser(*argument_types: Any) -> Any:
        return choose(*argument_types)

    chooser.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    return chooser


def _method_of_class(name: str, owner: Any, *_: Any) -> Any:
    return getattr(owner.instance_class, name, None)


class _Cache(caching.NullCache):
    """One file per kernel and signature. Without a writable folder, kernels compile each time."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        with contextlib.suppress(OSError):
            stored = self._path(signature, context).read_bytes()
            checksum, payload = stored[:32], stored[32:]
            if hashlib.sha256(payload).digest() == checksum:
                rtsys.initialize(context)
                return compiler.CompileResult._rebuild(context, *pickle.loads(payload))
        announce_compilation()
        _declare_routines()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        path = self._path(signature, result.target_context)
        payload = serialize.dumps(result._reduce())
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            for outdated in path.parent.glob(f"{path.stem}.*"):
                outdated.unlink()
            with replacing(path) as temporary:
                temporary.write_bytes(hashlib.sha256(payload).digest() + payload)

    def _path(self, signature: Any, context: Any) -> Path:
        """The stem says what the code is for, the suffix which sources it came from."""
        module = self.function.__module__
        machine = (context.codegen().magic_tuple(), numba.config.BOUNDSCHECK)
        reached: set[str] = set()
        for start in (module, __name__, "linkwood.runtime.lowering", *_tuple_modules(signature)):
            reached |= _reachable(start)
        versions = (sys.version, numba.__version__, np.__version__)
        stem = f"{self.function.__name__}-{_digest((module, signature, machine))}"
        suffix = _digest((versions, [_source(name) for name in sorted(reached)]))
        root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("linkwood")
        return Path(root, f"linkwood-{_digest(_SOURCES)}", f"{stem}.{suffix}")


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:20]


def _tuple_modules(argument_types: Any) -> Iterator[str]:
    """The modules that define the named tuples in a signature, and hence their methods."""
    for each in argument_types:
        if isinstance(each, types.BaseNamedTuple):
            yield each.instance_class.__module__
        if isinstance(each, types.BaseTuple):
            yield from _tuple_modules(each)


@functools.cache
def _reachable(module: str) -> frozenset[str]:
    """A module and all of ours that it imports at its top level, directly or not."""
    reached = {module}
    for package, names in _IMPORT.findall(_source(module)[1]):
        for name in (package, *(package + b"." + each for each in re.findall(rb"\w+", names))):
            if _source(name.decode())[1]:
                reached |= _reachable(name.decode())
    return frozenset(reached)


@functools.cache
def _source(module: str) -> tuple[str, bytes]:
    """A module's name and text; a package or a name that is no module has no text."""
    path = _SOURCES.joinpath(*module.split(".")).with_suffix(".py")
    return module, path.read_bytes() if path.is_file() else b""
