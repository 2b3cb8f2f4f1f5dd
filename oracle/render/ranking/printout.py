"""What `solve --top` prints: each problem's best paths, and its margin."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ...base.wording import counted
from ...formats.path.writing import answer_lines
from ...judging.path.question import BEST_PATH
from ...judging.ranking.solving import RankedPaths
from ..path.machine import scored_path
from ..path.printout import BestPrintout
from ..printout import Printout
from .margin import margin_lines


@dataclass
class TopPrintout(Printout[RankedPaths]):
    is_of_best_paths = True

    def __post_init__(self) -> None:
        self._best = BestPrintout(BEST_PATH, self.format, [ranked.best for ranked in self.cases])

    def text(self) -> Iterable[str]:
        problems, lists = [ranked.problem for ranked in self.cases], [ranked.paths for ranked in self.cases]
        return answer_lines(self.format, problems, lists, several=any(len(paths) > 1 for paths in lists))

    def case_members(self, solved: RankedPaths) -> dict[str, Any]:
        return self._best.case_members(solved.best) | {
            "ranked": (scored_path(scored, self.format.base) for scored in solved.scored()),
            "margin": solved.margin.as_float if solved.margin else None,
        }

    def case_remarks(self, solved: RankedPaths) -> list[str]:
        remarks = self._best.case_remarks(solved.best) + margin_lines(solved.margin, self.format.base)
        if not solved.paths:
            remarks.append("the list is empty, as it holds only possible paths")
        elif len(solved.paths) < solved.top:
            remarks.append(f"the list has {counted(len(solved.paths), 'path')}, as no more are possible")
        return remarks
