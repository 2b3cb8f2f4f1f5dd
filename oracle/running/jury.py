"""Judges a solver's whole output for a file of problems."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..formats.format import Document, Format
from ..judging.finding import FailedRun, Finding
from ..judging.question import AnyQuestion
from ..model.checked import CheckedProblem
from .command_line import shell_warning
from .runner import Solver

_SPARE_OUTPUT = 16 << 20  # bytes that a solver may print besides its answers


@dataclass(frozen=True)
class Jury:
    """A file's problems, solved, each with the policy that its answer is held to."""

    question: AnyQuestion
    format: Format
    problems: list[CheckedProblem]
    solved: list[Any]  # whatever the question made of each problem

    @classmethod
    def of(cls, question: AnyQuestion, document: Document, tie: str | None, tolerance: str | None) -> "Jury":
        problems = [problem.asked(tie, tolerance) for problem in document.problems]
        for problem in problems:
            question.check(problem)
        return cls(question, document.format, problems, [question.solve(problem) for problem in problems])

    def judge_floats(self) -> list[Finding]:
        """The verdicts on our own float solver."""
        return list(self._judged([self.question.float_answer(solved, self.format) for solved in self.solved]))

    def judge_output(self, output: bytes, base: int | None) -> list[Finding]:
        return list(self._judged(self.question.read_output(output, self.solved, self.format, base)))

    def judge_contest_output(self, output: bytes) -> Iterator[Finding]:
        """Raises OutputRefused at once if the form is wrong. A case is judged only when its finding is asked for."""
        return self._judged(self.question.read_contest_output(output, self.solved, self.format))

    def judge_run(self, solver: Solver, data: bytes, path: Path | None, base: int | None) -> list[Finding]:
        """`data` is the file's content, and `path` where it lies, if anywhere."""
        most_output = _SPARE_OUTPUT + sum(map(self.question.most_bytes, self.problems))
        run = solver.run(data, path, self.format.suffix, most_output)
        findings: list[Finding]
        if run.verdict:
            findings = [FailedRun(verdict=run.verdict, problem=each, reason=run.reason) for each in self.problems]
        else:
            findings = self.judge_output(run.output, base)
        if not all(finding.accepted for finding in findings) and (warning := shell_warning(solver.command)):
            raise InputError(warning)  # the command is the likely fault, so the solver gets no verdict
        return [replace(finding, error_tail=run.error_tail) for finding in findings]

    def _judged(self, answers: list[Any]) -> Iterator[Finding]:
        for solved, answer in zip(self.solved, answers, strict=True):
            yield self.question.judge(solved, answer)
