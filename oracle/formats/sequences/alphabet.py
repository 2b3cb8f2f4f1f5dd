"""What the tokens of an observations file mean to one model."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmm_verify.exact.base.arrays import Ints

from ...base.errors import InputError
from ...base.numerals import whole_number
from ...base.wording import quoted, shortened, suggestion
from ...model.unobserved import UNOBSERVED

USUAL_FOR_MISSING = {"n", "x", "na", "nan", "null", "none", "?", "-", "-1", "."}


class UnknownToken(InputError):
    def __init__(self, token: str, reason: str) -> None:
        super().__init__(reason)
        self.token = token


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

    def meanings(self, tokens: Iterable[str]) -> tuple[dict[str, int], bool]:
        """The index of each distinct token, and whether they are numbers. They are all names, or all numbers."""
        distinct = list(dict.fromkeys(tokens))
        telling = [token for token in distinct if self.named(token) != UNOBSERVED]
        are_numbers = not self.names or (self.takes_numbers and all(whole_number(each) is not None for each in telling))
        meanings = {}
        for token in distinct:
            index = self.numbered(token) if are_numbers else self.named(token)
            if index is None:
                raise UnknownToken(token, self._why_unknown(token, are_numbers))
            meanings[token] = index
        return meanings, are_numbers and bool(telling)

    def letters(self, text: str) -> Ints:
        """Raises UnknownToken at the first letter that is no symbol."""
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        unknown = UNOBSERVED - 1
        table = np.full(int(codes.max(initial=0)) + 1, unknown, np.int64)
        for letter, index in self.by_letter.items():
            if len(letter) == 1 and ord(letter) < len(table):
                table[ord(letter)] = index
        indices: Ints = table[codes]
        if indices.min(initial=0) == unknown:
            letter = text[int(indices.argmin())]
            raise UnknownToken(letter, self._why_unknown(letter, are_numbers=False))
        return indices

    def _why_unknown(self, token: str, are_numbers: bool) -> str:
        if not token:
            return "a cell is empty; for a step that was not observed, write a symbol that the model lists in `missing`"
        number = self._number(token)
        if are_numbers:
            reason = f"expected a symbol from {self.base} to {self.size - 1 + self.base}, found {quoted(token)}"
        else:
            known = shortened(", ".join((self.names or ())[:40]), 60)
            reason = f"unknown symbol {quoted(token)}" + (
                suggestion(token, self.by_name) or f"; the symbols are {known}"
            )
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
