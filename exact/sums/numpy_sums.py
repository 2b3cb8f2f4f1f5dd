"""The loops of the float sweep, in NumPy. c_sums.c has the same ones, and the same error bound holds for both.

A *wide* array has a row of mantissas and a row of whole binary exponents, both float64, so nothing in it underflows.
A mantissa is in [1/2, 1], or else it is 0 and its exponent is NOTHING.
"""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, row_max
from ..base.extensions import slow_stand_in
from ..kernels.costs import Costs

NOTHING = -(2.0**60)
LOG2_E = 1.4426950408889634

DROPPED = -400
"""A term that is this many binary places below a sum's largest may be left out of it."""

TRUSTED = 2.0**-300
"""A plain sum of terms that are at most 1 is kept if it is this large. Then what was dropped from it does not count."""


class MoveWeights(NamedTuple):
    """The weights of the moves in `MoveCosts.into`, or in its arcs if there is no matrix."""

    wide: Floats
    plain: Floats  # for a matrix, the same as ordinary floats, with 0 for any below 2^DROPPED
    cap: float  # larger finite costs are lowered to this, so that exponents stay whole


def wide_of(costs: Floats, cap: float) -> Floats:
    """e^-cost."""
    wide = np.empty((2, *costs.shape))
    mantissas, exponents = wide  # filled in place, as a matrix may be large
    np.multiply(np.minimum(costs, cap, out=mantissas), -LOG2_E, out=mantissas)
    mantissas -= np.ceil(mantissas, out=exponents)
    np.exp2(mantissas, out=mantissas)
    is_zero = costs == np.inf
    mantissas[is_zero], exponents[is_zero] = 0, NOTHING
    return wide


def scaled(mantissas: Floats, exponents: Floats, lowest: int = DROPPED) -> Floats:
    """As ordinary floats, for exponents of at most 0."""
    powers = np.maximum(exponents, lowest).astype(np.int32)
    plain: Floats = np.ldexp(mantissas, powers, out=np.zeros(mantissas.shape), where=exponents >= lowest)
    return plain


def normalised(values: Floats, exponents: Floats) -> Floats:
    mantissas, more = np.frexp(values)
    return np.array([mantissas, np.where(values == 0, NOTHING, exponents + more)])


@slow_stand_in
def sweep(
    costs: Costs, moves: MoveWeights, first: int, stop: int, carried: Floats, peaks: Floats, kept: Floats, entered: bool
) -> None:
    """Work out β, the sum of the ways on to the end from each state, for the steps from `stop` - 1 back to `first`.

    `carried` holds those of step `stop`, likelihoods included, or the end weights. It is left holding those of `first`.
    `peaks` gets what was taken off each step's log likelihoods. `kept`, unless it is empty, gets each step's sums,
    with the step's own likelihoods if `entered`.
    """
    logs = costs.logs_of_steps(first, stop)
    peaks[:] = np.ceil(row_max(logs))
    peaks[peaks == -np.inf] = 0
    likelihoods = wide_of(np.where(logs == -np.inf, np.inf, np.minimum(peaks[:, None] - logs, moves.cap)), moves.cap)
    column = carried
    for step in range(stop - 1, first - 1, -1):
        if step < costs.n_steps - 1:
            column = _over_matrix(costs, moves, step, column) if len(moves.plain) else _over_arcs(costs, moves, column)
        if len(kept) and not entered:
            kept[step - first] = column
        mantissas, exponents = costs.by_state(likelihoods[:, step - first])
        column = normalised(column[0] * mantissas, column[1] + exponents)
        if len(kept) and entered:
            kept[step - first] = column
    carried[:] = column


def _over_matrix(costs: Costs, moves: MoveWeights, step: int, onward: Floats) -> Floats:
    number = step if len(moves.plain) > 1 else 0
    top = onward[1].max()
    sums = scaled(onward[0], onward[1] - top) @ moves.plain[number]
    column = normalised(sums, top)
    if sums.min() < TRUSTED:
        again = np.flatnonzero(sums < TRUSTED)
        mantissas, exponents = moves.wide[:, number][:, :, again]
        exponents = exponents + onward[1][:, None]
        tops = exponents.max(axis=0)
        column[:, again] = normalised(scaled(mantissas * onward[0][:, None], exponents - tops).sum(axis=0), tops)
    return column


def _over_arcs(costs: Costs, moves: MoveWeights, onward: Floats) -> Floats:
    starts, targets = costs.moves.arc_starts, costs.moves.arc_targets
    counts = np.diff(starts)
    sources = np.flatnonzero(counts)
    exponents = moves.wide[1] + onward[1][targets]
    sums, tops = np.zeros((2, costs.n_states))
    tops[sources] = np.maximum.reduceat(exponents, starts[sources])
    terms = scaled(moves.wide[0] * onward[0][targets], exponents - tops.repeat(counts))
    sums[sources] = np.add.reduceat(terms, starts[sources])
    return normalised(sums, tops)


def marginals(alpha: Floats, beta: Floats, groups: Ints, table: Floats) -> float:
    """Fill each row of `table` with α × β, divided by its sum. Returns the least, over the rows, of the top exponent.

    `alpha` has its steps in reverse. `beta` may be empty. So may `groups`, which has each state's column of `table`.
    """
    mantissas, exponents = alpha[::-1, 0], alpha[::-1, 1]
    if len(beta):
        mantissas, exponents = mantissas * beta[:, 0], exponents + beta[:, 1]
    tops = row_max(exponents)
    products = scaled(mantissas, exponents - tops[:, None], lowest=-1022)
    products /= products.sum(axis=1, keepdims=True)
    if len(groups):
        for row, by_state in zip(table, products, strict=True):
            row[:] = np.bincount(groups, by_state, len(row))
    else:
        table[:] = products
    return float(tops.min())
