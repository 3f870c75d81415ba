"""Few columns: cells are solved alone, and Borůvka's algorithm joins the pieces that are left.

The client knows, for each component, an edge that leaves it. In each round, only the points that
are within that *bound* of another cell's other components visit that cell to look for a better one.
"""

from typing import Any

import numpy as np

from linkwood.distributed import guests as away
from linkwood.distributed import pieces
from linkwood.distributed.cores import Near, hits, improve
from linkwood.distributed.guests import MIXED, Guests, Zones
from linkwood.distributed.pieces import Cell, Links, Solution
from linkwood.distributed.recipe import Block, Recipe
from linkwood.distributed.tasks import Future, Tasks
from linkwood.runtime.jit import frozen, kernel
from linkwood.runtime.jobs import report
from linkwood.runtime.sets import find, singletons, unite
from linkwood.runtime.sorting import sort_records
from linkwood.search.query import UNWEIGHTED, Reachability, padded
from linkwood.space.edges import edge_codes
from linkwood.spanning.kruskal import Edges

_MOST_ZONES = 64


class Cells:
    """Blocks that are the cells of a partition by space, each with its tree."""

    def __init__(
        self, tasks: Tasks, blocks: list[Future], recipe: Recipe, regions: np.ndarray
    ) -> None:
        self.tasks, self.blocks, self.recipe, self.regions = tasks, blocks, recipe, regions

    def meet(self, near: list[Future]) -> list[Future]:
        """Every cell's neighbour lists, improved by the cells that they reach."""
        tasks, blocks, stage = self.tasks, self.blocks, "Finding core distances"
        zones = [_mixed(region) for region in self.regions]
        parcels = [
            tasks.submit(_seek_neighbours, *each, zones=zones, home=home)
            for home, each in enumerate(zip(blocks, near, strict=True))
        ]
        length = tasks.submit(_list_length, near[0])

        def host(cell: int, senders: list[int], batch: list[Future]) -> Future:
            return tasks.submit(
                _host_neighbours, blocks[cell], batch, length, cell=cell, senders=senders
            )

        visits = away.visits(tasks, parcels, stage, host)
        return [
            tasks.submit(
                improve, own, [each for senders, each in visits if home in senders], block=home
            )
            for home, own in enumerate(near)
        ]

    def forest(self, cores: list[Future]) -> Edges:
        """The whole tree, in order."""
        tasks, recipe = self.tasks, self.recipe
        cells, solved = zip(
            *(
                tasks.split(tasks.submit(pieces.solve, block, keys, region=region, recipe=recipe))
                for block, keys, region in zip(self.blocks, cores, self.regions, strict=True)
            ),
            strict=True,
        )
        self.blocks.clear()  # the cells hold them from here on
        solutions: list[Solution] = tasks.gather(solved, "Solving blocks")
        del solved
        found = [each.certain for each in solutions] + self._join(list(cells), solutions)
        del solutions
        edges = Edges(*map(np.concatenate, zip(*found, strict=True)))
        del found
        sort_records(*edges)
        return edges

    def _join(self, cells: list[Future], solutions: list[Solution]) -> list[Edges]:
        """The edges that join the pieces."""
        tasks = self.tasks
        firsts = np.cumsum([0, *(len(each.sizes) for each in solutions)]).astype(np.int32)
        marks = [
            tasks.submit(pieces.landmarks, c, first_piece=f)
            for c, f in zip(cells, firsts, strict=False)
        ]
        found = tasks.gather([tasks.submit(pieces.bridges, marks, recipe=self.recipe)], "")
        for each, first in zip(solutions, firsts, strict=False):
            found.append(each.links._replace(ends=each.links.ends + first))
        links, sizes = _together(found), np.concatenate([each.sizes for each in solutions])
        components, taken = np.arange(firsts[-1], dtype=np.int32), []
        boxes = [each.box for each in solutions]
        while (count := len(sizes)) > 1:
            report("Joining blocks", len(components) - count, len(components))
            links = links.take(links.ends[:, 0] != links.ends[:, 1])
            bounds = np.full(count, np.inf)
            np.minimum.at(bounds, links.ends.ravel(), links.keys.repeat(2))
            # The largest component has the most points to send. The others come to it.
            resting = int(sizes.argmax())
            bounds[resting] = -1.0
            own = np.split(components, firsts[1:-1])
            links = _together([links, *self._better_links(cells, boxes, own, bounds)])
            order = np.lexsort((links.codes, links.keys))
            sets, chosen = singletons(count), np.empty(len(order), bool)
            _take_least(links.ends[order], np.arange(count) != resting, sets, chosen)
            taken.append(Edges(*links.take(order[chosen])[:2]))
            numbers = np.empty(count, np.int32)
            pieces.number_sets(sets, numbers)
            links, sizes = links._replace(ends=numbers[links.ends]), np.bincount(numbers, sizes)
            components = numbers[components]
        return taken

    def _better_links(
        self,
        cells: list[Future],
        boxes: list[np.ndarray],
        own: list[np.ndarray],
        bounds: np.ndarray,
    ) -> list[Links]:
        """Edges between cells, among them each component's least if that is within its bound."""
        tasks, zones = self.tasks, [_mixed(box) for box in boxes]
        split = {}
        for cell, components in enumerate(own):
            kinds = np.unique(components)
            if len(kinds) == 1:
                zones[cell] = Zones(boxes[cell][None], kinds)
            elif len(kinds) <= _MOST_ZONES:
                split[cell] = tasks.submit(_zones, cells[cell], components=components)
        for cell, found in zip(split, tasks.gather(split.values(), ""), strict=True):
            zones[cell] = found
        parcels = [
            tasks.submit(
                _seek_edges,
                cells[home],
                components=each,
                bounds=bounds[each],
                zones=zones,
                home=home,
            )
            for home, each in enumerate(own)
            if bounds[each].max() >= 0
        ]

        def host(cell: int, _: list[int], batch: list[Future]) -> Future:
            return tasks.submit(_host_edges, cells[cell], batch, number=cell, components=own[cell])

        return tasks.gather((each for _, each in away.visits(tasks, parcels, "", host)), "")


def _mixed(box: np.ndarray) -> Zones:
    return Zones(box[None], np.array([MIXED], np.int32))


def _together(links: list[Links]) -> Links:
    return Links(*map(np.concatenate, zip(*links, strict=True)))


def _list_length(near: Near) -> int:
    return near.keys.shape[1]


def _seek_neighbours(block: Block, near: Near, zones: list[Zones], home: int) -> dict[int, Guests]:
    limits = np.full(block.n, -1.0)
    limits[near.askers] = near.limits
    floors = away.keys_to_boxes(
        block.tree.formula, block.values, pieces.beyond(zones[home].boxes[0])
    )
    places = block.tree.rows[(floors <= limits)[block.tree.rows]]
    nothing = np.zeros(len(places))
    guests = Guests(block.values[places], limits[places], nothing.astype(np.int32), places, nothing)
    return away.addressed(guests, block.tree.formula, zones, home)


def _host_neighbours(
    block: Block, parcels: list[dict[int, Guests]], length: int, cell: int, senders: list[int]
) -> dict[int, Near]:
    answers = {}
    weights = None if block.weights is None else block.weights[block.tree.rows]
    for sender, guests in zip(senders, (each[cell] for each in parcels), strict=True):
        groups = np.arange(block.n + len(guests.tags)) >= block.n
        limits = np.concatenate([np.zeros(block.n), guests.limits])
        keys, positions = away.search(block, guests, length, groups, UNWEIGHTED, limits=limits)
        keys[positions < 0] = np.inf
        answers[sender] = hits(
            Near(guests.tags, keys, None if weights is None else weights[positions])
        )
    return answers


def _zones(cell: Cell, components: np.ndarray) -> Zones:
    kinds, zone_of_piece = np.unique(components, return_inverse=True)
    boxes = np.full((len(kinds), cell.block.values.shape[1], 2), [np.inf, -np.inf])
    zones = np.empty(cell.block.n, np.int32)
    zones[cell.block.tree.rows] = zone_of_piece[cell.pieces]
    _widen(frozen(cell.block.values), zones, boxes)
    return Zones(boxes, kinds)


def _seek_edges(
    cell: Cell, components: np.ndarray, bounds: np.ndarray, zones: list[Zones], home: int
) -> dict[int, Guests]:
    block, positions = cell.block, np.flatnonzero(cell.floors <= bounds.take(cell.pieces))
    places, own = block.tree.rows[positions], cell.pieces[positions]
    cores = np.zeros(len(places)) if cell.cores is None else cell.cores[positions]
    values = block.values.take(places, axis=0)
    guests = Guests(values, bounds[own], components[own], block.rows[places], cores)
    return away.addressed(guests, block.tree.formula, zones, home)


def _host_edges(
    cell: Cell, parcels: list[dict[int, Guests]], number: int, components: np.ndarray
) -> Links:
    """The least edge into this cell from each visiting component, if it is within the bound."""
    block, guests = cell.block, away.together(parcels, number)
    kinds, groups = np.unique(np.concatenate([components, guests.components]), return_inverse=True)
    ours, theirs = np.split(groups.astype(np.int32), [len(components)])
    bounds = np.zeros(len(kinds))
    bounds[theirs] = guests.limits
    weighting: Any = UNWEIGHTED
    if cell.cores is not None:
        weighting = Reachability(padded(np.concatenate([cell.cores, guests.cores])))
    groups = np.concatenate([ours.take(cell.pieces), theirs])
    lists = away.search(block, guests, 1, groups, weighting, bounds=bounds)
    keys, positions = lists.keys[:, 0], lists.positions[:, 0]
    least = np.flatnonzero((positions >= 0) & (keys <= bounds[theirs]))
    keys, positions = keys[least], positions[least]
    codes = edge_codes(guests.tags[least], block.rows[block.tree.rows[positions]])
    links = Links(keys, codes, kinds[np.column_stack([theirs[least], groups[positions]])])
    order = np.lexsort((codes, keys))
    return links.take(order[np.unique(links.ends[order, 0], return_index=True)[1]])


@kernel
def _widen(values: np.ndarray, zones: np.ndarray, boxes: np.ndarray) -> None:
    for i in range(len(values)):
        box = boxes[zones[i]]
        for column in range(len(box)):
            box[column, 0] = min(box[column, 0], values[i, column])
            box[column, 1] = max(box[column, 1], values[i, column])


@kernel
def _take_least(
    ends: np.ndarray, waiting: np.ndarray, sets: np.ndarray, chosen: np.ndarray
) -> None:
    """Choose, from edges in order, the first at each `waiting` component, and join its ends."""
    for edge in range(len(ends)):
        here, there = ends[edge, 0], ends[edge, 1]
        a, b = find(sets, here), find(sets, there)
        chosen[edge] = (waiting[here] or waiting[there]) and a != b
        waiting[here] = waiting[there] = False
        if chosen[edge]:
            unite(sets, a, b)
