"""What is the total weight of all paths, and how probable is each state at each step?"""

import math
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

import numpy as np

from hmm_verify.exact.lattice.ties import TieName

from ...base.errors import InputError
from ...base.number_text import as_float
from ...formats.format import Format
from ...formats.path.answer import PathAnswer
from ...formats.path.answers import answer_from_value, read_answers
from ...formats.path.strict import read_strictly
from ...formats.sums import answers, printed, strict
from ...formats.sums.answers import Shape, TableAnswer, TotalAnswer
from ...model.checked import CheckedProblem
from ..path.question import BEST_PATH
from ..question import Question
from .posterior_path import PosteriorPathFinding, judge_posterior_path
from .solving import SolvedSums, solve_sums
from .tables import TableFinding, judge_table
from .totals import TotalFinding, judge_total

Answer = TypeVar("Answer")

BYTES_FOR_A_NUMBER = 64


class SumQuestion(Question[SolvedSums, Answer]):
    def solve(self, problem: CheckedProblem, tie: TieName | None = None, engine: str = "filtered") -> SolvedSums:
        return solve_sums(problem, tie, engine)


def refuse_a_score(claimed_score: Any) -> None:
    if claimed_score is not None:
        raise InputError("log_probability is the score of a path, so it goes only with the task path")


class TotalQuestion(SumQuestion[TotalAnswer]):
    needs_steps = False

    def suits(self, problems: Callable[[], list[CheckedProblem]], float_type: str) -> bool:
        """A plain total must lie well within the range of the type."""
        if self.is_log:
            return True
        reach = -math.log(np.finfo(float_type).tiny) - 2
        return all(
            abs(each.all_paths.rough_log.middle) < reach for each in map(self.solve, problems()) if each.possible
        )

    def judge(self, solved: SolvedSums, answer: TotalAnswer) -> TotalFinding:
        return judge_total(solved, answer, self.is_log)

    def read_value(self, value: Any, solved: SolvedSums, claimed_score: Any = None) -> TotalAnswer:
        refuse_a_score(claimed_score)
        if isinstance(value, str):
            return printed.read_totals(value, 1, self.is_log)[0]
        return answers.total_from_value(value)

    def read_output(
        self, output: bytes, cases: list[SolvedSums], format: Format, base: int | None
    ) -> list[TotalAnswer]:
        return printed.read_totals(output, len(cases), self.is_log)

    def read_contest_output(self, output: bytes, cases: list[SolvedSums], format: Format) -> list[TotalAnswer]:
        return strict.contest_totals(output, len(cases), self.is_log)

    def float_answer(self, solved: SolvedSums, format: Format) -> TotalAnswer:
        log = as_float(solved.all_paths.rough_log.middle) if solved.possible else -np.inf
        with np.errstate(all="ignore"):
            return answers.total_from_value(log if self.is_log else np.exp(log))

    def most_bytes(self, problem: CheckedProblem) -> int:
        return BYTES_FOR_A_NUMBER * problem.n_steps  # an exact fraction grows with every step


class LogTotalQuestion(TotalQuestion):
    is_log = True


class HasShape(Protocol):
    def shape(self, base: int = 0) -> Shape: ...


Tabled = TypeVar("Tabled", bound=HasShape)


class TableQuestion(Question[Tabled, TableAnswer]):
    """The answer is a table with a row for each step."""

    def has_table(self, solved: Tabled) -> bool:
        """If not, nothing is printed for the case."""
        return True

    def read_value(self, value: Any, solved: Tabled, claimed_score: Any = None) -> TableAnswer:
        refuse_a_score(claimed_score)
        if isinstance(value, str):
            return printed.read_tables(value, [solved.shape()], [True])[0]
        return answers.table_from_value(value, solved.shape())

    def read_output(self, output: bytes, cases: list[Tabled], format: Format, base: int | None) -> list[TableAnswer]:
        shapes = [solved.shape(format.base if base is None else base) for solved in cases]
        return printed.read_tables(output, shapes, [self.has_table(solved) for solved in cases])

    def read_contest_output(self, output: bytes, cases: list[Tabled], format: Format) -> list[TableAnswer]:
        shapes = [solved.shape(format.base) if self.has_table(solved) else Shape(0, ["0"]) for solved in cases]
        return strict.contest_tables(output, shapes)

    def most_bytes(self, problem: CheckedProblem) -> int:
        return BYTES_FOR_A_NUMBER * problem.n_steps * max(problem.n_states, problem.trellis.n_columns)


class PosteriorsQuestion(TableQuestion[SolvedSums], SumQuestion[TableAnswer]):
    smoothed = True  # given all the steps, and not only those so far

    def judge(self, solved: SolvedSums, answer: TableAnswer) -> TableFinding:
        return judge_table(solved, answer, self.smoothed)

    def has_table(self, solved: SolvedSums) -> bool:
        return solved.possible

    def float_answer(self, solved: SolvedSums, format: Format) -> TableAnswer:
        rough = solved.sums.rough_marginals(self.smoothed)
        return TableAnswer(rough.table) if rough else TableAnswer()


class FilteringQuestion(PosteriorsQuestion):
    smoothed = False


class PosteriorPath(SumQuestion[PathAnswer]):
    has_ties = True

    def judge(self, solved: SolvedSums, answer: PathAnswer) -> PosteriorPathFinding:
        return judge_posterior_path(solved, answer)

    def read_value(self, value: Any, solved: SolvedSums, claimed_score: Any = None) -> PathAnswer:
        refuse_a_score(claimed_score)
        return answer_from_value(value, solved.problem)

    def read_output(self, output: bytes, cases: list[SolvedSums], format: Format, base: int | None) -> list[PathAnswer]:
        problems = [solved.problem for solved in cases]
        return read_answers(output, problems, [solved.possible for solved in cases], format, base)

    def read_contest_output(self, output: bytes, cases: list[SolvedSums], format: Format) -> list[PathAnswer]:
        paths = iter(read_strictly(output, [solved.problem for solved in cases if solved.possible], format))
        return [next(paths) if solved.possible else PathAnswer(np.zeros(0, np.int64)) for solved in cases]

    def float_answer(self, solved: SolvedSums, format: Format) -> PathAnswer:
        rough = solved.sums.rough_marginals(smoothed=True)
        return PathAnswer(rough.table.argmax(axis=1) if rough else np.zeros(0, np.int64), format.base)

    def most_bytes(self, problem: CheckedProblem) -> int:
        return BEST_PATH.most_bytes(problem)
