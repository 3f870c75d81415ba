"""The one table of update formulas: how far a merged cluster is from any other.

When clusters a and b merge, Lance and Williams's formulas give their distance to a cluster c from
the three distances among them. A *rule* is a method's number, so one compiled kernel serves all.
"""

from typing import Any

import numpy as np

from linkwood.runtime.jit import routine
from linkwood.runtime.lanes import maximum, minimum, select

SINGLE, COMPLETE, AVERAGE, WEIGHTED, WARD, CENTROID, MEDIAN = range(7)
RULES = {
    "single": SINGLE,
    "complete": COMPLETE,
    "average": AVERAGE,
    "weighted": WEIGHTED,
    "ward": WARD,
    "centroid": CENTROID,
    "median": MEDIAN,
}
SQUARED = ("ward", "centroid", "median")
"""The methods whose formulas take and give squared distances."""

REDUCIBLE = ("complete", "average", "weighted", "ward")
"""The methods under which mutually nearest clusters may merge in any order."""


@routine
def updated(
    rule: int, to_a: Any, to_b: Any, between: float, size_a: float, size_b: float, size_c: Any
) -> Any:
    """The key from c to a and b merged, which are at least as near to each other as to c.

    `to_a`, `to_b` and `size_c` are all scalars or all lanes. Results are held within the bounds
    that exact arithmetic obeys, so rounding neither parts equal keys nor inverts a reducible tree.
    An infinite key is a missing edge: the other one counts alone, except in the squared methods,
    whose result is then infinite.
    """
    near, far, size = minimum(to_a, to_b), maximum(to_a, to_b), size_a + size_b
    if rule == WARD:
        total = (size_a + size_c) * to_a + (size_b + size_c) * to_b - size_c * between
        return select(far > between, maximum(total / (size + size_c), near), far)
    if rule == CENTROID:
        return (size_a * to_a + size_b * to_b - size_a * size_b / size * between) / size
    if rule == MEDIAN:
        return (to_a + to_b) * 0.5 - between * 0.25
    if rule == SINGLE:
        return near
    key = far
    if rule == AVERAGE:
        key = minimum(maximum((size_a * to_a + size_b * to_b) / size, near), far)
    elif rule == WEIGHTED:
        key = (to_a + to_b) * 0.5
    return select(far < np.inf, key, near)
