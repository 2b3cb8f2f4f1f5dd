"""What `solve` tells a person about one case."""

from ..judging.verdict import Finding
from ..solution import Solution
from ..wording import counted
from .numbers import approximation, count_text, rounded_text


def probability_line(solution: Solution) -> str:
    from .probability import displayed_text

    if not solution._possible:
        return "probability 0"
    factors = solution._factors
    return f"probability {displayed_text(factors)} ≈ {approximation(factors)} (log {rounded_text(factors.log, 12)})"


def tie_line(solution: Solution) -> str:
    if solution.count == 1:
        return "the best path is unique"
    return f"{count_text(solution.count)} paths tie, and {solution.tie} chose"


def float_line(check: Finding) -> str:
    if check.accepted:
        return "the float solver agreed"
    if check.verdict == "wrong-tie":
        return f"the float solver broke a tie differently, from step {check.first_difference}"
    loss = "has probability 0" if check.gap is None else f"is {rounded_text(check.gap)} nats worse"
    return f"the float solver was wrong from step {check.first_difference}: its path {loss}"


def summary(number: int, solution: Solution, check: Finding) -> str:
    problem = solution._problem
    title = f"case {number}: {counted(problem.n_states, 'state')}, {counted(problem.n_steps, 'step')}"
    return "\n  ".join([title, probability_line(solution), tie_line(solution), float_line(check)])
