"""What are the cells of the Viterbi, forward or backward table, or their logs?"""

from collections.abc import Callable
from typing import get_args

import numpy as np

from hmm_verify.exact.lattice.ties import TieName
from hmm_verify.exact.sums.recurrences import Algorithm

from ...base import limits
from ...formats.format import Format
from ...formats.sums.answers import TableAnswer
from ...model.checked import CheckedProblem
from ...model.policy import read_choice
from ..path.solving import ENGINES
from ..sums.question import TableQuestion
from .solving import SolvedCells
from .verdict import CellsFinding, judge_cells

_MOST_HUNTED = 200_000  # steps × moves


class CellsQuestion(TableQuestion[SolvedCells]):
    """Its name says which table: `viterbi`, `log-forward` and so on."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.is_log = name.startswith("log-")
        self.algorithm: Algorithm = read_choice("task", name.removeprefix("log-"), get_args(Algorithm))

    def check(self, problem: CheckedProblem) -> None:
        trellis = problem.trellis
        limits.FILLED_CELLS.check(trellis.n_steps * trellis.n_states)
        limits.FILLED_MOVES.check(trellis.n_steps * trellis.arcs.count)

    def solve(self, problem: CheckedProblem, tie: TieName | None = None, engine: str = "filtered") -> SolvedCells:
        """There is only one engine, which is the textbook's."""
        read_choice("engine", engine, ENGINES)
        self.check(problem)
        return SolvedCells(problem, self.algorithm, self.is_log)

    def suits(self, problems: Callable[[], list[CheckedProblem]], float_type: str) -> bool:
        """Plain cells must lie well within the range of the type."""
        reach = -np.log(np.finfo(float_type).tiny) - 2
        for problem in problems():
            if problem.n_steps * problem.trellis.arcs.count > _MOST_HUNTED:
                return False
            solved = self.solve(problem)
            if not solved.is_log and any(log.is_finite() and abs(float(log)) > reach for log in solved.logs.flat):
                return False
        return True

    def judge(self, solved: SolvedCells, answer: TableAnswer) -> CellsFinding:
        return judge_cells(solved, answer)

    def float_answer(self, solved: SolvedCells, format: Format) -> TableAnswer:
        return TableAnswer(solved.values.astype(np.float64))
