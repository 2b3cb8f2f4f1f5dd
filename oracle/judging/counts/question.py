"""How often is each entry used, and what follows from that: pair posteriors, Baum-Welch's tables, gradients."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from hmm_verify.exact.lattice.ties import TieName

from ...base import limits
from ...base.errors import InputError, OutputRefused
from ...formats.format import Format
from ...formats.sums.answers import TableAnswer
from ...formats.sums.named import NamedTables, read_named_tables, tables_from_value
from ...model.checked import CheckedProblem
from ..question import Question
from ..sums.question import BYTES_FOR_A_NUMBER, refuse_a_score
from .gradients import CountTables, Gradients
from .objective import read_paths, read_scales
from .reestimates import Reestimates, model_of
from .solving import Counts, PairPosteriors, Truth
from .verdict import CountsFinding, judge_tables


class CountsQuestion(Question[Truth, NamedTables]):
    needs_steps = False
    counts: type[Counts] = Counts
    truth: type[Truth] = CountTables

    def solve(self, problem: CheckedProblem, tie: TieName | None = None, engine: str = "filtered") -> Truth:
        self.check(problem)
        return self.truth([self.counts.of(problem, engine)])

    def solve_pooled(self, problems: list[CheckedProblem], scales: Any = None) -> Truth:
        return self.truth([self.counts.of(problem) for problem in problems])

    def is_pooled(self, returned: Any) -> bool:
        return isinstance(returned, Mapping)

    def judge(self, solved: Truth, answer: NamedTables) -> CountsFinding:
        return judge_tables(solved, answer)

    def read_value(self, value: Any, solved: Truth, claimed_score: Any = None) -> NamedTables:
        refuse_a_score(claimed_score)
        return tables_from_value(value, solved.forms, is_batch=len(solved.members) > 1)

    def read_output(self, output: bytes, cases: list[Truth], format: Format, base: int | None) -> list[NamedTables]:
        return read_named_tables(output, [solved.forms for solved in cases], [not solved.is_void for solved in cases])

    def read_contest_output(self, output: bytes, cases: list[Truth], format: Format) -> list[NamedTables]:
        """Here no table may be left out."""
        answers = self.read_output(output, cases, format, None)
        for number, (solved, answer) in enumerate(zip(cases, answers, strict=True), 1):
            wanted = [] if solved.is_void else self.printed_tables(solved, format)
            missing = [f"the table {name} is missing" for name in wanted if name not in answer.tables]
            if flaw := next(filter(None, [answer.unreadable, *answer.notes, *missing]), None):
                raise OutputRefused("presentation-error", f"case {number}: {flaw}")
        return answers

    def printed_tables(self, solved: Truth, format: Format) -> list[str]:
        """Those that a solver prints, as its judge expects them."""
        return [name for name, form in solved.forms.items() if math.prod(form.shape)]

    def float_answer(self, solved: Truth, format: Format) -> NamedTables:
        return NamedTables({} if solved.is_void else {key: TableAnswer(own) for key, own in solved.tables().items()})

    def most_bytes(self, problem: CheckedProblem) -> int:
        forms = self.counts.of(problem).forms.values()
        return BYTES_FOR_A_NUMBER * sum(math.prod(size + 1 for size in form.shape) for form in forms)


class PairPosteriorsQuestion(CountsQuestion):
    counts = PairPosteriors

    def check(self, problem: CheckedProblem) -> None:
        problem.require_steps(f"the task {self.name}")
        limits.PAIR_POSTERIORS.check((problem.trellis.n_steps - 1) * problem.n_states**2)

    def solve_pooled(self, problems: list[CheckedProblem], scales: Any = None) -> Truth:
        return Question.solve_pooled(self, problems)

    def is_pooled(self, returned: Any) -> bool:
        return False


class BaumWelchQuestion(CountsQuestion):
    truth = Reestimates

    def check(self, problem: CheckedProblem) -> None:
        model_of(problem)

    def printed_tables(self, solved: Truth, format: Format) -> list[str]:
        """A format with a fixed start has none to learn."""
        return [name for name in super().printed_tables(solved, format) if name != "start" or not format.between_tables]


class GradientsQuestion(CountsQuestion):
    """It is asked only from Python. An answer is a mapping, with the keywords of `assert_gradients`."""

    truth = Gradients
    has_scales = True

    def is_pooled(self, returned: Any) -> bool:
        return True

    def solve_pooled(self, problems: list[CheckedProblem], scales: Any = 1, paths: Any = None) -> Truth:
        """For the gradient of Σ scale × log total; with `paths`, of Σ scale × (log weight of the path - log total)."""
        members = [Counts.of(problem) for problem in problems]
        own_scales = read_scales(scales, len(problems))
        own_uses = [None] * len(members) if paths is None else read_paths(paths, members)
        truth = Gradients([replace(m, scale=s, uses=u) for m, s, u in zip(members, own_scales, own_uses, strict=True)])
        if not truth.forms:
            raise InputError("these problems have no table in common")
        return truth


GRADIENTS = GradientsQuestion("gradients")
