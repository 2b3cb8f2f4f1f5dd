"""What a solver gave as a path, and whether it is one."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from hmm_verify.exact.base.arrays import Ints

from ...base.wording import counted
from ...model.checked import CheckedProblem
from ..readings import Answer

Claim = Fraction | float  # a float only if it is infinite or NaN


@dataclass(frozen=True, eq=False)
class PathAnswer(Answer):
    """What a solver gave for one case. It is a path only if `path` says so."""

    states: Ints | None = None  # its labels, less `base`, so counted from 0; of any length and range
    base: int = 0
    named: bool = False  # given by name, not by number
    claim: Claim | None = None  # what the solver says that the path's log probability is
    says_no_path: bool = False  # it is the word that the problem's policy has for that
    from_python: bool = False  # so its base is 0, and no option changes that

    def flaw(self, problem: CheckedProblem) -> str | None:
        states = self.states
        if states is None:
            return self.unreadable
        noun = problem.label_noun
        if len(states) != problem.n_steps:
            return f"expected {counted(problem.n_steps, noun)}, found {len(states) or 'none'}"
        if not 0 <= states.min() <= states.max() < problem.n_labels:
            step = int(np.argmax((states < 0) | (states >= problem.n_labels)))
            found, last = int(states[step]) + self.base, problem.n_labels - 1 + self.base
            return f"{problem.step_noun} {step} has {noun} {found}, but the {noun}s are {self.base} to {last}"
        return None

    def path(self, problem: CheckedProblem) -> Ints | None:
        """The states of the trellis. An answer with no flaw has none only if it does not spell out a transcript."""
        return None if self.states is None or self.flaw(problem) else problem.path_of(self.states)

    def misspelling(self, problem: CheckedProblem) -> str:
        """Why it has no path, though it has no flaw."""
        assert self.states is not None
        return problem.misspelling(self.states, self.base)

    def counted_from(self, base: int) -> "PathAnswer":
        """The same numbers, read with another base."""
        return PathAnswer(None if self.states is None else self.states + self.base - base, base)

    @property
    def length(self) -> int | None:
        return None if self.states is None else len(self.states)

    @property
    def is_empty(self) -> bool:
        return self.length == 0

    def same_as(self, other: "PathAnswer") -> bool:
        return self.states is not None and other.states is not None and np.array_equal(self.states, other.states)


NO_PATH_ANSWER = PathAnswer(np.zeros(0, np.int64), says_no_path=True)
