"""A graph's best paths in float64 logs with ordinary rounding. They are cross-checked, never trusted."""

import numpy as np

from ..base.arrays import Ints, quiet_floats
from ..lattice.ties import TieRule
from .best import GraphOptima
from .graph import Graph
from .listing import EdgeChoices
from .losses import EdgeLosses


@quiet_floats
def solve(graph: Graph, rule: TieRule) -> Ints | None:
    """Where floats are equal the rule decides. None if no path has a finite sum."""
    network = graph.network.facing(rule)
    best = network.best_part(network.by_place(graph.logs))
    return None if best is None else GraphOptima(best.facing(rule)).path(rule)


@quiet_floats
def best_paths(graph: Graph, count: int, rule: TieRule) -> list[Ints]:
    network = graph.network.facing(rule)
    possible = network.trimmed(np.isfinite(EdgeLosses.of_floats(network, network.by_place(graph.logs)).values))
    if possible is None:
        return []
    return list(EdgeChoices(EdgeLosses.of_floats(possible, possible.by_place(graph.logs)), rule).paths(count))
