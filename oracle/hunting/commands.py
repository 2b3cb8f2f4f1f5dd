"""Hunting a solver that is a command."""

from dataclasses import dataclass

from ..base.errors import InputError
from ..formats.decimal_model import DecimalModel
from ..formats.format import Format
from ..formats.source import Source
from ..judging.finding import Finding
from ..model.checked import CheckedProblem
from ..running.jury import Jury
from ..running.runner import Solver
from .dice import Dice
from .families.family import Size
from .families.ordinary import random_model
from .instances.hmm import CaseFile, Hmm
from .instances.instance import Instance
from .space import Space
from .target import Target


def command_space(format: Format, states: int | None) -> Space:
    return Space(format.rules.for_generating(), states=states, several_cases=_holds_several_cases(format))


def _holds_several_cases(format: Format) -> bool:
    trivial = DecimalModel(1, (10,), ((10,),), ((10,),), (0,), (10,))
    try:
        format.write([trivial, trivial])
    except InputError:
        return False
    return format.rules.most_cases != 1


@dataclass(frozen=True)
class CommandTarget(Target):
    solver: Solver
    format: Format
    base: int | None

    def file_content(self, instance: Instance) -> bytes:
        assert isinstance(instance, Hmm | CaseFile)
        cases = instance.cases if isinstance(instance, CaseFile) else [instance]
        return self.format.write([case.model for case in cases]).encode()

    def problems(self, instance: Instance) -> list[CheckedProblem]:
        return self.format.read(Source(self.file_content(instance))).problems

    def attempt(self, instance: Instance) -> list[Finding]:
        """Judges the very text that the solver gets, so that a saved failure replays."""
        data = self.file_content(instance)
        document = self.format.read(Source(data))
        own_tie = document.problems[0].policy.tie
        jury = Jury.of(self.question, document, self.tie, self.tolerance)
        return [self.reviewed(finding, own_tie) for finding in jury.judge_run(self.solver, data, None, self.base)]

    def reads_only_one_case(self) -> bool:
        """Whether it answers a plain problem, but has no answers for a file that holds it twice."""
        plain = Hmm(random_model(Dice("plain"), Size(self.space.states or 2, symbols=2, steps=2)))
        twice = self.attempt(CaseFile((plain, plain)))
        has_no_answers = any(finding.verdict in ("crashed", "malformed") for finding in twice)
        return has_no_answers and self.attempt(plain)[0].verdict not in ("crashed", "malformed")
