"""Everything that goes to standard error, in the command's words and not in Python's."""

import contextlib
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextvars import ContextVar

_quiet = ContextVar("quiet", default=False)
_OPTIONS = {
    "k": "-k",
    "connectivity": "--neighbors",
    "cluster_selection_method": "--selection",
    "cluster_selection_epsilon": "--epsilon",
    "allow_single_cluster": "--allow-single-cluster",
    "sample_weight": "--weights",
    "client": "--scheduler",
    "row_k": "-k",
    "row_height": "--height",
    "label_rows": "--label",
} | {
    keyword: f"--{keyword.replace('_', '-')}"
    for keyword in (
        *("metric", "method", "format", "id", "columns", "exclude", "missing", "scale", "p"),
        *("transpose", "similarity", "min_called", "sep", "decimal", "header", "skip_lines"),
        *("footer", "sheet", "encoding", "height", "min_size", "gini_threshold", "threads"),
        *("workers", "min_samples", "min_cluster_size", "max_cluster_size", "eps", "strategy"),
        *("seed", "n_init", "top", "z_score", "column_k", "column_height"),
        *("row_annotations", "column_annotations", "cmap", "center", "limits", "cluster", "port"),
        *("steps", "last", "annotate"),
    )
}
_ANY = "|".join(sorted(_OPTIONS, key=len, reverse=True))
_PLAIN = "|".join(word for word in _OPTIONS if "_" in word or word in ("connectivity", "eps"))
_MENTION = re.compile(
    rf"""(?<!\w)'[^']*'(?!\w)                           # a name from the user's file stays as it is
    | `(?P<marked>{_ANY})`
    | (?<![\w/.-]) (?: (?P<given>{_ANY}) = (?P<value>"[^"]*"|-?\w+(?:\.\d+)?|)
        | (?P<bare> (?:{_PLAIN})(?![\w/]|\.\w) | (?:{_ANY})(?=\ must\b|\ can't\ be) ) )""",
    re.VERBOSE,
)
_PHRASES = {
    r", or min_called=[\d.]+ in lw\.read": "",
    r"if these are correlations or similarities r, pass 1 - r": (
        "if these are correlations or similarities, pass --similarity"
    ),
    r"choose a function or one of": "choose one of",
    r"^unknown option 'p'.*": "--p is for --metric minkowski",
    r"one of None, ": "one of ",
    r"give either k or height": "give either -k or --height",
}


def in_options(message: str) -> str:
    """A library's message on one line, with its keywords as the command's options."""
    for phrase, replacement in _PHRASES.items():
        message = re.sub(phrase, replacement, message)
    return " ".join(_MENTION.sub(_as_option, message).splitlines())


def _as_option(mention: re.Match[str]) -> str:
    keyword = mention["marked"] or mention["given"] or mention["bare"]
    if keyword is None:
        return mention[0]
    option, value = _OPTIONS[keyword], mention["value"]
    if value == "False":
        return f"--no-{option[2:]}"
    if not value or value == "True":
        return option
    return f"{option} " + re.sub(r'^"([-\w.,]+)"$', r"\1", value)


def say(message: str) -> None:
    """One line on standard error."""
    with contextlib.suppress(OSError):
        print(f"linkwood: {message}", file=sys.stderr)


def note(message: str) -> None:
    """A line that ``--quiet`` leaves out. Its bare words may be the names of columns."""
    tell(_MENTION.sub(lambda found: found[0] if found["bare"] else _as_option(found), message))


def tell(text: str) -> None:
    """The same, for text that is in the command's words already."""
    if not _quiet.get():
        say(text)


@contextlib.contextmanager
def reported(quiet: bool) -> Iterator[None]:
    """Show warnings as single lines, and end on any fault of the input or the machine with one."""
    _quiet.set(quiet)
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: say(f"warning: {in_options(str(message))}")
        try:
            yield
            sys.stdout.flush()
        except KeyboardInterrupt:
            say("interrupted")
            raise SystemExit(130) from None
        except BrokenPipeError:
            _abandon_output()
            raise SystemExit(141) from None
        except OSError as error:
            _abandon_output()
            where = "" if error.filename is None else f"{error.filename}: "
            say(f"error: {where}{error.strerror or error}")
            raise SystemExit(2) from None
        except (ValueError, MemoryError) as error:
            say(f"error: {in_options(str(error) or 'out of memory')}")
            raise SystemExit(2) from None


def _abandon_output() -> None:
    """Keep Python from trying again, as it exits, to flush what can't be written."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
