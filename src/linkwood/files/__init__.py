"""Files in and out. `read` gives a frame; `reader.load` also keeps what the command needs."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from linkwood.files.reader import read as read

__all__ = ["read"]


def __getattr__(name: str) -> Any:
    """Import the reader, and pandas with it, only when it is asked for."""
    if name != "read":
        raise AttributeError(f"module 'linkwood.files' has no attribute {name!r}")
    from linkwood.files.reader import read

    return read
