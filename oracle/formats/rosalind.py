"""Rosalind BA10C: five sections between lines of hyphens, tables with labels, and a uniform start.

BA10K has one more section before them: how many rounds of Baum-Welch to run.
"""

import re
import string
from fractions import Fraction

from ..base.errors import EntryError, InputError, located
from ..base.wording import counted, quoted
from ..model.building.problem import build_problem
from ..model.frames import Labels
from .cells import SPACES, Row, distinct_labels, split_rows
from .decimal_model import DecimalModel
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
        text, notes = source.text, []
        n_sections = sum(bool(part.strip()) for part in _HYPHENS.split(text))
        if n_sections > len(_SECTIONS) and (rounds := _ROUNDS.match(text)):
            text = "\n" * rounds[0].count("\n") + text[rounds.end() :]  # lines keep their numbers
            if int(rounds[1]) != 1:
                asked = f"the file asks for {counted(int(rounds[1]), 'round')} of learning"
                notes.append(f"{asked}, and the task baum-welch does and checks exactly one")
        observed, symbol_lines, state_lines, transition, emission = _sections(text)
        symbols, states = distinct_labels(symbol_lines, "symbol"), distinct_labels(state_lines, "state")
        try:
            problem = build_problem(
                states=states,
                symbols=symbols,
                observations=_observations(observed, set(symbols)),
                start=[Fraction(1, len(states))] * len(states),
                transition=_matrix(source.words, transition, states, states),
                emission=_matrix(source.words, emission, states, symbols),
            )
        except EntryError as error:
            raise InputError(f"line {state_lines[0].line}: {error}") from None
        return Document(self, [problem], notes=tuple(notes))

    def write(self, models: list[DecimalModel]) -> str:
        if len(models) > 1:
            raise InputError("a rosalind file holds only one case")
        (model,) = models
        if max(model.n_states, model.n_symbols) > len(string.ascii_uppercase):
            raise InputError("a rosalind file has a letter for each state and symbol, so at most 26 of either")
        states, symbols = string.ascii_uppercase[: model.n_states], string.ascii_lowercase[-model.n_symbols :]
        sections = ["".join(symbols[symbol] for symbol in model.observations), "\t".join(symbols), "\t".join(states)]
        for columns, matrix in (states, model.transition), (symbols, model.emission):
            rows = [[state, *model.numerals(row)] for state, row in zip(states, matrix, strict=True)]
            sections.append("\n".join(map("\t".join, [["", *columns], *rows])))
        return f"\n{self.between_tables}\n".join(sections) + "\n"


def _observations(lines: list[Row], symbols: set[str]) -> list[str]:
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


def _sections(text: str) -> list[list[Row]]:
    sections: list[list[Row]] = [[]]
    last = 1
    for number, cells in split_rows(text, SPACES, has_quotes=False):
        if _HYPHENS.match(line := " ".join(cells)):
            if not sections[-1] and len(sections) <= len(_SECTIONS):
                raise InputError(f"line {number}: expected {_SECTIONS[len(sections) - 1]}, found a line of hyphens")
            sections.append([])
        elif len(sections) > len(_SECTIONS):
            raise InputError(f"line {number}: expected the end of the file, found {quoted(line)}")
        else:
            sections[-1].append(Row(number, cells))
            last = number
    filled = [section for section in sections if section]
    if len(filled) < len(_SECTIONS):
        raise InputError(
            f"line {last}: expected a line of hyphens and {_SECTIONS[len(filled)]}, found the end of the file"
        )
    return filled


def _matrix(words: Words, lines: list[Row], states: Labels, columns: Labels) -> dict[str, dict[str, Fraction]]:
    header, *body = lines
    if sorted(header.cells) != sorted(columns):
        expected, found = quoted(" ".join(columns)), quoted(" ".join(header.cells))
        raise InputError(f"line {header.line}: expected the column labels {expected} in any order, found {found}")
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
            rows[label] = dict(zip(header.cells, map(words.weight, values), strict=True))
    for state in states:
        if state not in rows:
            raise InputError(f"line {lines[-1].line}: the table that ends here has no row for {quoted(state)}")
    return rows
