"""A file, a pipe or standard input, which can be opened again and again."""

import csv
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class Source:
    """What can be read only once is kept in memory. `content` stands in for the file's bytes."""

    def __init__(self, path: str | os.PathLike[str], encoding: str, content: bytes | None = None):
        self.path, self.encoding, self.content = Path(path), encoding, content
        self.name = "standard input" if path == "-" else os.fspath(path)
        self.suffix = Path(self.path.name.lower().removesuffix(".gz")).suffix
        if content is None and path == "-":
            self.content = sys.stdin.buffer.read()
        elif content is None and not self.path.is_file() and not self.path.is_dir():
            self.content = self.path.read_bytes()

    @contextmanager
    def binary(self) -> Iterator[Any]:
        """The bytes, decompressed."""
        with self.path.open("rb") if self.content is None else io.BytesIO(self.content) as stream:
            zipped = stream.read(2) == b"\x1f\x8b"
            stream.seek(0)
            try:
                yield gzip.GzipFile(fileobj=stream) if zipped else stream
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise ValueError(f"{self.name} is a cut-off or damaged archive: {error}") from None

    @contextmanager
    def text(self) -> Iterator[io.TextIOWrapper]:
        """The text, with every kind of line end as a line feed."""
        with self.binary() as stream:
            try:
                text = io.TextIOWrapper(stream, self.encoding)
            except LookupError:
                raise ValueError(f"`encoding` names no known one: {self.encoding!r}") from None
            try:
                yield text
            except UnicodeError:
                raise ValueError(
                    f"{self.name} is not {self.encoding.removesuffix('-sig')} text; "
                    'give its encoding, such as encoding="cp1252" or encoding="utf-16"'
                ) from None
            except csv.Error as error:
                raise ValueError(f"{self.name} can't be split into cells: {error}") from None
