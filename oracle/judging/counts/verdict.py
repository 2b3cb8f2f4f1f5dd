"""The verdict on tables of counts, of gradients, or from Baum-Welch."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial

from ...base.number_text import rounded_text
from ...formats.sums.named import NamedTables
from ..finding import Finding
from ..sums.allowance import FAR_OFF, proves_little
from .checks import TableOutcome, outcomes
from .solving import Truth

_VISIBLY_OFF = 0.02  # in proportion. A pass that is further off gets a warning


@dataclass(frozen=True, eq=False, kw_only=True)
class CountsFinding(Finding):
    truth: Truth
    answer: NamedTables
    flaw: str = ""  # why it is malformed
    outcomes: tuple[TableOutcome, ...] = ()

    @property
    def failures(self) -> list[TableOutcome]:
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
        if self.truth.is_void:
            return None
        return (self._weakness() if self.accepted else None) or self.truth.warning

    def _weakness(self) -> str | None:
        """Why a pass proves little."""
        for outcome in self.outcomes:
            if outcome.allowance and outcome.row_error > _VISIBLY_OFF:
                size = rounded_text(Fraction(outcome.row_error), 2)
                effect = f"explains a row of {outcome.key} that is off by {size} of its counts"
                return proves_little(outcome.float_type, effect)
            if outcome.allowance and outcome.allowance.row >= 1:
                return proves_little(outcome.float_type, "could explain almost any table")
        if self.outcomes and not any(outcome.true_sum for outcome in self.outcomes):
            return "every entry that can be checked is 0, so this pass proves little"
        # A gradient may be far smaller than its counts, than a number as the tolerance, or than its type can hold.
        is_by_type = isinstance(self.problem.policy.tolerance, str)
        excuse, most = ("rounding", _VISIBLY_OFF) if is_by_type else ("the tolerance", float(FAR_OFF))
        for key, own in by_table(self.outcomes).items():
            error, true = sum(outcome.error_sum for outcome in own), sum(outcome.true_sum for outcome in own)
            if error > most * true > 0:
                size = rounded_text(Fraction(error) / Fraction(true), 2)
                return (
                    f"{excuse} excuses errors in {key} that add up to {size} of that table, so this pass proves little"
                )
        return None


def by_table(outcomes: Iterable[TableOutcome]) -> dict[str, list[TableOutcome]]:
    return {key: list(own) for key, own in itertools.groupby(outcomes, lambda outcome: outcome.key)}


def judge_tables(truth: Truth, answer: NamedTables) -> CountsFinding:
    found = partial(CountsFinding, problem=truth.problem, truth=truth, answer=answer)
    if answer.unreadable:
        return found(verdict="malformed", flaw=answer.unreadable)
    for key, table in answer.tables.items():
        if table.values.shape not in truth.shapes(key):
            expected, given = _shape_text(truth.shapes(key)[0]), _shape_text(table.values.shape)
            return found(verdict="malformed", flaw=f"{key}: expected {expected}, found {given}")
    if truth.is_void:
        return found(verdict="no-path")
    if not answer.tables and any(math.prod(form.shape) for form in truth.forms.values()):
        return found(verdict="malformed", flaw=f"expected some of the tables {', '.join(truth.forms)}, found none")
    checked = tuple(each for key, table in answer.tables.items() for each in outcomes(truth, key, table))
    return found(verdict="wrong-value" if any(each.n_wrong_rows for each in checked) else "correct", outcomes=checked)


def _shape_text(shape: tuple[int, ...]) -> str:
    return f"shape {' × '.join(map(str, shape))}" if shape else "a single number"
