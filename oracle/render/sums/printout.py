"""What `solve` prints for the tasks that sum over paths. Without a path, only totals print."""

from collections.abc import Iterable, Iterator
from typing import Any

from hmm_verify.exact.sums.lattice_sums import LatticeSums

from ...base.wording import counted
from ...formats.path.spelling import write_path
from ...judging.sums.question import PosteriorsQuestion
from ...judging.sums.solving import NO_POSTERIORS, SolvedSums
from ..printout import Printout
from .values import header_of, json_rows, table_lines, total_line, total_members, true_total_text


def between_cases(cases: list[Iterable[str]]) -> Iterator[str]:
    """Their pieces, with a blank line between each two."""
    for number, pieces in enumerate(cases):
        yield "\n" if number else ""
        yield from pieces


def total_remarks(sums: LatticeSums, exactly: bool = False) -> list[str]:
    line = total_line(sums, exactly)
    return [line, f"warning: {NO_POSTERIORS}"] if sums.is_zero else [line]


class TotalPrintout(Printout[SolvedSums]):
    def text(self) -> Iterable[str]:
        return [true_total_text(solved.all_paths, self.question.is_log) + "\n" for solved in self.cases]

    def case_members(self, solved: SolvedSums) -> dict[str, Any]:
        return {"total": total_members(solved.all_paths)}

    def case_remarks(self, solved: SolvedSums) -> list[str]:
        return total_remarks(solved.all_paths, exactly=not self.question.is_log)


class TablePrintout(Printout[SolvedSums]):
    question: PosteriorsQuestion

    def text(self) -> Iterable[str]:
        return between_cases([self._table(solved) for solved in self.cases if solved.possible])

    def case_members(self, solved: SolvedSums) -> dict[str, Any]:
        return {"table": json_rows(solved.table(self.question.smoothed)) if solved.possible else None}

    def case_remarks(self, solved: SolvedSums) -> list[str]:
        return total_remarks(solved.all_paths)

    def _table(self, solved: SolvedSums) -> Iterable[str]:
        return table_lines(solved.table(self.question.smoothed), header_of(solved.shape().labels))


class PosteriorPathPrintout(Printout[SolvedSums]):
    def text(self) -> Iterable[str]:
        return [self.format.between_cases.join(map(self._path, self.cases))]

    def case_members(self, solved: SolvedSums) -> dict[str, Any]:
        if solved.posterior_path is None:
            return {"path": None, "labels": None, "tie": solved.tie}
        path = solved.posterior_path.tolist()
        labels = solved.problem.states or solved.shape(self.format.base).labels
        return {"path": path, "labels": [labels[state] for state in path], "tie": solved.tie}

    def case_remarks(self, solved: SolvedSums) -> list[str]:
        remarks = total_remarks(solved.all_paths)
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
