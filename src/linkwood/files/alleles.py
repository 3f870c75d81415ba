"""Allele calls as typing tools write them, turned into positive numbers with 0 for no call."""

import re

import numpy as np
import pandas as pd

from linkwood.files import cells
from linkwood.files.sheet import Sheet

UNCALLED = frozenset(
    ["lnf", "asm", "alm", "niph", "niphem", "plot3", "plot5", "plot", "plnf", "lotsc", "pama"]
)
_NUMBERED = re.compile(r"(?:inf-|\*)*([-+]?\d{1,100})(?:\.0*)?")
_HASH = re.compile(r"(?:inf-|\*)*([0-9a-f]{8,}|(?=.*\d)[\w+/=-]{20,})", re.ASCII)


def is_call(cell: str) -> bool:
    """Whether a cell is an allele, or one of the ways to say that there is none."""
    return _allele(cell) is not None


def has_codes(cell: str) -> bool:
    """Whether a cell is one that only allele profiles have."""
    return cell.lower() in UNCALLED or cell.lower().startswith("inf-")


def _allele(cell: str) -> int | str | None:
    folded = cell.lower()
    if numbered := _NUMBERED.fullmatch(folded):
        return max(int(numbered[1]), 0)
    if folded in UNCALLED or cells.is_missing(cell):
        return 0
    if hashed := _HASH.fullmatch(folded):
        return hashed[1] if re.fullmatch(r"[0-9a-f]+", hashed[1]) else cell[hashed.start(1) :]
    return None


def calls(sheet: Sheet, loci: list[int]) -> tuple[np.ndarray, tuple[int, int, str] | None]:
    """The loci as an integer matrix, and the first cell that is no call, as `Sheet.numbers` does.

    Numbers keep their value. Hashes, which float64 can't hold, get numbers past all others.
    """
    hashes: dict[int | str, int] = {}

    def parse(cell: str) -> float | None:
        allele = _allele(cell)
        if isinstance(allele, str) or (allele is not None and allele >= 2**40):
            return 2**40 + hashes.setdefault(allele, len(hashes))
        return allele

    inexact = [locus for locus in loci if not _small_integers(sheet.arrays[locus])]
    for locus, text in zip(inexact, sheet.original(inexact), strict=True):
        sheet.arrays[locus] = text.astype(object, copy=False)
    values, bad = sheet.numbers(loci, parse)
    return np.fmax(values, 0).astype(np.int64), bad


def _small_integers(array: np.ndarray) -> bool:
    if array.dtype == object:
        return pd.api.types.infer_dtype(array) in ("string", "empty")
    present = array[array == array]
    return bool((np.abs(present) < 2**40).all() and (np.rint(present) == present).all())
