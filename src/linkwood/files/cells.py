"""What the text of one cell means."""

import re
import unicodedata

MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "-nan", "<na>", "null", "none", "-", "?", "."])

_NUMBER = re.compile(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf|infinity)", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:[, '\u2019\xa0\u202f]\d{3})+(\.\d*)?")
_DRESSED = re.compile(r"[<>≤≥~(]? ?[-+−]?[$€£]?\d+(?:[.,'\u2019\s]\d{3})*(?:[.,]\d+)? ?[-%€)]?")
_SWAP_MARKS = str.maketrans(",.", ".,")
_PADDED = re.compile(r"0\d+")

_ID_WORDS = "id ids uid uuid guid rowid rowname rownames"
_LABEL_WORDS = (
    "index idx key row no nr # name names label sample samples gene genes probe patient subject "
    "isolate strain file accession zip zipcode postcode"
)
_ID_HEADERS = frozenset(["", "unnamed 0", "row name", "row names", *_ID_WORDS.split()])
_LABEL_HEADERS = frozenset(["zip code", "postal code", *_LABEL_WORDS.split()])


def number(cell: str, decimal: str = ".", grouped: bool = False) -> float | None:
    """The number in a cell, NaN if it says "missing", or None.

    ``1,234`` could be either of two numbers, so it counts as thousands only if `grouped`.
    """
    cell = cell.strip().replace("−", "-")
    if decimal == "," and cell != ".":
        cell = cell.translate(_SWAP_MARKS)
    if _NUMBER.fullmatch(cell):
        return float(cell)
    if cell.lower() in MISSING:
        return float("nan")
    if (match := _GROUPED.fullmatch(cell)) and (grouped or match[1] or cell.count(",") != 1):
        return float(re.sub(r"[^-\d.]", "", cell))
    return None


def is_missing(cell: str) -> bool:
    """Whether a cell is blank or spells a missing value."""
    return cell.strip().lower() in MISSING


def looks_numeric(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark, or is dressed as ``<0.1`` or ``$5``."""
    cell = cell.strip()
    plain = _NUMBER.fullmatch(cell.replace(",", ".").replace("−", "-"))
    return bool(plain or (len(cell) < 40 and _DRESSED.fullmatch(cell)))


def holds_numbers(cells: list[str]) -> bool:
    """Whether at least half of the cells that aren't missing look like numbers."""
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(looks_numeric, present)) >= len(present)


def is_padded(cell: str) -> bool:
    """Whether a cell is a code with leading zeros, such as ``00501``."""
    return bool(_PADDED.fullmatch(cell.strip()))


def words(header: str) -> str:
    """A header as lower-case words: ``sampleID`` and ``Sample_Id`` are both ``sample id``."""
    spaced = re.sub(r"(?<=[a-z])(?=I[dD]$)", " ", unicodedata.normalize("NFC", header.strip()))
    return " ".join(re.findall(r"[^\W_]+|^#$", spaced.lower()))


def is_id_header(header: str) -> bool:
    """Whether a header is blank or says that its column holds ids."""
    name = words(header)
    return name in _ID_HEADERS or name.endswith(" id") or bool(re.fullmatch(r"id \D+", name))


def is_label_header(header: str) -> bool:
    """Whether a header usually, but not always, stands over ids: ``index``, ``sample``."""
    return words(header) in _LABEL_HEADERS
