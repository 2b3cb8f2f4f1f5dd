"""Judges one case of a file by a solver's output for the whole of it."""

from dataclasses import dataclass

from ..formats.format import Document
from ..judging.finding import Finding
from ..judging.question import AnyQuestion
from .jury import Jury


@dataclass(frozen=True)
class OneCaseJury(Jury):
    """`problems` is the whole file, but `solved` holds only the case at `index`. Its finding always comes first."""

    index: int

    @classmethod
    def of_case(
        cls, question: AnyQuestion, document: Document, index: int, tie: str | None, tolerance: str | None
    ) -> "OneCaseJury":
        problems = [problem.asked(tie, tolerance) for problem in document.problems]
        question.check(problems[index])
        return cls(question, document.format, problems, [question.solve(problems[index])], index)

    def judge_output(self, output: bytes, base: int | None) -> list[Finding]:
        (solved,) = self.solved
        answer = self.question.read_one_output(output, self.problems, self.index, solved, self.format, base)
        return [self.question.judge(solved, answer)]
