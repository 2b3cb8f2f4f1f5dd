"""Hunting a solver that is a command."""

from dataclasses import dataclass

from ..formats.format import Format
from ..formats.loading import read_data
from ..formats.model import Model
from ..judging.outputs import Jury
from ..judging.runner import Solver
from ..judging.verdict import Finding
from .search import Demand


@dataclass(frozen=True)
class CommandTarget:
    solver: Solver
    format: Format
    tie: str | None
    tolerance: str | None
    base: int | None

    def file_content(self, model: Model) -> bytes:
        assert self.format.write
        return self.format.write([model]).encode()

    def attempt(self, model: Model) -> Finding:
        """Judges the very text that the solver gets, so that a saved failure replays."""
        data = self.file_content(model)
        document = read_data(data, self.format.name)
        demand = Demand.of(document.problems[0]._policy, self.tie, self.tolerance)
        (finding,) = Jury.of(document, self.tie, self.tolerance).judge_run(self.solver, data, None, self.base)
        return demand.review(finding)
