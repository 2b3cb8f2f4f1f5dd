"""The log probability of an answer, and whether the solver's claim about it is within rounding."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from hmm_verify.exact.base.arrays import Ints

from ...formats.path.answer import Claim
from ...model.checked import Lattice
from ...model.policy import UNIT_ROUNDOFF
from ..algorithms.choice import algorithms_on
from .loss import size_of_terms

OVERFLOW = {"float64": 1.797e308, "float32": 3.402e38, "float16": 65504.0, "bfloat16": 3.389e38}


@dataclass(frozen=True, eq=False)
class Score:
    claim: Claim
    lattice: Lattice
    path: Ints | None  # None if no path is possible

    @cached_property
    def true_value(self) -> Fraction | None:
        """None for the log of 0."""
        if self.path is None:
            return None
        factors = algorithms_on(self.lattice).factors(self.path)
        # The allowance for a claim grows with T. Past 10,000 steps it dwarfs the few roundings in the quick log.
        return factors.precise_log if len(self.path) <= 10_000 else factors.log

    @property
    def typical_size(self) -> Fraction:
        return Fraction(1) if self.path is None else algorithms_on(self.lattice).typical_size(self.path)

    def allowance(self, float_type: str) -> Fraction:
        """How far off a correct solver's score can be. See "Claimed scores" in docs/reference/verdicts.md."""
        if self.path is None:
            return Fraction(0)
        unit = UNIT_ROUNDOFF[float_type]
        size = size_of_terms(self.lattice, self.path) + 4 * algorithms_on(self.lattice).size_floor(unit)
        return (2 * len(self.path) + 2) * unit * size

    def is_the_total(self, float_type: str) -> bool:
        """Whether the claim looks like the log of the sum over all paths. This is only a hint."""
        if self.true_value is None or not isinstance(self.claim, Fraction):
            return False
        miss = abs(self.claim - algorithms_on(self.lattice).sums().rough_log.middle)
        return miss <= self.allowance(float_type) + Fraction(1, 10**4) and 20 * miss < abs(self.claim - self.true_value)

    def passes(self, float_type: str) -> bool:
        if self.true_value is None:
            return self.claim == -math.inf
        if isinstance(self.claim, Fraction):
            return abs(self.claim - self.true_value) <= self.allowance(float_type)
        # A correct sum overflows where its type cannot hold it.
        overflowed = math.inf if self.true_value > 0 else -math.inf
        return self.claim == overflowed and abs(self.true_value) >= OVERFLOW[float_type]
