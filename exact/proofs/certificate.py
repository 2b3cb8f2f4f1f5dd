"""Builds the proof that checker.py verifies. docs/reference/certificates.md has the format and the argument."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..arithmetic.digits import fraction_text, integer_text
from ..arithmetic.table import ScaledLogs, Table
from ..base.arrays import Array, Ints
from ..base.progress import tracked
from ..best import wide
from ..best.continuations import UNIT, Continuations
from ..lattice.path_set import Layer, Shapes
from ..lattice.ties import TIE_RULES, TieName
from ..lattice.trellis import Trellis

SCHEMA = 1
MOST_CHARACTERS = 200_000_000

Bound = str | list[str]  # n, meaning e^(n / 10^digits); or [ratio, exponent]


class TooLarge(Exception):
    """The proof would be longer than MOST_CHARACTERS."""


def describe(trellis: Trellis) -> dict[str, Any]:
    """The problem with each number as exact text."""
    trellis = trellis.written_out()
    problem = {name: _texts(table) for name, table in trellis.named_tables().items()}
    if trellis.observations is not None:
        problem["observations"] = trellis.observations.tolist()
    return problem


def as_certified(trellis: Trellis) -> Trellis:
    """The problem in the one shape that the checker knows, with every move and a likelihood for each state.

    Where there are more symbols than steps, as in a tagger's vocabulary, those that are not observed are left out.
    """
    trellis = trellis.without_unseen_symbols()
    if trellis.listed is None and trellis.columns is None:
        return trellis
    n_entries = trellis.n_states * (trellis.n_states + trellis.n_steps)
    if n_entries * len('"0",') > MOST_CHARACTERS:
        raise TooLarge
    return trellis.written_out()


def prove(trellis: Trellis, tie: TieName, path: Ints, possible: bool) -> dict[str, Any]:
    """One case of a certificate, for the path that the rule picks."""
    trellis = as_certified(trellis)
    case = {"tie": tie, "path": path.tolist(), "problem": describe(trellis)}
    if not possible:
        return case
    digits = wide.digits_for(trellis.tables)
    if TIE_RULES[tie].from_end:
        return {**case, "digits": digits, "bounds": _bounds(trellis.mirrored(), path[::-1].tolist(), digits)[::-1]}
    return {**case, "digits": digits, "bounds": _bounds(trellis, path.tolist(), digits)}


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
        states = [*path, 0]
        for layer in tracked("bounding every state", range(trellis.n_steps, 0, -1)):
            sums = self.sums(layer, slice(None))
            own = sums[states[layer - 1], states[layer]] - self.bounds[layer][states[layer]]
            bounds = sums.max(axis=1) - own + self.MARGIN
            bounds[bounds < self.floor] = 3 * self.floor
            self.bounds[layer - 1] = bounds

    def sums(self, layer: int, sources: Ints | slice) -> Array:
        """Each move's log plus its target's bound, by [source][target]."""
        if layer == self.trellis.n_steps:
            return self.end[sources, None]
        if layer == 0:
            matrix = self.start[None, :]
        elif self.trellis.per_move:
            matrix = self.transition[layer - 1][sources]
        else:
            matrix = self.transition[sources]
        sums: Array = matrix + (self.likelihood[self.trellis.row(layer)] + self.bounds[layer])
        return sums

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
            sums = self.sums(layer, live)
            limits = np.maximum(sums.max(axis=1) - 2 * self.MARGIN * n_layers, self.floor)
            rows, targets = (sums >= limits[:, None]).nonzero()
            moves = known.layers[known.number(live[rows] * n_states + targets)]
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
                weight = continuations.weight(relative)
                exact_texts[relative] = [fraction_text(weight.ratio), fraction_text(weight.exponent)]
            row[state] = list(exact_texts[relative])
        size += sum(len(bound) if isinstance(bound, str) else sum(map(len, bound)) for bound in row)
        if size > MOST_CHARACTERS:
            raise TooLarge
        rows.append(row)
    return rows[::-1]
