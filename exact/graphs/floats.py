"""A graph's best paths in float64 logs with ordinary rounding. They are cross-checked, never trusted."""

import numpy as np

from ..base.arrays import Ints, quiet_floats
from ..lattice.ties import TieRule
from .best import GraphOptima
from .graph import Graph
from .listing import Listing
from .losses import EdgeLosses


@quiet_floats
def solve(graph: Graph, rule: TieRule) -> Ints | None:
    """Where floats are equal the rule decides. None if no path has a finite sum."""
    network = graph.network.mirrored if rule.from_end else graph.network
    best = network.best_part(network.by_place(graph.logs))
    return None if best is None else GraphOptima(best.mirrored if rule.from_end else best).path(rule)


@quiet_floats
def best_paths(graph: Graph, count: int, rule: TieRule) -> list[Ints]:
    network = graph.network.mirrored if rule.from_end else graph.network
    logs = network.by_place(graph.logs)
    possible = network.trimmed(np.isfinite(EdgeLosses.of_logs(network, logs, network.longest(logs)).values))
    if possible is None:
        return []
    logs = possible.by_place(graph.logs)
    paths = Listing(EdgeLosses.of_logs(possible, logs, possible.longest(logs)), rule).paths(count)
    return [path[::-1] if rule.from_end else path for path in paths]
