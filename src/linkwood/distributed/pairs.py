"""Many columns: every two blocks meet once, and their forests are merged in a tree.

An edge that is not in the forest of its block, or of its two blocks, is not in the whole forest.
"""

import itertools
from collections import deque
from collections.abc import Iterator

import numpy as np

from linkwood.distributed.cores import Near, as_near, hits, improve
from linkwood.distributed.recipe import Block, Recipe, joined
from linkwood.distributed.tasks import Future, Tasks
from linkwood.search.neighbours import Neighbours, nearest
from linkwood.search.tiles import TileIndex
from linkwood.space.edges import edge_codes, edge_ends
from linkwood.spanning.forest import spanning_forest
from linkwood.spanning.kruskal import Edges, merged, renumbered
from linkwood.spanning.sieve import joined_forest

WAVE_SIDE = 16
"""Pairs are submitted in squares of at least this many blocks a side, and two squares at a time."""

_FAN_IN = 16


class Pairs:
    """Blocks of consecutive rows."""

    def __init__(self, tasks: Tasks, blocks: list[Future], recipe: Recipe, n: int) -> None:
        self.tasks, self.blocks, self.recipe, self.n = tasks, blocks, recipe, n
        self.total = len(blocks) * (len(blocks) - 1) // 2

    def meet(self, near: list[Future]) -> list[Future]:
        """Every block's neighbour lists, improved by all other blocks."""
        tasks, blocks, near = self.tasks, self.blocks, list(near)
        running: list[Future] = []
        done = 0
        for wave in self._waves():
            answers = {
                (a, b): tasks.submit(
                    _near_across,
                    blocks[a],
                    blocks[b],
                    near[a],
                    near[b],
                    pair=(a, b),
                    recipe=self.recipe,
                )
                for a, b in wave
            }
            for block in {*itertools.chain(*wave)}:
                own = [answer for pair, answer in answers.items() if block in pair]
                near[block] = tasks.submit(improve, near[block], own, block=block)
            tasks.watch(running, "Finding core distances", done, self.total)
            done, running = done + len(running), [*answers.values()]
        tasks.watch(running, "Finding core distances", done, self.total)
        return near

    def forest(self, cores: list[Future]) -> Edges:
        """The whole forest, in order."""
        tasks = self.tasks
        own = [
            tasks.submit(block_forest, block, keys, recipe=self.recipe)
            for block, keys in zip(self.blocks, cores, strict=True)
        ]
        numbered = [tasks.submit(_numbered, *each) for each in zip(own, self.blocks, strict=True)]
        waves = (self._submit(wave, own, numbered, cores) for wave in self._waves())
        running = deque(itertools.islice(waves, 2))
        found: list[Edges] = []
        done = 0
        while running:
            crossing, result = running.popleft()
            tasks.watch(crossing, "Joining pairs of blocks", done, self.total)
            done += len(crossing)
            running.extend(itertools.islice(waves, 1))
            found += tasks.gather([result], "")
            if sum(len(each.keys) for each in found) > 2 * self.n:
                found = [merged(self.n, found)]
        return merged(self.n, found or tasks.gather(numbered, "Solving blocks"))

    def _submit(
        self,
        wave: list[tuple[int, int]],
        own: list[Future],
        numbered: list[Future],
        cores: list[Future],
    ) -> tuple[list[Future], Future]:
        """The edges across each pair of a wave, and the forest of them and of their blocks."""
        submit = self.tasks.submit
        crossing = [
            submit(
                _edges_across,
                *([each[a], each[b]] for each in (self.blocks, own, cores)),
                recipe=self.recipe,
            )
            for a, b in wave
        ]
        level = [*(numbered[block] for block in {*itertools.chain(*wave)}), *crossing]
        while len(level) > 1:
            level = [submit(_merge, level[i : i + _FAN_IN]) for i in range(0, len(level), _FAN_IN)]
        return crossing, level[0]

    def _waves(self) -> Iterator[list[tuple[int, int]]]:
        """All pairs of blocks, in squares: each needs few blocks, and few tasks wait at once."""
        count, side = len(self.blocks), max(WAVE_SIDE, int(2 * self.tasks.threads**0.5))
        runs = [range(start, min(count, start + side)) for start in range(0, count, side)]
        for first, second in itertools.combinations_with_replacement(runs, 2):
            if wave := [(a, b) for a in first for b in second if a < b]:
                yield wave


def block_forest(block: Block, cores: np.ndarray | None, recipe: Recipe) -> Edges:
    """A block's own forest, in order, between places in the block."""
    return Edges(*spanning_forest(recipe.space(block), cores=cores)[:2])


def _numbered(edges: Edges, block: Block) -> Edges:
    return renumbered(edges, block.rows)


def _edges_across(
    blocks: list[Block], forests: list[Edges], cores: list[np.ndarray | None], recipe: Recipe
) -> Edges:
    both, split = joined(blocks), blocks[0].n
    second = renumbered(forests[1], np.arange(split, both.n))
    known = Edges(*map(np.concatenate, zip(forests[0], second, strict=True)))
    floors = np.zeros(both.n) if cores[0] is None else np.concatenate(cores)  # type: ignore[arg-type]
    keys, codes = joined_forest(recipe.space(both), split, known, floors)
    low, high = edge_ends(codes)
    across = (low < split) & (high >= split)
    return renumbered(Edges(keys[across], codes[across]), both.rows)


def _merge(forests: list[Edges]) -> Edges:
    """`merged`, in memory that follows the edges given and not the whole input."""
    keys, codes = map(np.concatenate, zip(*forests, strict=True))
    rows, ends = np.unique(edge_ends(codes), return_inverse=True)
    return renumbered(merged(len(rows), [Edges(keys, edge_codes(*ends.reshape(2, -1)))]), rows)


def _near_across(
    a: Block, b: Block, from_a: Near, from_b: Near, pair: tuple[int, int], recipe: Recipe
) -> dict[int, Near]:
    both, limits = joined([a, b]), np.full(a.n + b.n, -1.0)
    limits[from_a.askers], limits[a.n + from_b.askers] = from_a.limits, from_b.limits
    space, askers = recipe.space(both), np.flatnonzero(limits >= 0)
    index = TileIndex(space, np.split(np.arange(both.n), [a.n]))
    sides = np.arange(both.n) >= a.n
    found = nearest(space, from_a.keys.shape[1], askers, groups=sides, ceiling=limits, index=index)
    answers = {}
    for block, own, start in zip(pair, (askers < a.n, askers >= a.n), (0, a.n), strict=True):
        part = Neighbours(found.rows[own], found.keys[own])
        answers[block] = hits(as_near(askers[own] - start, part, both.weights))
    return answers
