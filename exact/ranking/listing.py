"""Reads the best paths, and the runner-up, from a path set whose moves have exact losses. Neither visits a whole level.

A *sidetrack* is any move but the first of its node. A path is known by its sidetracks, and its *parent* is the path
without the last of them. A parent comes before its children in the order, so a heap that starts with the best path, and
takes in the children of each path that leaves it, gives out all paths in order. Siblings are sorted, and each enters
the heap only when the one before it leaves.
"""

from __future__ import annotations

import heapq
from typing import NamedTuple

import numpy as np

from ..base.arrays import Ints
from ..base.progress import tracked
from .losses import NO_LOSS, Choices, LossFactor


class Found(NamedTuple):
    loss: LossFactor
    path: Ints


class _Parent(NamedTuple):
    loss: LossFactor
    turns: tuple[int, ...]  # two numbers for each sidetrack: its `side` and its preference
    route: Ints
    branches: Ints  # layers after its last sidetrack, in the order of the best child that leaves in each


class _Child(NamedTuple):
    """Children compare as their paths do. No two have the same `turns`, so the later fields are never compared."""

    loss: LossFactor
    turns: tuple[int, ...]  # with a 0 at the end, for "no more sidetracks"
    parent: _Parent
    branch: int  # an index into the parent's `branches`
    move: int


def best_paths(choices: Choices, count: int) -> list[Found]:
    """The first `count` paths, or all if there are fewer."""
    route = choices.first_route()
    found = [Found(NO_LOSS, choices.path_set.path(route[1:]))]
    heap: list[_Child] = []
    _offer(heap, choices, _Parent(NO_LOSS, (), route, _branches(choices, route, 0, count - 1)), 0)
    for wanted in tracked("listing paths", range(count - 1, 0, -1)):
        if not heap:
            break
        loss, turns, parent, branch, move = heapq.heappop(heap)
        index = int(parent.branches[branch])
        route = choices.turned(parent.route, index + 1, int(choices.targets[move]))
        found.append(Found(loss, choices.path_set.path(route[1:])))

        sidetrack = move - int(choices.starts[choices.first_nodes[index] + route[index]])
        _offer(heap, choices, parent, branch, sidetrack + 1)
        if sidetrack == 1:
            _offer(heap, choices, parent, branch + 1)
        _offer(heap, choices, _Parent(loss, turns[:-1], route, _branches(choices, route, index + 1, wanted - 1)), 0)
    return found


def _offer(heap: list[_Child], choices: Choices, parent: _Parent, branch: int, sidetrack: int = 1) -> None:
    """Add the child that takes this sidetrack, counted from 1, at one of the parent's branches, if there is one."""
    if branch == len(parent.branches):
        return
    index = parent.branches[branch]
    node = choices.first_nodes[index] + parent.route[index]
    move = choices.starts[node] + sidetrack
    if move < choices.starts[node + 1]:
        side = _sides(choices, index, choices.starts[node], move)
        turns = (*parent.turns, int(side), int(choices.preferences[move]), 0)
        heapq.heappush(heap, _Child(parent.loss * choices.losses[choices.levels[move]], turns, parent, branch, move))


def _sides(choices: Choices, indices: Ints, first_moves: Ints, sidetracks: Ints) -> Ints:
    """Where sidetracks put a path in the tie rule's order: before its parent if negative, and otherwise after it.

    The earlier the layer, the farther from the parent.
    """
    distances = len(choices.first_nodes) - indices
    return np.where(choices.preferences[sidetracks] < choices.preferences[first_moves], -distances, distances)


def _branches(choices: Choices, route: Ints, first_index: int, most: int) -> Ints:
    """Of the layers from this one on, those in which the route's best children leave it, in the children's order."""
    nodes = choices.first_nodes[first_index:] + route[first_index:-1]
    first_moves = choices.starts[nodes]
    has_sidetrack = np.flatnonzero(choices.starts[nodes + 1] > first_moves + 1)
    indices, first_moves = has_sidetrack + first_index, first_moves[has_sidetrack]
    levels = choices.levels[first_moves + 1].astype(np.int64)
    keys = levels * (2 * len(route)) + _sides(choices, indices, first_moves, first_moves + 1)
    if len(keys) > most:
        kept = keys.argpartition(most)[:most]
        indices, keys = indices[kept], keys[kept]
    branches: Ints = indices[keys.argsort()].astype(np.int32)
    return branches


def best_and_runner_up(choices: Choices) -> list[Found]:
    """The first path, and the first that is strictly worse if there is one. Just one of that one's moves has a loss."""
    best = Found(NO_LOSS, choices.path_set.path(choices.first_route()[1:]))
    cheapest = _cheapest_losses(choices)
    level = cheapest[0][0]
    if level == len(choices.losses):
        return [best]
    route = np.full(len(cheapest), -1, np.int32)
    chosen: dict[tuple[int, tuple[int, ...]], tuple[int, bool]] = {}
    index, position, first_nodes = 0, 0, choices.first_nodes.tolist()
    has_lost = False
    while not has_lost:
        route[index] = position
        situation = first_nodes[index] + position, cheapest[index + 1]
        if situation not in chosen:
            chosen[situation] = _towards_loss(choices, *situation, level)
        position, has_lost = chosen[situation]
        index += 1
    return [best, Found(choices.losses[level], choices.path_set.path(choices.turned(route, index, position)[1:]))]


def _towards_loss(choices: Choices, node: int, onward: tuple[int, ...], level: int) -> tuple[int, bool]:
    """Of a node's moves that have this loss or lead to it for free, the preferred one: its target, and if it has it."""
    moves = np.arange(choices.starts[node], choices.starts[node + 1])
    moves = moves[_first_losses(choices, moves, onward) == level]
    move = moves[choices.preferences[moves].argmin()]
    return int(choices.targets[move]), bool(choices.levels[move])


def _cheapest_losses(choices: Choices) -> list[tuple[int, ...]]:
    """For each place on a route and each position, the least level above 0 of any way on; `len(losses)` if none."""
    path_set = choices.path_set
    columns: list[tuple[int, ...]] = [(len(choices.losses),)]
    seen: dict[tuple[int, tuple[int, ...]], tuple[int, ...]] = {}
    for first_node, shape in zip(choices.first_nodes[::-1].tolist(), path_set.shapes[::-1].tolist(), strict=True):
        situation = first_node, columns[-1]
        if situation not in seen:
            starts = choices.starts[first_node : first_node + len(path_set.layers[shape].starts) + 1]
            levels = _first_losses(choices, np.arange(starts[0], starts[-1]), columns[-1])
            seen[situation] = tuple(np.minimum.reduceat(levels, starts[:-1] - starts[0]).tolist())
        columns.append(seen[situation])
    return columns[::-1]


def _first_losses(choices: Choices, moves: Ints, onward: tuple[int, ...]) -> Ints:
    """The least level above 0 of a way on that begins with each move."""
    levels = choices.levels[moves]
    return np.where(levels > 0, levels, np.array(onward)[choices.targets[moves]])
