"""What can be asked about a problem. Commands, juries, reports and hunts know a question only by this interface."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from hmm_verify.exact.lattice.ties import TieName

from ..base.errors import InputError
from ..formats.format import Format
from ..model.checked import CheckedProblem
from .finding import Finding

Solved = TypeVar("Solved")
Answer = TypeVar("Answer")


class Question(ABC, Generic[Solved, Answer]):
    """`Solved` is a problem with its true answer, and `Answer` is what a solver gave. Callers look into neither.

    Junk from a solver is an Answer too, which `judge` finds malformed.
    """

    needs_steps = True  # whether it can be asked only of a trellis
    has_ties = False  # whether a tie rule picks among its answers
    is_log = False  # whether its answers are natural logs
    has_scales = False  # whether `solve_pooled` takes a scale for each problem, so that a hunt must draw them

    def __init__(self, name: str) -> None:
        self.name = name  # of the task

    def check(self, problem: CheckedProblem) -> None:
        """Refuses a problem that this cannot be asked of, before any work."""
        if self.needs_steps:
            problem.require_steps(f"the task {self.name}", "; a graph has the tasks path, total, log-total and counts")

    @abstractmethod
    def solve(self, problem: CheckedProblem, tie: TieName | None = None, engine: str = "filtered") -> Solved:
        """Under `tie`, else the problem's own rule. Answers will be held to the problem's policy."""

    def solve_pooled(self, problems: list[CheckedProblem], scales: Any = None) -> Solved:
        """For one answer to several problems, if they can have one."""
        raise InputError(
            "expected a Problem, found a list; load, from_hmmlearn, from_batch and from_ctc return a list of them, "
            "and only the tasks counts and baum-welch pool it"
        )

    @abstractmethod
    def judge(self, solved: Solved, answer: Answer) -> Finding:
        """The verdict on an answer, with its evidence."""

    @abstractmethod
    def read_value(self, value: Any, solved: Solved, claimed_score: Any = None) -> Answer:
        """From what a Python function returned, and the log probability that it claims for that, if any."""

    def is_pooled(self, returned: Any) -> bool:
        """Whether what a hunted decoder returned is one answer for all the rows of a batch."""
        return False

    def split_returned(self, value: Any) -> tuple[Any, Any]:
        """What a hunted decoder returned, as the `value` and the `claimed_score` for `read_value`."""
        return value, None

    def suits(self, problems: Callable[[], list[CheckedProblem]], float_type: str) -> bool:
        """Whether a correct solver in this type could answer these problems, which are costly to make."""
        return True

    @abstractmethod
    def read_output(self, output: bytes, cases: list[Solved], format: Format, base: int | None) -> list[Answer]:
        """One answer for each case, from text as people print it. `base`, if given, is what states count from."""

    @abstractmethod
    def read_contest_output(self, output: bytes, cases: list[Solved], format: Format) -> list[Answer]:
        """The same from text that may hold nothing but the answers. Raises OutputRefused if it does not."""

    def read_one_output(
        self,
        output: bytes,
        problems: list[CheckedProblem],
        index: int,
        solved: Solved,
        format: Format,
        base: int | None,
    ) -> Answer:
        """What `read_output` gives for the case at `index`. Override this if the others need not be solved for that."""
        cases = [solved if place == index else self.solve(problem) for place, problem in enumerate(problems)]
        return self.read_output(output, cases, format, base)[index]

    @abstractmethod
    def float_answer(self, solved: Solved, format: Format) -> Answer:
        """What an ordinary float solver gives."""

    @abstractmethod
    def most_bytes(self, problem: CheckedProblem) -> int:
        """A generous bound on the length of a printed answer. A solver that prints far more is stopped."""


AnyQuestion = Question[Any, Any]
