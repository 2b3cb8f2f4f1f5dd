"""What `solve` tells a person about one case."""

from ...base.number_text import decimal_text, rounded_text
from ...judging.path.solving import SolvedPath
from ...judging.path.verdict import PathFinding
from ..numbers import approximation, count_text, worse_text


def probability_line(solved: SolvedPath) -> str:
    from ..probability import displayed_text

    if not solved.possible:
        return "cost inf" if solved.problem.in_costs else "probability 0"
    factors = solved.factors
    if solved.problem.in_costs:
        return f"cost {decimal_text(-factors.exponent)}"
    return f"probability {displayed_text(factors)} ≈ {approximation(factors)} (log {rounded_text(factors.log, 12)})"


def tie_line(solved: SolvedPath) -> str:
    if solved.rough_count == 0:
        return "no path is chosen"
    if solved.rough_count == 1:
        return "the best path is unique"
    return f"{count_text(solved.rough_count)} paths tie, and {solved.tie} chose"


def float_line(check: PathFinding) -> str:
    if check.accepted:
        return "the float solver agreed"
    step = f"{check.problem.step_noun} {check.first_difference}"
    if check.first_difference is None:  # its labels spell out some other transcript
        return "the float solver was wrong: its path has probability 0"
    if check.verdict == "wrong-tie":
        return f"the float solver broke a tie differently, from {step}"
    loss = "has probability 0" if check.gap is None else f"is {worse_text(check.problem, check.gap)}"
    return f"the float solver was wrong from {step}: its path {loss}"
