"""The optimal paths of a problem in which nearly everything ties, read from a table of costs with no moves stored.

Such floods come where every cost is a whole multiple of one amount. Counted in that amount, floats add exactly, so a
plain sweep decides. The proof is "When nearly everything ties" in docs/exactness.md.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arithmetic.table import Table
from ..arithmetic.weight import ONE, Weight
from ..base.arrays import Floats, Ints, quiet_floats
from ..base.progress import tracked
from ..kernels import kernel
from ..kernels.costs import Costs
from ..kernels.numpy_kernel import carry_ties
from ..kernels.numpy_margins import exits_of
from ..kernels.sweep import BackwardSweep
from ..lattice.counting import count_paths, roughly
from ..lattice.factors import Factors
from ..lattice.optima import Optima
from ..lattice.path_set import PathSet
from ..lattice.ties import TIE_RULES, TieRule
from ..lattice.trellis import Moves, Trellis
from . import bound, floats

MOST_COST = 2**46
"""The best path must cost less than this. Any larger cost is lowered to it."""

_MOST_POWER = 2000  # of a ratio, as it is multiplied out


def solve(trellis: Trellis) -> Flood | None:
    """For a problem in which some path is possible. None unless its costs are whole multiples of one amount."""
    whole = in_whole_numbers(trellis)
    if whole is None:
        return None
    flood = Flood(whole)
    return flood if flood.least_cost < MOST_COST else None


def best_ways(trellis: Trellis, step: int, states: Ints) -> list[Ints] | None:
    """A best way on from each of these states at one step, on the same terms as `solve`."""
    whole = in_whole_numbers(trellis)
    if whole is None:
        return None
    sweep = floats.sweep_of(whole)
    if sweep.column(step)[states].max() >= MOST_COST:
        return None
    return [sweep.follow(state, False, step)[0][step:] for state in states.tolist()]


def in_whole_numbers(trellis: Trellis) -> Trellis | None:
    """The problem with each log as minus a whole number: how many times one amount it is below the best in its row."""
    most_losses = 1000 + trellis.n_steps * trellis.arcs.count // 1000  # more would be slower than storing the moves
    losses: list[Weight] = [ONE]
    places = []  # for each table, the loss of each entry
    for table, width in zip(trellis.tables, bound.row_widths(trellis), strict=True):
        keys, logs = table.keys.reshape(-1, width), table.logs.reshape(-1, width)
        tops = np.broadcast_to(np.take_along_axis(keys, logs.argmax(axis=1)[:, None], axis=1), keys.shape)
        is_behind = (keys != tops) & (logs > -np.inf)
        pairs, kinds = np.unique(tops[is_behind] + 1j * keys[is_behind], return_inverse=True)  # as complex numbers
        if len(pairs) > most_losses:
            return None
        places.append(np.zeros(table.keys.shape, np.int32))
        places[-1][is_behind.reshape(table.keys.shape)] = len(losses) + kinds
        for index in tracked("looking for a common amount", range(len(pairs))):
            losses.append(table.weight(float(pairs[index].real)) / table.weight(float(pairs[index].imag)))
    multiples = _as_multiples(losses)
    if multiples is None or min(multiples) < 0:  # floats may have mistaken the best in a row
        return None
    whole_logs = -np.array([min(multiple, MOST_COST) for multiple in multiples], np.float64)
    start, transition, likelihood, end = (
        Table(np.where(table.logs > -np.inf, whole_logs[own], -np.inf), is_log=True)
        for table, own in zip(trellis.tables, places, strict=True)
    )
    return replace(trellis, start=start, transition=transition, likelihood=likelihood, end=end)


def _as_multiples(losses: list[Weight]) -> list[int] | None:
    """Each loss as a power of one weight above 1, if that is easily found."""
    if all(loss.ratio == 1 for loss in losses):
        amount = gcd([loss.exponent for loss in losses]) or 1
        return [loss.exponent // amount for loss in losses]
    least = min(loss for loss in losses if loss != ONE)
    if least < ONE:
        return None
    multiples, least_log = [], least.log()
    for loss in losses:
        power = round(loss.log() / least_log)
        if power > _MOST_POWER or loss != Weight(least.ratio**power, least.exponent * power):
            return None
        multiples.append(power)
    return multiples


def gcd(numbers: list[Fraction]) -> Fraction:
    """The greatest amount of which they are all whole multiples, or 0 if they are all 0."""
    numerators, denominators = (number.numerator for number in numbers), (number.denominator for number in numbers)
    return Fraction(math.gcd(*numerators), math.lcm(*denominators))


class _Survey(NamedTuple):
    """What one pass over the optimal moves finds."""

    log_count: float
    margin: float  # the least shortfall above 0 of any move that leaves an optimal path; infinity if there is none
    layers: range  # one of these has such a move


class Flood(Optima):
    """A move is optimal if an optimal path reaches its source, and its sum is the least from there."""

    def __init__(self, whole: Trellis) -> None:
        self._whole = whole
        self._sweep = floats.sweep_of(whole)
        self.least_cost = float(self._sweep.first_sums.min())

    @cached_property
    @quiet_floats
    def path_set(self) -> PathSet:  # type: ignore[override]
        """Every optimal move, for the little that the table cannot tell. This takes the memory that is else saved."""
        return bound.walk(bound.Bounds(self._sweep, self.some_path, slack=0.0))

    @cached_property
    def mirrored(self) -> Flood:
        return Flood(self._whole.mirrored())

    @cached_property
    def some_path(self) -> Ints:
        return floats.path_of(self._sweep, TIE_RULES["lex-min"])

    @cached_property
    def first_tie(self) -> int | None:
        layers = tracked("looking for a tie", range(self._whole.n_steps))
        return next((layer for layer in layers if len(self._options(layer, self.some_path)) > 1), None)

    def path(self, rule: TieRule) -> Ints:
        return next(self.paths(rule))

    def _paths_from_first(self, rule: TieRule) -> Iterator[Ints]:
        path = floats.path_of(self._sweep, rule)
        while True:
            yield path
            for layer in reversed(range(len(path))):  # to the last choice that has an option left
                options = self._options(layer, path)[:: -1 if rule.prefers_greatest(layer) else 1]
                if path[layer] != options[-1]:
                    break
            else:
                return
            onward = self._sweep.follow(options[options.index(path[layer]) + 1], rule.greatest_later, layer)[0]
            path = np.append(path[:layer], onward[layer:])

    def _options(self, layer: int, path: Ints) -> list[int]:
        return self.successors(layer, int(path[layer - 1]) if layer else 0)

    @cached_property
    @quiet_floats
    def count(self) -> int:
        if not len(self._sweep.costs.moves.arc_starts):  # dense layers often repeat, which the stored ones make use of
            return count_paths(self.path_set)
        ways = np.where(self._sweep.first_sums == self.least_cost, 1, 0).astype(object)
        for first, stop, table in self._sweep.blocks("counting paths", 1):
            carry_ties(self._sweep.costs, table, first, stop, ways, np.add)
        return int(ways.sum())

    @cached_property
    def rough_count(self) -> int | Decimal:
        return roughly(self._survey.log_count, lambda: self.count)

    @cached_property
    @quiet_floats
    def _survey(self) -> _Survey:
        shortfalls = self._sweep.first_sums - self.least_cost
        logs = np.where(shortfalls == 0, 0, -np.inf)
        margin, where = shortfalls.min(where=shortfalls > 0, initial=np.inf), range(1)
        for first, stop, table in self._sweep.blocks("counting paths", 1):
            least_shortfall = kernel.loops.count_ties(self._sweep.costs, table, first, stop, logs)
            if least_shortfall < margin:
                margin, where = least_shortfall, range(first, stop)
        return _Survey(float(np.logaddexp.reduce(logs)), float(margin), where)

    @property
    def knows_runner_up(self) -> bool:
        """Not if that path may hold a cost that was lowered."""
        return not MOST_COST <= self.least_cost + self._survey.margin < math.inf

    @quiet_floats
    def runner_up(self) -> Ints | None:
        """A best possible path among those that are strictly worse. Just one of its moves has a shortfall."""
        _, margin, layers = self._survey
        if margin == math.inf:
            return None
        if layers[0] == 0:
            first_state = int(np.argmax(self._sweep.first_sums == self.least_cost + margin))
            return self._sweep.follow(first_state, greatest=False)[0]
        for layer in layers:
            sources = np.array(self.states(layer - 1))
            exits = exits_of(self._sweep.costs.moves, layer, sources, self._sweep.column(layer))
            if len(moves := np.flatnonzero(exits.sums - exits.least == margin)):
                break
        path = self._sweep.follow(exits.targets[moves[0]], False, layer)[0]
        way_back = self.mirrored._sweep.follow(sources[exits.owners[moves[0]]], False, len(path) - layer)[0]
        return np.append(way_back[::-1][:layer], path[layer:])

    def __contains__(self, path: Ints) -> bool:
        factors = Factors.of(self._whole, Moves.along(path))
        return not factors.is_zero and factors.exponent == -self.least_cost

    @quiet_floats
    def states(self, step: int) -> list[int]:
        last, costs = self._whole.n_steps - 1, self._sweep.costs
        if step > last:
            return [0]
        (logs,) = costs.by_state(costs.logs_of_steps(step, step + 1))
        through = self._sweep.column(step) + (self.mirrored._sweep.column(last - step) + logs)
        states: list[int] = np.flatnonzero(through == self.least_cost).tolist()
        return states

    def successors(self, layer: int, state: int) -> list[int]:
        if layer == self._whole.n_steps:
            return [0]
        scores = floats.scores(self._sweep, layer, state)
        states: list[int] = np.flatnonzero(scores == scores.max()).tolist()
        return states

    @quiet_floats
    def closest(self, path: Ints) -> Ints:
        """Each step away from `path` costs so little that all of them together cost less than 1."""
        n_parts = 2 ** len(path).bit_length()
        if (self.least_cost + 1) * n_parts > 2**53:
            return super().closest(path)

        def sweep_steps(costs: Costs, table: Floats, first: int, stop: int, bounding: bool) -> float:
            for step in reversed(range(first, stop)):
                rows = table[step - first : step - first + 2]
                kernel.loops.sweep(costs, rows, step, step + 1, bounding)
                agreeing = rows[0, path[step]]
                rows[0] += 1 / n_parts
                rows[0, path[step]] = agreeing
            return 0.0

        return floats.path_of(BackwardSweep(self._sweep.costs, False, sweep_steps), TIE_RULES["lex-min"])
