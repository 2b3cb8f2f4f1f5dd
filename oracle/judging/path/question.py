"""Which path is the most probable? The readers of answers are imported late, since `solve` needs none."""

from dataclasses import replace
from typing import Any

from hmm_verify.exact.lattice.ties import TIE_RULES, TieName

from ...formats.format import Format
from ...formats.path.answer import NO_PATH_ANSWER, PathAnswer
from ...formats.path.writing import writer_for
from ...model.checked import CheckedProblem
from ..algorithms.choice import algorithms_on
from ..question import Question
from ..returns import split_score
from .solving import SolvedPath, solve_as_judged
from .verdict import PathFinding, judge_path


class BestPath(Question[SolvedPath, PathAnswer]):
    has_ties, needs_steps = True, False

    def solve(self, problem: CheckedProblem, tie: TieName | None = None, engine: str = "filtered") -> SolvedPath:
        return solve_as_judged(problem, tie, engine)

    def judge(self, solved: SolvedPath, answer: PathAnswer) -> PathFinding:
        return judge_path(solved, answer)

    def read_value(self, value: Any, solved: SolvedPath, claimed_score: Any = None) -> PathAnswer:
        from ...formats.path.answers import answer_from_value, read_claim

        answer = answer_from_value(value, solved.problem)
        return answer if claimed_score is None else replace(answer, claim=read_claim(claimed_score))

    def split_returned(self, value: Any) -> tuple[Any, Any]:
        return split_score(value)

    def read_output(self, output: bytes, cases: list[SolvedPath], format: Format, base: int | None) -> list[PathAnswer]:
        from ...formats.path.answers import read_answers

        problems = [solved.problem for solved in cases]
        possible = [solved.possible for solved in cases]
        return read_answers(output, problems, possible, format, base)

    def read_one_output(
        self,
        output: bytes,
        problems: list[CheckedProblem],
        index: int,
        solved: SolvedPath,
        format: Format,
        base: int | None,
    ) -> PathAnswer:
        from ...formats.path.answers import read_answers

        possible = (algorithms_on(problem.lattice).has_a_path() for problem in problems)
        return read_answers(output, problems, possible, format, base)[index]

    def read_contest_output(self, output: bytes, cases: list[SolvedPath], format: Format) -> list[PathAnswer]:
        from ...formats.path.strict import read_strictly

        return read_strictly(output, [solved.problem for solved in cases], format, (each.possible for each in cases))

    def float_answer(self, solved: SolvedPath, format: Format) -> PathAnswer:
        if solved.needs_no_path_word:  # a log is -inf only for a weight of 0, so floats see this too
            return NO_PATH_ANSWER
        path = solved.algorithms.float_path(TIE_RULES[solved.tie])
        return writer_for(solved.problem, format.base).of_labels(solved.problem.labels_of(path))

    def most_bytes(self, problem: CheckedProblem) -> int:
        return problem.n_steps * (32 + 6 * problem.longest_name)  # JSON may spell a character in 6 bytes


BEST_PATH = BestPath("path")
