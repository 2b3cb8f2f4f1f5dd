"""Whether a correct float decoder could have returned a path. docs/rounding.md has the test, its terms and its proof.

The test is written for a decoder that sweeps from the last step. One that sweeps from the first is its mirror image.
`_passes_in_integers` is the test itself. The kernels' `detours` loop does the same in floats, once leaning against the
path and once towards it, and settles the verdict wherever the two agree.
"""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from ..arithmetic.table import LOG_ERROR, ScaledLogs
from ..base.arrays import Floats, Ints, quiet_floats, row_max
from ..base.progress import advance, tracked
from ..kernels import kernel
from ..kernels.costs import CAP, AllowanceTerms, Costs, Detours
from ..lattice.trellis import Trellis

ROUNDINGS = Fraction(25, 8)
"""c: the three roundings of a move, with room for products of errors."""

OWN_ROUNDING = 1 + 2.0**-18
"""Covers the float64 sums, of at most 2^29 numbers of one sign, that make up the allowance of a list or a graph."""

_DIGITS = 60
_BENEFIT_OF_DOUBT = 10 ** (_DIGITS - 40)
"""The integers' own errors add up to less than this, 10^-40 nats, in any problem that can be stored."""

_AGAINST, _TOWARDS = 1, -1


@quiet_floats
def could_return(trellis: Trellis, path: Ints, unit: Fraction, forwards: bool) -> bool:
    """For a possible path, and a decoder that sweeps in this direction in a type with this unit roundoff."""
    if forwards:
        trellis, path = trellis.mirrored(), path[::-1]
    if _could_overflow(trellis):
        return _passes_in_integers(trellis, path, unit, first_layer=0)
    # The hopeful sweep is lazy: it only catches up with the wary one when that finds fault with a layer.
    wary, hopeful = (_leaning_margins(trellis, path, unit, lean) for lean in (_AGAINST, _TOWARDS))
    hopeful_layer = trellis.n_steps + 1  # it has passed the layers from this one on
    first_doubtful = None
    for first_layer, margins in wary:
        if margins.min() < 0:
            while hopeful_layer > first_layer:
                hopeful_layer, hopeful_margins = next(hopeful)
                if hopeful_margins.min() < 0:
                    return False
            first_doubtful = first_layer + int(np.argmax(margins < 0))
    return first_doubtful is None or _passes_in_integers(trellis, path, unit, first_doubtful)


@quiet_floats
def must_return(trellis: Trellis, path: Ints, unit: Fraction, forwards: bool) -> bool:
    """Whether `could_return` is proved false for every other path. This is its test with the shifts reversed."""
    if forwards:
        trellis, path = trellis.mirrored(), path[::-1]
    if _could_overflow(trellis):
        return False
    work = _detours(trellis, path, unit, _AGAINST, favour=-1)
    return all(margins.min() > 0 for _, margins in _margins(work))


@quiet_floats
def allowances(trellis: Trellis, path: Ints, unit: Fraction, forwards: bool) -> Floats:
    """What the test allows a possible path's move in each of the T+1 layers, in nats. For display only."""
    if forwards:
        return allowances(trellis.mirrored(), path[::-1], unit, forwards=False)[::-1]
    work = _detours(trellis, path, unit, lean=0)
    for _ in _margins(work):
        pass
    return np.nan_to_num(work.allowed, nan=np.inf)


def _could_overflow(trellis: Trellis) -> bool:
    """Whether some log is so large that the float test's own sums might overflow."""
    for table in trellis.tables:
        if table.is_log:
            logs = table.logs
            lowest = logs.min()
            if lowest == -np.inf:
                lowest = logs.min(where=logs > -np.inf, initial=0)
            if max(logs.max(), -lowest) > CAP:
                return True
    return False


def _detours(trellis: Trellis, path: Ints, unit: Fraction, lean: int, favour: int = 1) -> Detours:
    """The float test. To lean, it takes off or adds the most that its own arithmetic can be wrong by.

    With a `favour` of -1, the allowance goes to the path's rivals instead.
    """
    u = float(unit)
    allowance = AllowanceTerms(
        unit=u,
        for_sums=float(ROUNDINGS) * u * (favour - lean * 2.0**-18),
        for_terms=favour * 2 * u - lean * (LOG_ERROR + 8 * 2.0**-53),
        doubt=lean * 2.5 * 2.0**-53,
    )
    start, transition, likelihood, end = (table.logs for table in trellis.tables)

    def raised(logs: Floats) -> Floats:
        return np.where(logs == -np.inf, np.inf, allowance.of_terms(logs) - logs)

    sizes = Costs.of(trellis, np.maximum(-start, 0), np.maximum(-transition, 0), np.maximum(-end, 0), likelihood)
    rivals = Costs.of(trellis, raised(start), raised(transition), raised(end), likelihood)

    n_steps, path = trellis.n_steps, np.ascontiguousarray(path, np.int32)
    own_moves, peaks, margins, allowed = np.empty((4, n_steps + 1))
    places = trellis.arcs.find(path[:-1], path[1:])
    if trellis.per_move:
        matrices = transition.reshape(n_steps - 1, trellis.arcs.count)
        own_moves[1:-1] = -matrices[np.arange(n_steps - 1), places]
        peaks[1:-1] = np.maximum(row_max(matrices), 0)
    else:
        own_moves[1:-1] = (-transition).take(places)
        peaks[1:-1] = transition.max(initial=0)
    own_moves[0], own_moves[-1] = -start[path[0]], -end[path[-1]]
    peaks[0], peaks[-1] = start.max(initial=0), end.max(initial=0)
    return Detours(sizes, rivals, allowance, path, own_moves, peaks, np.empty((2, trellis.n_states)), margins, allowed)


def _leaning_margins(trellis: Trellis, path: Ints, unit: Fraction, lean: int) -> Iterator[tuple[int, Floats]]:
    """A generator, so that nothing is laid out until the first block is asked for."""
    yield from _margins(_detours(trellis, path, unit, lean))


def _margins(work: Detours) -> Iterator[tuple[int, Floats]]:
    """(first layer, margins) for blocks of layers, from the last back. They start small, as most paths fail soon."""
    n_steps, gained = len(work.path), 0.0
    stop, length = n_steps, 16
    while stop > 0:
        advance("testing for rounding", n_steps - stop, n_steps)
        length = min(4 * length, kernel.block_length(work.rivals))
        first = max(stop - length, 0)
        gained = kernel.loops.detours(work, first, stop, gained)
        yield first + 1, work.margins[first + 1 : stop + 1]
        stop = first

    # The moves from the source, which has no likelihood.
    allowance, state = work.allowance, work.path[0]
    sizes, deficits = work.carried
    size = (work.sizes.start + sizes).min()
    for_sums = allowance.of_sums(size, gained + work.peaks[0] + 8 * allowance.unit, n_steps + 1)
    work.allowed[0] = for_sums + allowance.of_terms(work.own_moves[0])
    detour = np.delete(work.rivals.start + deficits, state).min(initial=np.inf)
    if detour < np.inf:
        detour += for_sums - (work.own_moves[0] - work.allowed[0]) - allowance.doubt * abs(detour)
    yield 0, np.array([detour])


def _passes_in_integers(trellis: Trellis, path: Ints, unit: Fraction, first_layer: int) -> bool:
    """The test in the layers from `first_layer` on, with costs in units of 10^-60 nats."""
    one, n_steps = 10**_DIGITS, trellis.n_steps
    scaled = {table: ScaledLogs(table, _DIGITS) for table in trellis.tables}

    def times(factor: Fraction, number: int) -> int:
        return number * factor.numerator // factor.denominator

    def of_terms(cost: int) -> int:
        return times(unit, 2 * (abs(cost) + one))

    def likelihood_costs(step: int) -> dict[int, int]:
        """By column, for those that some state reads, without the zeros."""
        row = trellis.row(step)
        columns = trellis.columns_read[trellis.likelihood.logs[row, trellis.columns_read] > -math.inf]
        logs = scaled[trellis.likelihood].of(trellis.likelihood.keys[row, columns])
        return dict(zip(columns.tolist(), (-logs).tolist(), strict=True))

    def possible_moves(layer: int) -> list[tuple[int, int, int]]:
        """(source, target, cost)."""
        sources, targets = trellis.listed_moves(layer)
        table, keys = trellis.move_keys(layer, sources, targets)
        possible = table.rearranged(keys).logs > -math.inf
        costs = -scaled[table].of(keys[possible])
        return list(zip(sources[possible].tolist(), targets[possible].tolist(), costs.tolist(), strict=True))

    states = [0, *path.tolist(), 0]  # with the source and the sink: layer t goes from states[t] to states[t + 1]
    columns = trellis.columns_of(np.arange(trellis.n_states)).tolist()
    sizes, deficits, gained = {0: 0}, {0: 0}, 0  # by target, for those that have a way on
    moves: list[tuple[int, int, int]] = []
    for layer in tracked("testing for rounding", range(n_steps, first_layer - 1, -1)):
        if trellis.per_move or layer in (0, n_steps - 1, n_steps):  # else they are those of the layer just done
            moves = possible_moves(layer)
        own_move = 0
        new_sizes: dict[int, int] = {}
        new_deficits: dict[int, int] = {}
        for source, target, cost in moves:
            if target in sizes:
                size, deficit = max(cost, 0) + sizes[target], cost + of_terms(cost) + deficits[target]
                new_sizes[source] = min(size, new_sizes.get(source, size))
                if (source, target) == (states[layer], states[layer + 1]):
                    own_move = cost - of_terms(cost)
                else:
                    new_deficits[source] = min(deficit, new_deficits.get(source, deficit))

        by_column = likelihood_costs(layer - 1) if layer else {}
        gained += max(0, -min(cost for _, _, cost in moves)) + max(0, -min(by_column.values(), default=0))
        gained += times(unit, 8 * one)
        growth = min(Fraction(2), 1 + 5 * (n_steps + 1 - layer) * unit)
        sizes, raised, lowered = {}, {}, {}
        for state, size in new_sizes.items():
            if layer and columns[state] not in by_column:
                continue
            cost = by_column[columns[state]] if layer else 0
            sizes[state] = size + max(cost, 0)
            allowed = times(ROUNDINGS * unit, times(growth, sizes[state] + gained) + one)
            if layer:
                allowed += of_terms(cost)
            raised[state], lowered[state] = cost + allowed, cost - allowed
        own = own_move + lowered[states[layer]]
        deficits = {state: deficit + raised[state] - own for state, deficit in new_deficits.items() if state in sizes}
        if deficits.get(states[layer], 0) < -_BENEFIT_OF_DOUBT:
            return False
        deficits[states[layer]] = 0
    return True
