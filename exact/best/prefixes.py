"""The forward Viterbi table: the best weight with which a path reaches a state at a step, for some cells at once.

Reaching a cell is going on from it in the mirror image. So one sweep of the mirror image serves all the cells, and the
filter's proof holds for each as if it were the only start.
"""

import bisect
import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arithmetic.weight import ONE, Weight
from ..base.arrays import Ints, quiet_floats
from ..base.progress import tracked
from ..kernels.numpy_kernel import kept_moves
from ..kernels.sweep import BackwardSweep
from ..lattice.factors import Factors
from ..lattice.trellis import Moves, Trellis
from . import bound, filtered, flood

Cell = tuple[int, int]  # step, state
Lead = Callable[[Factors, Factors], Weight]  # one over the other, asked for only if floats leave a choice between them


class Reach(NamedTuple):
    """A cell's weight, with its own likelihood, in two parts. The first may be very long, so it stays in factors."""

    origin: Factors  # of a best way to the first step asked for; cells share these
    since: Weight  # of the rest
    sources: tuple[int, ...] = ()  # the back-pointers: all the states before it on best ways. Empty at the first step

    def better(self, other: "Reach", lead: Lead) -> "Reach":
        weight = self.since if self.origin is other.origin else lead(self.origin, other.origin) * self.since
        if weight == other.since:
            return other._replace(sources=other.sources + self.sources)
        return self if weight > other.since else other


ForwardTable = dict[Cell, Reach]  # of the cells that can be reached


@quiet_floats
def forward_table(trellis: Trellis, steps: range, states: list[int]) -> ForwardTable:
    """For these states at these consecutive steps."""
    last = steps[-1]
    mirror = trellis.first_steps(last + 1).mirrored()  # its step t is the problem's step last - t
    costs, term_error = bound.bounding_costs(mirror)
    sweep = BackwardSweep(costs, bounding=True)
    columns = [sweep.column(depth) for depth in range(len(steps))]
    wanted = [np.array([state for state in states if column[state] < np.inf], np.int64) for column in columns]
    if not any(map(len, wanted)):
        return {}

    # A backtrace's size is its floors plus an onward cost for each step, and none of those exceeds its whole cost
    # but for rounding, which the 2 covers. So this slack is enough for the backtrace from any wanted cell.
    whole = max(float(column[own].max(initial=0)) for column, own in zip(columns, wanted, strict=True)) + sweep.floors
    slack = bound.slack(2 * (last + 2) * whole, last + 1, term_error)

    live, kept = wanted[0], []
    for depth in range(1, len(steps)):
        codes = kept_moves(costs.moves, depth, live, columns[depth], slack) if len(live) else live
        kept.append(codes)
        live = np.union1d(codes % trellis.n_states, wanted[depth])

    # The slack is proved only for the best ways to wanted cells. Other states may get a lesser way, which cannot win.
    ways = _best_ways(mirror, sweep, slack, len(steps) - 1, live)
    del sweep  # it is large, and so are the origins
    origins = (Factors.of(trellis, Moves.along(way[::-1], np.arange(len(way)))) for way in ways)
    column = {state: Reach(origin, ONE) for state, origin in zip(live.tolist(), origins, strict=True)}
    table: ForwardTable = {}
    lead = functools.cache(lambda one, other: (one / other).weight)
    for step in tracked("filling the trellis", steps):
        if step > steps[0]:
            column = _next_column(trellis, step, column, kept[last - step], lead)
        table |= {(step, state): column[state] for state in states if state in column}
    return table


@quiet_floats
def last_reached(trellis: Trellis) -> tuple[int, Ints]:
    """The last step that any path reaches, and the states that it can hold there. -1 and none if no path can begin."""
    sweep = BackwardSweep(bound.bounding_costs(trellis.mirrored())[0], bounding=True)
    depths = range(trellis.n_steps)
    depth = bisect.bisect_left(depths, True, key=lambda depth: bool(sweep.column(depth).min() < np.inf))
    if depth == trellis.n_steps:
        return -1, np.zeros(0, np.int64)
    return trellis.n_steps - 1 - depth, np.flatnonzero(sweep.column(depth) < np.inf)


def _best_ways(mirror: Trellis, sweep: BackwardSweep, slack: float, depth: int, states: Ints) -> list[Ints]:
    """A best way on from each of these states at one step of the mirror image."""
    bounds = bound.Bounds(sweep, sweep.follow(int(states[0]), greatest=False, first_step=depth)[0], slack)
    try:
        path_set = bound.walk(bounds, states, depth, may_flood=True)
    except bound.Flooded:
        if ways := flood.best_ways(mirror, depth, states):
            return ways
        path_set = bound.walk(bounds, states, depth)
    if len(states) > 1:  # no choice is to be made among them, so the path set begins after that layer
        path_set = path_set.part(slice(1, None))
    has_choice = path_set.where(len(layer.codes) > len(layer.sources.states) for layer in path_set.layers)
    if has_choice.any():
        path_set = filtered.best_moves(mirror, path_set)
    paths = (path_set.path(path_set.first_positions(False, False, position)) for position in range(len(states)))
    return [np.append(np.int32(state), path[depth + 1 :]) for state, path in zip(states, paths, strict=True)]


def _next_column(
    trellis: Trellis, step: int, column: dict[int, Reach], mirrored_moves: Ints, lead: Lead
) -> dict[int, Reach]:
    following: dict[int, Reach] = {}
    for code in mirrored_moves.tolist():
        target, source = divmod(code, trellis.n_states)
        move, likelihood = trellis.factors(step, source, target)
        reach = Reach(column[source].origin, column[source].since * move * likelihood, (source,))
        following[target] = reach.better(following[target], lead) if target in following else reach
    return following
