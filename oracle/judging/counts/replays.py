"""The counts that known faults of a backward pass give, as `sums` lays them out. They are hints, so floats will do."""

from collections.abc import Iterator

import numpy as np

from hmm_verify.exact.base.arrays import Floats, Ints
from hmm_verify.exact.lattice.trellis import Trellis
from hmm_verify.exact.sums.counting import add_states, no_counts
from hmm_verify.exact.sums.path_sums import PathSums

from ...model.counted import Tables
from ..path.solving import solve_path
from ..sums.replays import StepReplays
from .solving import Counts, PairPosteriors

MOST_PAIRS = 10**7
"""Faults are replayed only on problems with at most this many steps × moves."""


def replays(member: Counts) -> Iterator[tuple[str, Tables]]:
    """A fault that has variants gives each of them, in the same order for any problem."""
    problem = member.problem
    trellis, true = problem.trellis, member.rough
    by_step = isinstance(member, PairPosteriors)
    by_state, of_sums = PathSums(trellis), StepReplays(problem)
    gamma, filtering = by_state.marginals(smoothed=True), by_state.marginals(smoothed=False)
    assert gamma is not None and filtering is not None

    def with_states(gamma: Floats) -> Tables:
        counts = no_counts(trellis, "none", 0.0)
        add_states(trellis, counts, 0, gamma)
        return {**counts, "transition": true["transition"]}

    if true["transition"].size and trellis.n_steps > 1:
        pairs = PathSums(trellis, by_step=True).rough_counts["transition"].table
        for name, faulty in _faulty_pairs(trellis, gamma, pairs):
            is_summed = len(true["transition"]) == 1
            yield name, {**true, "transition": faulty.sum(axis=0, keepdims=True) if is_summed else faulty}
    yield "emission-late", {**true, "likelihood": with_states(np.vstack([0 * gamma[:1], gamma[:-1]]))["likelihood"]}
    for cells in _overwritten(trellis, gamma):
        yield "overwritten", {**true, "likelihood": cells}
    yield "one-added", {name: table + 1 for name, table in true.items()}
    yield "one-added", {name: np.where(table > 0, table, 1) for name, table in true.items()}
    yield "filtering", with_states(filtering)
    if not by_step:
        uses = member.tables.uses(solve_path(problem).path)
        yield "best-path", {name: table.astype(np.float64) for name, table in uses.items()}
    for name, changed in of_sums.misread():
        sums = PathSums(changed, by_column=not problem.labels_are_states, by_step=by_step)
        if not sums.is_zero:
            found = {key: estimate.table for key, estimate in sums.rough_counts.items()}
            found["likelihood"] = found["likelihood"][: len(true["likelihood"])]  # a misreading may add a row
            yield name, {key: found[key] if found[key].shape == table.shape else table for key, table in true.items()}
    for name, replay in of_sums.misread_backward():
        yield name, with_states(replay.posteriors)


def _faulty_pairs(trellis: Trellis, gamma: Floats, pairs: Floats) -> Iterator[tuple[str, Floats]]:
    """In place of ξ, with a row for each step and a column for each arc."""
    sources, targets = trellis.arcs.sources, trellis.arcs.targets
    yield "pair-product", gamma[:-1, sources] * gamma[1:, targets]
    for step in 0, -1:
        without = pairs.copy()
        without[step] = 0
        yield "move-left-out", without
    logs = trellis.by_step(trellis.likelihood.logs)[:, trellis.columns_of(targets)]
    for name, used in ("emission-late", logs[:-1]), ("emission-left-out", 0):
        faulty = np.where(pairs > 0, pairs * np.exp(used - logs[1:]), 0)
        yield name, faulty
        yield name, faulty / faulty.sum(axis=1, keepdims=True)


def _overwritten(trellis: Trellis, gamma: Floats) -> Iterator[Floats]:
    """Where several states or steps read one entry, the last of them or the first is kept. The blank may be spared."""
    columns: Ints = trellis.columns_of(np.arange(trellis.n_states))
    cells = trellis.rows_of(np.arange(trellis.n_steps)).astype(np.intp)[:, None] * trellis.n_columns + columns
    for is_spared in np.zeros(len(columns), bool), columns == columns[0]:
        for order in slice(None), slice(None, None, -1):
            counts = np.zeros(trellis.likelihood.keys.size)
            counts[cells[:, ~is_spared].ravel()[order]] = gamma[:, ~is_spared].ravel()[order]
            np.add.at(counts, cells[:, is_spared], gamma[:, is_spared])
            yield counts.reshape(trellis.likelihood.keys.shape)
