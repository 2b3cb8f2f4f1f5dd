"""The forward table of an explanation, as text and as JSON."""

import functools
from fractions import Fraction
from typing import Any, NamedTuple

from hmm_verify.exact.arithmetic.digits import fraction_text
from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.exact.lattice.factors import Factors

from ...base.number_text import as_float, fraction_bits, rounded_text
from ...base.wording import shortened
from ...judging.path.explanation import Explanation, back_pointers
from ...judging.window import WHOLE, Cell
from ...model.checked import label_texts
from ..grid import grid_lines, pointer_lines
from ..json_output import finite
from ..marks import Marks, caption_line
from ..notation import Notation
from ..numbers import approximation_from_log, short_weight

_MOST_BITS = 3000  # of an exact value in JSON


class Value(NamedTuple):
    """A weight above 0."""

    log: Fraction  # to about 12 digits
    exact: Weight | None  # if it is short enough


def cell_values(explanation: Explanation) -> dict[Cell, Value]:
    """The best probability of reaching each cell of the window that can be reached."""
    value_of_origin = functools.cache(_factors_value)
    return {cell: _times(value_of_origin(reach.origin), reach.since) for cell, reach in explanation.table.items()}


def table_lines(explanation: Explanation) -> list[str]:
    window, marks = explanation.window, marks_of(explanation)
    caption, texts = _captioned_texts(explanation)
    return [
        caption_line(caption, marks.legend(explanation.solved)),
        *grid_lines(window, headers_of(explanation), marks.signed(texts)),
        *pointer_lines(window, back_pointers(explanation.table)),
    ]


def table_members(explanation: Explanation) -> dict[str, Any]:
    window, values = explanation.window, cell_values(explanation)
    rows = window.rows_of(values, None)
    return {
        "log_table": [[finite(as_float(value.log)) if value else None for value in row] for row in rows],
        "exact_table": [[_exact_members(value) for value in row] for row in rows],
        "back_pointers": window.rows_of(back_pointers(explanation.table), []),
    }


def marks_of(explanation: Explanation) -> Marks:
    chosen, answer = map(explanation.cells_along, (explanation.chosen, explanation.answer))
    return Marks(chosen, explanation.tied_states, answer)


def headers_of(explanation: Explanation) -> dict[str, list[str]]:
    """Labels that do not collapse to a transcript have no place among its rows, so they get a row of their own."""
    window = explanation.window
    if explanation.stray_labels is None:
        return window.headers
    texts = label_texts(window.problem, window.display.state_base)
    return {**window.headers, "answer": [shortened(texts[explanation.stray_labels[step]], 12) for step in window.steps]}


def _over_chosen(explanation: Explanation) -> dict[Cell, Value]:
    """Each value over that of the chosen state at the same step."""

    @functools.cache
    def ratio_of_origins(above: Factors, below: Factors) -> Value:
        return _factors_value(above / below)

    values, path = {}, explanation.solved.path
    for (step, state), reach in explanation.table.items():
        chosen = explanation.table[step, int(path[step])]
        values[step, state] = _times(ratio_of_origins(reach.origin, chosen.origin), reach.since / chosen.since)
    return values


def _factors_value(factors: Factors) -> Value:
    exact = short_weight(factors, _MOST_BITS)
    return Value(exact.log() if exact else factors.log, exact)


def _times(value: Value, weight: Weight) -> Value:
    if value.exact is None:
        return Value(value.log + weight.log(), None)
    product = value.exact * weight
    return Value(product.log(), product if fraction_bits(product.ratio) <= _MOST_BITS else None)


def _captioned_texts(explanation: Explanation) -> tuple[str, dict[Cell, str]]:
    window, solved = explanation.window, explanation.solved
    values = cell_values(explanation)
    row = window.problem.state_noun
    if window.display.logs:
        logs = {cell: rounded_text(values[cell].log, 12) if cell in values else "-inf" for cell in window.cells}
        return f"The natural log of the best probability of reaching each {row}", logs
    caption = f"The best probability of reaching each {row}"
    notation = Notation.of(window.problem)
    is_short = all(value.exact and notation.exact_text(value.exact) for value in values.values())
    if solved.possible and window.problem.n_steps > WHOLE and not is_short:
        caption += f", over that of the chosen one at the same {window.problem.step_noun}; --log gives each by itself"
        values = _over_chosen(explanation)
    return caption, {cell: _text(values.get(cell), notation) for cell in window.cells}


def _text(value: Value | None, notation: Notation) -> str:
    if value is None:
        return "0"
    return notation.text(value.exact) if value.exact else "≈" + approximation_from_log(value.log)


def _exact_members(value: Value | None) -> dict[str, str] | None:
    if value is None:
        return {"ratio": "0", "exponent": "0"}
    if value.exact is None:
        return None
    return {"ratio": fraction_text(value.exact.ratio), "exponent": fraction_text(value.exact.exponent)}
