"""`explore`, and the three ways to see its page: served, saved, and in a notebook."""

import html
import math
import numbers
import os
import shlex
import sys
import threading
import time
import webbrowser
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from linkwood.api.linkage import METHODS
from linkwood.explorer.page import render, to_json
from linkwood.explorer.pictures import heatmap_content
from linkwood.explorer.server import Server
from linkwood.explorer.subject import Subject
from linkwood.files.escaping import all_escaped, escaped
from linkwood.plots import colours
from linkwood.runtime.atomic import replacing
from linkwood.runtime.jobs import Job
from linkwood.space.inputs import as_space
from linkwood.tree import cuts
from linkwood.tree.tree import Tree


class Explorer:
    """The cutter's page for one table, made by `linkwood.explore`. A notebook shows it inline.

    Attributes
    ----------
    tree : Tree
        The hierarchy that the page opens with.
    """

    def __init__(
        self, subject: Subject, tree: Tree, content: dict[str, Any], threads: int | None
    ) -> None:
        self.tree = tree
        self._subject, self._content, self._threads = subject, content, threads

    def html(self) -> str:
        """The page as one text that works offline, with everything but recomputing."""
        return render(self._content | {"live": False})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `html` to a file. It holds the rows' names and the values that it draws."""
        with replacing(path) as temporary:
            temporary.write_text(self.html(), "utf-8")

    def serve(self, port: int = 0, browser: bool = True) -> None:
        """Serve the live page to this machine until Ctrl-C, and print its address.

        Parameters
        ----------
        port : int
            By default, a free one.
        browser : bool
            Whether to open the page in the default browser.
        """
        with suppress(KeyboardInterrupt), self.serving(port, browser) as url:
            print(f"The cutter is at {url} (Ctrl-C stops it)", file=sys.stderr, flush=True)
            while True:
                time.sleep(1)

    @contextmanager
    def serving(self, port: int = 0, browser: bool = False) -> Iterator[str]:
        """Serve the live page in the background during a ``with`` block, and give its address."""
        if not isinstance(port, numbers.Integral) or not 0 <= port < 1 << 16:
            raise ValueError(f"port must be a whole number from 0 to 65535; got {port!r}")
        with Server(render(self._content | {"live": True}), self._answer, port) as server:
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            try:
                if browser:
                    opening = threading.Thread(target=webbrowser.open, args=(server.ticket(),))
                    opening.daemon = True
                    opening.start()
                yield server.url
            finally:
                server.shutdown()

    def _answer(self, request: Any) -> str:
        match request:
            case {"method": str(method), "moved": dict(places)}:
                with Job(self._threads):
                    subject = self._subject.moved(places)
                    return to_json(subject.content(subject.tree(method)))
        raise ValueError("a request must have a method and the moved points")

    def _repr_html_(self) -> str:
        """A frame of its own keeps the page and the notebook out of each other's reach."""
        return (
            f'<iframe title="Linkwood" srcdoc="{html.escape(self.html())}" '
            'sandbox="allow-scripts allow-downloads" allow="clipboard-write" '
            'style="width: 100%; height: 680px; border: 1px solid #dcdfe4"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<Explorer of {self.tree!r}: call .serve() or .save(path)>"


def explore(
    data: Any,
    method: str = "single",
    metric: Any = None,
    *,
    k: int | None = None,
    height: float | None = None,
    connectivity: Any = None,
    gini_threshold: float | None = None,
    title: str | None = None,
    command: Sequence[str] | None = None,
    id_header: str | None = None,
    similarity: Callable[[np.ndarray], np.ndarray] | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    **parameters: Any,
) -> Explorer:
    """Cluster `data`, and make a page on which to cut the tree by hand.

    Parameters
    ----------
    data, method, metric, connectivity, gini_threshold, threads, progress, **parameters
        As for `linkwood.cluster`.
    k : int, optional
    height : float, optional
        The first cut. By default, the one that `Tree.suggest` puts first.
    title : str, optional
        The page's heading.
    command : list of str, optional
        The words of a command that clusters `data`. The page adds the method and the cut, and
        offers it for copying. By default it offers a line of Python.
    id_header : str, optional
        The heading of the rows' names in the downloaded labels.
    similarity : function, optional
        Where each distance is a constant less a similarity: the way back, so that the page shows
        similarities.

    Returns
    -------
    Explorer
        Call its ``serve()`` or ``save(path)``, or leave it as the last line of a notebook's cell.

    Examples
    --------
    >>> import linkwood as lw
    >>> page = lw.explore([[0, 0], [0, 1], [5, 5], [6, 5]], k=2)
    >>> page.tree.cut(k=2).tolist()
    [0, 0, 1, 1]
    >>> page.html().startswith("<!doctype html>")
    True
    """
    if k is not None and height is not None:
        raise ValueError("give either k or height")
    ceiling = None if similarity is None else float(similarity(np.zeros(1))[0])
    with Job(threads, progress):
        space = as_space(data, metric, **parameters)
        parameters = space.parameters if data is space else parameters
        if space.n < 2:
            raise ValueError("there is nothing to cut in a tree of one row")
        subject = Subject(space, connectivity, gini_threshold, parameters)
        tree = subject.tree(method)
        heatmap = heatmap_content(space, ceiling)
        wide = heatmap and (not subject.plane or space.table.values.shape[1] > 10)
        unit = " (m)" if space.metric == "haversine" else ""
        content = {
            "title": "Hierarchy" if title is None else str(title),
            "names": space.names,
            "metric": space.metric_name,
            "methods": METHODS,
            "tree": subject.content(tree),
            "level": _first_cut(tree, k, height),
            "plane": subject.plane,
            "heatmap": heatmap,
            "view": "heatmap" if wide else "scatter" if subject.plane else "tree",
            "heightTitle": f"Height{unit}" if ceiling is None else "Similarity",
            "ceiling": ceiling,
            "colours": _COLOURS,
            "csv": _csv_cells(space.names, id_header),
            "command": command and shlex.join(command),
            "arguments": _python_arguments(space.metric, connectivity=connectivity, **parameters),
            "gini": None if gini_threshold is None else float(gini_threshold),
        }
    return Explorer(subject, tree, content, threads)


_COLOURS = {
    "palette": colours.PALETTE,
    "ink": colours.INK,
    "noise": colours.NOISE,
    "missing": colours.MISSING,
}


def _first_cut(tree: Tree, k: Any, height: Any) -> dict[str, float]:
    """The cut that was asked for, checked; or the best suggestion, at a height of few digits."""
    if height is not None:
        cuts.kept_by_height(tree.merges, height)
        return {"height": min(float(height), sys.float_info.max)}
    if k is not None:
        cuts.kept_by_count(tree.merges, k, tree.joinable)
        return {"k": int(k)}
    suggested = tree.suggest(1)["height"].tolist()
    if not suggested:
        return {"k": max(2, tree.n_components)}
    kept = cuts.kept_by_height(tree.merges, suggested[0])
    rounded = (float(f"{suggested[0]:.{digits}g}") for digits in range(2, 18))
    same = (each for each in rounded if (cuts.kept_by_height(tree.merges, each) == kept).all())
    return {"height": next(same)}


def _csv_cells(names: list[str] | None, id_header: str | None) -> dict[str, Any]:
    """The first line of the labels' file, and the names that don't go into it as they are."""
    cells = enumerate(zip(names or [], all_escaped(names or []), strict=True))
    return {
        "header": f"{escaped(id_header or ('name' if names else 'row'))},cluster",
        "escaped": {row: cell for row, (name, cell) in cells if cell != name},
    }


def _python_arguments(metric: Any, **options: Any) -> str:
    """What follows the method in a call of `cluster`. What has no short text goes by its name."""
    words = [f'"{metric}"' if isinstance(metric, str) else "metric"]
    for name, value in options.items():
        if isinstance(value, numbers.Real) and math.isfinite(value):
            words.append(f"{name}={value}")
        elif value is not None:
            words.append(f"{name}={name}")
    return "".join(f", {word}" for word in words)
