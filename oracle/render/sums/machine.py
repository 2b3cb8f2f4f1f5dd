"""What JSON says about a total."""

from typing import Any

from hmm_verify.exact.sums.lattice_sums import LatticeSums

from ...base.number_text import as_float
from ..json_output import finite
from ..path.machine import ratio_member
from .values import cheap_weight


def total_members(sums: LatticeSums) -> dict[str, Any]:
    return {"ratio": _ratio(sums), "log": None if sums.is_zero else finite(as_float(sums.log))}


def _ratio(sums: LatticeSums) -> str | None:
    """None if the total is irrational or too long."""
    weight = cheap_weight(sums) if sums.is_zero or sums.is_rational else None
    return None if weight is None else ratio_member(weight.ratio)
