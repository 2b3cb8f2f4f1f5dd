import functools
import itertools
import random
from fractions import Fraction

import pytest
import reference
from effort import sample
from problems import hard_problem

from hmm_verify import oracle
from hmm_verify.exact.best.prefixes import forward_table
from hmm_verify.exact.kernels import sweep


def test_any_window_of_the_forward_table_matches_brute_force(kernel, monkeypatch):
    monkeypatch.setattr(sweep, "MOST_CELLS_KEPT", 0)
    for seed in sample(range(150)):
        tables, dice = hard_problem(seed, most_steps=5), random.Random(seed)
        trellis, endless = oracle.Problem(**tables)._trellis, {k: v for k, v in tables.items() if "end" not in k}
        first = dice.randrange(trellis.n_steps)
        steps = range(first, dice.randint(first + 1, trellis.n_steps))
        states = sorted(dice.sample(range(trellis.n_states), dice.randint(1, trellis.n_states)))
        table = forward_table(trellis, steps, states)
        for step, state in itertools.product(steps, states):
            ways = itertools.product(range(trellis.n_states), repeat=step)
            weights = [reference.weight(endless, [*way, state]) for way in ways]
            found = reference.NOTHING
            if (step, state) in table:
                weight = table[step, state].origin.weight * table[step, state].since
                found = weight.ratio, weight.exponent
            assert found == max(weights, key=functools.cmp_to_key(reference.compare)), seed


@pytest.mark.parametrize("leader", [0, 1])
def test_a_lead_from_before_the_window_decides_what_floats_cannot(leader):
    start = [Fraction(1), Fraction(1)]
    start[leader] += Fraction(1, 10**40)
    trellis = oracle.Problem(start=start, transition=[[1, 1], [1, 1]], likelihoods=[[1, 1], [1, 1]])._trellis
    reach = forward_table(trellis, range(2), [0, 1])[1, 0]
    assert (reach.origin.weight * reach.since).ratio == start[leader]
