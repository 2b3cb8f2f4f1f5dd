"""A problem with its sums over paths."""

from dataclasses import dataclass
from functools import cached_property

from hmm_verify.exact.arithmetic.terms import TooManyTerms
from hmm_verify.exact.base.arrays import Floats, Ints
from hmm_verify.exact.lattice.ties import TIE_RULES, TieName
from hmm_verify.exact.sums import decisions
from hmm_verify.exact.sums.lattice_sums import LatticeSums
from hmm_verify.exact.sums.path_sums import PathSums

from ...base.errors import InputError
from ...base.wording import counted
from ...formats.sums.answers import Shape
from ...model.checked import CheckedProblem, label_texts
from ...model.policy import read_choice
from ..algorithms.choice import algorithms_on
from ..path.solving import ENGINES

NO_POSTERIORS = "no path is possible: the total is 0, so there are no posteriors"


@dataclass(frozen=True, eq=False)
class SolvedSums:
    """Whatever is costly is worked out when it is first read."""

    problem: CheckedProblem
    all_paths: LatticeSums
    tie: TieName

    @property
    def sums(self) -> PathSums:
        """With what only a trellis has: a table for each step."""
        self.problem.require_steps("a table of each step's states")
        assert isinstance(self.all_paths, PathSums)
        return self.all_paths

    @property
    def possible(self) -> bool:
        return not self.all_paths.is_zero

    def table(self, smoothed: bool) -> Floats:
        """The posteriors, or else filtering."""
        table = self.sums.marginals(smoothed)
        if table is None:
            raise InputError(NO_POSTERIORS)
        return table

    def shape(self, base: int = 0) -> Shape:
        """Of the posteriors and of filtering."""
        return Shape(self.problem.n_steps, label_texts(self.problem, base), base)

    @cached_property
    def leaders(self) -> decisions.Leaders | None:
        return decisions.leaders(self.sums)

    @cached_property
    def posterior_path(self) -> Ints | None:
        return self.leaders.path(TIE_RULES[self.tie]) if self.leaders else None

    @property
    def tie_warning(self) -> str | None:
        if not self.leaders or not self.leaders.unproved:
            return None
        steps = self.leaders.unproved
        return (
            f"at {counted(len(steps), 'step')}, from step {steps[0]:,}, the largest posteriors agree to "
            f"{decisions.MOST_DIGITS} decimal places and have too many terms to compare exactly; they count as tied"
        )


def solve_sums(problem: CheckedProblem, tie: TieName | None = None, engine: str = "filtered") -> SolvedSums:
    """The posterior path follows `tie`, else the problem's own rule, else lex-min."""
    is_reference = read_choice("engine", engine, ENGINES) == "fraction"
    sums = algorithms_on(problem.lattice).sums(by_column=not problem.labels_are_states, by_textbook=is_reference)
    if is_reference:
        try:
            sums.exact_total()
        except TooManyTerms as error:
            reason = f"the fraction engine keeps a term for each distinct sum of logs, and here {error}"
            raise InputError(f"{reason}; use the default engine") from None
    rule = tie or problem.policy.tie
    return SolvedSums(problem, sums, "lex-min" if rule == "any" else rule)
