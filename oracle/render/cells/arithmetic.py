"""The arithmetic of a cell as a sympy expression that is never evaluated, printed as plain text or as LaTeX."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from hmm_verify.exact.arithmetic.weight import Weight

from ...judging.cells.solving import Working
from ..notation import Notation

_MAX, _LN, _OVER, _DIFFERENCE = map(sympy.Function, ["max", "ln", "over", "difference"])
_MOST_WITH_ZEROS = 3  # of more ways than this, those of weight 0 are left out


class _Text(StrPrinter):  # type: ignore[misc]
    def _print_Mul(self, product: Any) -> str:
        return " × ".join(self.parenthesize(factor, PRECEDENCE["Mul"], strict=True) for factor in product.args)

    def _print_exp(self, power: Any) -> str:
        return f"e^({self._print(power.args[0])})"


class _Latex(LatexPrinter):  # type: ignore[misc]
    """With plain brackets, since a line cannot break between \\left and \\right."""

    def _print_Mul(self, product: Any) -> str:
        texts = [f"({self._print(factor)})" if factor.is_Add else self._print(factor) for factor in product.args]
        return r" \times ".join(texts)

    def _print_Function(self, call: Any, exp: None = None) -> str:
        texts = list(map(self._print, call.args))
        if call.func == _OVER:
            return rf"\dfrac{{{texts[0]}}}{{{texts[1]}}}"
        if call.func == _DIFFERENCE:
            return f"{texts[0]} - ({texts[1]})"
        return rf"\{call.func.__name__}({', '.join(texts)})"

    def _print_Symbol(self, number: Any) -> str:
        """Its name is a number as `Notation` writes it."""
        text: str = number.name.removeprefix("≈")
        if "e^" in text:
            factor, _, power = text.partition("e^")
            return f"{self._number(factor.removesuffix('·')) if factor else ''}e^{{{self._number(power.strip('()'))}}}"
        return self._number(text).replace("…", r"\dots")

    def _number(self, text: str) -> str:
        if "/" in text:
            return str(sympy.latex(sympy.Rational(text)))
        digits, _, power = text.partition("e")
        return rf"{digits} \cdot 10^{{{power}}}" if power else digits.replace("inf", r"\infty")


@dataclass(frozen=True)
class Arithmetic:
    notation: Notation
    as_latex: bool = False

    def number(self, weight: Weight) -> Any:
        """A symbol, so that sympy keeps its digits and its place."""
        return sympy.Symbol(self.notation.text(weight))

    def product(self, factors: Sequence[Any]) -> Any:
        times = sympy.Add if self.notation.in_logs else sympy.Mul
        return times(*(each for factor in factors for each in times.make_args(factor)), evaluate=False)

    def joined(self, terms: Sequence[Any], is_maximum: bool) -> Any:
        if len(terms) == 1:
            return terms[0]
        if is_maximum:
            return _MAX(*terms)
        if self.notation.in_logs:
            return _LN(sympy.Add(*(sympy.exp(term, evaluate=False) for term in terms), evaluate=False))
        return sympy.Add(*terms, evaluate=False)

    def equation(self, working: Working, is_maximum: bool, name: str = "") -> str:
        """The cell written out, then with each way multiplied, then its value: `max(a × b, c × d) × e = ... = v`."""
        ways = working.ways
        if len(ways) > _MOST_WITH_ZEROS:
            ways = [way for way in ways if way.weight] or ways[:1]
        factors = list(map(self.number, working.factors))
        written = [self.product([self.number(way.value), *map(self.number, way.factors)]) for way in ways]
        stages = [written, [self.number(way.weight) for way in ways]] if len(ways) > 1 else [written]
        if len(ways) > 1 and not all(working.factors):  # a likelihood of 0 spares the work
            stages = [[_MAX(sympy.Symbol("…")) if is_maximum else sympy.Symbol("(…)")]]
        sides = [[self.joined(terms, is_maximum), *factors] if terms else factors for terms in stages]
        return self._printed([*map(self.product, filter(None, sides)), self.number(working.value)], name)

    def quotient(self, above: list[Weight], below: Weight, value: Weight, name: str) -> str:
        top, bottom = self.product(list(map(self.number, above))), self.number(below)
        divided = _DIFFERENCE if self.notation.in_logs else _OVER
        return self._printed([divided(top, bottom), self.number(value)], name)

    def alone(self, weight: Weight) -> str:
        return self._printed([self.number(weight)])

    def _printed(self, sides: Sequence[Any], name: str = "") -> str:
        """Joined by = where the side that follows has only exact numbers, and else by ≈."""
        printer = (_Latex if self.as_latex else _Text)({"order": "none"})
        text = name
        for side in dict.fromkeys(sides):
            if any(symbol.name.startswith("≈") for symbol in side.free_symbols):
                text += r" \approx " if self.as_latex else " ≈ "
            elif text:
                text += " = "
            text += str(printer.doprint(side)).replace("≈", "").replace("+ -", "- ")
        return text.strip() if self.as_latex else text.removeprefix(" ≈ ")
