"""What `solve --top` and `explain` say about the margin."""

from ...base.number_text import rounded_text
from ...base.wording import either
from ...judging.ranking.margin import Margin
from ...model.policy import UNIT_ROUNDOFF
from ..kinds import wording_for


def margin_lines(margin: Margin | None, base: int) -> list[str]:
    """`base` is what states without names count from."""
    if margin is None:
        return []
    if margin.loss is None or margin.nats is None:
        reason = "every possible path ties for best" if margin.is_tied else "no other path is possible"
        return [f"there is no runner-up: {reason}"]
    problem = margin.solved.problem
    best = "the nearest best path" if margin.is_tied else "the best path"
    where = wording_for(problem).where_they_part(problem, margin.loss, base)
    unit = "in cost" if problem.in_costs else "nats"
    return [
        f"the margin is {rounded_text(margin.nats)} {unit}: the runner-up leaves {best} {where}",
        _rounding_line(margin),
    ]


def _rounding_line(margin: Margin) -> str:
    unsafe = margin.unsafe_types
    safe = [name for name in UNIT_ROUNDOFF if name not in unsafe]
    if margin.is_tied:
        line = "rounding could change the answer to another best path in any float type"
        return f"{line}, and to the runner-up in {either(unsafe)}" if unsafe else line
    if not unsafe:
        return f"rounding cannot change the answer in {either(safe)}"
    if not safe:
        return f"rounding could change the answer in {either(unsafe)}"
    return f"rounding could change the answer in {either(unsafe)}, but not in {either(safe)}"
