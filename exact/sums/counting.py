"""Expected counts of a trellis in floats. The proof is "Counts" in docs/sums-proof.md.

γ is the posterior of a state at a step, and ξ that of a move. The moves out of a state divide its γ among them:

    ξₜ(i, j) = γₜ(i) × a(i, j) × bβₜ₊₁(j) / Σₖ a(i, k) × bβₜ₊₁(k)
"""

import math
from typing import Literal

import numpy as np

from ..base.arrays import Array, Floats, Ints, quiet_floats, ranges, row_max
from ..kernels.costs import below_best
from ..lattice.trellis import Trellis
from .floats import LEAST_POSITIVE, NO_GROUPS, TINY, UNIT, Estimate, WideSweep, alphas, loops
from .numpy_sums import TRUSTED, scaled, wide_of

MovesCounted = Literal["as given", "by step", "none"]

_TERMS_AT_ONCE = 1 << 18
_DEEPEST = 1100  # binary places: the bound is claimed for sets of paths that weigh this much less than all


def no_counts(trellis: Trellis, moves: MovesCounted, zero: object) -> dict[str, Array]:
    """Zeros for each table. Those for the moves have a row for each matrix or step, and a column for each arc."""
    n_rows = {"none": 0, "by step": trellis.n_steps - 1, "as given": trellis.n_steps - 1 if trellis.per_move else 1}
    shapes: dict[str, int | tuple[int, ...]] = {
        "start": trellis.n_states,
        "transition": (n_rows[moves], trellis.arcs.count),
        "likelihood": trellis.likelihood.keys.shape,
        "end": trellis.n_states,
    }
    return {name: np.full(shape, zero, float if type(zero) is float else object) for name, shape in shapes.items()}


def add_states(trellis: Trellis, counts: dict[str, Array], first: int, gamma: Array) -> None:
    """Count what the states use, at the steps from `first` on."""
    steps, states = np.arange(first, first + len(gamma)), np.arange(trellis.n_states)
    cells = trellis.rows_of(steps).astype(np.intp)[:, None] * trellis.n_columns + trellis.columns_of(states)
    np.add.at(counts["likelihood"].reshape(-1), cells.ravel(), gamma.ravel())
    if first == 0:
        counts["start"][:] = gamma[0]
    if steps[-1] == trellis.n_steps - 1:
        counts["end"][:] = gamma[-1]


@quiet_floats
def counts(trellis: Trellis, moves: MovesCounted) -> dict[str, Estimate]:
    """Some path must be possible."""
    backward, found = WideSweep(trellis), no_counts(trellis, moves, 0.0)
    counter = _MoveCounter(trellis, backward, found["transition"]) if found["transition"].size else None
    last, least_top = np.empty((0, trellis.n_states)), math.inf  # `last` is γ of the step before the block
    for first, alpha, onward in alphas(WideSweep(trellis.mirrored()), backward):
        gamma = np.empty((len(alpha), trellis.n_states))
        least_top = min(least_top, loops().marginals(alpha, onward, NO_GROUPS, gamma))
        np.maximum(gamma, LEAST_POSITIVE * (alpha[::-1, 0] * onward[:, 0] > 0), out=gamma)
        add_states(trellis, found, first, gamma)
        if counter:
            counter.add(first - len(last), np.concatenate([last, gamma[:-1]]), onward[1 - len(last) :])
        last = gamma[-1:]
    n_added = trellis.n_steps * (1 if trellis.columns is None else trellis.n_states)
    error = 6 * backward.error(least_top - _DEEPEST) + 2 * n_added * UNIT
    return {name: Estimate(table, error, trellis.n_steps * TINY) for name, table in found.items()}


class _MoveCounter:
    """Adds ξ into a table with a row for each step, or with one row for all."""

    def __init__(self, trellis: Trellis, sweep: WideSweep, table: Floats) -> None:
        arcs, self._table = trellis.arcs, table
        self._n_states, self._per_move = trellis.n_states, trellis.per_move
        is_one_matrix = len(sweep.moves.plain) == len(table) == 1
        self._into = sweep.moves.plain[0] if is_one_matrix else None  # as [target][source]

        costs = below_best(sweep.shifted[1].logs)[:, : arcs.count]
        matrices, self._arcs = np.nonzero(costs < np.inf)  # the possible moves, by matrix and then by source
        self._weights, self._targets = wide_of(costs[matrices, self._arcs], sweep.moves.cap), arcs.targets[self._arcs]
        self._n_exits = np.bincount(matrices * arcs.n_states + arcs.sources[self._arcs])
        self._firsts = self._n_exits.cumsum() - self._n_exits

    def add(self, first: int, gamma: Floats, onward: Floats) -> None:
        """`gamma` is of the steps from `first` on, and `onward` is the wide bβ of the step after each."""
        if self._into is not None:
            plain = scaled(onward[:, 0], onward[:, 1] - row_max(onward[:, 1])[:, None])
            beta = plain @ self._into
            is_trusted = beta >= TRUSTED
            self._table[0] += (np.where(is_trusted, gamma / beta, 0).T @ plain * self._into.T).ravel()
            gamma = np.where(is_trusted, 0, gamma)
        rows, sources = np.nonzero(gamma)
        exits = sources + (first + rows) * self._n_states if self._per_move else sources
        n_pieces = -(-int(self._n_exits[exits].sum()) // _TERMS_AT_ONCE)
        for piece in np.array_split(np.arange(len(rows)), min(n_pieces, len(rows))) if n_pieces else []:
            self._add_term_by_term(first, rows[piece], exits[piece], gamma[rows[piece], sources[piece]], onward)

    def _add_term_by_term(self, first: int, rows: Ints, exits: Ints, gamma: Floats, onward: Floats) -> None:
        """For some states, each at one row of `onward`. Each state's terms are measured from its own largest."""
        sizes = self._n_exits[exits]
        moves, starts, rows = ranges(self._firsts[exits], sizes), sizes.cumsum() - sizes, rows.repeat(sizes)
        entered = rows * 2 * self._n_states + self._targets[moves]
        exponents = self._weights[1, moves] + onward.take(entered + self._n_states)
        exponents -= np.maximum.reduceat(exponents, starts).repeat(sizes)
        terms = scaled(self._weights[0, moves] * onward.take(entered), exponents)
        terms *= (gamma / np.add.reduceat(terms, starts)).repeat(sizes)
        if len(self._table) == 1:
            self._table[0] += np.bincount(self._arcs[moves], terms, self._table.shape[1])
        else:
            self._table[first + rows, self._arcs[moves]] = terms
