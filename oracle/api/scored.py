"""The public ScoredPath, and `score`."""

from fractions import Fraction
from functools import cached_property
from typing import Any

from hmm_verify.exact.arithmetic.weight import Weight
from hmm_verify.exact.lattice.factors import Factors

from ..base.errors import InputError
from ..formats.path.answers import answer_from_value
from ..judging.path import solving
from .problem import Problem, unwrap


class ScoredPath:
    """One path with its exact probability, from `score` or `Solution.ranked`.

    Whatever is costly is worked out when it is first read.

    >>> from hmm_verify import oracle
    >>> problem = oracle.Problem(start=["0.2", "0.8"], transition=[[1, 0], [0, 1]], likelihoods=[[1, "0.5"]])
    >>> scored = oracle.score(problem, [1])
    >>> scored.path, scored.probability
    ([1], Fraction(2, 5))
    """

    def __init__(self, scored: solving.WeighedPath) -> None:
        self._scored = scored

    @cached_property
    def path(self) -> list[Any]:
        """The state at each step, counted from 0. For an alignment, the label at each frame.

        For a graph it is the labels along the path, such as its cells, pieces or segments; or else its nodes.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=[1, 1], transition=[[1, 0], [0, 1]], likelihoods=[[1, 2]] * 3)
        >>> oracle.solve(problem).path
        [1, 1, 1]
        """
        return self._scored.problem.as_given(self._scored.labels)

    @property
    def edges(self) -> list[int] | None:
        """A graph's path as the numbers of its edges, from 0 in the order given. None if it is no path of a graph.

        >>> from hmm_verify import oracle
        >>> oracle.solve(oracle.Problem(cost_edges=[[0, 2, 5, "far"], [0, 1, 1, "up"], [1, 2, 1, "down"]])).edges
        [1, 2]
        """
        return self._scored.edges

    @property
    def weight(self) -> Weight:
        """The exact probability, as `.ratio` × e^`.exponent`, both Fractions. Weights compare exactly.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=["1/3"], transition=[[1]], log_likelihoods=[[-2], [-3]])
        >>> oracle.solve(problem).weight
        Weight(ratio=1/3, exponent=-5)
        """
        return self._scored.weight

    @property
    def probability(self) -> Fraction:
        """The exact probability. Raises InputError if it is irrational, as it usually is with log tables.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=[1, 1], transition=[[1, 0], [0, 1]], likelihoods=[[1, 2]] * 3)
        >>> oracle.solve(problem).probability
        Fraction(8, 1)
        """
        if self._scored.possible and self._factors.exponent:
            raise InputError("this probability is irrational: use .weight (ratio × e^exponent) or .log_probability")
        return self.weight.ratio

    @property
    def log_probability(self) -> float:
        """The natural log of the probability, to about 12 digits; infinite if no float holds it.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=["1/3"], transition=[[1]], log_likelihoods=[[-2], [-3]])
        >>> round(oracle.solve(problem).log_probability, 6)
        -6.098612
        """
        return self._scored.log_probability

    def to_sympy(self) -> Any:
        """The exact probability as a sympy expression; a long one is a product of unevaluated powers.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=["1/3"], transition=[[1]], log_likelihoods=[[-2], [-3]])
        >>> print(oracle.solve(problem).to_sympy().simplify())
        exp(-5)/3
        """
        from ..render.probability import expression

        return expression(self._factors)

    def __repr__(self) -> str:
        return f"<ScoredPath: {self._brief()}>"

    def _brief(self) -> str:
        labels = self._scored.labels
        shown = ", ".join(map(repr, self._scored.problem.as_given(labels[:20])))
        if len(labels) > 20:
            shown += ", ..."
        return f"path [{shown}], log probability {self.log_probability:.12g}"

    @property
    def _factors(self) -> Factors:
        return self._scored.factors


def score(problem: Problem, path: Any) -> ScoredPath:
    """The exact probability of any one path, best or not.

    Args:
        problem: The problem.
        path: A list or array with a state for each step, as numbers from 0 or as names. For an alignment, a label for
            each frame. For a graph, its labels; the best of the paths that spell them is scored.

    Returns:
        The path with its weight. That is 0 for an impossible path, and its log probability is then -inf.

    Raises:
        InputError: If `path` is not one valid state for each step, or has a label that the graph lacks.

    >>> from hmm_verify import oracle
    >>> problem = oracle.Problem(log_start=[0, 0], log_transition=[[0, -1], [0, 0]], log_likelihoods=[[0, 1], [0, 4]])
    >>> oracle.score(problem, [0, 1])
    <ScoredPath: path [0, 1], log probability 3>
    """
    checked = unwrap(problem)
    checked.require_paths()
    answer = answer_from_value(path, checked)
    if answer.states is None or answer.flaw(checked):
        raise InputError(f"path: {answer.flaw(checked)}")
    if answer.states.min(initial=0) < 0:
        raise InputError(f"path: {answer.misspelling(checked)}")
    return ScoredPath(solving.score_labels(checked, answer.states))
