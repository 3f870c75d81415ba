"""The cutter: a page on which to cut a tree by hand, served live or saved as one file."""

from linkwood.explorer.cutter import Explorer, explore

__all__ = ["Explorer", "explore"]
