"""The solutions that contestants try, run on a package's tests to see which are rejected."""

from typing import NamedTuple

import numpy as np

from hmm_verify.exact.arithmetic.table import Table
from hmm_verify.exact.base.arrays import Array, Ints, quiet_floats
from hmm_verify.exact.base.progress import advance
from hmm_verify.exact.lattice.ties import TIE_RULES, TieRule

from ..formats.path.answer import NO_PATH_ANSWER, PathAnswer
from ..judging.path.solving import SolvedPath
from ..judging.path.verdict import judge_path
from .suite import Suite


class FloatSolution(NamedTuple):
    """Viterbi's algorithm, right but for its arithmetic. It sweeps in the direction that suits its tie rule."""

    rule: TieRule
    float_type: str = "float64"
    epsilon: float = 0  # logs that are this close count as equal
    in_logs: bool = True

    @quiet_floats
    def __call__(self, solved: SolvedPath) -> Ints | None:
        """None if it finds no possible path, and has a word for that."""
        trellis = solved.problem.trellis if self.rule.from_end else solved.problem.trellis.mirrored()
        start, transition, likelihood, end = map(self._read, trellis.tables)
        times = np.add if self.in_logs else np.multiply
        states = np.arange(trellis.n_states)
        scores, pointers = times(start, likelihood[trellis.row(0)]), []
        for step in range(1, trellis.n_steps):
            arriving = times(scores[:, None], transition)
            pointers.append(self._chosen(arriving, self.rule.greatest_later))
            scores = times(arriving[pointers[-1], states], likelihood[trellis.row(step)])
        scores = times(scores, end)
        if solved.problem.policy.no_path and scores.max() == (-np.inf if self.in_logs else 0):
            return None
        path = [self._chosen(scores, self.rule.greatest_first)]
        for sources in reversed(pointers):
            path.append(sources[path[-1]])
        return np.array(path[::-1] if self.rule.from_end else path)

    def _read(self, table: Table) -> Array:
        weights: Array = table.mapped(lambda key: float(table.weight(key).ratio)).astype(self.float_type)
        return np.log(weights) if self.in_logs else weights

    def _chosen(self, scores: Array, greatest: bool) -> Array:
        is_best = scores >= scores.max(axis=0) - self.epsilon
        chosen: Array = len(scores) - 1 - is_best[::-1].argmax(axis=0) if greatest else is_best.argmax(axis=0)
        return chosen


class ExactSolution(NamedTuple):
    rule: TieRule

    def __call__(self, solved: SolvedPath) -> Ints | None:
        return None if solved.needs_no_path_word else solved.optima.path(self.rule)


def rejections(suite: Suite) -> dict[str, str | None]:
    """For each kind of solution, the smallest test that rejects it; None if it passes them all."""
    rule, tie = suite.contest.rule, suite.contest.policy.tie
    solutions: dict[str, FloatSolution | ExactSolution] = {
        "plain products in float64": FloatSolution(rule, in_logs=False),
        "logs in float32": FloatSolution(rule, "float32"),
        "logs in float64": FloatSolution(rule),
    }
    for power in 6, 9, 12:
        solutions[f"logs in float64, epsilon 1e-{power}"] = FloatSolution(rule, epsilon=10.0**-power)
    for name, other in TIE_RULES.items():
        if tie not in (name, "any"):
            solutions[f"exact, with the tie rule {name}"] = ExactSolution(other)

    tests = sorted(suite.tests, key=lambda test: len(test.input))
    found = {}
    for done, (kind, solution) in enumerate(solutions.items()):
        advance("trying wrong solutions", done, len(solutions))
        failed = (test.name for test in tests if not all(_passes(solution(case), case) for case in test.cases))
        found[kind] = next(failed, None)
    return found


def _passes(path: Ints | None, solved: SolvedPath) -> bool:
    return judge_path(solved, NO_PATH_ANSWER if path is None else PathAnswer(path)).accepted
