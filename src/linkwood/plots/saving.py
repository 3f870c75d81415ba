"""Writes a figure to a file."""

import os
from pathlib import Path
from typing import Any

from linkwood.runtime.atomic import replacing

DPI = 150
"""Of PNG files, and of the parts that SVG and PDF files hold as images."""

_UNDATED: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
_SETTINGS: Any = {"svg.fonttype": "none", "svg.hashsalt": "linkwood", "pdf.fonttype": 42}


def figure_format(path: str | os.PathLike[str]) -> str:
    """The format that the extension names. Call it before long work, to fail early."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _UNDATED:
        raise ValueError(f"a picture's name must end in .png, .svg or .pdf; got {str(path)!r}")
    return kind


def save_figure(figure: Any, path: str | os.PathLike[str], dpi: float = DPI) -> None:
    """Write a PNG, SVG or PDF file, whole or not at all. Text stays editable in the last two.

    `figure` is a Matplotlib figure, or what any of our plots returns.
    """
    import matplotlib

    kind = figure_format(path)
    with replacing(path) as temporary, matplotlib.rc_context(_SETTINGS):
        figure.figure.savefig(temporary, format=kind, dpi=dpi, metadata=_UNDATED[kind])
