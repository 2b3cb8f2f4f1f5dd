"""The float filter: discards moves that are proved to lie on no optimal path, and decides nothing else.

The proof is "The proof of the slack" in docs/exactness.md. Its steps are here as follows:

1. `bounding_costs` makes float costs that are close to the true ones, and gives β.
2. `BackwardSweep` works out a lower bound on the cost from each step and state to the end.
3, 4. `_Backtrace` follows the backtrace, the path that floats think best. Its *size* says how much rounding is in play.
5. `slack` is how far an optimal path's move can fall short of the best, and `walk` keeps the moves within it.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..arithmetic.table import LOG_ERROR, Table, nearest_float
from ..base.arrays import Floats, Ints, distinct, largest, quiet_floats, row_max
from ..kernels import kernel
from ..kernels.costs import CAP, Costs, below_best
from ..kernels.numpy_kernel import within
from ..kernels.sweep import BackwardSweep
from ..lattice.path_set import PathSet, Shapes
from ..lattice.trellis import Trellis

KEEP_ALL = 1e300
"""A slack above every finite sum of capped costs, which leaves impossible moves the only ones discarded."""

_LARGE_LOG = 1024
"""A row of exact logs whose best is larger than this in size is shifted before it is rounded. Any limit is sound."""

FLOOD_MOVES, FLOOD_LAYERS, FLOOD_WIDTH = 1 << 21, 8, 256
"""A flood has so many moves, in so many distinct layers, of so many moves on average. These affect only speed."""

_ROOM_FOR_CODES = 1 << 18
_NO_LAYERS = np.zeros(0, np.int64)

Keep = Callable[[Floats, int, int, Ints, Ints], tuple[int, int]]
"""A kernel's `walk`, or a loop like it, given all its arguments but `table`, `first`, `stop`, `codes` and `marks`."""


class Bounds(NamedTuple):
    """What the floats know about a problem in which some path is possible."""

    sweep: BackwardSweep
    backtrace: Ints  # the path that takes the cheapest float sum at each step
    slack: float


class _Backtrace:
    """Follows the cheapest float sums from the start, as far as it is asked to, and adds up the size on its way."""

    def __init__(self, trellis: Trellis) -> None:
        costs, self._term_error = bounding_costs(trellis)
        self.sweep = BackwardSweep(costs, bounding=True)
        self.path = np.zeros(costs.n_steps, np.int32)
        self.path[0] = first_state = self.sweep.first_sums.argmin()
        self.whole_cost = float(self.sweep.first_sums[first_state]) + self.sweep.floors  # infinite with no path
        # The size is S₁ + ΣH, and each H is a floor plus an onward cost. `extend` adds those of the later steps.
        self.size = self.whole_cost + float(self.sweep.first_column[first_state])
        self._stop = 1  # `path` is known before this step

    def extend(self, table: Floats, first: int, stop: int) -> None:
        """Follow the backtrace over these steps, unless that is done. The blocks must come in order."""
        if stop > self._stop:
            self.size += kernel.loops.follow(self.sweep.costs, table, first, stop, self.path, False)
            self._stop = stop

    def bounds(self, size: float) -> Bounds:
        return Bounds(self.sweep, self.path, slack(size, len(self.path), self._term_error))

    def finished(self) -> Bounds:
        for first, stop, table in self.sweep.blocks("following the best moves", self._stop):
            self.extend(table, first, stop)
        return self.bounds(self.size)


class _GuessFellShort(Exception):
    pass


class Flooded(Exception):
    """So many moves are kept that it is worth trying flood.py, which stores none."""


@quiet_floats
def candidates(trellis: Trellis, may_flood: bool = False) -> PathSet | None:
    """A path set that holds every optimal path and no impossible one, or None if no path is possible.

    The slack depends on the backtrace's size, which is known only at its end. A larger slack is safe too. So the walk
    goes along with it on a generous guess, which saves a pass over the table, and begins again if that falls short.
    If `may_flood`, it raises `Flooded` as soon as it has kept very many moves.
    """
    backtrace = _Backtrace(trellis)
    if backtrace.whole_cost == np.inf:
        return None
    guess = (32 + trellis.n_states) * backtrace.whole_cost  # the factor affects only speed

    def extend(table: Floats, first: int, stop: int) -> None:
        backtrace.extend(table, first, stop)
        if backtrace.size > guess:
            raise _GuessFellShort

    try:
        if backtrace.size <= guess:
            return walk(backtrace.bounds(guess), extend_backtrace=extend, may_flood=may_flood)
    except _GuessFellShort:
        pass
    return walk(backtrace.finished(), may_flood=may_flood)


@quiet_floats
def bounds_of(trellis: Trellis) -> Bounds | None:
    """None if no path is possible."""
    backtrace = _Backtrace(trellis)
    return None if backtrace.whole_cost == np.inf else backtrace.finished()


def slack(size: float, n_steps: int, term_error: float) -> float:
    """128u × size + 4nβ, for paths of n terms."""
    if size > CAP / 2:  # the backtrace may hold a capped cost
        return KEEP_ALL
    n_terms = 2 * n_steps + 1
    return 2.0**-46 * size + 4 * n_terms * term_error


def bounding_costs(trellis: Trellis) -> tuple[Costs, float]:
    """Costs that satisfy step 1 of the proof, and its β."""
    return costs_of(trellis, shifted_tables(trellis))


class ShiftedLogs(NamedTuple):
    """A table's logs in rows. All the terms of one kind at one step are in one row."""

    logs: Floats
    taken_off: dict[int, Fraction]  # what was subtracted from a row before it was rounded, where anything was
    error: float  # β, for costs measured from a row's best


def shifted_tables(trellis: Trellis) -> list[ShiftedLogs]:
    """Start, transition, likelihood and end."""
    return [_shifted_logs(table, width) for table, width in zip(trellis.tables, row_widths(trellis), strict=True)]


def row_widths(trellis: Trellis) -> list[int]:
    """For each of the trellis's tables, how many entries belong to one step."""
    n_states = trellis.n_states
    one_matrix = n_states * n_states if trellis.per_move else trellis.transition.keys.size
    return [n_states, one_matrix, trellis.n_columns, n_states]


def costs_of(trellis: Trellis, tables: list[ShiftedLogs]) -> tuple[Costs, float]:
    start, transition, likelihood, end = (table.logs for table in tables)
    # The kernels measure the likelihoods from the best in their row as they go.
    end_costs = end[0] if trellis.end is None else below_best(end[0])  # with no table, the logs are all 0
    costs = Costs.of(trellis, below_best(start[0]), below_best(transition), end_costs, likelihood)
    return costs, max(table.error for table in tables)


def _shifted_logs(table: Table, width: int) -> ShiftedLogs:
    logs = table.logs.reshape(-1, width)
    taken_off: dict[int, Fraction] = {}
    if table.is_log and table.palette is None:  # the floats are the logs themselves, so β need not grow with them
        return ShiftedLogs(logs, taken_off, LOG_ERROR)
    largest_top = abs(largest(logs)) if len(logs) == 1 else largest(np.abs(row_max(logs)))
    if largest_top <= _LARGE_LOG:
        return ShiftedLogs(logs, taken_off, LOG_ERROR * (largest_top + 1))
    tops = np.abs(row_max(logs))
    tops[tops == np.inf] = 0  # a row of zeros has no finite cost that could be off
    if table.is_log and largest(tops) > _LARGE_LOG:
        # Rounding -3.14e100 to a float would blur every step, so large rows are shifted first, exactly.
        logs, keys = logs.copy(), table.keys.reshape(-1, width)
        for row in np.flatnonzero(tops > _LARGE_LOG).tolist():
            entries = [table.entry(key) for key in keys[row].tolist()]
            top = taken_off[row] = max(entry for entry in entries if entry is not None)
            logs[row] = [nearest_float(None if entry is None else entry - top) for entry in entries]
            tops[row] = 0
    return ShiftedLogs(logs, taken_off, LOG_ERROR * (largest(tops) + 1))


def walk(
    bounds: Bounds,
    first_states: Ints | None = None,
    first_step: int = 0,
    extend_backtrace: Callable[[Floats, int, int], None] | None = None,
    may_flood: bool = False,
) -> PathSet:
    """Keep the moves within the slack of their state's cheapest, from these states on, or else from the start.

    The backtrace must hold one of them. The path set enters them all from the source, in the layer `first_step`.
    If the backtrace is not yet known, `extend_backtrace` is given each block of the table first.
    """
    costs, backtrace = bounds.sweep.costs, bounds.backtrace
    live = np.zeros(costs.n_states, np.int32)
    live[within(bounds.sweep.first_sums, bounds.slack) if first_states is None else first_states] = 1

    def keep(table: Floats, first: int, stop: int, codes: Ints, marks: Ints) -> tuple[int, int]:
        if extend_backtrace:
            extend_backtrace(table, first, stop)
        done: tuple[int, int] = kernel.loops.walk(
            costs, table, first, stop, backtrace, bounds.slack, live, codes, marks
        )
        return done

    return path_set_of(bounds, first_step, keep, lambda: live.nonzero()[0], may_flood)


def path_set_of(
    bounds: Bounds, first_step: int, keep: Keep, live_states: Callable[[], Ints], may_flood: bool = False
) -> PathSet:
    """The moves that a kernel's loop keeps. `live_states` tells which states it has reached so far."""
    sweep, costs = bounds.sweep, bounds.sweep.costs
    n_steps, n_states = costs.n_steps, costs.n_states
    known = Shapes(n_states)
    contested: list[Ints] = []
    shapes: list[Ints] = []
    first_states = live_states()
    if len(first_states) > 1:
        contested.append(np.array([first_step]))
        shapes.append(np.array([known.number(first_states)]))

    most_moves = costs.moves.most_in_a_layer
    codes = np.empty(most_moves + min(_ROOM_FOR_CODES, most_moves * n_steps) + 1, np.int64)
    for first, stop, table in sweep.blocks("discarding moves", first_step + 1):
        marks = np.empty((stop - first, 2), np.int64)
        layer = first
        while layer < stop:  # the kernel comes back early when `codes` is full
            layer, n_marks = keep(table[layer - first :], layer, stop, codes, marks)
            if n_marks:
                contested.append(marks[:n_marks, 0].copy())
                shapes.append(_numbered(known, codes, marks[:n_marks, 1]))
            if may_flood and _is_flood(known):
                raise Flooded

    last_states = live_states()
    if len(last_states) > 1:
        contested.append(np.array([n_steps]))
        shapes.append(np.array([known.number(last_states.astype(np.int64) * n_states)]))
    if not shapes:
        return PathSet(bounds.backtrace, _NO_LAYERS, _NO_LAYERS, [])
    return PathSet(bounds.backtrace, np.concatenate(contested), np.concatenate(shapes), known.layers)


def _is_flood(known: Shapes) -> bool:
    n_layers = len(known.layers)
    return n_layers >= FLOOD_LAYERS and known.n_moves > max(FLOOD_MOVES, FLOOD_WIDTH * n_layers)


def _numbered(known: Shapes, codes: Ints, ends: Ints) -> Ints:
    """The shape of each layer that the kernel marked. One that added no codes has the shape of the one before."""
    firsts = np.concatenate(([0], ends[:-1]))
    is_new = ends > firsts
    firsts, ends, places = firsts[is_new], ends[is_new], is_new.cumsum() - 1
    if known.n_states**2 < 64 < len(firsts):  # a layer's moves fit the bits of a number, which is quick to compare
        _, kinds = distinct(np.add.reduceat(1 << codes[: ends[-1]], firsts))
        examples = np.empty(kinds.max() + 1, np.intp)
        examples[kinds] = np.arange(len(kinds))
        firsts, ends, places = firsts[examples], ends[examples], kinds[places]
    data, size = codes[: ends.max()].tobytes(), codes.itemsize
    spans = zip((firsts * size).tolist(), (ends * size).tolist(), strict=True)
    shapes: Ints = np.array([known[data[first:end]] for first, end in spans])[places]
    return shapes
