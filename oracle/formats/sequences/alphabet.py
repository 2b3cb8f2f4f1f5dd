"""What the tokens of an observations file mean to one model."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmm_verify.exact.base.arrays import Ints

from ...base import limits
from ...base.errors import InputError
from ...base.numerals import whole_number
from ...base.wording import listed, quoted, suggestion
from ...model.unobserved import UNOBSERVED
from ..cells import Row
from ..readings import Reading

ADVICE = "write it as a JSON list"
USUAL_FOR_MISSING = {"n", "x", "na", "nan", "null", "none", "?", "-", "-1", "."}


@dataclass(frozen=True, eq=False)
class Sequences:
    indices: list[Ints]  # from 0, or UNOBSERVED
    names: list[str] | None = None
    may_count_from_one: bool = False  # they were numbers, read from 0, and none was 0

    def same_as(self, other: "Sequences") -> bool:
        return len(self.indices) == len(other.indices) and all(map(np.array_equal, self.indices, other.indices))


@dataclass(frozen=True)
class Alphabet:
    names: tuple[str, ...] | None
    size: int
    base: int
    missing: tuple[str, ...]
    has_order: bool = True  # whether a number can stand for a name

    @cached_property
    def by_name(self) -> dict[str, int]:
        indices = {name: index for index, name in enumerate(self.names or ())}
        return indices | dict.fromkeys(self.missing, UNOBSERVED)

    @cached_property
    def takes_numbers(self) -> bool:
        """Where some names are numbers, a number is never a position as well."""
        return self.has_order and all(whole_number(name) is None for name in self.names or ())

    @cached_property
    def by_letter(self) -> dict[str, int]:
        """Empty unless every name is one letter. Where the names are all in one case, the other case is the same."""
        if not self.names or any(len(name) > 1 for name in self.names):
            return {}
        letters = {name: index for name, index in self.by_name.items() if len(name) == 1}
        together = "".join(self.names)
        if together.isupper() or together.islower():
            return {name.swapcase(): index for name, index in letters.items()} | letters
        return letters

    @cached_property
    def _most_digits(self) -> int:
        if self.names and not self.takes_numbers:
            return max(map(len, self.names))
        return len(str(self.size - 1 + self.base))

    def _number(self, token: str) -> int | None:
        """Zeros may pad a number to the width of the others. More of them, as in 0001, are digits run together."""
        is_run = token.isdigit() and token[0] == "0" and len(token) > self._most_digits
        return None if is_run else whole_number(token)

    def named(self, token: str) -> int | None:
        index = self.by_name.get(token, self.by_letter.get(token))
        if index is None and (number := self._number(token)) is not None:
            return self.by_name.get(str(number))  # numpy.savetxt writes 1 as 1.000000000000000000e+00
        return index

    def numbered(self, token: str) -> int | None:
        if self.named(token) == UNOBSERVED:
            return UNOBSERVED
        number = self._number(token) if self.takes_numbers else None
        return number - self.base if number is not None and 0 <= number - self.base < self.size else None

    def is_name(self, token: str) -> bool:
        return self.named(token) is not None

    def knows(self, token: str) -> bool:
        return self.is_name(token) or self.numbered(token) is not None

    def look_up(self, groups: list[list[Row]], form: str, place: str = "line") -> Reading[Sequences]:
        """A sequence from the tokens of each group of rows. They are all names, or all numbers."""
        limits.SEQUENCES.check(len(groups))
        tokens = [[cell for row in rows for cell in row.cells] for rows in groups]
        distinct = dict.fromkeys(itertools.chain.from_iterable(tokens))
        telling = [token for token in distinct if self.named(token) != UNOBSERVED]
        are_numbers = not self.names or (self.takes_numbers and all(whole_number(each) is not None for each in telling))
        meanings = {token: self.numbered(token) if are_numbers else self.named(token) for token in distinct}
        if None in meanings.values():
            token = next(token for token in distinct if meanings[token] is None)
            row = next(row for rows in groups for row in rows if token in row.cells)
            item = f", item {row.cells.index(token) + 1}" if len(row.cells) > 1 else ""
            raise InputError(f"{place} {row.line}{item}: {self._why_unknown(token, are_numbers)}")
        indices = [np.fromiter(map(meanings.__getitem__, sequence), np.int64, len(sequence)) for sequence in tokens]
        is_numbered = are_numbers and bool(telling)
        form += f", numbered from {self.base}" if is_numbered else ", by name"
        lacks_zero = is_numbered and self.base == 0 and 0 not in meanings.values()
        return Reading(Sequences(indices, may_count_from_one=lacks_zero), form, ADVICE)

    def letters(self, parts: list[str], line: int, text: str = "") -> Ints:
        """A symbol for each character. The parts are on this line, or else in a text that begins there."""
        joined = "".join(parts)
        codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<u4")
        unknown = UNOBSERVED - 1
        table = np.full(int(codes.max(initial=0)) + 1, unknown, np.int64)
        for letter, index in self.by_letter.items():
            if len(letter) == 1 and ord(letter) < len(table):
                table[ord(letter)] = index
        indices: Ints = table[codes]
        if indices.min(initial=0) == unknown:
            letter = joined[int(indices.argmin())]
            line += text.partition(letter)[0].count("\n")
            raise InputError(f"line {line}: {self._why_unknown(letter, are_numbers=False)}")
        return indices

    def _why_unknown(self, token: str, are_numbers: bool) -> str:
        if not token:
            return "a cell is empty; for a step that was not observed, write a symbol that the model lists in `missing`"
        number = self._number(token)
        if are_numbers:
            reason = f"expected a symbol from {self.base} to {self.size - 1 + self.base}, found {quoted(token)}"
        else:
            hint = suggestion(token, self.by_name) or f"; the symbols are {listed(self.names or ())}"
            reason = f"unknown symbol {quoted(token)}{hint}"
        if are_numbers and number == (self.size if self.base == 0 else 0):
            other = 1 - self.base
            return f'{reason}; if they count from {other}, give the model "base": {other}, or convert --base {other}'
        if token.lower() in USUAL_FOR_MISSING:
            return f'{reason}; if it means "not observed", list it in the model\'s `missing`, or use convert --missing'
        if are_numbers and token.isdigit() and len(token) > self._most_digits + 1:
            return f"{reason}; if these are several symbols, put spaces between them"
        if are_numbers and not self.names and whole_number(token) is None:
            return f"{reason}; the model does not name its symbols"
        return reason
