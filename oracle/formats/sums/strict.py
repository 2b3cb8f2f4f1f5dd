"""Totals and tables as a contest reads them: the output is a stream of tokens, with nothing but the answers in it."""

from ...base.errors import OutputRefused
from ...base.wording import counted, quoted
from ..printed.displays import POWER_MARK
from .answers import Shape, TableAnswer, TotalAnswer
from .numbers import is_number
from .printed import read_totals, table_of_words


def contest_totals(output: bytes, n_cases: int, is_log: bool) -> list[TotalAnswer]:
    """Nothing but one number for each case, or else OutputRefused."""
    tokens = _contest_tokens(output)
    if len(tokens) != n_cases:
        raise OutputRefused("presentation-error", f"expected {counted(n_cases, 'number')}, found {len(tokens):,}")
    _require_numbers([token for token in tokens if not token.startswith(POWER_MARK)])
    return [read_totals(token, 1, is_log)[0] for token in tokens]


def contest_tables(output: bytes, shapes: list[Shape]) -> list[TableAnswer]:
    """Nothing but each case's numbers, after its states' names if it likes, or else OutputRefused."""
    tokens, position, tables = _contest_tokens(output), 0, []
    for number, shape in enumerate(shapes, 1):
        names, width = " ".join(shape.labels).split(), len(shape.labels)
        if tokens[position : position + len(names)] == names and not all(map(is_number, names)):
            position += len(names)
        own = tokens[position : position + shape.n_steps * width]
        position += len(own)
        _require_numbers(own)
        if len(own) < shape.n_steps * width:
            wanted = counted(shape.n_steps * width, "number")
            raise OutputRefused("presentation-error", f"case {number}: expected {wanted}, found {len(own):,}")
        tables.append(table_of_words([own[first : first + width] for first in range(0, len(own), width)], shape))
    if position < len(tokens):
        raise OutputRefused("presentation-error", f"expected the end of the output, found {quoted(tokens[position])}")
    return tables


def _contest_tokens(output: bytes) -> list[str]:
    return [token.decode(errors="replace") for token in output.split()]


def _require_numbers(tokens: list[str]) -> None:
    for token in dict.fromkeys(tokens):
        if "," in token or not is_number(token):
            raise OutputRefused("presentation-error", f"{quoted(token)} is not a number")
