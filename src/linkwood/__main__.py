"""``python -m linkwood`` is the ``linkwood`` command."""

from linkwood.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
