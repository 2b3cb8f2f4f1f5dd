"""Array types, and the few NumPy idioms that several modules share."""

import functools
import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_is_quiet = ContextVar("is_quiet", default=False)


def floats_are_standard(tiny: float = sys.float_info.min, ulp: float = sys.float_info.epsilon) -> bool:
    """Whether subnormals survive and sums round to nearest. As arguments, these are not worked out at compile time."""
    return tiny / 2 * 2 == tiny and 1 + ulp / 4 == 1 and 1 + ulp * 0.75 > 1


def quiet_floats(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Let log(0) and overflow pass in silence, whatever error state the caller has set. Refuse unsound floats."""

    # np.errstate is itself a decorator, but before NumPy 2 not one that threads can share.
    @functools.wraps(function)
    def quiet(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        if _is_quiet.get():  # setting it up again would be much of the cost of a small problem
            return function(*arguments, **keywords)
        if not floats_are_standard():
            raise FloatingPointError(
                "this thread flushes tiny floats to zero or does not round to nearest, so no answer could be trusted; "
                "torch.set_flush_denormal(True) and libraries built with -ffast-math do that"
            )
        token = _is_quiet.set(True)
        try:
            with np.errstate(all="ignore"):
                return function(*arguments, **keywords)
        finally:
            _is_quiet.reset(token)

    return quiet


def largest(values: Array, if_empty: float = 0) -> float:
    """The largest entry, or NaN if there is one. On a small array this takes a fifth of the time that `max` does."""
    return values.item(values.argmax()) if values.size else if_empty


def smallest(values: Array, if_empty: float = 0) -> float:
    """The counterpart of `largest`."""
    return values.item(values.argmin()) if values.size else if_empty


def row_max(rows: Floats) -> Floats:
    """The largest entry of each row. NumPy's own reduction is slow on many short rows."""
    has_many_short_rows = rows.shape[1] < 16 and len(rows) > 64
    tops: Floats = functools.reduce(np.maximum, rows.T) if has_many_short_rows else np.maximum.reduce(rows, axis=1)
    return tops


def n_shared(path: Ints, other: Ints) -> int:
    """How many items they begin with in common."""
    shorter = min(len(path), len(other))
    return int(np.append(path[:shorter] != other[:shorter], True).argmax())


def runs(flags: Flags) -> tuple[Ints, Ints]:
    """Where each run of true flags starts, and where it stops (one past its end)."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return edges[::2], edges[1::2]


def ranges(firsts: Ints, counts: Ints) -> Ints:
    """`counts[n]` whole numbers from `firsts[n]` on, for each n in turn."""
    joined: Ints = np.arange(counts.sum()) + np.repeat(firsts - (counts.cumsum() - counts), counts)
    return joined


def distinct(values: Array) -> tuple[Array, Ints]:
    """The distinct values, ascending, and where each value is among them. Small whole numbers need no sort."""
    if values.dtype.kind == "i" and values.max() < 4 * len(values) + 256:
        present = np.bincount(values) > 0
        return present.nonzero()[0], (present.cumsum() - 1)[values]
    return np.unique(values, return_inverse=True)
