"""Tables as people draw them: between rules, with steps labelled by what is observed, or with a row for each state.

Only the states' labels can show that a table lies that way round.
"""

import re

from ...base.errors import InputError
from ...base.wording import counted, quoted
from ..cells import count_up
from ..readings import Reading
from .answers import Shape, TableAnswer
from .labels import Rows, column_order
from .numbers import is_number


def without_rules(text: str, labels: list[str]) -> str:
    """A Markdown table as plain rows."""
    if "|" in "".join(labels) or not re.search(r"(?m)^\s*\|", text):
        return text
    lines = [line for line in text.split("\n") if not re.fullmatch(r"\s*\|[-:|\s]*-[-:|\s]*", line)]
    return "\n".join(
        "\t".join(cell.strip() for cell in re.split(r"(?<!\w)\||\|(?![\w=]*\))", line)).strip() for line in lines
    )


def with_numbered_steps(rows: Rows, shape: Shape) -> Rows:
    """In order of step, if each row begins with its step, as in t=1, or with what is observed there."""
    if any(len(row) != len(shape.labels) + 1 for row in rows):
        return rows
    direction = _direction([row[0].removesuffix(":") for row in rows], shape)
    return [[str(step), *row[1:]] for step, row in enumerate(rows[::direction])] if direction else rows


def split_by_state(rows: Rows, shape: Shape) -> tuple[Rows, Rows] | None:
    """The headers, and each state's row without its label, in order. None unless the last rows are so labelled."""
    n_states = len(shape.labels)
    headers, body = rows[:-n_states], rows[-n_states:]
    labels = [row[0].removesuffix(":") for row in body if row]
    if len(labels) != n_states:
        return None
    if all(map(is_number, labels)):  # they may as well number the steps
        if n_states == shape.n_steps or any(len(row) != shape.n_steps + 1 for row in body) or not count_up(labels):
            return None
        return headers, [row[1:] for row in body]
    if count_up(shape.labels) and not all(re.match(r"state|[sq]_?[0-9]", label, re.I) for label in labels):
        return None
    order = _state_order(labels, shape)
    return None if order is None else (headers, [body[place][1:] for place in order])


def refuse_a_missing_state(rows: Rows, shape: Shape) -> None:
    """For rows that are not split by state, though some are labelled so."""
    firsts = {row[0].removesuffix(":") for row in rows if len(row) > 1 and is_number(row[-1])}
    lacking = [label for label in shape.labels if label not in firsts]
    if lacking and any(label in firsts and not is_number(label) for label in {*shape.labels} - {*shape.observed}):
        raise InputError(f"there is no row for the state {quoted(lacking[0])}")


def _state_order(labels: list[str], shape: Shape) -> list[int] | None:
    """The place of each state among these labels, if they name the states."""
    try:
        order = column_order(labels, shape.labels) if len(labels) == len(shape.labels) else None
    except InputError:
        return None
    names_them = order and all(
        name.casefold() in labels[place].casefold() for name, place in zip(shape.labels, order, strict=True)
    )
    return order if names_them or count_up(shape.labels) else None


def by_step(table: TableAnswer, headers: Rows, shape: Shape) -> Reading[TableAnswer]:
    """A table that has its states in order, turned round. A header may show that its steps run backwards."""
    if table.values.shape[1] != shape.n_steps:
        expected = counted(shape.n_steps, "number")
        raise InputError(f"expected {expected} after each state's label, found {table.values.shape[1]:,}")
    table, set_aside = table.transposed(), []
    directions = set()
    for header in headers:
        if direction := _direction(header[-shape.n_steps :], shape):
            directions.add(direction)
        elif len(header) >= shape.n_steps and all(is_number(word) and not word.isdigit() for word in header[1:]):
            raise InputError(f"the row {quoted(' '.join(header))} belongs to no state")
        else:
            set_aside.append(f"the header {quoted(' '.join(header))}")
    if len(directions) > 1:
        raise InputError("one of its headers runs forwards, and another backwards")
    if directions == {-1}:
        table = table.rearranged(lambda cells: cells[::-1])
    return Reading(table, set_aside=tuple(set_aside))


def _direction(headings: list[str], shape: Shape) -> int | None:
    """1 if the headings are the observations or the steps in order, and -1 if they are so in reverse."""
    observed = [word.casefold() for word in shape.observed]
    words = [heading.casefold() for heading in headings]
    numbers = [re.sub(r"^\D*", "", word) for word in words]  # t=1
    if len(words) != shape.n_steps:
        return None
    if words == observed or count_up(numbers):
        return 1
    return -1 if words[::-1] == observed or count_up(numbers[::-1]) else None
