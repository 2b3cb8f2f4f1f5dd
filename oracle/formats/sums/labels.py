"""The labels round a table that a solver gave: telling them from its numbers, and what they say of its columns."""

import itertools
import re

from ...base.errors import InputError
from ...base.wording import quoted
from ..cells import count_up
from .numbers import is_number

Rows = list[list[str]]

ROWS_ARE_STATES = "its rows are labelled as states, and each should be a step; transpose it"

_WORD = re.compile(r"[^\W\d_]+|\d+")
_LAST_NUMBER = re.compile(r"(?<![0-9])([0-9]{1,9})[^0-9]*\Z")
_MOST_WORDS = 20  # of a heading, in which every run of words is looked up


def are_state_names(tokens: list[str], labels: list[str]) -> bool:
    return sorted(tokens) == sorted(labels) and not any(map(is_number, tokens))


def without_labels(
    header: list[str], rows: Rows, n_steps: int, labels: list[str], row_names: list[str]
) -> tuple[list[str], Rows]:
    """Takes off a header that has numbers in it, and a first column that numbers the steps or names the states."""
    width = len(labels)
    name_at = 0 if header else 1  # pandas prints the name of the index on a line of its own, below the header
    if len(rows) == name_at + 1 + n_steps and len(rows[name_at]) == 1 and not is_number(rows[name_at][0]):
        rows = rows[:name_at] + rows[name_at + 1 :]
    if not header and len(rows) == n_steps + 1 and _is_header(rows[0], rows[1:], labels):
        rows, header = rows[1:], rows[0]
    firsts = [row[0] for row in rows if row]
    numbers_the_steps = count_up(firsts) and all(len(row) == width + 1 for row in rows) and (header or len(rows) > 1)
    if numbers_the_steps and firsts != row_names and sorted(firsts) == sorted(row_names):
        raise InputError("its first column may number the rows, or name them in another order; leave it out")
    names_the_states = are_state_names(firsts, labels)
    if names_the_states and n_steps == width:  # then only the labels show that it is transposed
        raise InputError(ROWS_ARE_STATES)
    if numbers_the_steps or names_the_states:
        rows = [row[1:] for row in rows]
        if header and len(header) == width + 1:
            header = header[1:]
    return header, rows


def _is_header(first: list[str], rows: Rows, labels: list[str]) -> bool:
    """Whether a line too many labels the columns with numbers."""
    is_labelled = all(len(row) == len(labels) + 1 for row in rows)
    headings = first[1:] if is_labelled and first and not is_number(first[0]) else first
    if len(headings) != len(labels) or not (count_up(headings) or sorted(headings) == sorted(labels)):
        return False
    if not is_labelled and headings in (["1"], ["0", "1"], ["1", "0"]):
        advice = "leave out a header, or number the rows too"
        raise InputError(f"its first line, {' '.join(first)}, may be a header or a row too many; {advice}")
    return True


def column_order(header: list[str], labels: list[str]) -> list[int] | None:
    """The column of each state, by a header that has a heading for each. None if the header says nothing."""
    named = header if sorted(header) == sorted(labels) else _labels_within(header, labels)
    if named:
        return [named.index(label) for label in labels]
    numbers = [int(match[1]) for heading in header if (match := _LAST_NUMBER.search(heading))]
    are_numbered = len(numbers) == len(header) and count_up(list(map(str, sorted(numbers))))
    if are_numbered and (count_up(header) or set(header).isdisjoint(labels)):
        return sorted(range(len(header)), key=numbers.__getitem__)
    if count_up(labels) and set(header).isdisjoint(labels):  # the states have no names to compare it with
        return None
    stranger = next((heading for heading in header if heading not in labels), None)
    raise InputError(f"its header has {quoted(stranger)}, no state" if stranger else "its header repeats a state")


def _labels_within(header: list[str], labels: list[str]) -> list[str] | None:
    """The label in each heading, such as rain in P(Rain), if they hold one each and leave none out."""
    label_of = {_words(label): label for label in labels}
    found = []
    for words in map(_words, header):
        parts = {words[first:stop] for first, stop in itertools.combinations(range(len(words) + 1), 2)}
        held = parts & label_of.keys()
        if not held:
            return None
        found.append(label_of[max(sorted(held), key=len)])  # "light rain" holds "rain" too
    return found if sorted(found) == sorted(labels) and not count_up(found) else None  # V1, V2 only number the columns


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))[:_MOST_WORDS]
