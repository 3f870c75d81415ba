"""The explain command."""

import sys
from typing import Any

import linkwood as lw
from linkwood.cli import levels, results
from linkwood.cli.inputs import read_input
from linkwood.cli.messages import note
from linkwood.cli.options import Linking, Reading
from linkwood.cli.targets import check_targets
from linkwood.files.writing import write_table

_SHOWN = 50
"""Merges that are printed unless the user asks for another number."""
_REPLAYED = 200
"""Up to this many rows, the merges are replayed to find ties that the heights don't show."""


def explain(
    file: str,
    reading: Reading,
    linking: Linking,
    steps: bool,
    last: int | None,
    path: str | None,
    output: str | None,
) -> None:
    check_targets([file], tables=output)
    if steps and (output, last, path) != (None, None, None):
        raise ValueError("--steps prints every merge as text; it takes no -o, --last or --path")
    given = read_input(file, reading)
    similarity = given.dataset.similarity
    ends = None if path is None else _two_rows(path, given.data.names)
    tree = lw.cluster(given.data, **linking.keywords())
    if steps:
        if similarity is not None:
            note(f"each distance below is {similarity.top:g} less the similarity")
        _show(str(tree.explain(given.data, steps=True)))
        return
    if ends is not None:
        table, measure = tree.path(*ends), "distance"
    else:
        if last is None and output is None and tree.n - 1 > _SHOWN:
            last = _SHOWN
            note(f"the last {last} of {tree.n - 1:,} merges; for more, give --last N or -o FILE")
        data = given.data if tree.n <= _REPLAYED and linking.neighbors is None else None
        table, measure = tree.explain(data, last=last).reset_index(), "height"
    if similarity is not None:
        table[measure] = levels.shown(table[measure].to_numpy(), similarity)
        table = table.rename(columns={measure: "similarity"})
    if output is not None:
        write_table(results.frame_columns(table), output)
        return
    for name, column in table.select_dtypes(bool).items():
        table[name] = column.map({True: str(name), False: ""})
    text = table.fillna("").to_string(index=False, float_format="{:.6g}".format)
    _show(text if len(table) else "  ".join(table.columns))


def _two_rows(text: str, names: list[str] | None) -> tuple[Any, Any]:
    """``A,B`` as two names, which may hold commas themselves, or as two numbers."""
    splits = [(text[:at], text[at + 1 :]) for at, mark in enumerate(text) if mark == ","]
    splits = [(first.strip(), second.strip()) for first, second in splits]
    if names is not None and splits:
        known = set(names)
        return max(splits, key=lambda pair: len(known.intersection(pair)))
    if len(splits) != 1 or not all(end.isdecimal() for end in splits[0]):
        kind = "names" if names else "numbers, from 0,"
        raise ValueError(f"--path takes the {kind} of two rows, such as A,B; got {text!r}")
    return int(splits[0][0]), int(splits[0][1])


def _show(text: str) -> None:
    """Print lines in which no name can steer the terminal."""
    lines = (line.rstrip() for line in text.split("\n"))
    plain = ("".join(c if c.isprintable() else "?" for c in line) + "\n" for line in lines)
    sys.stdout.buffer.writelines(line.encode() for line in plain)
