"""Refuses work that can't fit, before it starts."""

from pathlib import Path

_ALWAYS_FITS = 1 << 26
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def require(size: float, what: str, advice: str = "") -> None:
    """Raise MemoryError unless `size` bytes are free. `advice` says what would work instead."""
    if size > _ALWAYS_FITS and size > (free := available()):
        message = f"{what} needs {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free"
        raise MemoryError(f"{message}; {advice}" if advice else message)


def available() -> int:
    """Bytes that this process can still take, within its container's limit."""
    import psutil

    free = psutil.virtual_memory().available
    for path in map(Path, _CONTAINER_LIMITS):
        if path.is_file() and (limit := path.read_text().strip()).isdecimal():
            free = min(free, int(limit) - psutil.Process().memory_info().rss)
    return max(0, free)
