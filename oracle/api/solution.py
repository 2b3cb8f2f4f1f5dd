"""The public Solution, and `solve`."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from hmm_verify.exact.lattice.ties import TieName

from ..base.cautions import caution
from ..formats.path.answers import answer_from_value
from ..judging.algorithms.interface import PathsByRule
from ..judging.path.solving import solve_path
from ..judging.ranking.margin import margin_of
from ..judging.ranking.solving import rank_paths, read_top
from .problem import Problem, unwrap
from .scored import ScoredPath


class Solution(ScoredPath):
    """The best path of a problem, from `solve`: `path` is the optimal one that the tie rule picks.

    `path in solution` tells whether any other path is exactly as good. In a notebook a solution draws its trellis.
    Whatever is costly is worked out when it is first read.

    >>> from hmm_verify import oracle
    >>> problem = oracle.Problem(start=[1, 1], transition=[[1, 0], [0, 1]], likelihoods=[[1, 1]] * 3)
    >>> solution = oracle.solve(problem)
    >>> solution.path, [1, 1, 1] in solution, [0, 1, 1] in solution
    ([0, 0, 0], True, False)
    """

    def __init__(self, problem: Problem, tie: str = "lex-min", engine: str = "filtered") -> None:
        self._solved = solve_path(unwrap(problem), tie, engine)
        super().__init__(self._solved)

    @property
    def tie(self) -> TieName:
        """The name of the rule that picked `path` among the optimal ones.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=[1, 1], transition=[[1, 0], [0, 1]], likelihoods=[[1, 1]] * 3)
        >>> oracle.solve(problem).tie
        'lex-min'
        """
        return self._solved.tie

    @property
    def count(self) -> int:
        """How many paths are optimal, exactly. If no path is possible, all of them tie; a graph then has none.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=[1, 1], transition=[[1, 0], [0, 1]], likelihoods=[[1, 1]] * 3)
        >>> oracle.solve(problem).count
        2
        """
        return self._optima.count

    def paths(self) -> Iterator[list[Any]]:
        """Every optimal path, lazily, in the tie rule's order. There may be astronomically many: see `count`.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=[1, 1], transition=[[1, 0], [0, 1]], likelihoods=[[1, 1]] * 3)
        >>> list(oracle.solve(problem, tie="lex-max").paths())
        [[1, 1, 1], [0, 0, 0]]
        """
        return map(self._solved.problem.as_given, map(self._solved.problem.labels_of, self._solved.paths()))

    def ranked(self, k: int) -> list[ScoredPath]:
        """The k most probable paths, exactly.

        Args:
            k: How many, at least 1.

        Returns:
            The paths, best first, and equal ones in the tie rule's order. Only possible paths are listed, so there may
            be fewer than k, or none.

        Raises:
            InputError: If k is not a whole number of at least 1, k × steps is over 20,000,000, or the list could have
                over 100,000 paths.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(log_start=[0, 0], log_transition=[[0, 0]] * 2, log_likelihoods=[[0, 1], [0, 2]])
        >>> [(each.path, each.log_probability) for each in oracle.solve(problem).ranked(3)]
        [([1, 1], 3.0), ([0, 1], 2.0), ([1, 0], 1.0)]
        """
        return [ScoredPath(scored) for scored in rank_paths(self._solved, read_top(k, "k")).scored()]

    @cached_property
    def margin(self) -> float | None:
        """The nats from the best path down to the best strictly worse possible one, or None if there is none.

        Paths that tie for best do not count: see `count`. A margin beyond the range of floats is given as the least or
        the greatest positive float, so it is never 0.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(log_start=[0, 0], log_transition=[[0, 0]] * 2, log_likelihoods=[[0, 0], [0, 2]])
        >>> oracle.solve(problem).margin
        2.0
        """
        margin = margin_of(self._solved)
        return margin.as_float if margin else None

    def __contains__(self, path: object) -> bool:
        problem = self._solved.problem
        answer = answer_from_value(path, problem)
        if not self._solved.possible:
            return answer.flaw(problem) is None
        states = answer.path(problem)
        return states is not None and states in self._optima

    def __repr__(self) -> str:
        return f"<Solution: {self._brief()}, tie rule {self.tie}>"

    def _repr_svg_(self) -> str:
        from ..judging.window import Display
        from ..tasks import explainer_for, question_for

        explainer = explainer_for("path", self._solved.problem)
        return explainer.picture(explainer.explain(question_for("path"), self._solved, None, Display()))

    @property
    def _optima(self) -> PathsByRule:
        return self._solved.optima


def solve(problem: Problem, tie: str = "lex-min", engine: str = "filtered") -> Solution:
    """Find the most probable path exactly.

    Args:
        problem: The problem.
        tie: Which optimal path to pick. "lex-min" and "lex-max" take the least and the greatest, compared from the
            first step, and "colex-min" and "colex-max" compare from the last. "hmmlearn" takes the least last state,
            then the greatest going backwards. Unlike the commands, this ignores the problem's own tie rule; pass
            `tie=problem.tie` to use it, unless that is "any".
        engine: "filtered", or "fraction", which gives the same result with no floats at all, and is far slower.

    Returns:
        The path, with its exact probability and the paths that tie with it.

    Raises:
        InputError: If an argument is not one of these.

    Warns:
        ProblemWarning: If no path is possible. Then all paths tie, at probability 0.

    >>> from hmm_verify import oracle
    >>> problem = oracle.Problem(start=[1, 1], transition=[[1, 0], [0, 1]], likelihoods=[[1, 1]], tie="lex-max")
    >>> oracle.solve(problem).path
    [0]
    >>> oracle.solve(problem, tie=problem.tie).path
    [1]
    """
    solution = Solution(problem, tie, engine)
    if not solution._solved.possible:
        caution(solution._solved.problem.no_path_text)
    return solution
