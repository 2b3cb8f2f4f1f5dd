"""Which k paths are the most probable?"""

from typing import Any

from hmm_verify.exact.lattice.ties import TIE_RULES, TieName

from ...formats.format import Format
from ...formats.path.answers import reader_for
from ...formats.path.lists import ListAnswer, list_from_value, read_lists
from ...formats.path.strict import refusing_junk
from ...model.checked import CheckedProblem
from ..path.question import BEST_PATH
from ..question import Question
from ..returns import split_scores
from .solving import RankedPaths, check_limits, rank_paths, read_top
from .verdict import ListFinding, judge_list


class TopPaths(Question[RankedPaths, ListAnswer]):
    has_ties = True

    def __init__(self, name: str, top: Any) -> None:
        super().__init__(name)
        self.top = read_top(top)

    def check(self, problem: CheckedProblem) -> None:
        check_limits(problem, self.top)

    def solve(self, problem: CheckedProblem, tie: TieName | None = None, engine: str = "filtered") -> RankedPaths:
        return rank_paths(BEST_PATH.solve(problem, tie, engine), self.top)

    def judge(self, solved: RankedPaths, answer: ListAnswer) -> ListFinding:
        return judge_list(solved, answer)

    def read_value(self, value: Any, solved: RankedPaths, claimed_score: Any = None) -> ListAnswer:
        """`claimed_score`, if given, has a log probability for each path."""
        answer = list_from_value(value, solved.problem)
        return answer if claimed_score is None else answer.claiming(claimed_score)

    def split_returned(self, value: Any) -> tuple[Any, Any]:
        return split_scores(value)

    def read_output(
        self, output: bytes, cases: list[RankedPaths], format: Format, base: int | None
    ) -> list[ListAnswer]:
        problems = [solved.problem for solved in cases]
        return read_lists(output, problems, [len(solved.paths) for solved in cases], format, base)

    def read_contest_output(self, output: bytes, cases: list[RankedPaths], format: Format) -> list[ListAnswer]:
        """No contest format asks for lists, so none has a stricter form for them."""
        return refusing_junk(self.read_output(output, cases, format, base=None))

    def float_answer(self, solved: RankedPaths, format: Format) -> ListAnswer:
        paths = solved.best.algorithms.float_paths(self.top, TIE_RULES[solved.best.tie])
        reader = reader_for(solved.problem, format.base)
        entries = [reader.of_labels(solved.problem.labels_of(path)) for path in paths]
        return ListAnswer(reader.ranked(entries), format.base)

    def most_bytes(self, problem: CheckedProblem) -> int:
        return self.top * BEST_PATH.most_bytes(problem)
