"""The public Report, `diff` and `assert_optimal`."""

from functools import cached_property
from typing import Any

from ..base.cautions import caution
from ..base.number_text import as_float
from ..judging.finding import Finding, Verdict
from ..render.report import report_text
from ..tasks import question_for
from .problem import Problem, unwrap, unwrap_all
from .scored import ScoredPath


class Report:
    """The verdict on one answer, from `diff`. It is true if the answer is accepted, and `str(report)` explains it.

    >>> from hmm_verify import oracle
    >>> problem = oracle.Problem(log_start=[0, 0], log_transition=[[0, 0]] * 2, log_likelihoods=[[0, 1], [0, 2]])
    >>> report = oracle.diff(problem, [1, 0])
    >>> bool(report)
    False
    >>> print(str(report).splitlines()[0])
    suboptimal: 2 nats worse than the best path, first differing at step 1
    """

    def __init__(self, finding: Finding) -> None:
        self._finding = finding

    @property
    def verdict(self) -> Verdict:
        """What the answer is.

        These pass: "optimal"; "near", which is within the tolerance; "correct", for a total or a table; and "no-path",
        where no path is possible. These fail: "wrong-tie", "suboptimal", "impossible", "wrong-score", "wrong-value" and
        "malformed"; and in a hunt, "crashed" and "timeout".

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(log_start=[0, 0], log_transition=[[0, 0]] * 2, log_likelihoods=[[0, 1], [0, 2]])
        >>> oracle.diff(problem, [1, 1]).verdict, oracle.diff(problem, [1]).verdict
        ('optimal', 'malformed')
        """
        return self._finding.verdict

    @property
    def accepted(self) -> bool:
        """Whether the verdict passes.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(log_start=[0, 0], log_transition=[[0, 0]] * 2, log_likelihoods=[[0, 1], [0, 2]])
        >>> oracle.diff(problem, [0, 1]).accepted, oracle.diff(problem, [0, 1], tolerance=1).accepted
        (False, True)
        """
        return self._finding.accepted

    @property
    def gap(self) -> float | None:
        """A path's loss in nats, or the largest error of a total or a table. For display only; None if not finite.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(log_start=[0, 0], log_transition=[[0, 0]] * 2, log_likelihoods=[[0, 1], [0, 2]])
        >>> oracle.diff(problem, [1, 0]).gap
        2.0
        """
        gap = self._finding.gap
        return None if gap is None else as_float(gap)

    @property
    def first_difference(self) -> int | None:
        """The first step, from 0, at which the answer leaves the path it is compared with; None if there is none.

        That path is the nearest optimal one, or for "wrong-tie" the rule's own.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(log_start=[0, 0], log_transition=[[0, 0]] * 2, log_likelihoods=[[0, 1], [0, 2]])
        >>> oracle.diff(problem, [1, 0]).first_difference
        1
        """
        return self._finding.first_difference

    @cached_property
    def causes(self) -> list[str]:
        """The names of the known faults that could have given a failed answer. They are hints.

        >>> from hmm_verify import oracle
        >>> problem = oracle.Problem(start=[2, 1], transition=[[1, 0], [0, 1]], likelihoods=[[1, 1], [1, 9]])
        >>> "greedy" in oracle.diff(problem, [0, 0]).causes
        True
        """
        return list(self._finding.causes)

    def __bool__(self) -> bool:
        """So that `assert oracle.diff(...)` cannot pass a wrong path."""
        return self.accepted

    def __str__(self) -> str:
        return report_text(self._finding)

    def __repr__(self) -> str:
        return f"<Report: {self.verdict}>"


def diff(
    problem: Problem | list[Problem],
    path: Any,
    tie: str | None = None,
    tolerance: Any = None,
    log_probability: Any = None,
    *,
    task: str = "path",
    top: int | None = None,
) -> Report:
    """Judge an answer by its exact probability, and say why it is wrong.

    Args:
        problem: The problem.
        path: The answer: a list or array of states from 0, or of their names. For an alignment, a label for each frame.
            Anything else gets the verdict "malformed".
        tie: "any" accepts every optimal path. "lex-min", "lex-max", "colex-min", "colex-max" and "hmmlearn" demand the
            one that `solve` picks with that rule. By default, the problem's own.
        tolerance: How much worse than the best a path may be: a number of nats (units of natural log); "float64",
            "float32", "float16" or "bfloat16" for what rounding in that type can lose; or "auto" for that of the
            problem's precision, up to 0.1 nats in a stretch. By default, the problem's own.
        log_probability: The score that the decoder claims. If given, it must be the path's own, within rounding.
        task: With another than "path", the second argument is that task's answer, as `assert_correct` describes.
        top: With `top=k`, `path` is a list of the k best paths, best first, or an array with a row for each. It passes
            if they are distinct, are as many as k or as are possible, and each weighs what the true path of its rank
            does, within the tolerance. `log_probability` then has a number for each.

    Returns:
        A report, which is true if the answer is accepted.

    Raises:
        InputError: If an argument other than the answer cannot be used, such as a `top` that `Solution.ranked` would
            refuse, or a tie rule together with a tolerance above 0.

    Warns:
        ProblemWarning: If rounding excuses so much that a pass proves little.

    >>> from hmm_verify import oracle
    >>> problem = oracle.Problem(log_start=[0, 0], log_transition=[[0, 0]] * 2, log_likelihoods=[[0, 1], [0, 2]])
    >>> oracle.diff(problem, [1, 1], log_probability=3.0), oracle.diff(problem, [0, 1])
    (<Report: optimal>, <Report: suboptimal>)
    >>> oracle.diff(problem, [[1, 1], [0, 1]], top=2), oracle.diff(problem, [[1, 1], [1, 1]], top=2)
    (<Report: optimal>, <Report: malformed>)
    """
    question = question_for(task, tie, top)
    if top is not None and isinstance(path, list):
        path = [each.path if isinstance(each, ScoredPath) else each for each in path]
    if isinstance(problem, list | tuple):
        solved = question.solve_pooled([each.asked(tie, tolerance) for each in unwrap_all(problem)])
    else:
        question.check(unwrap(problem))
        solved = question.solve(unwrap(problem).asked(tie, tolerance))
    return reported(question.judge(solved, question.read_value(path, solved, log_probability)))


def reported(finding: Finding) -> Report:
    if finding.warning:
        caution(finding.warning)
    return Report(finding)


def assert_optimal(
    problem: Problem,
    path: Any,
    tie: str | None = None,
    tolerance: Any = None,
    log_probability: Any = None,
    *,
    top: int | None = None,
) -> None:
    """Fail a test unless `diff` accepts the path.

    Args:
        problem: The problem.
        path: A list or array of states from 0, or of their names.
        tie: "any", or a rule whose own path is demanded: "lex-min", "lex-max", "colex-min", "colex-max" or "hmmlearn".
            By default, the problem's own.
        tolerance: A number of nats, "auto", "float64", "float32", "float16" or "bfloat16". By default, the problem's.
        log_probability: The score that the decoder claims, to be checked too.
        top: How many best paths `path` lists, if it is such a list.

    Raises:
        AssertionError: With the whole report, if the path is not accepted.
        InputError: If an argument other than the path cannot be used.

    Warns:
        ProblemWarning: If no path is possible, or rounding excuses so much that a pass proves little.

    >>> from hmm_verify import oracle
    >>> problem = oracle.Problem(log_start=[0, 0], log_transition=[[0, 0]] * 2, log_likelihoods=[[0, 1], [0, 2]])
    >>> oracle.assert_optimal(problem, [1, 1])
    >>> oracle.assert_optimal(problem, [1, 0])  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    AssertionError: suboptimal: 2 nats worse than the best path, first differing at step 1
    ...
    """
    __tracebackhide__ = True
    require(diff(problem, path, tie, tolerance, log_probability, top=top))


def assert_correct(
    problem: Problem | list[Problem], answer: Any, task: str = "path", tolerance: Any = None, tie: str | None = None
) -> None:
    """Fail a test unless `diff` accepts the answer to a task.

    Args:
        problem: The problem. For "counts" and "baum-welch" it may be a list, whose counts are pooled.
        answer: One number, a table, a mapping of names to tables, or a state for each step; or any of these as text.
        task: "total" or "log-total" for the sum over all paths; "posteriors" or "filtering" for a table;
            "pair-posteriors" for (T-1) × K × K; "counts" or "baum-welch" for any of the tables, by name;
            "viterbi", "forward" or "backward" for the T × K cells of that table, with "log-" before for their logs;
            "posterior-path" for each step's most probable state; or "path" for the best path.
        tolerance: A number, in nats for a total and absolute in a table; or "auto", "float64", "float32",
            "float16" or "bfloat16". By default, the problem's own.
        tie: For the two kinds of path, "any", or a rule whose own path is demanded: "lex-min", "lex-max", "colex-min",
            "colex-max" or "hmmlearn".

    Raises:
        AssertionError: With the report, if the answer is not accepted.
        InputError: If an argument other than the answer cannot be used.

    Warns:
        ProblemWarning: If the pass proves little: rounding excuses too much, or no path is possible and the task is not
            a total.

    >>> from hmm_verify import oracle
    >>> problem = oracle.Problem(start=[0.5, 0.5], transition=[[1, 0], [0, 1]], likelihoods=[[0.1, 0.3]])
    >>> oracle.assert_correct(problem, 0.2, task="total")
    >>> oracle.assert_correct(problem, [[0.25, 0.75]], task="posteriors")
    """
    __tracebackhide__ = True
    require(diff(problem, answer, tie, tolerance, task=task))


def require(report: Report) -> None:
    __tracebackhide__ = True
    if not report.accepted:
        raise AssertionError(str(report))
    if report.verdict == "no-path":
        caution(f"{report._finding.problem.no_path_text}, and this check proves nothing about the decoder")
