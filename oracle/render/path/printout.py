"""What `solve` prints for the best path."""

import itertools
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from hmm_verify.exact.base.arrays import Ints

from ...formats.path.writing import answer_lines
from ...judging.path.solving import SolvedPath
from ...judging.path.verdict import PathFinding, judge_path
from ...model.policy import Policy
from ..numbers import count_text
from ..printout import Printout
from .machine import solved_case
from .summary import float_line, probability_line, tie_line


class BestPrintout(Printout[SolvedPath]):
    is_of_best_paths = True

    def text(self) -> Iterable[str]:
        problems = [solved.problem for solved in self.cases]
        if self.as_bed:
            from ...formats.path.bed import write_bed  # which imports the readers

            return [write_bed(problems, [solved.path for solved in self.cases], self.format.base)]
        several = any(len(list(itertools.islice(self._printed(solved), 2))) > 1 for solved in self.cases)
        return answer_lines(self.format, problems, map(self._printed, self.cases), several)

    def case_members(self, solved: SolvedPath) -> dict[str, Any]:
        members = solved_case(solved, self.format.base, self._float_checks[solved].verdict)
        if self.limit is not None:
            members["paths"] = map(solved.problem.as_given, map(solved.problem.labels_of, self._listed(solved)))
        return {**members, "tie": solved.tie}

    def case_remarks(self, solved: SolvedPath) -> list[str]:
        check = self._float_checks[solved]  # first, so that its sweep is freed before sympy is loaded
        remarks = [probability_line(solved), tie_line(solved), float_line(check)]
        if not solved.possible:
            remarks.append(f"warning: {solved.problem.no_path_text}")
        if self.limit is not None and solved.rough_count > self.limit:
            remarks.append(
                f"only {self.limit:,} of {count_text(solved.rough_count)} paths are listed; --limit sets how many"
            )
        return remarks

    @cached_property
    def _float_checks(self) -> dict[SolvedPath, PathFinding]:
        return {solved: self._float_check(solved) for solved in self.cases}

    def _float_check(self, solved: SolvedPath) -> PathFinding:
        """The verdict on our own float solver, which must find the very same path."""
        held = solved.held_to(Policy(solved.tie))
        return judge_path(held, self.question.float_answer(held, self.format))

    def _printed(self, solved: SolvedPath) -> Iterator[Ints]:
        return iter([solved.path[:0]]) if solved.needs_no_path_word else self._listed(solved)

    def _listed(self, solved: SolvedPath) -> Iterator[Ints]:
        return iter([solved.path]) if self.limit is None else itertools.islice(solved.paths(), self.limit)
