"""Builds a chain's proof, which checker.py verifies. docs/reference/certificates.md has the format and the argument."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..arithmetic.digits import fraction_text, integer_text
from ..arithmetic.table import ScaledLogs, Table
from ..arithmetic.weight import Weight
from ..base.arrays import Array, Ints, ranges
from ..base.progress import tracked
from ..best import wide
from ..best.continuations import UNIT, Continuations
from ..lattice.path_set import Layer, Shapes
from ..lattice.ties import TIE_RULES, TieName
from ..lattice.trellis import Trellis

MOST_CHARACTERS = 200_000_000
MOST_BOUNDS = MOST_CHARACTERS // 8  # few are shorter, so more than this are refused before any work

Bound = str | list[str]  # n, meaning e^(n / 10^digits); or [ratio, exponent]


class TooLarge(Exception):
    """The proof would be longer than MOST_CHARACTERS."""


def describe(trellis: Trellis) -> dict[str, Any]:
    """The problem with each number as exact text, less the weights of a large vocabulary that it does not use."""
    trellis = trellis.without_unseen_symbols().without_unread_columns()
    problem = {name: _texts(table) for name, table in trellis.named_tables().items() if not name.endswith("arcs")}
    if arcs := trellis.listed:
        weights = entry_texts(trellis.transition)[:-1]
        moves = zip(arcs.sources.tolist(), arcs.targets.tolist(), weights, strict=True)
        problem["arcs"] = [[source, target, *weight] for source, target, weight in moves]
    if trellis.columns is not None:
        problem["columns"] = trellis.columns.tolist()
    if trellis.observations is not None:
        problem["observations"] = trellis.observations.tolist()
    return problem


def prove(trellis: Trellis, tie: TieName, path: Ints, possible: bool) -> dict[str, Any]:
    """One case of a certificate, for the path that the rule picks."""
    if possible and trellis.n_steps * trellis.n_states > MOST_BOUNDS:
        raise TooLarge
    case = {"tie": tie, "path": path.tolist(), "problem": describe(trellis)}
    trellis = trellis.without_unseen_symbols().without_unread_columns()
    if not possible:
        return case
    digits = wide.digits_for(trellis.tables)
    if TIE_RULES[tie].from_end:
        return {**case, "digits": digits, "bounds": _bounds(trellis.mirrored(), path[::-1].tolist(), digits)[::-1]}
    return {**case, "digits": digits, "bounds": _bounds(trellis, path.tolist(), digits)}


def weight_texts(weight: Weight) -> list[str]:
    return [fraction_text(weight.ratio), fraction_text(weight.exponent)]


def entry_texts(table: Table) -> Array:
    """The ratio and the exponent of each."""
    return table.mapped(lambda key: weight_texts(table.weight(key)))


def _texts(table: Table) -> Any:
    def text(key: float) -> str:
        entry = table.entry(key)
        return "-inf" if entry is None else fraction_text(entry)

    return table.mapped(text).tolist()


class _IntegerSweep:
    """Upper bounds on (best continuation from a state) / (the path's continuation), as scaled logs."""

    MARGIN = 5
    """Added at each step: two logs of a move and two of the path's are each within 1, and 1 more spares the checker."""

    def __init__(self, trellis: Trellis, path: list[int], digits: int) -> None:
        self.trellis = trellis

        def scaled(table: Table) -> Array:
            nonzero = table.logs > -np.inf
            logs = np.zeros(table.keys.shape, object)
            logs[nonzero] = ScaledLogs(table, digits).of(table.keys[nonzero])
            return logs

        logs = [scaled(table) for table in trellis.tables]
        # Zero gets a log so low that anything under `self.floor` must include one.
        largest = max(np.abs(table).max(initial=0) for table in logs) + self.MARGIN
        self.floor = -8 * (trellis.n_steps + 1) * largest
        for table, values in zip(trellis.tables, logs, strict=True):
            values[table.logs == -np.inf] = 3 * self.floor
        self.start, self.transition, self.likelihood, self.end = logs

        self.bounds = [np.zeros(1, object)] * (trellis.n_steps + 1)
        states, everyone = [*path, 0], np.arange(trellis.n_states)
        for layer in tracked("bounding every state", range(trellis.n_steps, 0, -1)):
            counts, targets, sums = self.moves(layer, everyone)
            firsts = counts.cumsum() - counts
            own = slice(firsts[states[layer - 1]], firsts[states[layer - 1]] + counts[states[layer - 1]])
            own_log = sums[own][targets[own] == states[layer]][0] - self.bounds[layer][states[layer]]
            bounds = np.full(trellis.n_states, 3 * self.floor, object)
            bounds[counts > 0] = np.maximum.reduceat(sums, firsts[counts > 0]) - own_log + self.MARGIN
            bounds[bounds < self.floor] = 3 * self.floor
            self.bounds[layer - 1] = bounds

    def moves(self, layer: int, sources: Ints) -> tuple[Ints, Ints, Array]:
        """How many each source has; and for all of them in order, the target, and the log plus the target's bound."""
        trellis = self.trellis
        if layer == trellis.n_steps:
            return np.ones(len(sources), np.intp), np.zeros(len(sources), np.intp), self.end[sources]
        states = np.arange(trellis.n_states)
        onward = self.likelihood[trellis.row(layer), trellis.columns_of(states)] + self.bounds[layer]
        if layer and (arcs := trellis.listed):
            counts = arcs.starts[sources + 1] - arcs.starts[sources]
            listed = ranges(arcs.starts[sources], counts)
            return counts, arcs.targets[listed], self.transition[listed] + onward[arcs.targets[listed]]
        if layer == 0:
            return np.array([trellis.n_states]), states, self.start + onward
        matrix = self.transition[layer - 1] if trellis.per_move else self.transition
        sums = (matrix if len(sources) == len(matrix) else matrix[sources]) + onward
        return np.full(len(sources), trellis.n_states), trellis.arcs.targets[: sums.size], sums.ravel()

    def text(self, log: int) -> Bound:
        return ["0", "0"] if log < self.floor else integer_text(log)

    def close_moves(self) -> Iterator[Layer]:
        """The moves that these bounds are too loose to rule out, in each layer from the source on.

        A step puts a bound at most 2 × MARGIN further above the truth. So any other move's weight times its target's
        bound is below the true best from its source, which makes an exact bound there safe.
        """
        n_states, n_layers = self.trellis.n_states, self.trellis.n_steps + 1
        known, live = Shapes(n_states), np.zeros(1, np.intp)
        for layer in tracked("finding close moves", range(n_layers)):
            counts, targets, sums = self.moves(layer, live)
            bests = np.maximum.reduceat(sums, counts.cumsum() - counts)
            is_close = sums >= np.maximum(bests - 2 * self.MARGIN * n_layers, self.floor).repeat(counts)
            moves = known.layers[known.number((live.repeat(counts) * n_states + targets)[is_close])]
            live = moves.targets.states
            yield moves


def _bounds(trellis: Trellis, path: list[int], digits: int) -> list[list[Bound]]:
    """Exact bounds on the states that close moves reach, and the integer sweep's on the others."""
    sweep = _IntegerSweep(trellis, path, digits)
    close = list(sweep.close_moves())
    continuations, column = Continuations(trellis), UNIT
    exact_texts: dict[int, list[str]] = {}
    rows: list[list[Bound]] = []
    size = 0
    for step in tracked("working out exact bounds", range(trellis.n_steps - 1, -1, -1)):
        moves = close[step + 1]
        if len(moves.sources.states) > 1:
            column = continuations.step_back(step + 1, moves, column).column
        else:
            column = UNIT
        row = [sweep.text(log) for log in sweep.bounds[step]]
        numbers = dict(zip(moves.sources.states.tolist(), column, strict=True))
        for state, number in numbers.items():
            relative = continuations.over(number, numbers[path[step]])
            if relative not in exact_texts:
                exact_texts[relative] = weight_texts(continuations.weight(relative))
            row[state] = list(exact_texts[relative])
        size += sum(len(bound) if isinstance(bound, str) else sum(map(len, bound)) for bound in row)
        if size > MOST_CHARACTERS:
            raise TooLarge
        rows.append(row)
    return rows[::-1]
