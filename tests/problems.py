"""Seeded problems that are hard on floats, as keywords for oracle.Problem, and a few fixed ones."""

import math
import random
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
COMMAND = [sys.executable, "-c", "from hmm_verify.oracle.cli.main import main; main()"]

PLAIN_VALUES = [
    ["0.1", "0.2", "0.3", "0.4", "0.6"],
    ["0.5"],
    ["0", "0", "0.5", "0.25", "1"],
    ["0", "1/3", "2/3", "3", "1/9"],
    ["0.3", "0.300000000000000000000001", "0.299999999999999999999999"],
    ["1", "1.000000000000000000000001", "0.999999999999999999999999"],
    ["1e-400", "2e-400", "1e-200", "1", "0", "1e400"],
    [0.1, 0.2, 0.3, 0.6, 0.0],
    [1.0, 1 + 2.0**-52, 1 - 2.0**-53],
    [5e-324, 1e-323, 1e-200, 1.7e308, 0.5],
    ["2.718281828459045235360287", "1", "0.367879441171442321595524"],
]
LOG_VALUES = [
    ["0", "-1", "1"],
    ["-0.1", "-0.2", "-0.3", "-inf"],
    [-0.1, -0.2, -0.3, -math.inf],
    ["-1", "-1.000000000000000000000001", "1e-400"],
    [1e17, -1e17, 1.0, 0.0, -0.5],
    ["100000000000000001", "-1e17", "1e17", "-1", "0"],
    [-3.14e100, -3.14e100, -1.0, -2.0],
    ["-3.14e100", "-3.14e100", "-1", "-0.5"],
    [-1.7e308, -1.7e308, -1e308, 1.7e308, -1.0, -math.inf],
    ["-1.7e308", "-1e400", "-2e400", "1e400", "0", "-inf"],
    [math.log(0.5), math.log(0.1), math.log(0.2), math.log(0.25)],
]


def hard_problem(seed, most_states=3, most_steps=4):
    dice = random.Random(seed)
    n_states = dice.choice([1, *[dice.randint(2, most_states)] * 12])
    n_steps = dice.randint(1, most_steps)
    log_chance = dice.choice([0, 0, 0.5, 1])
    shared = dice.random() < 0.7 and (dice.choice(PLAIN_VALUES), dice.choice(LOG_VALUES))
    tables = {}

    def add(name, *shape):
        is_log = dice.random() < log_chance
        values = (shared or (dice.choice(PLAIN_VALUES), dice.choice(LOG_VALUES)))[is_log]

        def fill(shape):
            return [fill(shape[1:]) for _ in range(shape[0])] if shape else dice.choice(values)

        tables["log_" * is_log + name] = fill(shape)

    add("start", n_states)
    add("transition", *[n_steps - 1] * (n_steps > 1 and dice.random() < 0.25), n_states, n_states)
    if dice.random() < 0.5:
        add("emission", n_states, 2)
        tables["observations"] = [dice.randrange(2) for _ in range(n_steps)]
    else:
        add("likelihoods", n_steps, n_states)
    if dice.random() < 0.3:
        add("end", n_states)
    return tables


def two_chains(each=1000):
    """Two paths tie at (0.1 × 0.3 × 0.6)^each / 2, but one is far behind for most of the way."""
    return {
        "start": ["0.5", "0.5"],
        "transition": [[1, 0], [0, 1]],
        "emission": [["0.1", "0.3", "0.6"], ["0.3", "0.6", "0.1"]],
        "observations": [0] * each + [1] * each + [2] * each,
    }


# By hand: 0 1 and 1 1 both have 27/625; 0 0 has 21/2500 and 1 0 has 14/625.
TIED = {
    "start": ["0.2", "0.8"],
    "transition": [["0.2", "0.8"], ["0.4", "0.6"]],
    "emission": [["0.3", "0.7"], ["0.1", "0.9"]],
    "observations": [0, 1],
}
NO_PATH = {"start": [0.5, 0.5], "transition": [[0.5, 0.5], [0.5, 0.5]], "likelihoods": [[1, 1], [0, 0]]}
# The best path is 0 0 0. A path loses one nat for each step in state 1, and may not end in state 2.
STEPS = {
    "log_start": [0, 0, 0],
    "log_transition": [[0, 0, 0]] * 3,
    "log_likelihoods": [[0, -1, -5]] * 3,
    "log_end": [0, 0, "-inf"],
}
