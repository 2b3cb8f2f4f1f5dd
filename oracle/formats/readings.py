"""The two rules that every reader of free text keeps, so that no way of writing an input changes its meaning.

1. Every form that fits is tried. If two give different values, the text is refused.
2. Every token is accounted for. What is neither data nor known decoration is reported, as is whatever was assumed.
"""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from ..base.errors import InputError
from ..base.wording import quoted

Value = TypeVar("Value", covariant=True)
Read = TypeVar("Read")


class Misfit(InputError):
    """A text is plainly in some form, but wrong for the problem. That says more than why it is in no other form."""


class Ambiguous(InputError):
    """A text can mean two things. No other form can settle that, so it ends the search."""


@dataclass(frozen=True, eq=False)
class Reading(Generic[Value]):
    """What a text means in one form. The strings are phrases, with the user's own words in them `quoted`."""

    value: Value
    form: str = ""  # follows "it can be read as"
    advice: str = ""  # how to write this value so that it can mean nothing else, as a command
    set_aside: tuple[str, ...] = ()  # such as "the title 'Run 3'"
    assumed: tuple[str, ...] = ()  # such as "each line is a sequence"

    @property
    def notes(self) -> tuple[str, ...]:
        """What the user must be told."""
        set_aside = [f"set aside {what}" for what in self.set_aside]
        return tuple(dict.fromkeys([*set_aside, *(f"assumed that {what}" for what in self.assumed)]))


def fitting_readings(
    forms: Iterable[Callable[[], Reading[Read] | None]], same: Callable[[Read, Read], bool] = operator.eq
) -> list[Reading[Read]]:
    """The first reading of each different value. A form raises InputError if it does not fit, or returns None.

    If none fits, this raises the first Misfit, or else the first error. So put the plainest form first.
    """
    readings: list[Reading[Read]] = []
    errors: list[InputError] = []
    for form in forms:
        try:
            reading = form()
        except Ambiguous:
            raise
        except InputError as error:
            errors.append(error)
            continue
        if reading and not any(same(reading.value, other.value) for other in readings):
            readings.append(reading)
    if not readings:
        misfits = [error for error in errors if isinstance(error, Misfit)]
        raise (misfits or errors or [InputError("it is in no form that can be read")])[0]
    return readings


def only_reading(readings: list[Reading[Read]]) -> Reading[Read]:
    """Raises Ambiguous if there are several."""
    if len(readings) > 1:
        raise ambiguity(readings[0], readings[1])
    return readings[0]


def ambiguity(first: Reading[object], second: Reading[object]) -> Ambiguous:
    advice = first.advice
    if second.advice != advice:
        advice = f"for the first, {first.advice}; for the second, {second.advice}"
    return Ambiguous(f"it can be read as {first.form}, or as {second.form}; {advice}")


@dataclass(frozen=True, eq=False, kw_only=True)
class Answer:
    """What a solver gave for one case. Junk is an answer too."""

    unreadable: str = ""  # why it holds nothing
    notes: tuple[str, ...] = ()  # what was set aside or assumed in reading it
    float_types: frozenset[str] = frozenset()  # those that its numbers came in


NO_ANSWER = Answer()
AnyAnswer = TypeVar("AnyAnswer", bound=Answer)


def noted(reading: Reading[AnyAnswer], titles: Iterable[str] = ()) -> AnyAnswer:
    """The answer, with notes on how it was read, and on the titles that stood above it."""
    set_aside = (*(f"the title {quoted(title)}" for title in titles if title), *reading.set_aside)
    if not set_aside and not reading.assumed:
        return reading.value
    return replace(reading.value, notes=(*replace(reading, set_aside=set_aside).notes, *reading.value.notes))
