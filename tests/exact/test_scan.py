"""The state machine that remembers its steps, against one that does not."""

import numpy as np
import pytest

from hmm_verify.exact.base import scan


@pytest.mark.parametrize("n_states", [3, 5000])
def test_remembering_changes_no_result(kernel, monkeypatch, n_states):
    monkeypatch.setattr(scan, "MOST_KNOWN", 100)
    inputs, calls = np.random.default_rng(0).choice([-(2**40), 0, 1, 2**32], 10_000), []

    def step(index, state):
        calls.append(index)
        return (7 * state + int(inputs[index]) % 11) % n_states, state - int(inputs[index]) % 13

    outputs, last = scan.scan(inputs, 1, step)
    assert n_states > 3 or len(calls) == 12
    state, wanted = 1, []
    for index in range(len(inputs)):
        state, output = step(index, state)
        wanted.append(output)
    assert (outputs.tolist(), last) == (wanted, state)


def test_a_step_from_or_to_a_negative_state_is_always_worked_out(kernel):
    inputs = np.zeros(6, np.int64)
    assert scan.scan(inputs, 0, lambda index, state: (-1 - state, index))[0].tolist() == list(range(6))
    assert scan.scan(inputs, -1, lambda index, state: (state, index))[0].tolist() == list(range(6))


def test_an_error_in_a_step_comes_through(kernel):
    with pytest.raises(ZeroDivisionError):
        scan.scan(np.arange(3), 0, lambda index, state: (0, 1 // (index - 1)))


def test_the_c_loop_refuses_a_state_that_it_would_cut_short():
    fill, arrays = pytest.importorskip("hmm_verify.exact.base.c_scan").fill, np.zeros((2, 1), np.int64)
    for state in -(2**31), 2**31 - 1:
        assert fill(arrays[0], state, lambda index, state: (state, 0), arrays[1], 1) == state
    for state in -(2**31) - 1, 2**31, 2**32 + 1:
        with pytest.raises(ValueError, match="bad state"):
            fill(arrays[0], state, lambda index, state: (0, 0), arrays[1], 1)
