"""The limits and promises of a format's contest."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

USUAL_LARGEST = 100  # states or symbols, where a format states no limit


@dataclass(frozen=True)
class Rules:
    """What a contest promises about its input. `validate` enforces it, and generated problems keep to it."""

    most_states: int | None = None
    most_symbols: int | None = None
    most_steps: int | None = None
    most_cases: int | None = None
    most_digits: int | None = None  # decimal places of a probability, so 2 for whole percents
    in_percent: bool = False
    row_sum_error: Fraction | None = None  # allowed for each entry of a row; None if sums are not promised
    at_most_one: bool = False  # needed only where the sums are not promised
    positive: bool = False
    possible: bool = False  # some path is
    no_path: str | None = None  # what the answer is if none is
    square_emission: bool = False
    start: Literal["given", "first row", "uniform"] = "given"
    has_end: bool = False

    @property
    def written_digits(self) -> int | None:
        """The most decimal places of a weight as the file has it, which may be as a percent."""
        return self.most_digits - 2 if self.most_digits and self.in_percent else self.most_digits

    @property
    def longest_row(self) -> int | None:
        """The families need room to vary, so their rows have at most half as many entries as units to share out."""
        return None if self.most_digits is None else 10**self.most_digits // 2

    def for_generating(self) -> "Rules":
        """With the largest sizes lowered to what the digits leave room for."""

        def lowered(most: int | None) -> int | None:
            room = self.longest_row
            return room if room and room < (most or USUAL_LARGEST) else most

        return replace(self, most_states=lowered(self.most_states), most_symbols=lowered(self.most_symbols))
