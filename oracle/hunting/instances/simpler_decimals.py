"""Ways to make an HMM in decimal numbers simpler, keeping to the rules of its space."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ...formats.decimal_model import DecimalModel, Row
from ..space import Space
from .instance import without_spans

Simplify = Callable[[DecimalModel, Space], Iterator[DecimalModel]]

_FEW_STATES = 16  # with more, the passes that go state by state would use up the budget


def later_start(model: DecimalModel, space: Space) -> Iterator[DecimalModel]:
    """Begin one step later, from each state in turn."""
    if model.n_steps > 1 and model.n_states <= _FEW_STATES:
        for row in model.transition:
            yield replace(model, start=row, observations=model.observations[1:])


def fewer_states(model: DecimalModel, space: Space) -> Iterator[DecimalModel]:
    if space.states:
        return
    for kept in without_spans(model.n_states):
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


def fewer_symbols(model: DecimalModel, space: Space) -> Iterator[DecimalModel]:
    if not space.rules.square_emission:
        for kept in without_spans(model.n_symbols):
            yield _with_symbols(model, kept, space)


def fewer_digits(model: DecimalModel, space: Space) -> Iterator[DecimalModel]:
    least = _least_places(max(model.n_states, model.n_symbols))
    cuts = {1, *(model.digits // part for part in (2, 8, 32))}
    for places in sorted({1, 2, 3, *(model.digits - cut for cut in cuts)}):
        if not least <= places < model.digits:
            continue
        rounded = {row: _rounded(row, places, model, space.normalized) for row in set(model.rows)}
        end = None if model.end is None else _rounded(model.end, places, model, summing_to_one=False)
        yield replace(model.with_rows(rounded[row] for row in model.rows), digits=places, end=end)


def rounder_rows(model: DecimalModel, space: Space) -> Iterator[DecimalModel]:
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


def _with_symbols(model: DecimalModel, kept: list[int], space: Space) -> DecimalModel:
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
