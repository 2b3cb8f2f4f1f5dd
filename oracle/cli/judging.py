"""What diff and explain share: reading a file, getting an answer to it, and judging that."""

from dataclasses import dataclass

import click

from ..base.files import read_unpacked
from ..formats.loading import ProblemFile, open_file
from ..judging.finding import Finding
from ..model.policy import Policy
from ..running.command_line import shell_warning, split_command
from ..running.jury import Jury
from ..running.runner import Solver
from ..tasks import question_for
from . import console


@dataclass
class Judging:
    """Each field is the option or argument of that name. They are checked before any file is read."""

    problem: str
    answer: str | None
    command: str | None
    task: str
    observations: str | None
    format_name: str | None
    tie: str | None
    tolerance: str | None
    base: int | None
    timeout: float
    top: int | None = None

    def __post_init__(self) -> None:
        if self.answer is not None and self.command is not None:
            raise click.UsageError("give ANSWER or --run, not both")
        if [self.problem, self.answer, self.observations].count("-") > 1:
            raise click.UsageError("only one of PROBLEM, ANSWER and --observations can be standard input")
        Policy().asked(self.tie, self.tolerance)
        self.question = question_for(self.task, self.tie, self.top)

    def refuse_to_overwrite(self, output: str, *inputs: str) -> None:
        """The files that a solver's command names are inputs too."""
        words = split_command(self.command) if self.command else []
        console.refuse_to_overwrite(output, self.observations, self.answer, *inputs, *words)

    def open(self, problem: str) -> ProblemFile:
        return open_file(problem, self.format_name, self.observations)

    def jury(self, file: ProblemFile, only: int | None = None) -> Jury:
        return Jury.of(self.question, file.document, self.tie, self.tolerance, only)

    def findings(self, jury: Jury, file: ProblemFile) -> list[Finding]:
        """There are none if neither ANSWER nor --run is given."""
        if self.command is not None:
            return jury.judge_run(Solver(self.command, self.timeout), *file.for_solver(), self.base)
        return [] if self.answer is None else jury.judge_output(read_unpacked(self.answer), self.base)

    def warn_about_shell(self) -> None:
        if self.command and (warning := shell_warning(self.command)):
            console.remark(f"warning: {warning}")
