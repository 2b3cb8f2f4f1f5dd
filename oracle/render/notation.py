"""How the weights of one problem are written for a reader who works by hand: as the problem itself has them."""

from dataclasses import dataclass
from fractions import Fraction

from hmm_verify.exact.arithmetic.weight import Weight

from ..base.number_text import fraction_bits, rounded_text
from ..model.checked import CheckedProblem
from .numbers import approximation_from_log, product_text

_MOST_DIGITS = 12  # of an exact decimal
_MOST_CHARACTERS = 30  # of an exact fraction
_MOST_LOOKED_AT = 1000  # distinct entries of a table


@dataclass(frozen=True)
class Notation:
    in_fractions: bool
    in_logs: bool = False

    @classmethod
    def of(cls, problem: CheckedProblem, in_logs: bool = False) -> "Notation":
        """In fractions if some weight was typed so, or is no decimal. An even start alone does not count."""
        start, *tables = problem.trellis.tables
        if start.logs.min() < start.logs.max():
            tables.append(start)
        palettes = [table.palette for table in tables if isinstance(table.palette, tuple) and not table.is_log]
        denominators = {entry.denominator for palette in palettes for entry in palette[:_MOST_LOOKED_AT] if entry}
        needs_fractions = any(pow(10, each.bit_length(), each) for each in denominators)
        return cls(needs_fractions or any(table.typed_as_fractions for table in tables), in_logs)

    def text(self, weight: Weight) -> str:
        """Exact if that is short, and otherwise after a ≈."""
        if exact := self.exact_text(weight):
            return exact
        log = weight.log()
        if self.in_logs:
            return "≈" + rounded_text(log, max(6, min(len(str(abs(int(log)))) + 4, _MOST_DIGITS)))
        return "≈" + approximation_from_log(log)

    def exact_text(self, weight: Weight) -> str | None:
        if not weight:
            return "-inf" if self.in_logs else "0"
        ratio, exponent = self._number(weight.ratio), self._number(weight.exponent)
        if ratio is None or exponent is None:
            return None
        if self.in_logs:
            return exponent if weight.ratio == 1 else None
        return product_text(weight, ratio, exponent)

    def _number(self, number: Fraction) -> str | None:
        if self.in_fractions:
            is_short = fraction_bits(number) <= 4 * _MOST_CHARACTERS and len(str(number)) <= _MOST_CHARACTERS
            return str(number) if is_short else None
        text = rounded_text(number, _MOST_DIGITS)
        return text if Fraction(text) == number else None
