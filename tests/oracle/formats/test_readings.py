"""The rules that all readers share."""

import pytest

from hmm_verify.oracle.base.errors import InputError
from hmm_verify.oracle.formats.readings import Ambiguous, Misfit, Reading, fitting_readings, only_reading


def fails(error):
    def form():
        raise error

    return form


def test_forms_that_agree_are_one_reading():
    forms = [fails(InputError("no")), lambda: None, lambda: Reading(1, "one"), lambda: Reading(1, "another")]
    assert only_reading(fitting_readings(forms)).form == "one"


@pytest.mark.parametrize(
    ("second_advice", "advice"), [("do a", "do a"), ("do b", "for the first, do a; for the second, do b")]
)
def test_forms_that_differ_are_both_named(second_advice, advice):
    readings = fitting_readings([lambda: Reading(1, "A", "do a"), lambda: Reading(2, "B", second_advice)])
    with pytest.raises(Ambiguous, match=f"^it can be read as A, or as B; {advice}$"):
        only_reading(readings)


@pytest.mark.parametrize(
    ("forms", "message"),
    [
        ([fails(InputError("first")), fails(InputError("second"))], "first"),
        ([fails(InputError("first")), fails(Misfit("second")), fails(Misfit("third"))], "second"),
        ([lambda: Reading(1), fails(Ambiguous("either"))], "either"),
        ([lambda: None], "no form"),
    ],
)
def test_the_error_that_says_most_is_raised(forms, message):
    with pytest.raises(InputError, match=message):
        fitting_readings(forms)


def test_notes_say_each_thing_once():
    reading = Reading(1, set_aside=("the title 'x'", "the title 'x'"), assumed=("rows are steps",))
    assert reading.notes == ("set aside the title 'x'", "assumed that rows are steps")
