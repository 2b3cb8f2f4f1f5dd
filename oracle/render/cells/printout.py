"""What `solve` prints for a Viterbi, forward or backward table."""

from collections.abc import Iterable
from typing import Any

from ...base import limits
from ...base.errors import InputError
from ...judging.cells.solving import SolvedCells
from ..json_output import finite
from ..printout import Printout
from ..sums.values import cell_text, header_of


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
        rows = [header_of(solved.shape().labels), *([cell_text(value, 12) for value in row] for row in solved.values)]
        return "".join("\t".join(row) + "\n" for row in rows if row)
