"""Warnings for when rounding is so coarse that a verdict says less than it seems to."""

from fractions import Fraction

from ...base.number_text import rounded_text
from ...model.policy import Tolerance
from .loss import Loss
from .score import Score

RESOLVED = Fraction(1)
"""A pass that rests on more nats of rounding than this gets a warning."""


def blur_warning(
    loss: Loss | None, score: Score | None, tolerance: Tolerance, float_type: str, resolved: Fraction = RESOLVED
) -> str | None:
    """For an answer that passes only because its type cannot resolve the problem."""
    if loss and isinstance(tolerance, str) and loss.is_over(resolved * loss.typical_size):
        effect = f"explains a path that is {rounded_text(loss.ratio.log)} nats worse than the best"
    elif score and score.allowance(float_type) > RESOLVED * score.typical_size:
        effect = f"could put a claimed score {rounded_text(score.allowance(float_type))} nats off"
    else:
        return None
    remedies = "test on shorter sequences, or write -inf in place of huge scores"
    if float_type != "float64":
        remedies = f"run the solver in float64, {remedies}"
    return f"{float_type} cannot resolve this problem: its rounding {effect}, so this pass proves little; {remedies}"


def cap_warning(loss: Loss | None, tolerance: Tolerance) -> str | None:
    if not loss or tolerance != "auto" or not loss.passes(loss.precision):  # or it fails with or without the cap
        return None
    if loss.allowed("auto", capped=False).nats <= loss.cap:
        return None
    return (
        f"the sums are so large that {loss.precision} rounding could lose over {rounded_text(loss.cap)} nats in a "
        f"stretch, so the cap of auto is what binds; tolerance {loss.precision} has no cap"
    )
