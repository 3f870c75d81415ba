"""Reads back what a figure shows."""

import itertools
from unittest import mock

import pytest
from matplotlib import pyplot
from matplotlib.text import Text


@pytest.fixture(autouse=True)
def close_figures():
    pyplot.close("all")
    yield
    pyplot.close("all")


def segments(ax, name):
    """The two ends and the colour of each segment in the lines whose id starts with `name`."""
    lines = [line for line in ax.lines if (line.get_gid() or "").startswith(name)]
    return [(a, b, x.get_color()) for x in lines for a, b, _ in x.get_xydata().reshape(-1, 3, 2)]


def written(figure):
    """Each text that is really drawn, with its box in pixels."""
    figure.canvas.draw()
    with mock.patch.object(Text, "draw", autospec=True, side_effect=Text.draw) as draw:
        figure.canvas.draw()
    drawn = {call.args[0] for call in draw.call_args_list}
    shown = [text for text in drawn if text.get_visible() and text.get_text()]
    return [(text.get_text(), text.get_window_extent()) for text in shown]


def texts(figure):
    return [text for text, _ in written(figure)]


def assert_tidy(figure):
    """No text is cut off by the figure's edge, or overlaps another."""
    boxes, page = written(figure), figure.bbox.padded(0.5)
    for text, box in boxes:
        assert page.contains(*box.p0), f"{text!r} is cut off"
        assert page.contains(*box.p1), f"{text!r} is cut off"
    for (first, a), (second, b) in itertools.combinations(boxes, 2):
        assert not a.padded(-0.5).overlaps(b.padded(-0.5)), f"{first!r} overlaps {second!r}"
