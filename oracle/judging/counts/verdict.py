"""The verdict on tables of counts, of gradients, or from Baum-Welch."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from ...base.number_text import rounded_text
from ...formats.sums.named import NamedTables
from ..finding import Finding, Verdict
from .checks import Outcome, outcomes
from .solving import Truth

_FAR_OFF = 0.02  # of a row's size. A pass that is further off gets a warning


@dataclass(frozen=True, eq=False, kw_only=True)
class CountsFinding(Finding):
    truth: Truth
    answer: NamedTables
    flaw: str = ""  # why it is malformed
    outcomes: tuple[Outcome, ...] = ()

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.n_wrong_rows]

    @property
    def gap(self) -> Fraction | None:
        largest = max((outcome.worst.error for outcome in self.outcomes), default=math.nan)
        return Fraction(largest) if math.isfinite(largest) else None

    @property
    def first_difference(self) -> int | None:
        """In the first wrong table that has a row for each step."""
        for outcome in self.failures:
            if outcome.batch_row is None and outcome.key.endswith(("likelihoods", "posteriors")):
                return outcome.first.cell[0]
        return None

    @cached_property
    def causes(self) -> list[str]:
        from .causes import causes_of  # seldom needed, and slow to import

        return [] if self.accepted else causes_of(self.truth, self.answer, self.failures)

    @property
    def warning(self) -> str | None:
        for outcome in self.outcomes if self.accepted else ():
            if outcome.rounding and outcome.allowance and (outcome.row_error > _FAR_OFF or outcome.allowance.row >= 1):
                size = rounded_text(Fraction(outcome.row_error), 2)
                effect = f"explains a row of {outcome.key} that is off by {size} of itself"
                return (
                    f"{outcome.rounding.float_type} cannot resolve this problem: its rounding "
                    f"{effect if outcome.row_error > _FAR_OFF else 'could explain almost any table'}, so this pass "
                    "proves little; test on shorter sequences"
                )
        return None if self.truth.is_void else self.truth.warning


def judge_tables(truth: Truth, answer: NamedTables) -> CountsFinding:
    def found(verdict: Verdict, flaw: str = "", checked: tuple[Outcome, ...] = ()) -> CountsFinding:
        return CountsFinding(
            verdict=verdict, problem=truth.problem, truth=truth, answer=answer, flaw=flaw, outcomes=checked
        )

    if answer.unreadable:
        return found("malformed", answer.unreadable)
    for key, table in answer.tables.items():
        if table.values.shape not in truth.shapes(key):
            shapes = _shape_text(truth.shapes(key)[0]), _shape_text(table.values.shape)
            return found("malformed", f"{key}: expected {shapes[0]}, found {shapes[1]}")
    if truth.is_void:
        return found("no-path")
    if not answer.tables and any(math.prod(form.shape) for form in truth.forms.values()):
        return found("malformed", f"expected some of the tables {', '.join(truth.forms)}, found none")
    tolerance = truth.problem.policy.tolerance
    checked = tuple(each for key, table in answer.tables.items() for each in outcomes(truth, key, table, tolerance))
    return found("wrong-value" if any(outcome.n_wrong_rows for outcome in checked) else "correct", checked=checked)


def _shape_text(shape: tuple[int, ...]) -> str:
    return f"shape {' × '.join(map(str, shape))}" if shape else "a single number"
