"""What `solve` prints for the tasks that sum over paths. Without a path, only totals print."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...base.wording import counted
from ...formats.path.spelling import write_path
from ...formats.sums.numbers import is_number
from ...judging.sums.question import PosteriorsQuestion, TotalQuestion
from ...judging.sums.solving import NO_POSTERIORS, SolvedSums
from ..printout import Printout
from .machine import total_members
from .values import json_rows, log_text, table_lines, total_line, total_text


def between_cases(cases: list[Iterable[str]]) -> Iterator[str]:
    """Their pieces, with a blank line between each two."""
    for number, pieces in enumerate(cases):
        yield "\n" if number else ""
        yield from pieces


class SumsPrintout(Printout[SolvedSums]):
    @property
    def wants_exact_total(self) -> bool:
        return False

    def case_remarks(self, solved: SolvedSums) -> list[str]:
        line = total_line(solved.all_paths, self.wants_exact_total)
        return [line] if solved.possible else [line, f"warning: {NO_POSTERIORS}"]


class TotalPrintout(SumsPrintout):
    question: TotalQuestion

    @property
    def wants_exact_total(self) -> bool:
        return not self.question.is_log

    def text(self) -> Iterable[str]:
        written, zero = (log_text, "-inf") if self.question.is_log else (total_text, "0")
        return [(written(solved.all_paths.fine_log) if solved.possible else zero) + "\n" for solved in self.cases]

    def case_members(self, solved: SolvedSums) -> dict[str, Any]:
        return {"total": total_members(solved.all_paths)}


class TablePrintout(SumsPrintout):
    question: PosteriorsQuestion

    def text(self) -> Iterable[str]:
        return between_cases([self._table(solved) for solved in self.cases if solved.possible])

    def case_members(self, solved: SolvedSums) -> dict[str, Any]:
        table = solved.sums.marginals(self.question.smoothed)
        return {"table": None if table is None else json_rows(table)}

    def _table(self, solved: SolvedSums) -> Iterable[str]:
        table = solved.sums.marginals(self.question.smoothed)
        assert table is not None
        labels = solved.shape().labels
        return table_lines(table, labels if solved.problem.states and not all(map(is_number, labels)) else None)


class PosteriorPathPrintout(SumsPrintout):
    def text(self) -> Iterable[str]:
        return [self.format.between_cases.join(map(self._path, self.cases))]

    def case_members(self, solved: SolvedSums) -> dict[str, Any]:
        if solved.posterior_path is None:
            return {"path": None, "labels": None, "tie": solved.tie}
        path = solved.posterior_path.tolist()
        labels = solved.problem.states or solved.shape(self.format.base).labels
        return {"path": path, "labels": [labels[state] for state in path], "tie": solved.tie}

    def case_remarks(self, solved: SolvedSums) -> list[str]:
        remarks = super().case_remarks(solved)
        if solved.leaders and len(solved.leaders.tied_steps):
            remarks.append(f"states tie at {counted(len(solved.leaders.tied_steps), 'step')}, and {solved.tie} chose")
        elif solved.leaders:
            remarks.append("each step has one most probable state")
        return [*remarks, f"warning: {solved.tie_warning}"] if solved.tie_warning else remarks

    def _path(self, solved: SolvedSums) -> str:
        if solved.posterior_path is None:
            return ""
        path = solved.posterior_path.tolist()
        return write_path(path, solved.problem, self.format.base, self.format.between_states) + "\n"
