"""Checks of what training computes: one round of Baum-Welch, and the gradients of a loss."""

from typing import Any

from hmm_verify.exact.base.arrays import Array

from ..base.cautions import caution
from ..base.errors import InputError
from ..base.wording import described
from .problem import Problem, unwrap_all
from .report import reported, require


def reestimate(problems: Problem | list[Problem], exact: bool = False) -> dict[str, Array]:
    """One round of Baum-Welch: each row of expected counts, over its sum. A row with no count keeps its old values.

    Args:
        problems: One problem, or a list of sequences under one model, whose counts are pooled.
        exact: Whether to give Fractions. Their length grows with the steps.

    Returns:
        Plain weights, even from log tables: "start", "transition" or "arcs", and "emission" if the problem has one.

    Raises:
        InputError: If no path is possible, the models differ in shape, or `exact` is asked of irrational counts.

    Warns:
        ProblemWarning: If some of the sequences have no possible path, and so count for nothing.

    >>> from hmm_verify import oracle
    >>> problem = oracle.Problem(start=[1, 1], transition=[[1, 0], [0, 1]], emission=[[1, 1], [1, 3]], observations=[1])
    >>> oracle.reestimate(problem, exact=True)["start"].tolist()
    [Fraction(1, 4), Fraction(3, 4)]
    """
    from ..judging.counts.reestimates import Reestimates
    from ..judging.counts.solving import Counts

    if not isinstance(exact, bool):
        raise InputError(f"exact: expected True or False, found {described(exact)}")
    truth = Reestimates([Counts.of(problem) for problem in unwrap_all(problems)])
    if truth.is_void:
        raise InputError("no path is possible that has any steps, so there are no counts to learn from")
    if truth.warning:
        caution(truth.warning)
    return truth.exact_tables() if exact else truth.tables()


def assert_gradients(
    problems: Problem | list[Problem], scales: Any = 1, paths: Any = None, tolerance: Any = None, **gradients: Any
) -> None:
    """Fail a test unless these are the gradients of Σ scale × log total, over the problems.

    Padding has gradient 0. A problem with no possible path adds 0, and NaN there fails.

    Args:
        problems: One problem, or a list such as `from_batch`, `from_ctc` and `from_rnnt` give.
        scales: One number, or one for each problem. A loss has -1, and its mean over a batch -1 / len(problems).
        paths: A path for each problem, padded as the batch is or not at all. The gradients are then those of
            Σ scale × (log weight of that path - log total), as in a CRF.
        tolerance: A number, absolute for each cell; or "auto", "float64", "float32", "float16" or "bfloat16". By
            default, the first problem's own. "auto" allows for a gradient that is stored in a half type.
        **gradients: Each names a log table, as `log_transition=A.grad` does, and has the shape in which that was given.
            `logits` is for the scores whose log-softmax is the table of likelihoods. Arcs and edges have a number each.

    Raises:
        AssertionError: With a report, if a gradient is wrong.
        InputError: If an argument other than a gradient cannot be used, or a keyword names no table.

    Warns:
        ProblemWarning: If rounding excuses so much that a pass proves little.

    >>> from hmm_verify import oracle
    >>> problem = oracle.Problem(log_start=[0, 0], log_transition=[[0, 0]] * 2, log_likelihoods=[[0, 0], [0, 0]])
    >>> oracle.assert_gradients(problem, log_start=[0.5, 0.5], log_transition=[[0.25, 0.25], [0.25, 0.25]])
    >>> oracle.assert_gradients(problem, scales=-1, paths=[0, 1], log_start=[-0.5, 0.5])
    """
    __tracebackhide__ = True
    from ..formats.sums.named import unknown_table
    from ..judging.counts.question import GRADIENTS

    checked = [problem.asked(None, tolerance) for problem in unwrap_all(problems)]
    truth = GRADIENTS.solve_pooled(checked, scales, paths)
    if not gradients:
        raise InputError(f"give at least one gradient to check: {', '.join(truth.forms)}")
    for key in gradients:
        if key not in truth.forms:
            raise InputError(unknown_table(key, truth.forms))
    require(reported(GRADIENTS.judge(truth, GRADIENTS.read_value(gradients, truth))))
