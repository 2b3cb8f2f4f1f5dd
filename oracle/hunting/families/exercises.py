"""HMMs to be solved by hand, in tenths, on which no short cut finds the best path."""

from ...formats.decimal_model import DecimalModel
from ...formats.rules import Rules
from ..dice import Dice
from ..space import Space
from .family import Size
from .ordinary import random_model


def in_tenths(dice: Dice, size: Size) -> DecimalModel:
    return random_model(dice, size._replace(space=Space(Rules(most_digits=1))))


def if_instructive(dice: Dice, model: DecimalModel) -> DecimalModel | None:
    """No maximum in the Viterbi table is tied, and both ways of being greedy miss the best path, ties or not."""
    states = range(model.n_states)
    likelihoods = [[row[symbol] for row in model.emission] for symbol in model.observations]
    table = [[model.start[state] * likelihoods[0][state] for state in states]]
    pointers = []
    for emitted in likelihoods[1:]:
        arrivals = [[table[-1][source] * model.transition[source][state] for source in states] for state in states]
        if any(each.count(max(each)) > 1 for each in arrivals):
            return None
        pointers.append([each.index(max(each)) for each in arrivals])
        table.append([max(arrivals[state]) * emitted[state] for state in states])
    if model.end:
        table[-1] = [value * end for value, end in zip(table[-1], model.end, strict=True)]
    if table[-1].count(max(table[-1])) > 1:
        return None
    path = [table[-1].index(max(table[-1]))]
    for sources in reversed(pointers):
        path.insert(0, sources[path[0]])

    moves = [model.start, *(model.transition[state] for state in path[:-1])]
    next_steps = [
        [move[state] * emitted[state] for state in states] for move, emitted in zip(moves, likelihoods, strict=True)
    ]
    for scores in table, next_steps:  # the largest cell of each step; and the best next move
        if all(row[state] == max(row) for row, state in zip(scores, path, strict=True)):
            return None
    return model
