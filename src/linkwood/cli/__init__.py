"""The ``linkwood`` command. NumPy and pandas load only once a command runs, so help is instant."""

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
