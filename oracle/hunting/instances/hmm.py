"""HMMs in decimal numbers, and the ways to make them simpler that keep to the rules of their space."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from hmm_verify.exact.base.arrays import Floats, quiet_floats

from ...formats.decimal_model import DecimalModel, Row
from ..case import Case
from ..space import Space
from .instance import Complexity, Instance, Pass, Single, without_spans

_FEW_STATES = 16  # with more, the passes that go state by state would use up the budget


@dataclass(frozen=True)
class Hmm(Single):
    model: DecimalModel

    @cached_property
    def complexity(self) -> Complexity:
        model = self.model
        rows = {*model.rows, model.end or ()}
        written = sum(len(str(weight).rstrip("0")) for row in rows for weight in row if weight)
        return Complexity(1, model.n_steps, model.n_states, (model.n_symbols, model.digits, written))

    def is_valid(self, space: Space) -> bool:
        return space.admits(self.model)

    def at_steps(self, steps: Sequence[int]) -> "Hmm":
        observations = tuple(self.model.observations[step] for step in steps)
        return Hmm(replace(self.model, observations=observations))

    def passes(self, space: Space) -> list[Pass]:
        fewer_steps, *others = super().passes(space)
        return [itertools.chain(fewer_steps, _conformed(_later_start(self.model), space)), *others]

    def passes_keeping_steps(self, space: Space) -> list[Pass]:
        ways = _fewer_states, _fewer_symbols, _fewer_digits, _rounder_rows
        return [_conformed(simplify(self.model, space), space) for simplify in ways]

    @quiet_floats
    def as_floats(self) -> dict[str, Floats]:
        """The float64 nearest to each weight, by the table's name in a case."""
        model = self.model
        # Small integers are exact as floats, and those divide much faster.
        number_type = np.float64 if model.digits <= 12 else object
        quotients = {name: np.array(table, number_type) / model.scale for name, table in model.tables.items()}
        floats = {name: table.astype(np.float64) for name, table in quotients.items()}
        return {**floats, "likelihoods": floats["emission"].T[list(model.observations)]}

    @quiet_floats
    def as_case(self, space: Space) -> Case:
        weights = {name: space.rounded(table) for name, table in self.as_floats().items()}
        logs = {f"log_{name}": space.rounded(np.log(table, dtype=np.float64)) for name, table in weights.items()}
        return Case(**weights, **logs, observations=np.array(self.model.observations, np.int64))


@dataclass(frozen=True)
class CaseFile(Instance):
    """Several cases, for a solver that keeps something from one to the next."""

    cases: tuple[Hmm, ...]

    @cached_property
    def complexity(self) -> Complexity:
        each = [case.complexity for case in self.cases]
        details = zip(*(one.detail for one in each), strict=True)
        steps, states = sum(one.steps for one in each), sum(one.states for one in each)
        return Complexity(len(each), steps, states, tuple(map(sum, details)))

    def is_valid(self, space: Space) -> bool:
        return all(case.is_valid(space) for case in self.cases)

    def passes(self, space: Space) -> list[Pass]:
        passes: list[Pass] = [map(CaseFile, without_spans(self.cases))]
        for number, case in enumerate(self.cases):
            passes += [map(partial(self._with_case, number), each) for each in case.passes(space)]
        return passes

    def _with_case(self, number: int, case: Hmm) -> "CaseFile":
        return CaseFile((*self.cases[:number], case, *self.cases[number + 1 :]))


def _conformed(models: Iterator[DecimalModel], space: Space) -> Pass:
    return (Hmm(space.conformed(model)) for model in models)


def _later_start(model: DecimalModel) -> Iterator[DecimalModel]:
    """Begin one step later, from each state in turn."""
    if model.n_steps > 1 and model.n_states <= _FEW_STATES:
        for row in model.transition:
            yield replace(model, start=row, observations=model.observations[1:])


def _fewer_states(model: DecimalModel, space: Space) -> Iterator[DecimalModel]:
    if space.states:
        return
    for kept in without_spans(range(model.n_states)):
        parts = {row: _part(row, kept, model, space) for row in {model.transition[state] for state in kept}}
        smaller = replace(
            model,
            start=_part(model.start, kept, model, space),
            transition=tuple(parts[model.transition[state]] for state in kept),
            emission=tuple(model.emission[state] for state in kept),
            end=None if model.end is None else tuple(model.end[state] for state in kept),
        )
        if space.rules.square_emission:
            most_used = sorted(range(model.n_symbols), key=model.observations.count, reverse=True)
            smaller = _with_symbols(smaller, sorted(most_used[: len(kept)]), space)
        yield smaller


def _fewer_symbols(model: DecimalModel, space: Space) -> Iterator[DecimalModel]:
    if not space.rules.square_emission:
        for kept in without_spans(range(model.n_symbols)):
            yield _with_symbols(model, kept, space)


def _fewer_digits(model: DecimalModel, space: Space) -> Iterator[DecimalModel]:
    least = _least_places(max(model.n_states, model.n_symbols))
    cuts = {1, *(model.digits // part for part in (2, 8, 32))}
    for places in sorted({1, 2, 3, *(model.digits - cut for cut in cuts)}):
        if not least <= places < model.digits:
            continue
        rounded = {row: _rounded(row, places, model, space.normalized) for row in set(model.rows)}
        end = None if model.end is None else _rounded(model.end, places, model, summing_to_one=False)
        yield replace(model.with_rows(rounded[row] for row in model.rows), digits=places, end=end)


def _rounder_rows(model: DecimalModel, space: Space) -> Iterator[DecimalModel]:
    """One row at a time, to one or two decimal places."""
    if model.n_states > _FEW_STATES:
        return
    for index, row in enumerate(model.rows):
        for places in range(_least_places(len(row)), min(3, model.digits)):
            unit = 10 ** (model.digits - places)
            rows = list(model.rows)
            rows[index] = tuple(weight * unit for weight in _rounded(row, places, model, space.normalized))
            if rows[index] != row:
                yield model.with_rows(rows)


def _least_places(length: int) -> int:
    """The decimal places that a positive row of this length needs, to sum to 1."""
    return len(str(length - 1))


def _with_symbols(model: DecimalModel, kept: Sequence[int], space: Space) -> DecimalModel:
    """Observations of a symbol that goes become the first one that stays. An unused symbol takes up the lost weight."""
    numbers = {symbol: number for number, symbol in enumerate(kept)}
    observations = tuple(numbers.get(symbol, 0) for symbol in model.observations)
    unused = sorted(set(range(len(kept))) - set(observations))

    def narrowed(row: Row) -> Row:
        if not unused or not space.normalized:
            return _part(row, kept, model, space)
        part = [row[symbol] for symbol in kept]
        part[unused[0]] += sum(row) - sum(part)
        return tuple(part)

    return replace(model, emission=tuple(map(narrowed, model.emission)), observations=observations)


def _part(row: Row, kept: Sequence[int], model: DecimalModel, space: Space) -> Row:
    part = tuple(row[index] for index in kept)
    return _rescaled(part, model.scale) if space.normalized else part


def _rounded(row: Row, places: int, model: DecimalModel, summing_to_one: bool) -> Row:
    """To fewer decimal places, as integers over 10^places."""
    if summing_to_one:
        return _rescaled(row, 10**places)
    unit = 10 ** (model.digits - places)
    return tuple(_divided(weight, unit) for weight in row)


def _rescaled(row: Row, total: int) -> Row:
    """In about the same proportions, with this total."""
    old_total = sum(row)
    if old_total == total:
        return row
    if old_total == 0:
        return _rescaled((1,) * len(row), total)
    scaled = [_divided(weight * total, old_total) for weight in row]
    while sum(scaled) != total:
        largest = scaled.index(max(scaled))
        most_taken = max(1, scaled[largest] // 2)
        scaled[largest] -= min(sum(scaled) - total, most_taken)
    return tuple(scaled)


def _divided(weight: int, divisor: int) -> int:
    """To the nearest integer, except that only 0 becomes 0."""
    if weight == 0:
        return 0
    return max(1, (2 * weight + divisor) // (2 * divisor))
