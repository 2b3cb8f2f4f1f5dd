"""The loops over a graph's edges, in NumPy. c_graphs.c has the same ones, and the same bounds hold for both.

C takes one edge at a time. These take a *level* at a time: the edges that leave the nodes of one depth.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import Flags, Floats, Ints, ranges
from ..base.extensions import slow_stand_in
from ..kernels.costs import CAP
from ..sums.numpy_sums import normalised, scaled

if TYPE_CHECKING:
    from .network import Network


def levels_of(network: Network) -> list[Ints]:
    """The places of the edges, level by level, and by source within a level. Edges on or past a cycle are left out."""
    starts, places = network.exits
    waiting = np.bincount(network.targets, minlength=network.n_nodes)  # edges in that are not yet listed
    ready, levels = np.flatnonzero(waiting == 0), []
    while len(level := places[ranges(starts[ready], starts[ready + 1] - starts[ready])]):
        levels.append(level)
        entered, times = np.unique(network.targets[level], return_counts=True)
        waiting[entered] -= times
        ready = entered[waiting[entered] == 0]
    return levels


def order(network: Network, places: Ints) -> int:
    """Fill `places` with edges in any order, so that those into a node come before those out of it. Returns how many.

    That is fewer than all just if there is a cycle.
    """
    listed = np.concatenate([places[:0], *network.levels])
    places[: len(listed)] = listed
    return len(listed)


def through(logs: Floats, onward: Floats, error: float, side: int) -> Floats:
    """A lower bound (side -1) or an upper one (side 1) on each log plus a way on. NaN or -inf if it is impossible."""
    terms = logs + side * error * (np.abs(logs) + 1)
    if error:  # so that no sum overflows to the wrong side
        terms = np.maximum(terms, -CAP) if side > 0 else np.minimum(terms, CAP)
    sums = terms + onward
    bounds: Floats = sums + side * error * np.abs(sums)
    return bounds


@slow_stand_in
def sweep(network: Network, logs: Floats, error: float, bounds: Floats) -> None:
    """Raise each node's two `bounds` to a lower and an upper bound on the log of its best way on to the sink."""
    for level in reversed(network.levels):
        sources, targets = network.sources[level], network.targets[level]
        for side, column in (-1, bounds[:, 0]), (1, bounds[:, 1]):
            np.fmax.at(column, sources, through(logs[level], column[targets], error, side))


def walk(network: Network, logs: Floats, error: float, bounds: Floats, reached: Flags, kept: Flags) -> None:
    """From the nodes that are `reached`, keep each edge whose upper bound is at least its node's lower one."""
    may_be_best = through(logs, bounds[network.targets, 1], error, 1) >= bounds[network.sources, 0]
    for level in network.levels:
        taken = level[may_be_best[level] & reached[network.sources[level]]]
        kept[taken] = reached[network.targets[taken]] = True


@slow_stand_in
def add_up(network: Network, weights: Floats, onward: Floats) -> None:
    """Add each edge's weight, times its target's sum, to its source's sum. Both arrays are wide (see numpy_sums.py)."""
    for level in reversed(network.levels):
        nodes, firsts, counts = np.unique(network.sources[level], return_index=True, return_counts=True)
        terms, rests = weights[:, level], onward[:, network.targets[level]]
        exponents = terms[1] + rests[1]
        tops = np.maximum(np.maximum.reduceat(exponents, firsts), onward[1, nodes])
        sums = np.add.reduceat(scaled(terms[0] * rests[0], exponents - tops.repeat(counts)), firsts)
        onward[:, nodes] = normalised(sums + scaled(onward[0, nodes], onward[1, nodes] - tops), tops)
