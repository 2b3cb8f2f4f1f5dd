"""Builds an HMM from the few weights that make a trap, in any space."""

import decimal
import math
from collections.abc import Iterable, Mapping

from ...formats.decimal_model import DecimalModel, Row
from ..dice import Dice
from ..instances.hmm import Hmm
from ..space import Space
from .family import first_free_state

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

    def __init__(self, dice: Dice, space: Space, states: int, digits: int) -> None:
        self.space = space
        first_free = first_free_state(space.rules)
        least_states = SPARE_SYMBOL + 1 if space.rules.square_emission else first_free + 2
        self.n_states = space.states or max(states, least_states)
        self.n_symbols = self.n_states if space.rules.square_emission else SPARE_SYMBOL + 1
        self.digits = min(max(digits, len(str(self.n_states)) + 3), most_digits(space))
        self.scale: int = 10**self.digits
        self.never = 1 if space.rules.positive else 0
        self.free_states = range(first_free, self.n_states)

        self.start: dict[int, int] = {}
        self.moves: dict[int, dict[int, int]] = {}  # what is left of a row is for staying
        self.emits: dict[int, dict[int, int]] = {}
        self.end: dict[int, int] = {}  # 1 where not given
        self._starts_alike: list[int] = []
        self._symbol_numbers = dice.shuffled(range(SPARE_SYMBOL + 1))  # in the finished model

    def start_in(self, *states: int) -> None:
        """These share evenly whatever `start` does not give to others. The last gets no more than any of them."""
        self._starts_alike = list(states)

    def model(self, observations: Iterable[int]) -> Hmm:
        states = range(self.n_states)
        start = self._row(self.n_states, self.start, self._starts_alike)
        transition = [self._row(self.n_states, self.moves.get(state, {}), [state]) for state in states]
        if self.space.rules.start == "first row":
            transition[0] = start
        numbers = self._symbol_numbers
        emission = []
        for state in states:
            given = {numbers[symbol]: weight for symbol, weight in self.emits.get(state, {}).items()}
            emission.append(self._row(self.n_symbols, given, [numbers[SPARE_SYMBOL]]))
        observed = tuple(numbers[symbol] for symbol in observations)
        end = tuple(self.end.get(state, self.scale) for state in states) if self.space.has_end else None
        model = DecimalModel(self.digits, start, tuple(transition), tuple(emission), observed, end)
        return Hmm(self.space.conformed(model))

    def _row(self, length: int, given: Mapping[int, int], sharing: list[int]) -> Row:
        row = [self.never] * length
        for place, weight in given.items():
            row[place] = weight
        share, remainder = divmod(self.scale - sum(row), len(sharing))
        for place in sharing:
            row[place] += share
        for place in sharing[:remainder]:
            row[place] += 1
        return tuple(row)
