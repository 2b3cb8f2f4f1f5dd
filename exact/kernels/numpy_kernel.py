"""The float loops, on NumPy. The C kernel has the same functions with the same results, and this file describes both.

`onward[t][i]` is the least cost of being in state i at step t and going on to the end. Each loop works on the steps
from `first` up to `stop`, and its `table` holds `onward` from step `first` on.
"""

from bisect import bisect_left

import numpy as np

from ..base.arrays import Array, Flags, Floats, Ints
from ..base.extensions import slow_stand_in
from .costs import FLOOR_EVERY, SHRINK, Costs, Detours, MoveCosts, below_best
from .numpy_margins import Exits, exits_of
from .numpy_margins import beam as beam
from .numpy_margins import walk_within as walk_within

# These two affect speed, and never a result.
_FEWEST_STATES_TO_SKIP = 160
_MOST_PROMISING = 24


def cheapest_moves(moves: MoveCosts, layer: int, onward: Floats) -> Floats:
    """For each state, the least float sum of a move's cost and its target's `onward`.

    Some sums are skipped, which changes no result: see "Skipping moves" in docs/exactness.md.
    """
    if not len(moves.arc_starts):
        return _cheapest_dense(moves, layer, onward)
    best = _cheapest_arcs(moves, onward)
    if len(moves.into):
        unsettled = best > moves.least_masked + onward.min()
        best[unsettled] = _cheapest_into(moves.matrix(layer)[:, unsettled], onward)
    return best


def _cheapest_dense(moves: MoveCosts, layer: int, onward: Floats) -> Floats:
    into = moves.matrix(layer)
    if len(onward) < _FEWEST_STATES_TO_SKIP:
        return _cheapest_into(into, onward)
    promising = onward.argpartition(_MOST_PROMISING)[:_MOST_PROMISING]
    best = _cheapest_into(into[promising], onward[promising])
    is_useful = moves.least + onward < best.max()
    is_useful[promising] = False
    if is_useful.any():
        np.minimum(best, _cheapest_into(into[is_useful], onward[is_useful]), out=best)
    return best


def _cheapest_into(into: Floats, onward: Floats) -> Floats:
    """`into` has a row for each of some targets, and a column for each of some sources."""
    best: Floats = np.minimum.reduce(into + onward[:, None])
    return best


def _cheapest_arcs(moves: MoveCosts, onward: Floats) -> Floats:
    firsts, stops = moves.arc_starts[:-1], moves.arc_starts[1:]
    has_arcs = firsts < stops
    best = np.full(len(onward), np.inf)
    best[has_arcs] = np.minimum.reduceat(moves.arc_costs + onward[moves.arc_targets], firsts[has_arcs])
    return best


@slow_stand_in
def sweep(costs: Costs, table: Floats, first: int, stop: int, bounding: bool) -> float:
    """Fill `table` from step stop-1 down to first. Unless `stop` is T, it has one more row, which is already filled.

    A bounding sweep shrinks each column, and now and then takes off its least entry, its floor. It returns the sum of
    the floors.
    """
    logs = costs.logs_of_steps(first, stop)
    table[: stop - first] = costs.by_state(below_best(logs) if bounding else -logs)
    floors, last_step = 0.0, costs.n_steps - 1
    for step in range(stop - 1, first - 1, -1):
        column = table[step - first]
        if step == last_step:
            column += costs.end
        else:
            column += cheapest_moves(costs.moves, step + 1, table[step - first + 1])
        if bounding:
            column *= SHRINK
        if bounding and step % FLOOR_EVERY == 0:
            floor = column[column.argmin()]
            if floor < np.inf:
                column -= floor
                floors += floor
    return float(floors)


@slow_stand_in
def follow(costs: Costs, table: Floats, first: int, stop: int, path: Ints, greatest: bool) -> float:
    """Extend `path` over these steps by the cheapest move: to the least target if several are, or to the greatest.

    Returns the sum of `onward` along those steps.
    """
    state = path[first - 1]
    for step in range(first, stop):
        path[step] = state = _cheapest_target(costs.moves, step, state, table[step - first], greatest)
    return float(table[np.arange(stop - first), path[first:stop]].sum())


def _cheapest_target(moves: MoveCosts, layer: int, source: int, onward: Floats, greatest: bool) -> int:
    if len(moves.into):
        return _place_of_least(moves.matrix(layer)[:, source] + onward, greatest)
    targets, move_costs = moves.exits(layer, source)
    sums = move_costs + onward[targets]
    if sums.min(initial=np.inf) == np.inf:  # every state is as bad as any other
        return len(onward) - 1 if greatest else 0
    return int(targets[_place_of_least(sums, greatest)])


def _place_of_least(sums: Floats, last: bool) -> int:
    return len(sums) - 1 - int(sums[::-1].argmin()) if last else int(sums.argmin())


def walk(
    costs: Costs, table: Floats, first: int, stop: int, path: Ints, slack: float, live: Ints, codes: Ints, marks: Ints
) -> tuple[int, int]:
    """Keep, in these layers, each move from a live state that is within `slack` of that state's cheapest.

    `path` is the backtrace, from `follow`, which is always kept. `live` holds a 0 or 1 for each state, and is updated.
    A layer that keeps several moves appends them to `codes`, unless they are those that were appended last, and
    appends (layer, how much of `codes` is in use) to `marks`. The loop stops early if `codes` might overflow.
    Returns the next layer to do, and the number of marks.
    """
    moves, n_states, sources = costs.moves, costs.n_states, live.nonzero()[0]
    forks = [*_forks(moves, table, first, stop, path, slack).tolist(), stop]
    layer, used, n_marks, last = first, 0, 0, b""
    room = len(codes) - moves.most_in_a_layer
    while layer < stop and used <= room:
        if len(sources) == 1:  # the usual case: only the backtrace is kept, as far as its next fork
            layer = forks[bisect_left(forks, layer)]
            sources = path[layer - 1 : layer]
            if layer == stop:
                break
        kept = kept_moves(moves, layer, sources, table[layer - first], slack)
        if kept.tobytes() != last:
            codes[used : used + len(kept)] = kept
            used, last = used + len(kept), kept.tobytes()
        marks[n_marks] = layer, used
        n_marks += 1
        sources = np.bincount(kept % n_states).nonzero()[0]
        layer += 1
    live[:] = 0
    live[sources] = 1
    return layer, n_marks


def _forks(moves: MoveCosts, table: Floats, first: int, stop: int, backtrace: Ints, slack: float) -> Ints:
    """The layers in which `kept_moves` gives several moves from the backtrace's state, found all at once."""
    rows, sources = np.arange(stop - first), backtrace[first - 1 : stop - 1]
    if len(moves.into):
        matrices = rows + (first - 1) if len(moves.into) > 1 else 0
        n_kept = within(moves.into[matrices, :, sources] + table[: len(rows)], slack).sum(axis=1)
    else:
        counts, arcs = moves.arcs_from(sources)
        targets = moves.arc_targets[arcs]
        exits = Exits.of(counts, targets, moves.arc_costs[arcs] + table[rows.repeat(counts), targets])
        n_kept = np.bincount(exits.owners[exits.sums <= _limit(exits.least, slack)])
    return first + np.flatnonzero(n_kept > 1)


def kept_moves(moves: MoveCosts, layer: int, sources: Ints, onward: Floats, slack: float) -> Ints:
    """source × K + target for each move within `slack` of its source's cheapest. Each source must have a way on."""
    sources = sources.astype(np.int64, copy=False)
    if len(moves.into):
        rows, targets = within(moves.matrix(layer).T[sources] + onward, slack).nonzero()
        return sources[rows] * len(onward) + targets
    exits = exits_of(moves, layer, sources, onward)
    kept: Ints = (sources[exits.owners] * len(onward) + exits.targets)[exits.sums <= _limit(exits.least, slack)]
    return kept


def within(sums: Floats, slack: float) -> Flags:
    """Which sums are close enough to the least in their row."""
    close: Flags = sums <= _limit(np.minimum.reduce(sums, axis=-1, keepdims=True), slack)
    return close


def _limit(least: Floats, slack: float) -> Floats:
    """Dividing by SHRINK covers the rounding of the sums that are compared, and of this one."""
    return (least + slack) / SHRINK


def count_ties(costs: Costs, table: Floats, first: int, stop: int, logs: Floats) -> float:
    """Carry the log of the number of ways into each state over these layers, by the cheapest moves alone.

    The kernels agree on those logs to about 12 digits. Returns the least shortfall of any other move from such a state.
    """
    return carry_ties(costs, table, first, stop, logs, np.logaddexp)


def carry_ties(costs: Costs, table: Floats, first: int, stop: int, ways: Array, plus: np.ufunc) -> float:
    """`count_ties`, for numbers of any kind that `plus` adds."""
    least_shortfall = np.inf
    for layer in range(first, stop):
        sources = np.flatnonzero(ways != plus.identity)
        exits = exits_of(costs.moves, layer, sources, table[layer - first])
        shortfalls = exits.sums - exits.least
        least_shortfall = shortfalls.min(where=shortfalls > 0, initial=least_shortfall)
        cheapest = np.flatnonzero(shortfalls == 0)
        cheapest = cheapest[exits.targets[cheapest].argsort(kind="stable")]
        targets = exits.targets[cheapest]
        firsts = np.flatnonzero(np.diff(targets, prepend=-1))
        sums = plus.reduceat(ways[sources[exits.owners[cheapest]]], firsts)
        ways[sources] = plus.identity
        ways[targets[firsts]] = sums
    return float(least_shortfall)


@slow_stand_in
def detours(work: Detours, first: int, stop: int, gained: float) -> float:
    """The test of docs/rounding.md for a decoder that sweeps from the last step, over steps stop-1 down to first.

    A state's size is N. Its deficit is how much more its best way on costs than the path's, once the path's moves are
    lowered and all others raised. `gained` is P + 8nu so far; it is returned for the next call.
    """
    allowance, path = work.allowance, work.path
    sizes, deficits = work.carried
    for step in range(stop - 1, first - 1, -1):
        state = path[step]
        if step == len(path) - 1:
            sizes[:], deficits[:] = work.sizes.end, work.rivals.end
            best_detour = np.inf
        else:
            targets, move_costs = work.rivals.moves.exits(step + 1, state)
            best_detour = (move_costs + deficits[targets])[targets != path[step + 1]].min(initial=np.inf)
            sizes[:] = cheapest_moves(work.sizes.moves, step + 1, sizes)
            deficits[:] = cheapest_moves(work.rivals.moves, step + 1, deficits)
        deficits[state] = best_detour

        (logs,) = work.rivals.logs_of_steps(step, step + 1)
        costs = work.rivals.by_state(-logs)
        gained += work.peaks[step + 1] + max(-costs.min(), 0.0) + 8 * allowance.unit
        sizes += np.maximum(costs, 0)
        allowed = allowance.of_sums(sizes, gained, len(path) - step) + allowance.of_terms(costs)
        work.allowed[step + 1] = allowed[state] + allowance.of_terms(work.own_moves[step + 1])
        own = work.own_moves[step + 1] + costs[state] - work.allowed[step + 1]
        deficits += costs + allowed - own - allowance.doubt * np.abs(deficits)
        deficits[np.isnan(deficits)] = np.inf
        work.margins[step + 1], deficits[state] = deficits[state], 0
    return float(gained)
