"""What a package is made from: the order of the input's numbers, and what the statement accepts."""

from dataclasses import dataclass
from fractions import Fraction

from hmm_verify.exact.lattice.ties import TIE_RULES, TieRule

from ..base.errors import InputError
from ..formats.format import Format
from ..formats.laid_out import LaidOut
from ..model.policy import Policy

_MOST_NATS = 100  # the checker sums the series of e^tolerance

SURELY_ROUNDING = Fraction(1, 10**16)
"""In nats. float64's rounding always explains a loss this small, as it allows each move over 2^-52."""


@dataclass(frozen=True)
class Contest:
    format: LaidOut
    policy: Policy

    @classmethod
    def of(cls, format: Format, tie: str | None, tolerance: str | None) -> "Contest":
        if not isinstance(format, LaidOut):
            raise InputError(f"a package needs weather, girlfriend, forecast or a layout, and not {format.name}")
        judging = format.layout.judging
        policy = Policy().asked(judging.get("tie"), judging.get("tolerance")).asked(tie, tolerance)
        allowed = judging.get("precision", "float64") if policy.allowed == "auto" else policy.allowed
        if isinstance(allowed, str) and allowed != "float64":
            raise InputError(f"a checker cannot allow for rounding in {allowed}; give a number, as in --tolerance 1e-4")
        if isinstance(allowed, Fraction) and allowed > _MOST_NATS:
            raise InputError(f"a checker's tolerance is at most {_MOST_NATS} nats")
        return cls(format, policy)

    @property
    def allows_rounding(self) -> bool:
        """Then the tests hold no case in which rounding explains a worse path, so the checker need not know of it."""
        return isinstance(self.policy.allowed, str)

    @property
    def tolerance(self) -> Fraction:
        """The checker's, in nats."""
        allowed = self.policy.allowed
        return SURELY_ROUNDING if isinstance(allowed, str) else allowed

    @property
    def rule(self) -> TieRule:
        """The one that the jury's answers follow."""
        return TIE_RULES["lex-min" if self.policy.tie == "any" else self.policy.tie]
