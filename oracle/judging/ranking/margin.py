"""How far the best path is ahead of the runner-up, and whether rounding could close the gap."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from hmm_verify.exact.arithmetic.table import nearest_float
from hmm_verify.exact.lattice.ties import TIE_RULES

from ...model.policy import UNIT_ROUNDOFF
from ..path.loss import Loss
from ..path.solving import SolvedPath

_MOST_PRECISE_TERMS = 1000


@dataclass(frozen=True, eq=False)
class Margin:
    """For a problem in which some path is possible."""

    solved: SolvedPath
    is_tied: bool  # whether several paths are best
    loss: Loss | None  # of the runner-up, against the best path nearest to it; None if every possible path is best

    @cached_property
    def nats(self) -> Fraction | None:
        if self.loss is None:
            return None
        ratio = self.loss.ratio
        is_short = sum(len(part.indices) for part in ratio.parts) <= _MOST_PRECISE_TERMS
        return ratio.precise_log if is_short else ratio.log

    @property
    def as_float(self) -> float | None:
        """Never 0, which would read as a tie, and never infinite, which JSON cannot hold."""
        return None if self.nats is None else max(nearest_float(self.nats), math.ulp(0))

    @cached_property
    def unsafe_types(self) -> list[str]:
        """The float types, finest first, in which a correct decoder might return a worse path.

        With one best path, the others are proved safe. With several, only the runner-up is tried.
        """
        names = sorted(UNIT_ROUNDOFF, key=UNIT_ROUNDOFF.__getitem__)
        for place, name in enumerate(names):
            if self._is_unsafe(name):  # a coarser type is allowed more on every move
                return names[place:]
        return []

    def _is_unsafe(self, float_type: str) -> bool:
        if self.loss is None:
            return False
        if self.is_tied:
            return self.loss.passes(float_type)
        solved, unit = self.solved, UNIT_ROUNDOFF[float_type]
        return not all(solved.algorithms.must_return(solved.path, unit, forwards) for forwards in (True, False))


def margin_of(solved: SolvedPath) -> Margin | None:
    """None if no path is possible."""
    if not solved.possible:
        return None
    runner_up, loss = solved.algorithms.runner_up(solved.best, TIE_RULES[solved.tie]), None
    if runner_up is not None:
        loss = Loss(solved.problem.lattice, solved.closest(runner_up), runner_up, solved.problem.precision)
    return Margin(solved, solved.is_tied, loss)
