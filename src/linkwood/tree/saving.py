"""The saved tree: an uncompressed ZIP archive of one JSON header and NumPy arrays. No pickles."""

import io
import json
import os
import zipfile
from typing import Any, NamedTuple

import numpy as np

from linkwood.runtime.atomic import replacing
from linkwood.tree import layout
from linkwood.tree.merges import Merges, from_columns

FORMAT = "linkwood tree"
VERSION = 1

_HEADER = "tree.json"
_FIELDS: dict[str, Any] = {
    "method": str,
    "metric": str,
    "function": bool,
    "joinable": bool,
    "names": list | None,
    "metadata": dict,
    "arrays": list,
}
_PARAMETER = "parameters/"


class Contents(NamedTuple):
    merges: Merges
    pairs: np.ndarray | None
    parameters: dict[str, Any]
    header: dict[str, Any]
    """The `_FIELDS`. `function` says that the metric was one, which is not saved."""


def write(path: str | os.PathLike[str], contents: Contents) -> None:
    """The same tree always gives the same bytes."""
    arrays = {"children": contents.merges.children, "heights": contents.merges.heights}
    if contents.pairs is not None:
        arrays["pairs"] = contents.pairs.astype(np.int64, copy=False)
    for name, value in contents.parameters.items():
        arrays[_PARAMETER + name] = np.asarray(value, np.float64)
    header = {"format": FORMAT, "version": VERSION, **contents.header, "arrays": list(arrays)}
    try:
        text = json.dumps(header)
    except TypeError as error:
        raise ValueError(f"the tree's metadata must be what JSON can hold: {error}") from None
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), text)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read(path: str | os.PathLike[str]) -> Contents:
    """Raises OSError if the file can't be opened, and ValueError for anything wrong within it."""
    with open(path, "rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            header = json.loads(_member(archive, _HEADER))
            version = header["version"]
            if header["format"] != FORMAT or type(version) is not int or version < 1:
                raise ValueError("its header is of another format")
            if version <= VERSION:
                return _checked(header, {name: _array(archive, name) for name in header["arrays"]})
        except Exception as error:  # the readers of ZIP, JSON and NPY raise a dozen kinds
            raise ValueError(f"{path} is not a saved tree, or is damaged: {error}") from error
    raise ValueError(
        f"{path} has format version {version}, and this Linkwood reads up to version "
        f"{VERSION}; upgrade Linkwood to load it"
    )


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Read whole, so that its checksum is tested. Uncompressed, it can't outgrow the file."""
    if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:
        raise ValueError(f"{name} is compressed")
    return archive.read(name)


def _array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    member = io.BytesIO(_member(archive, f"{name}.npy"))
    array = np.lib.format.read_array(member, allow_pickle=False)
    dtype = np.int64 if name in ("children", "pairs") else np.float64
    return array.astype(dtype, order="C", casting="equiv", copy=False)


def _checked(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Contents:
    for field, kind in _FIELDS.items():
        if not isinstance(header[field], kind):
            raise ValueError(f"its {field} field is of the wrong type")
    children, heights, pairs = arrays["children"], arrays["heights"], arrays.get("pairs")
    if heights.ndim != 1 or children.shape != (len(heights), 2):
        raise ValueError("its children and heights don't match")
    merges, names = from_columns(np.column_stack([children, heights])), header["names"]
    if names is not None and (len(names) != len(heights) + 1 or set(map(type, names)) != {str}):
        raise ValueError("it doesn't have one name for each row")
    if pairs is not None and not _pairs_fit(merges, pairs):
        raise ValueError("its pairs don't match its merges")
    parameters = {
        name.removeprefix(_PARAMETER): array if array.ndim else float(array)
        for name, array in arrays.items()
        if name.startswith(_PARAMETER)
    }
    if parameters.keys() & {"data", "metric"}:
        raise ValueError("its parameters are not a metric's")
    return Contents(merges, pairs, parameters, header)


def _pairs_fit(merges: Merges, pairs: np.ndarray) -> bool:
    """Whether each pair is (−1, −1) or has a row in each child, so that none closes a loop."""
    if pairs.shape != merges.children.shape:
        return False
    real = (pairs != -1).any(axis=1)
    ends, children = pairs[real], merges.children[real]
    if ((ends < 0) | (ends > len(pairs))).any():
        return False
    placed = layout.layout(merges)
    places = np.sort(placed.starts[ends], axis=1)
    return bool(((placed.starts[children] <= places) & (places < placed.stops[children])).all())
