"""Judges a solver's whole output for a file of problems."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..base.errors import InputError, OutputRefused
from ..base.wording import counted
from ..formats.format import Document, Format
from ..judging.finding import FailedRun, Finding
from ..judging.question import AnyQuestion
from ..model.checked import CheckedProblem
from ..render.report import headline
from .command_line import shell_warning
from .runner import Solver

_SPARE_OUTPUT = 16 << 20  # bytes that a solver may print besides its answers


class Ruling(NamedTuple):
    outcome: Literal["accepted", "wrong-answer", "presentation-error", "fail"]
    message: str


@dataclass(frozen=True)
class Jury:
    """A file's problems, solved, each with the policy that its answer is held to."""

    question: AnyQuestion
    format: Format
    problems: list[CheckedProblem]
    solved: list[Any]  # whatever the question made of each problem
    only: int | None  # the index of the one case that is solved and judged, though an output is for them all

    @classmethod
    def of(
        cls, question: AnyQuestion, document: Document, tie: str | None, tolerance: str | None, only: int | None = None
    ) -> "Jury":
        problems = [problem.asked(tie, tolerance) for problem in document.problems]
        judged = problems if only is None else [problems[only]]
        for problem in judged:
            question.check(problem)
        return cls(question, document.format, problems, [question.solve(problem) for problem in judged], only)

    def judge_floats(self) -> list[Finding]:
        """The verdicts on our own float solver."""
        return list(self._judged([self.question.float_answer(solved, self.format) for solved in self.solved]))

    def judge_output(self, output: bytes, base: int | None) -> list[Finding]:
        if self.only is None:
            return list(self._judged(self.question.read_output(output, self.solved, self.format, base)))
        answer = self.question.read_one_output(output, self.problems, self.only, self.solved[0], self.format, base)
        return list(self._judged([answer]))

    def rule_on(self, output: bytes) -> Ruling:
        """As a contest does. The form of the whole output is checked before any answer is."""
        try:
            answers = self.question.read_contest_output(output, self.solved, self.format)
        except OutputRefused as refusal:
            return Ruling(refusal.outcome, refusal.reason)
        warnings = []
        for number, finding in enumerate(self._judged(answers), 1):
            if not finding.accepted:
                hint = f" (possible causes: {', '.join(finding.causes)})" if finding.causes else ""
                return Ruling("wrong-answer", f"case {number}: {headline(finding)}{hint}")
            if finding.verdict == "no-path":
                warnings.append(f"case {number} has no possible path")
            elif finding.warning:
                warnings.append(f"case {number}: {finding.warning}")
        warning = f" (warning: {warnings[0]})" if warnings else ""
        return Ruling("accepted", counted(len(self.problems), "case") + warning)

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
