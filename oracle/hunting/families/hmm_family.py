"""How a family of HMMs in decimal numbers is drawn within a format's rules."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ...formats.decimal_model import DecimalModel, Row
from ...formats.rules import Rules
from ..dice import Dice
from ..instances.hmm import Hmm
from ..instances.instance import Single
from ..space import Space
from .family import ATTEMPTS, Family, Size


@dataclass(frozen=True)
class HmmFamily(Family):
    draw: Callable[[Dice, Size], DecimalModel | None]  # None if it has no problem of that size
    symbols: Callable[[Rules], int] | None = None
    finish: Callable[[Dice, DecimalModel], DecimalModel | None] = lambda _, model: model  # None means draw again
    has_rare_ties: bool = False  # so a hunt gives it equal end weights, and multiplies all its weights alike
    given_as: Callable[[Hmm], Single] = lambda hmm: hmm

    def instance(self, dice: Dice, space: Space, states: int, steps: int) -> Single | None:
        model = self.model(dice, space, states, steps)
        return self.given_as(Hmm(model)) if model else None

    def model(self, dice: Dice, space: Space, states: int, steps: int) -> DecimalModel | None:
        """A problem of exactly this size, or None if the family yields none."""
        rules = space.rules
        for _ in range(ATTEMPTS):
            drawn = self.draw(dice, Size(states, self._n_symbols(dice, rules, states), steps, space))
            if drawn is None:
                return None
            drawn = space.conformed(drawn)
            if rules.has_end:
                drawn = _with_end(drawn, dice, least_tenths=1)
            if space.end:
                least = 1 if rules.positive else 0
                drawn = _with_end(drawn, dice, least_tenths=10 if self.has_rare_ties else least)
            if not space.normalized:
                drawn = _unnormalised(drawn, dice, self.has_rare_ties)
            if space.admits(drawn) == self.has_no_path:
                continue
            model = self.finish(dice, drawn)  # last, as it may count the optimal paths
            if model and (model is drawn or space.admits(model)):
                return model
        return None

    def _n_symbols(self, dice: Dice, rules: Rules, states: int) -> int:
        if rules.square_emission:
            return states
        usual = dice.between(2, min(4, rules.most_symbols or 4))
        return self.symbols(rules) if self.symbols else usual


def _with_end(model: DecimalModel, dice: Dice, least_tenths: int) -> DecimalModel:
    tenth = model.scale // 10
    return replace(model, end=tuple(tenth * dice.between(least_tenths, 10) for _ in model.start))


def _unnormalised(model: DecimalModel, dice: Dice, keeps_ties: bool) -> DecimalModel:
    """One factor for every weight keeps the ties. One for each weight is the harder test of anything else."""
    common_factor = dice.between(2, 9) if keeps_ties or dice.below(2) else None

    def scaled(row: Row) -> Row:
        return tuple(weight * (common_factor or dice.between(1, 9)) for weight in row)

    return model.with_rows(scaled(row) for row in model.rows)
