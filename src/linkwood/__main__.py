"""``python -m linkwood`` is the ``linkwood`` command."""

from linkwood.cli import run

if __name__ == "__main__":
    raise SystemExit(run())
