"""What `solve` prints for a Viterbi, forward or backward table."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from hmm_verify.exact.arithmetic.digits import context

from ...base import limits
from ...base.errors import InputError
from ...formats.sums.numbers import is_number
from ...judging.cells.solving import SolvedCells
from ..json_output import finite
from ..printout import Printout


class CellsPrintout(Printout[SolvedCells]):
    def text(self) -> Iterable[str]:
        return ["\n".join(map(self._table, self.cases))]

    def case_members(self, solved: SolvedCells) -> dict[str, Any]:
        return {"table": [[finite(float(value)) for value in row] for row in solved.values]}

    def case_remarks(self, solved: SolvedCells) -> list[str]:
        remarks = [f"a row for each {solved.problem.step_noun}, and a column for each {solved.problem.state_noun}"]
        if not solved.is_log and any(value and abs(value.adjusted()) > 307 for value in solved.values.flat):
            remarks.append(
                f"warning: some cells are beyond a float, so JSON loses them; log-{solved.algorithm} does not"
            )
        return remarks

    def _table(self, solved: SolvedCells) -> str:
        if any(value.is_normal() and abs(value.adjusted()) > limits.EXPONENT.most - 20 for value in solved.values.flat):
            raise InputError(f"some cells are too far from 1 to be written; use the task log-{solved.algorithm}")
        labels = solved.shape().labels
        rows = [] if all(map(is_number, labels)) else [labels]
        rows += [[cell_text(value, 12) for value in row] for row in solved.values]
        return "".join("\t".join(row) + "\n" for row in rows)


def cell_text(value: Decimal, digits: int) -> str:
    if not value.is_finite():
        return str(float(value))
    value = context(digits).normalize(value)
    return f"{value:f}" if -5 < value.adjusted() < digits else f"{value:e}".replace("e+", "e")
