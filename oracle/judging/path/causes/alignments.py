"""Faults of CTC forced aligners. The lattice is that of exact/lattice/ctc.py: token n is state 2n+1."""

from dataclasses import replace

import numpy as np

from hmm_verify.exact.base.arrays import Array, Ints
from hmm_verify.exact.best import filtered
from hmm_verify.exact.lattice.optima import Optima
from hmm_verify.exact.lattice.trellis import Trellis

from ...faults.misreadings import with_logs
from .replay import Replay
from .suspect import Suspect


def spelling_path(lattice: Trellis, labels: Ints) -> Ints | None:
    """A path through some other lattice that reads these labels. All such paths weigh the same."""
    distinct, rows = np.unique(labels, return_inverse=True)
    only_that_label = np.where(distinct[:, None] == np.arange(lattice.n_columns), 0.0, -np.inf)
    found = filtered.solve(replace(with_logs(lattice, likelihood=only_that_label), observations=rows))
    return found.some_path if isinstance(found, Optima) else None


def advance_ties_with_skip(suspect: Suspect) -> bool:
    """It needs exact ties, so the sums are those of the solver's own float type."""
    return any(_stays_on_ties(suspect.model, suspect.path, float_type) for float_type in ("float32", "float64"))


def _stays_on_ties(model: Replay, path: Ints, float_type: str) -> bool:
    """Whether the path comes of advancing or skipping only where that is strictly the best, and a tie was hit."""
    arcs, n_states = model.trellis.arcs, model.trellis.n_states
    skip_logs = np.full(n_states, -np.inf, float_type)
    skip_logs[arcs.targets[arcs.targets == arcs.sources + 2]] = 0
    padded = np.full(n_states + 2, -np.inf, float_type)
    stay, advance = padded[2:], padded[1:-1]
    columns = model.trellis.columns_of(np.arange(n_states))

    def likelihoods(step: int) -> Array:
        row: Array = model.logs["likelihood"][model.trellis.row(step)].astype(float_type)
        return row.take(columns)

    stay[:] = model.logs["start"].astype(float_type) + likelihoods(0)
    has_hit_tie = False
    for step in range(1, len(path)):
        skip = padded[:-2] + skip_logs
        moved = np.maximum(advance, skip)
        is_better, is_tie = moved > stay, advance == skip
        state = source = int(path[step])
        if is_better[state] and not is_tie[state]:
            source -= 1 if advance[state] > skip[state] else 2
        if source != path[step - 1]:
            return False
        has_hit_tie = has_hit_tie or bool((is_better & is_tie).any())
        moved[is_tie] = -np.inf
        stay[:] = np.maximum(stay, moved) + likelihoods(step)
    return has_hit_tie and path[-1] >= n_states - 2 and bool(stay[path[-1]] == stay[-2:].max())
