"""Rosalind BA10C: five sections between lines of hyphens, tables with labels, and a uniform start.

BA10K has one more section before them: how many rounds of Baum-Welch to run.
"""

import re
import string
from fractions import Fraction
from typing import NamedTuple

from ..base.errors import EntryError, InputError, located
from ..base.wording import counted, quoted
from ..model.building.problem import build_problem
from ..model.checked import CheckedProblem
from .decimal_model import DecimalModel, Matrix
from .format import Document, Format
from .rules import Rules
from .source import Source
from .tokens import Words

_HYPHENS = re.compile(r"^[^\S\n]*[-–—−]{2,}[^\S\n]*$", re.M)
_ROUNDS = re.compile(r"\s*([0-9]{1,18})\s*\n[^\S\n]*[-–—−]{2,}[^\S\n]*$", re.M)
_SECTIONS = "the observed string", "the symbols", "the states", "the transition matrix", "the emission matrix"


class Rosalind(Format):
    name = "rosalind"
    suffix = ".txt"
    # Names are single letters, and Rosalind rounds each entry to three places.
    rules = Rules(most_states=26, most_symbols=26, row_sum_error=Fraction(1, 2000), start="uniform")
    is_for_scanf = True
    can_write = True
    between_states = ""
    between_tables = "--------"

    def recognises(self, source: Source) -> bool:
        return bool(_HYPHENS.search(source.text))

    def read(self, source: Source) -> Document:
        text, notes = source.words.text, []
        if (rounds := _ROUNDS.match(text)) and sum(bool(part.strip()) for part in _HYPHENS.split(text)) > len(
            _SECTIONS
        ):
            text = "\n" * rounds[0].count("\n") + text[rounds.end() :]  # lines keep their numbers
            if int(rounds[1]) != 1:
                notes.append(
                    f"the file asks for {counted(int(rounds[1]), 'round')} of learning, and the task baum-welch "
                    "does and checks exactly one"
                )
        return Document(self, [_read(source.words, text)], notes=tuple(notes))

    def write(self, models: list[DecimalModel]) -> str:
        if len(models) > 1:
            raise InputError("a rosalind file holds only one case")
        if max(models[0].n_states, models[0].n_symbols) > len(string.ascii_uppercase):
            raise InputError("a rosalind file has a letter for each state and symbol, so at most 26 of either")
        return _write(models[0])


class Line(NamedTuple):
    number: int
    tokens: list[str]


def _read(words: Words, text: str) -> CheckedProblem:
    observed, symbol_lines, state_lines, transition, emission = _sections(text)
    symbols, states = _names(symbol_lines, "symbol"), _names(state_lines, "state")
    observations = _observations(observed, set(symbols))
    try:
        return build_problem(
            states=states,
            symbols=symbols,
            start=[Fraction(1, len(states))] * len(states),
            transition=_matrix(words, transition, states, states),
            emission=_matrix(words, emission, states, symbols),
            observations=observations,
        )
    except EntryError as error:
        raise InputError(f"line {state_lines[0].number}: {error}") from None


def _observations(lines: list[Line], symbols: set[str]) -> list[str]:
    """A token is one symbol, or several of one letter each, run together."""
    observations = []
    for number, tokens in lines:
        for token in tokens:
            for symbol in [token] if token in symbols else token:
                if symbol not in symbols:
                    line = quoted(" ".join(tokens))
                    raise InputError(f"line {number}: {quoted(symbol)} in {line} is not one of the symbols")
                observations.append(symbol)
    return observations


def _sections(text: str) -> list[list[Line]]:
    sections: list[list[Line]] = [[]]
    last = 1
    for number, line in enumerate(text.split("\n"), 1):
        if _HYPHENS.match(line):
            if not sections[-1] and len(sections) <= len(_SECTIONS):
                raise InputError(f"line {number}: expected {_SECTIONS[len(sections) - 1]}, found a line of hyphens")
            sections.append([])
        elif tokens := line.split():
            if len(sections) > len(_SECTIONS):
                raise InputError(f"line {number}: expected the end of the file, found {quoted(line.strip())}")
            sections[-1].append(Line(number, tokens))
            last = number
    filled = [section for section in sections if section]
    if len(filled) < len(_SECTIONS):
        raise InputError(
            f"line {last}: expected a line of hyphens and {_SECTIONS[len(filled)]}, found the end of the file"
        )
    return filled


def _names(lines: list[Line], kind: str) -> list[str]:
    names: dict[str, None] = {}
    for number, tokens in lines:
        for name in tokens:
            if name in names:
                raise InputError(f"line {number}: the {kind} {quoted(name)} is repeated")
            names[name] = None
    return list(names)


def _matrix(words: Words, lines: list[Line], states: list[str], columns: list[str]) -> dict[str, dict[str, Fraction]]:
    header, *body = lines
    if sorted(header.tokens) != sorted(columns):
        expected, found = quoted(" ".join(columns)), quoted(" ".join(header.tokens))
        raise InputError(f"line {header.number}: expected the column labels {expected} in any order, found {found}")
    rows: dict[str, dict[str, Fraction]] = {}
    known = set(states)
    for number, (label, *values) in body:
        with located(f"line {number}"):
            if label not in known or label in rows:
                raise InputError(f"expected the label of a state that has no row yet, found {quoted(label)}")
            if len(values) != len(columns):
                raise InputError(
                    f"expected {counted(len(columns), 'number')} after {quoted(label)}, found {len(values)}"
                )
            rows[label] = dict(zip(header.tokens, map(words.weight, values), strict=True))
    for state in states:
        if state not in rows:
            raise InputError(f"line {lines[-1].number}: the table that ends here has no row for {quoted(state)}")
    return rows


def _write(model: DecimalModel) -> str:
    states, symbols = string.ascii_uppercase[: model.n_states], string.ascii_lowercase[-model.n_symbols :]

    def table(columns: str, matrix: Matrix) -> str:
        rows = [["", *columns], *([state, *model.numerals(row)] for state, row in zip(states, matrix, strict=True))]
        return "\n".join(map("\t".join, rows))

    observed = "".join(symbols[symbol] for symbol in model.observations)
    tables = table(states, model.transition), table(symbols, model.emission)
    return "\n--------\n".join([observed, "\t".join(symbols), "\t".join(states), *tables]) + "\n"
