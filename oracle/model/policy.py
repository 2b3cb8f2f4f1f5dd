"""What an answer is held to: a tie rule, or a tolerance."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, TypeVar

import numpy as np

from hmm_verify.exact.lattice.ties import TIE_NAMES, TieName

from ..base.errors import InputError
from ..base.wording import described, suggestion
from .tables import exact_number

UNIT_ROUNDOFF = {
    "float64": Fraction(1, 2**53),
    "float32": Fraction(1, 2**24),
    "float16": Fraction(1, 2**11),
    "bfloat16": Fraction(1, 2**8),
}

Tolerance = Fraction | str  # nats, "auto", or a key of UNIT_ROUNDOFF
DemandedTie = TieName | Literal["any"]
DEMANDED_TIES: list[DemandedTie] = [*TIE_NAMES, "any"]

_WIDE_FLOATS = {"float64", "float96", "float128"}
_Choice = TypeVar("_Choice", bound=str)


@dataclass(frozen=True)
class Policy:
    tie: DemandedTie = "any"
    tolerance: Tolerance = "auto"
    no_path: str | None = None  # the word that must stand for the best path where none is possible

    def asked(self, tie: Any, tolerance: Any) -> "Policy":
        """This policy, changed by what a caller asks for. None asks for nothing."""
        if tie is None and tolerance is None:
            return self
        rule = None if tie is None else read_choice("tie", tie, DEMANDED_TIES)
        allowed = None if tolerance is None else read_tolerance(tolerance)
        forgives_a_loss = allowed is not None and allowed != 0
        if forgives_a_loss and rule in TIE_NAMES:
            raise InputError(f"the tie rule {rule} demands an exactly optimal path, so it cannot go with a tolerance")
        if rule is None:
            rule = "any" if forgives_a_loss else self.tie
        return Policy(rule, self.tolerance if allowed is None else allowed, self.no_path)

    @property
    def allowed(self) -> Tolerance:
        """The tolerance in force: a demanded rule means 0."""
        return self.tolerance if self.tie == "any" else Fraction(0)


def read_choice(what: str, value: Any, choices: Sequence[_Choice]) -> _Choice:
    if not isinstance(value, str) or value not in choices:
        hint = suggestion(value, choices) if isinstance(value, str) else ""
        raise InputError(f"{what} must be one of {', '.join(choices)}, not {described(value)}{hint}")
    return choices[choices.index(value)]


def type_name(dtype: Any) -> str:
    """The name of a NumPy, torch or JAX type, such as float32. A string is its own name."""
    if isinstance(dtype, str):
        name = str(dtype)
    elif isinstance(dtype, type):  # np.float32 and jnp.float32 are classes
        name = dtype.__name__
    elif isinstance(dtype, np.dtype):
        name = dtype.name
    elif type(dtype).__name__ == "dtype":  # torch's
        name = str(dtype)
    else:
        return described(dtype)
    return "float64" if name == "float" else name.removeprefix("torch.")


def read_precision(asked: Any, float_types: Collection[str]) -> str:
    """By default it follows the types that the tables came in."""
    if asked is None:
        return "float64" if _WIDE_FLOATS.issuperset(float_types) else "float32"
    return read_choice("precision", type_name(asked), [*UNIT_ROUNDOFF])


def read_tolerance(value: Any) -> Tolerance:
    names = ["auto", *UNIT_ROUNDOFF]
    if type_name(value) in names:
        return type_name(value)
    expected = f"tolerance must be a number of nats, at least 0, or one of {', '.join(names)}"
    try:
        nats = exact_number(value)
    except InputError as error:
        raise InputError(f"{expected}: {error}") from None
    if nats is None or nats < 0:
        raise InputError(f"{expected}, not {described(value)}")
    return nats
