"""Builds an HMM from the few weights that make a trap, in any space."""

import decimal
import math
from collections.abc import Iterable

from ...formats.decimal_model import DecimalModel
from ..dice import Dice
from ..instances.hmm import Hmm
from ..space import Space
from .family import first_free_state
from .ordinary import filled

SPARE_SYMBOL = 2  # takes what is left of each state's emission row
_MOST_DIGITS = 300  # even where a format allows more, as solvers read float64


def most_digits(space: Space) -> int:
    return min(space.rules.most_digits or _MOST_DIGITS, _MOST_DIGITS)


def digits_for(nats: float) -> int:
    """The decimal places that give e^-nats about four significant digits."""
    return math.ceil(nats / math.log(10)) + 4


def lowered(weight: int, nats: float) -> int:
    """About weight × e^-nats, and at least 1. Decimals, unlike floats, give the same on every platform."""
    context = decimal.Context(prec=4, rounding=decimal.ROUND_HALF_EVEN, Emin=-9999, Emax=9999, traps=[])
    factor = context.exp(context.create_decimal(repr(-nats)))
    return max(1, round(context.multiply(factor, weight)))


class Sketch:
    """Until it is given more, a state is never entered, never left, and emits only the spare symbol.

    "Never" is a weight of 0, or the least weight there is if the space has no zeros.
    """

    def __init__(self, dice: Dice, space: Space, n_free: int, digits: int) -> None:
        self.space = space
        first_free = first_free_state(space.rules)
        self.n_states = space.states or max(first_free + n_free, SPARE_SYMBOL + 1 if space.rules.square_emission else 0)
        self.n_symbols = self.n_states if space.rules.square_emission else SPARE_SYMBOL + 1
        self.digits = min(max(digits, len(str(self.n_states)) + 3), most_digits(space))
        self.scale: int = 10**self.digits
        self.never = 1 if space.rules.positive else 0
        self.free_states = range(first_free, self.n_states)

        self.start: dict[int, int] = {}
        self.starts_in: list[int] = []  # these share what is left of the start; the last gets no more than any other
        self.moves: dict[int, dict[int, int]] = {}  # what is left of a row is for staying
        self.emits: dict[int, dict[int, int]] = {}
        self.end: dict[int, int] = {}  # 1 where not given
        self._symbol_numbers = dice.shuffled(range(SPARE_SYMBOL + 1))  # in the finished model

    def model(self, observations: Iterable[int]) -> Hmm:
        states = range(self.n_states)
        start = filled(self.n_states, self.scale, self.never, self.starts_in, self.start)
        transition = [filled(self.n_states, self.scale, self.never, [state], self.moves.get(state)) for state in states]
        if self.space.rules.start == "first row":
            transition[0] = start
        numbers = self._symbol_numbers
        emission = []
        for state in states:
            given = {numbers[symbol]: weight for symbol, weight in self.emits.get(state, {}).items()}
            emission.append(filled(self.n_symbols, self.scale, self.never, [numbers[SPARE_SYMBOL]], given))
        observed = tuple(numbers[symbol] for symbol in observations)
        end = tuple(self.end.get(state, self.scale) for state in states) if self.space.has_end else None
        model = DecimalModel(self.digits, start, tuple(transition), tuple(emission), observed, end)
        return Hmm(self.space.conformed(model))
