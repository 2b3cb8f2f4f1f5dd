"""Holds a file to what its contest promises."""

import re
from collections.abc import Iterator

import numpy as np

from hmm_verify.exact.best import bound

from ..base.errors import InputError
from ..base.number_text import decimal_text
from ..base.wording import counted
from ..formats.format import Document
from ..formats.row_sums import exact_sums, plain_tables
from ..formats.rules import Rules
from ..formats.source import Source
from ..model.checked import CheckedProblem


def violations(document: Document) -> Iterator[str]:
    count, most = len(document.problems), document.format.rules.most_cases
    if most is not None and count > most:
        yield f"there are {count:,} cases, but at most {most:,} are allowed"
    for index, problem in enumerate(document.problems):
        place = f"case {index + 1}"
        if document.case_lines:
            place += f" (from line {document.case_lines[index]})"
        for violation in _violations(problem, document.format.rules):
            yield f"{place}: {violation}"


def spelling_fault(document: Document, content: bytes) -> str | None:
    """The first thing in a contest file that our readers take but a contestant's scanf would not."""
    if not document.format.is_for_scanf:
        return None
    consequence = "so contestants' programs may fail to read it"
    if odd := re.search(rb"[^\s!-~]", content):
        line = content.count(b"\n", 0, odd.start()) + 1
        return f"line {line}: the byte 0x{odd[0].hex()} is not plain ASCII text, {consequence}"
    try:
        document.format.read(Source(content, strict=True))
    except InputError as error:
        return f"{error}, {consequence}"
    return None


def _digit_violations(problem: CheckedProblem, rules: Rules) -> Iterator[str]:
    if rules.most_digits is None:
        return
    places = rules.written_digits
    if places:
        tables, fault = problem.given_tables(), f"has more than {counted(places, 'decimal place')}"
    else:
        tables, fault = dict(plain_tables(problem)), "is not a whole percent"
    for name, table in tables.items():
        if name == "start" and rules.start != "given":  # it is not in the file
            continue
        if any(entry and 10**rules.most_digits % entry.denominator for entry in table.palette or ()):
            yield f"{name} has a value that {fault}"


def _violations(problem: CheckedProblem, rules: Rules) -> Iterator[str]:
    trellis = problem.trellis
    for what, size, most in (
        ("states", problem.n_states, rules.most_states),
        ("symbols", len(trellis.likelihood.keys), rules.most_symbols),
        ("steps", problem.n_steps, rules.most_steps),
    ):
        if most is not None and size > most:
            yield f"there are {size:,} {what}, but at most {most:,} are allowed"
    for name, table in plain_tables(problem):
        if name == "start" and rules.start == "uniform":  # it is not in the file
            continue
        if rules.positive and table.logs.min() == -np.inf:
            yield f"{name} has a zero, but every probability must be positive"
        largest = max(table.weight(key).ratio for key in np.unique(table.keys))
        if rules.at_most_one and largest > 1:
            yield f"{name} has the value {decimal_text(largest)}, but a probability is at most 1"
        if rules.row_sum_error is not None:
            for row, total in enumerate(exact_sums(table), 1):
                if abs(total - 1) > rules.row_sum_error * table.keys.shape[-1]:
                    what = name if name == "start" else f"row {row} of {name}"
                    yield f"{what} sums to {decimal_text(total * 100)}%, not 100%"
    yield from _digit_violations(problem, rules)
    if rules.possible and bound.candidates(trellis) is None:
        yield "no path is possible, but one must be"
