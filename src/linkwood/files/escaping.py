"""Text as a cell of a CSV or TSV file, in which no spreadsheet will find a formula."""

import re

_NUMBER = re.compile(r"[-+](\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|-")
_LIVE = "=+-@\t\r"


def escaped(cell: str, sep: str = ",") -> str:
    """An apostrophe before what could be a formula, and quotes round what needs them.

    Signed numbers and a lone dash stay as they are.
    """
    if cell.lstrip(" \n").startswith(tuple(_LIVE)) and not _NUMBER.fullmatch(cell.strip(" ")):
        cell = f"'{cell}"
    if sep in cell or '"' in cell or "\n" in cell or "\r" in cell:
        return '"' + cell.replace('"', '""') + '"'
    return cell


def all_escaped(column: list[str], sep: str = ",") -> list[str]:
    """`escaped` for a whole column; one that needs nothing is found so in a few quick scans."""
    joined = "\0" + "\0".join(column)
    opens = any(mark in joined and f"\0{mark}" in joined for mark in f"{_LIVE} ")
    if opens or any(mark in joined for mark in (sep, '"', "\n", "\r")):
        return [escaped(cell, sep) for cell in column]
    return column
