"""Sends points to the cells that they can reach, to be searched for there."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from linkwood.distributed.recipe import Block
from linkwood.distributed.tasks import Future, Tasks
from linkwood.runtime.jit import frozen, kernel, routine
from linkwood.search.query import Lists, Query, Weighting, new_lists, padded
from linkwood.space.formulas import Formula

MIXED = -1
_BATCH_BYTES = 1 << 26


class Zones(NamedTuple):
    """Boxes that cover a cell's points, and the one component in each, or MIXED."""

    boxes: np.ndarray
    components: np.ndarray


class Guests(NamedTuple):
    """Points away from home. Each wants no key above its limit, nor one into its own component."""

    values: np.ndarray
    limits: np.ndarray
    components: np.ndarray
    tags: np.ndarray
    """What a guest is known by in the answer."""
    cores: np.ndarray


def box_of(values: np.ndarray) -> np.ndarray:
    """The least and the greatest value of each column, as (d, 2)."""
    return np.array([(column.min(), column.max()) for column in values.T])


def keys_to_boxes(formula: Formula, values: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """For each point, a lower bound on its keys to all points in `boxes`."""
    keys = np.empty(len(values))
    _keys_to_boxes(formula, frozen(values), frozen(boxes), keys)
    return keys


def addressed(guests: Guests, formula: Formula, zones: list[Zones], home: int) -> dict[int, Guests]:
    """For each other cell, the guests that may find something there."""
    parcel: dict[int, Guests] = {}
    if not len(guests.values):
        return parcel
    ours, furthest = box_of(guests.values), guests.limits.max()
    wanted = np.empty(len(guests.values), bool)
    for cell, (boxes, components) in enumerate(zones):
        whole = np.column_stack([boxes[..., 0].min(axis=0), boxes[..., 1].max(axis=0)])
        closest = np.clip(whole[:, 0], ours[:, 0], ours[:, 1])
        if cell != home and keys_to_boxes(formula, closest[None], whole[None])[0] <= furthest:
            _find_reaching(formula, guests, whole, Zones(frozen(boxes), frozen(components)), wanted)
            if len(chosen := np.flatnonzero(wanted)):
                parcel[cell] = Guests(*(field.take(chosen, axis=0) for field in guests))
    return parcel


def visits(
    tasks: Tasks,
    parcels: list[Future],
    stage: str,
    host: Callable[[int, list[int], list[Future]], Future],
) -> list[tuple[list[int], Future]]:
    """Call ``host(cell, senders, parcels)`` per batch of guests; return senders and futures."""
    found = []
    for cell, post in tasks.deliver(parcels, stage).items():
        batches: dict[int, tuple[list[int], list[Future]]] = {}
        total = 0
        for sender, size, parcel in post:
            total += size
            senders, batch = batches.setdefault(total // _BATCH_BYTES, ([], []))
            senders.append(sender)
            batch.append(parcel)
        found += [(senders, host(cell, senders, batch)) for senders, batch in batches.values()]
    return found


def together(parcels: list[dict[int, Guests]], cell: int) -> Guests:
    """All the guests of one cell."""
    return Guests(*map(np.concatenate, zip(*(each[cell] for each in parcels), strict=True)))


def search(
    block: Block,
    guests: Guests,
    length: int,
    groups: np.ndarray,
    weighting: Weighting,
    **limits: Any,
) -> Lists:
    """The guests' nearest positions in a cell's tree. `groups` go on from the tree's to theirs."""
    slots = np.arange(len(guests.values), dtype=np.int32)
    query = Query(block.n + slots, slots, padded(groups, np.int32), weighting, **limits)
    lists = new_lists(len(slots), length)
    block.tree.search_guests(guests.values, query, lists)
    return lists


@routine
def _key_to_box(formula: Formula, point: np.ndarray, box: np.ndarray) -> float:
    """The formula on the box's nearest point. No key into the box is lower, rounding included."""
    total = formula.start(0.0)
    for column in range(len(point)):
        own = point[column]
        total = formula.step(total, own, min(max(own, box[column, 0]), box[column, 1]))
    return formula.finish(total)


@kernel
def _keys_to_boxes(
    formula: Formula, values: np.ndarray, boxes: np.ndarray, keys: np.ndarray
) -> None:
    for i in range(len(values)):
        least = np.inf
        for box in range(len(boxes)):
            least = min(least, _key_to_box(formula, values[i], boxes[box]))
        keys[i] = least


@kernel
def _find_reaching(
    formula: Formula, guests: Guests, whole: np.ndarray, zones: Zones, wanted: np.ndarray
) -> None:
    for i in range(len(wanted)):
        point, limit = guests.values[i], guests.limits[i]
        wanted[i] = False
        if _key_to_box(formula, point, whole) <= limit:
            for zone in range(len(zones.components)):
                foreign = zones.components[zone] != guests.components[i]
                if foreign and _key_to_box(formula, point, zones.boxes[zone]) <= limit:
                    wanted[i] = True
                    break
