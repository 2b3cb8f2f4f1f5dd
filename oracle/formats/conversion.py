"""Writes problems in another format, or refuses if that would change any of them."""

from fractions import Fraction
from typing import Any

from hmm_verify.exact.arithmetic.table import Table

from ..base.errors import InputError, located
from ..model.building.model import Model
from ..model.checked import CheckedProblem
from .decimal_model import DecimalModel
from .format import Format
from .jsonfile import decimal_places, plain_json
from .members import plain_members
from .npz import Npz, archive_of
from .source import Source

_TABLES = ("start", "transition", "emission", "end")


def converted(cases: list[CheckedProblem] | list[Model], format: Format) -> bytes:
    if format.name == "json":
        return plain_json(cases)
    with located(f"cannot be written as {format.name}"):
        problems = [case for case in cases if isinstance(case, CheckedProblem)]
        if isinstance(format, Npz):
            return format.save(problems) if problems else archive_of(plain_members(cases[0]))
        if not problems:
            raise InputError("it needs observations")
        if format.rules.square_emission and any(len(each.by_symbol.keys) != each.n_states for each in problems):
            raise InputError("the format needs as many symbols as states")
        data = format.write([_decimal_model(problem, format.rules.most_digits) for problem in problems]).encode()
        # A contest's format may fix the start, or have no end weights. Reading it back shows any such loss.
        with located("what is written would not read back"):
            written = format.read(Source(data)).problems
        if len(written) != len(problems):
            raise InputError(f"the format does not hold {len(problems):,} cases")
        for problem, copy in zip(problems, written, strict=True):
            for name, own, other in zip(_TABLES, _weights(problem), _weights(copy), strict=True):
                if own != other:
                    raise InputError(f"the format cannot hold these {name} weights exactly")
        return data


def _entries(table: Table) -> Any:
    return table.mapped(table.entry).tolist()


def _weights(problem: CheckedProblem) -> list[Any]:
    """All that a path's probability depends on, in the order of _TABLES."""
    trellis = problem.trellis
    likelihoods = _entries(trellis.likelihood)
    by_step = [likelihoods[trellis.row(step)] for step in range(trellis.n_steps)]
    end = _entries(trellis.end) if trellis.end else [1] * trellis.n_states
    return [_entries(trellis.start), _entries(trellis.transition), by_step, end]


def _decimal_model(problem: CheckedProblem, most_digits: int | None) -> DecimalModel:
    """Likelihoods become an emission table with a symbol for each step."""
    trellis = problem.trellis
    if extra := [name for name in problem.given_tables() if name.startswith("log_") or name == "arcs"]:
        raise InputError(f"the format has no {extra[0]}")
    if problem.has_unobserved or trellis.per_move or trellis.columns is not None:
        raise InputError("the format has no unobserved steps, no columns, and only one transition table")
    start, transition = _entries(trellis.start), _entries(trellis.transition)
    emission = _entries(trellis.likelihood.rearranged(trellis.likelihood.keys.T))
    end = _entries(trellis.end) if trellis.end else None

    # A weight that these digits do not hold is cut, which shows when it is read back. It may be no loss: a format
    # with a start of its own, such as Rosalind's 1/3, does not write it.
    entries = {entry for row in (start, *transition, *emission, end or []) for entry in row}
    digits = most_digits or max(2, *(decimal_places(entry) or 0 for entry in entries))

    def scaled(row: list[Fraction]) -> tuple[int, ...]:
        return tuple(int(entry * 10**digits) for entry in row)

    return DecimalModel(
        digits,
        scaled(start),
        tuple(map(scaled, transition)),
        tuple(map(scaled, emission)),
        tuple(map(trellis.row, range(trellis.n_steps))),
        scaled(end) if end else None,
    )
