"""A model: the tables of a problem, waiting for observations."""

from dataclasses import dataclass, replace
from typing import Any

from hmm_verify.exact.base.arrays import Ints

from ...base import limits
from ...base.errors import InputError
from ..checked import CheckedProblem
from ..unobserved import with_row_for_unobserved
from .given import Given
from .problem import checked_problem, unrolled


@dataclass(frozen=True)
class Model:
    sample: CheckedProblem  # a problem with these tables. Its observations mean nothing
    symbols_have_order: bool = True  # whether a number can stand for a symbol's name

    @classmethod
    def of(cls, problem: CheckedProblem) -> "Model":
        problem = problem.before_unrolling()
        if problem.trellis.observations is None:
            raise InputError("it has likelihoods in place of an emission table, and so takes no observations")
        return cls(problem)

    def observing(self, indices: Ints, name: str | None) -> CheckedProblem:
        """`indices` are valid symbols, from 0, or UNOBSERVED."""
        trellis = self.sample.trellis
        if trellis.per_move and len(indices) != trellis.n_steps:
            raise InputError(f"the model has transitions for {trellis.n_steps:,} steps, not {len(indices):,}")
        limits.check_lattice(len(indices), trellis.n_states, trellis.arcs.count)
        by_symbol = self.sample.by_symbol
        likelihood, rows = with_row_for_unobserved(by_symbol, indices)
        trellis = replace(trellis, likelihood=likelihood, observations=rows)
        return unrolled(replace(self.sample, lattice=trellis, has_unobserved=likelihood is not by_symbol, name=name))


def build_model(**keywords: Any) -> Model:
    """The tables get every check that a problem's do, with one unobserved step standing in for the sequence."""
    given = Given({**keywords, "observations": [None]})
    return Model(checked_problem(given), not given.symbols.is_union)
