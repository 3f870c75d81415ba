"""The ``linkwood`` command. NumPy and pandas load only once a command runs, so help is instant."""

import gc
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    try:
        from linkwood.cli.commands import app

        app(None if arguments is None else list(arguments), prog_name="linkwood")
    except KeyboardInterrupt:
        return 130
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0


def run() -> int:
    """`main` as a whole process, which imports much, and needn't search for garbage as it ends."""
    gc.set_threshold(200_000)
    status = main()
    gc.freeze()
    return status
