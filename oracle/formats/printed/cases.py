"""A solver's whole output, taken apart into the text of each case.

The plainest mark that parts it into as many cases as there are decides: headings, titles, or blank lines. With none of
them, each case takes as many rows as it should have.
"""

import contextlib
import itertools
import json
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ...base.errors import InputError
from ...base.wording import counted, quoted
from ..readings import AnyAnswer, Reading, noted
from ..source import decode
from .displays import undecorated
from .lexer import Printed, lex, masked, split_comments, split_title

_HEADING = re.compile(r"^[^\S\n]*+case[^\S\n]*+#?([0-9]{1,18})[^\S\n]*+:", re.I | re.M)


@dataclass(frozen=True)
class Expected:
    """What is known of an output before it is read."""

    heights: list[int]  # how many rows each case should have
    possible: Iterable[bool]  # which cases have a path, as the others may print nothing. Read only if cases are missing
    names: Collection[str] = ()  # none of them is taken for a title or a bracket
    is_row: Callable[[str], bool] = bool  # whether a line counts as one, unlike a header
    may_be_blank: Iterable[bool] = ()  # for which cases a blank line is an answer. Read only if there is one


class Line(NamedTuple):
    """A line that is not blank, with those joined to it that its brackets reach over."""

    text: str
    is_after_blank: bool
    has_title: bool
    n_rows: int


def read_cases(
    output: bytes | str, expected: Expected, read: Callable[[str, int], AnyAnswer], kind: type[AnyAnswer]
) -> list[AnyAnswer]:
    """An answer for each case, which `read` makes of its text and its index, or else raises InputError.

    A str is one case's answer from Python, so it may be headed with any number.
    """
    n_cases = len(expected.heights)
    try:
        text = _HEADING.sub("Case 1:", output, count=1) if isinstance(output, str) else decode(output)
        cases = _split_cases(text, expected)
    except InputError as error:
        return [kind(unreadable=str(error))] * n_cases
    answers = []
    for case in range(n_cases):
        try:
            answers.append(noted(Reading(read(cases.value.get(case, ""), case), assumed=cases.assumed)))
        except InputError as error:
            answers.append(kind(unreadable=str(error)))
    if extra := [text for case, text in cases.value.items() if case >= n_cases]:
        more = f"there is output for a case that the file, with {counted(n_cases, 'case')}, lacks"
        answers[-1] = kind(unreadable=f"{more}: {quoted(extra[0].strip())}")
    return answers


def _split_cases(text: str, expected: Expected) -> Reading[dict[int, str]]:
    if _HEADING.match(text.lstrip()):
        _, *parts = _HEADING.split(text)
        return _by_headings(list(map(int, parts[::2])), parts[1::2])
    if len(expected.heights) == 1:
        return Reading({0: text})
    by_line = text.removesuffix("\n").split("\n")
    if len(by_line) == len(expected.heights) and not all(map(str.strip, by_line)) and any(expected.may_be_blank):
        return Reading(dict(enumerate(by_line)))
    lines = lines_of(text, expected.names, expected.is_row)
    heights = [max(height, 1) for height in expected.heights]  # a list of no paths is the row []
    texts, is_short = _parted(lines, heights)
    if is_short and (cases := [case for case, has_path in enumerate(expected.possible) if has_path]):
        texts, _ = _parted(lines, [heights[case] for case in cases])
        return Reading(dict(zip(itertools.chain(cases, itertools.count(len(heights))), texts, strict=False)))
    return Reading(dict(enumerate(texts)))


def _by_headings(numbers: list[int], texts: list[str]) -> Reading[dict[int, str]]:
    first = 0 if 0 in numbers else 1
    if len(set(numbers)) == len(numbers):
        cases = {number - first: text for number, text in zip(numbers, texts, strict=True)}
        return Reading(cases, assumed=() if first else ("the headings count the cases from 0",))
    if any(number not in (first, last + 1) for last, number in itertools.pairwise([first - 1, *numbers])):
        raise InputError("the numbers of its cases repeat, and are not in order")
    return Reading(dict(enumerate(texts)), assumed=("the cases are in order, though their numbers start again",))


def _parted(lines: list[Line], heights: list[int]) -> tuple[list[str], bool]:
    """The text of each case, and whether the rows ran out. There may be too few cases, or too many."""
    for marks in [line.has_title for line in lines], [line.is_after_blank for line in lines]:
        cases: list[list[Line]] = [[]]
        has_rows = False
        for line, is_marked in zip(lines, marks, strict=True):
            if has_rows and is_marked:
                cases.append([])
                has_rows = False
            cases[-1].append(line)
            has_rows = has_rows or line.n_rows > 0
        if len(cases) == len(heights) > 1:
            return ["\n".join(line.text for line in case) for case in cases], False

    texts: list[list[str]] = []
    wanted, lacking = iter(heights), 0
    for line in lines:
        if not lacking:
            texts.append([])
            lacking = next(wanted, 1)
        texts[-1].append(line.text)
        lacking = 0 if line.n_rows > 1 else lacking - line.n_rows  # an array is a whole case
    return ["\n".join(case) for case in texts], lacking > 0 or len(texts) < len(heights)


def lines_of(text: str, names: Collection[str], is_row: Callable[[str], bool] = bool) -> list[Line]:
    """If the text is one array, then its rows are the lines; or its arrays are, if it has three axes."""
    brackets = [bracket for bracket in "[]()" if bracket not in names]
    joined: list[tuple[list[str], bool]] = []
    depth, is_after_blank = 0, False
    for line in undecorated(text).split("\n"):
        if line.strip():
            if not depth:
                joined.append(([], is_after_blank))
            joined[-1][0].append(line)
            if any(bracket in line for bracket in brackets):
                bare = masked(line)
                depth = max(0, depth + sum(bare.count(each) * (1 if each in "[(" else -1) for each in brackets))
        is_after_blank = not line.strip()
    lines = []
    for parts, is_after_blank in joined:
        comments, rest = split_comments(line := "\n".join(parts), names)
        title, rest = (line, "") if comments else split_title(rest, names)
        printed = Printed([], [])
        if "[" in rest or "(" in rest:
            with contextlib.suppress(InputError):  # its case will say what is wrong
                printed = lex(rest, names)
        n_rows = sum(map(len, printed.arrays)) or int(is_row(rest.strip()))
        if len(joined) == 1 and n_rows > 1 and not (title or printed.lines):
            are_apart = len(printed.arrays) > 1
            items = printed.arrays if are_apart else [[row] for row in printed.arrays[0]]
            return [Line(json.dumps(rows, ensure_ascii=False), are_apart, False, len(rows)) for rows in items]
        lines.append(Line(line, is_after_blank, bool(title), n_rows))
    return lines
