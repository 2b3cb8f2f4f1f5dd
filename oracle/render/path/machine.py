"""What `solve --json` says about a path."""

import math
from fractions import Fraction
from typing import Any

from hmm_verify.exact.arithmetic.digits import fraction_text, integer_text
from hmm_verify.exact.lattice.factors import Factors

from ...judging.finding import Verdict
from ...judging.path.solving import SolvedPath, WeighedPath
from ..json_output import finite

MOST_RATIO_DIGITS = 100_000


def solved_case(solved: SolvedPath, base: int, float_check: Verdict) -> dict[str, Any]:
    members = scored_path(solved, base)
    probability = members.pop("probability")
    return members | {"count": integer_text(solved.count), "float_check": float_check, "probability": probability}


def scored_path(scored: WeighedPath, base: int) -> dict[str, Any]:
    from ..probability import exact_text

    problem, labels, factors = scored.problem, scored.labels, scored.factors
    return {
        "path": problem.as_given(labels),
        "labels": problem.label_names(labels, base),
        **({} if scored.edges is None else {"edges": scored.edges}),
        "probability": {
            "ratio": _ratio(factors),
            "exponent": "0" if factors.is_zero else fraction_text(factors.exponent),
            "log": finite(scored.log_probability),
            "text": exact_text(factors),
        },
    }


def _ratio(factors: Factors) -> str | None:
    """None if its numerator or denominator is too long; where that is plain to see, without multiplying out."""
    if not factors.is_zero:
        lengths = {base: power * math.log10(base) for base, power in factors.bases.items()}
        tens = [lengths.pop(base, 0) for base in (2, 5)]
        sure = [*tens, sum(lengths.values())]  # these three cannot cancel one another
        if max(sum(n for n in sure if n > 0), -sum(n for n in sure if n < 0)) > MOST_RATIO_DIGITS + 1:
            return None
    return ratio_member(factors.weight.ratio)


def ratio_member(ratio: Fraction) -> str | None:
    text = fraction_text(ratio)
    return text if max(map(len, text.split("/"))) <= MOST_RATIO_DIGITS else None
