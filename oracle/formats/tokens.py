"""Reads a contest file as a stream of tokens, and says where it stops making sense."""

import bisect
import itertools
import math
import re
from fractions import Fraction
from functools import cached_property

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Ints

from ..base.errors import InputError
from ..base.limits import Limit
from ..base.numerals import has_clear_decimal_comma, parse_number, whole_number
from ..base.wording import quoted
from .row_sums import float_sums

_PLAIN_INTEGER = re.compile(r"\+?[0-9]+")
_PLAIN_DECIMAL = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


class Words:
    """A text's tokens. Readers of several formats share one, so that each number is parsed once."""

    def __init__(self, text: str, strict: bool = False) -> None:
        self.text = text
        self.strict = strict  # take only what a contestant's scanf would
        self.tokens = text.split()
        self._weights: dict[str, Fraction] = {}

    @cached_property
    def line_ends(self) -> list[int]:
        """How many tokens there are up to the end of each line."""
        return list(itertools.accumulate(len(line.split()) for line in self.text.split("\n")))

    @cached_property
    def decimal_commas(self) -> bool:
        return "," in self.text and "." not in self.text and any(map(has_clear_decimal_comma, self.tokens))

    def line_of(self, position: int) -> int:
        return bisect.bisect_right(self.line_ends, min(position, len(self.tokens) - 1)) + 1

    def first_lines(self) -> list[list[str]]:
        """The tokens of the first two lines that have any."""
        ends = list(itertools.islice(dict.fromkeys([0, *self.line_ends]), 3))
        return [self.tokens[first:stop] for first, stop in itertools.pairwise(ends)]

    def weight(self, token: str) -> Fraction:
        if token not in self._weights:
            if self.strict and not _PLAIN_DECIMAL.fullmatch(token):
                raise InputError(f"{quoted(token)} is not a plain decimal")
            value = parse_number(token, self.decimal_commas)
            if value is None or value.numerator < 0:
                raise InputError(f"{quoted(token)} is negative")
            self._weights[token] = value
        return self._weights[token]


class Tokens:
    """One reader's place in the text."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self.position = 0
        self.case = 0
        self.case_lines: list[int] = []
        self.tables: list[Table] = []

    @property
    def left(self) -> int:
        return len(self.words.tokens) - self.position

    @property
    def next(self) -> str:
        """Empty at the end of the file."""
        return self.words.tokens[self.position] if self.left else ""

    @property
    def rows_summing_to_one(self) -> int:
        return sum(int((np.abs(float_sums(table) - 1) <= 0.01).sum()) for table in self.tables)

    def begin_case(self) -> None:
        self.case += 1
        self.case_lines.append(self.words.line_of(self.position))

    def error(self, reason: str) -> InputError:
        place = f"line {self.words.line_of(self.position)}"
        if self.case:
            place += f", case {self.case}"
        return InputError(f"{place}: {reason}")

    def unexpected(self, expected: str) -> InputError:
        found = quoted(self.next) if self.left else "the end of the file"
        return self.error(f"expected {expected}, found {found}")

    def integer(self, what: str, least: int = 1, limit: Limit | None = None) -> int:
        token = self.next
        if not (token.isascii() and token.isdigit() and len(token) < 19 and int(token) >= least):
            raise self.unexpected(f"{what} (a whole number, at least {least})")
        if limit:
            self.within(limit, int(token))
        self.position += 1
        return int(token)

    def expect(self, number: str, what: str) -> None:
        """Step over a whole number that is known in advance."""
        if self.next != number.zfill(len(self.next)):
            raise self.unexpected(what)
        self.position += 1

    def within(self, limit: Limit, size: int) -> None:
        try:
            limit.check(size)
        except InputError as error:
            raise self.error(str(error)) from None

    def observations(self, count: int, n_symbols: int | None, base: int) -> Ints:
        """`n_symbols` is None if the file has yet to give it."""
        stop = math.inf if n_symbols is None else base + n_symbols
        first = self.position
        tokens = self.words.tokens[first : first + count]
        values = {token: whole_number(token) if self._may_be_whole(token) else None for token in dict.fromkeys(tokens)}
        bad = next((token for token, value in values.items() if value is None or not base <= value < stop), None)
        self.position += len(tokens) if bad is None else tokens.index(bad)
        if self.position < first + count:
            number = self.position - first + 1
            allowed = f"from {base}" if n_symbols is None else f"from {base} to {stop - 1}"
            raise self.unexpected(f"observation {number} of {count} ({allowed})")
        return np.array([values[token] for token in tokens], np.int64) - base

    def _may_be_whole(self, token: str) -> bool:
        return not self.words.strict or bool(_PLAIN_INTEGER.fullmatch(token))

    def table(self, what: str, *shape: int, percents: bool = False, whole: bool = False) -> Table:
        """The next numbers as a table. Nothing is allocated for tokens that are not there."""
        first, size = self.position, math.prod(shape)
        tokens = self.words.tokens[first : first + size]

        def entry(offset: int) -> str:
            row, column = divmod(offset, shape[-1])
            if len(shape) == 1:
                return f"value {column + 1} of {what}"
            return f"row {row + 1}, column {column + 1} of {what}"

        numbers = {token: number for number, token in enumerate(dict.fromkeys(tokens))}
        palette = []
        for token in numbers:
            try:
                if whole and not self._may_be_whole(token):
                    raise InputError(f"{quoted(token)} is not a plain integer")
                weight = self.words.weight(token)
            except InputError as error:
                self.position += tokens.index(token)
                raise self.error(f"expected {entry(self.position - first)}: {error}") from None
            palette.append(weight / 100 if percents and not token.endswith("%") else weight)
        self.position += len(tokens)
        if len(tokens) < size:
            raise self.unexpected(entry(len(tokens)))
        keys = np.fromiter(map(numbers.__getitem__, tokens), np.intp, size).reshape(shape)
        self.tables.append(Table(keys, False, tuple(palette), any("/" in token for token in numbers)))
        return self.tables[-1]

    def whole_line(self, what: str) -> int:
        """How many tokens there are on the line that must start here."""
        line = self.words.line_of(self.position)
        if not self.left or line <= self.words.line_of(self.position - 1):
            raise self.unexpected(f"{what} on a line of their own")
        return self.words.line_ends[line - 1] - self.position

    def finish(self, after: str) -> None:
        self.case = 0
        if self.left:
            raise self.unexpected(f"the end of the file after {after}")
