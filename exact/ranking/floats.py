"""The k best paths in float64 logs with ordinary rounding. It is cross-checked, never trusted."""

import numpy as np

from ..base.arrays import Ints, quiet_floats
from ..best.floats import sweep_of
from ..kernels.numpy_margins import Exits, exits_of
from ..lattice.ties import TieRule
from ..lattice.trellis import Trellis


@quiet_floats
def best_paths(trellis: Trellis, count: int, rule: TieRule) -> list[Ints]:
    """A beam search that keeps the beginnings with the best ways on. Where floats are equal the rule decides."""
    if rule.from_end:
        return [path[::-1] for path in best_paths(trellis.mirrored(), count, rule._replace(from_end=False))]
    sweep, n_states = sweep_of(trellis), trellis.n_states
    states: Ints = np.zeros(1, np.int64)  # the beam is kept in the rule's order
    excess, history = np.zeros(1), []
    for first, _, table in sweep.blocks("following the best moves"):
        for step, onward in enumerate(table, first):
            if step == 0:
                exits = Exits.of(np.array([n_states]), np.arange(n_states), sweep.costs.start + onward)
            else:
                exits = exits_of(sweep.costs.moves, step, states, onward)
            totals = excess[exits.owners] + (exits.sums - exits.least)
            moves = np.flatnonzero(np.isfinite(totals))
            if not len(moves):
                return []
            if rule.prefers_greatest(step):
                moves = moves[np.lexsort((-moves, exits.owners[moves]))]
            moves = moves[np.sort(totals[moves].argsort(kind="stable")[:count])]
            states, excess = exits.targets[moves], totals[moves]
            history.append((states.astype(np.int32), exits.owners[moves].astype(np.int32)))

    entries = excess.argsort(kind="stable")
    paths = np.empty((len(entries), trellis.n_steps), np.int32)
    for step, (entered, origins) in reversed(list(enumerate(history))):
        paths[:, step], entries = entered[entries], origins[entries]
    return list(paths)
