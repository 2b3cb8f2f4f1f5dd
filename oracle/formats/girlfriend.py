"""Girl Friend II (HDU 2834): whole percents, and everything counted from 1."""

from fractions import Fraction

from .. import limits
from ..problem import Problem
from .format import Format, Rules
from .model import Model
from .tokens import Tokens

TOLERANCE = "1e-6"  # the contest passes any path "close enough" and gives no figure


def read(tokens: Tokens) -> list[Problem]:
    problems: list[Problem] = []
    while tokens.left or not problems:
        tokens.begin_case()
        n_states = tokens.integer("the number of states", limit=limits.STATES)
        n_symbols = tokens.integer("the number of symbols")
        start = tokens.table("the start percents", n_states, percents=True)
        transition = tokens.table("the transition matrix", n_states, n_states, percents=True)
        emission = tokens.table("the emission matrix", n_states, n_symbols, percents=True)
        n_steps = tokens.integer("the number of steps")
        tokens.within(limits.CELLS, n_steps * n_states)
        observations = tokens.observations(n_steps, n_symbols, base=1)
        problems.append(
            Problem(
                start=start, transition=transition, emission=emission, observations=observations, tolerance=TOLERANCE
            )
        )
    return problems


def write(models: list[Model]) -> str:
    cases = []
    for model in models:
        percents = "".join(" ".join(str(weight * 100 // model.scale) for weight in row) + "\n" for row in model.rows)
        cases.append(f"{model.n_states} {model.n_symbols}\n{percents}{model.n_steps} {model.observation_line(base=1)}")
    return "\n".join(cases)


GIRLFRIEND = Format(
    "girlfriend",
    Rules(most_states=50, most_symbols=50, most_steps=50, most_digits=2, row_sum_error=Fraction(0), possible=True),
    write,
    base=1,
    read_tokens=read,
    looks_like=lambda first, second: len(first) == 2,
)
