"""Viterbi in float64 logs with ordinary rounding, as anyone would write it. It is cross-checked, never trusted."""

import numpy as np

from ..base.arrays import Floats, Ints, quiet_floats
from ..kernels.costs import Costs
from ..kernels.sweep import BackwardSweep
from ..lattice.ties import TieRule
from ..lattice.trellis import Trellis


@quiet_floats
def sweep_of(trellis: Trellis) -> BackwardSweep:
    start, transition, likelihood, end = (table.logs for table in trellis.tables)
    return BackwardSweep(Costs.of(trellis, -start, -transition, -end, likelihood), bounding=False)


@quiet_floats
def scores(sweep: BackwardSweep, layer: int, source: int) -> Floats:
    """The log probability that the solver gives each way on from `source`, by target, when it chooses in a layer."""
    if layer == 0:
        move_costs = sweep.costs.start
    else:
        move_costs = np.full(sweep.costs.n_states, np.inf)
        targets, listed_costs = sweep.costs.moves.exits(layer, source)
        move_costs[targets] = listed_costs
    logs: Floats = -(move_costs + sweep.column(layer))
    return logs


@quiet_floats
def solve(trellis: Trellis, rule: TieRule) -> Ints:
    """The best path by floats. Where floats are equal the rule decides."""
    if rule.from_end:
        return solve(trellis.mirrored(), rule._replace(from_end=False))[::-1]
    return path_of(sweep_of(trellis), rule)


def path_of(sweep: BackwardSweep, rule: TieRule) -> Ints:
    """For a rule that compares from the first step."""
    first_scores = scores(sweep, 0, 0)
    if rule.greatest_first:
        first_state = len(first_scores) - 1 - first_scores[::-1].argmax()
    else:
        first_state = first_scores.argmax()
    return sweep.follow(int(first_state), rule.greatest_later)[0]
