"""The default engine: floats discard what is proved worse, and Fractions decide among the rest."""

import math
from collections.abc import Callable

import numpy as np

from ..base.arrays import Array, Ints, quiet_floats, runs
from ..base.progress import advance
from ..base.scan import Numbered, numbered, scan
from ..lattice.optima import AllPaths, Optima
from ..lattice.path_set import Layer, PathSet, Shapes
from ..lattice.trellis import Trellis
from . import bound, wide
from .continuations import UNIT, Column, Continuations, Step

LONG_CHAIN = 64
"""From this many layers without a choice, counting factors beats multiplying them."""


class OverBudget(Exception):
    """Fractions have cost so much that wide integers should discard more first."""


@quiet_floats
def solve(trellis: Trellis) -> Optima | AllPaths:
    trellis = trellis.without_unseen_symbols()
    try:
        path_set = bound.candidates(trellis, may_flood=True)
    except bound.Flooded:
        from . import flood  # seldom needed, and slow to import

        if optima := flood.solve(trellis):
            return optima
        path_set = bound.candidates(trellis)
    if path_set is None:
        return AllPaths(trellis.n_states, trellis.n_steps)
    return Optima(best_moves(trellis, path_set))


def best_moves(trellis: Trellis, path_set: PathSet) -> PathSet:
    """The exactly best paths of a path set."""
    if path_set.is_single:  # floats left only one path
        return path_set
    try:
        return decide(trellis, path_set, budget_for(path_set))
    except OverBudget:
        return decide(trellis, wide.narrow(trellis, path_set), budget=math.inf)


def budget_for(path_set: PathSet) -> int:
    """Wide integers cannot settle true ties, so they wait until Fractions have cost about as much as they would."""
    n_moves = int(np.array([len(layer.codes) for layer in path_set.layers])[path_set.shapes].sum())
    return 2000 + len(path_set.shapes) + n_moves // 1000


def decide(trellis: Trellis, path_set: PathSet, budget: float) -> PathSet:
    """The exactly best paths of a path set. Raises OverBudget past `budget` exact products."""
    if path_set.is_single:
        return path_set
    known, removed_any = Shapes(trellis.n_states), False

    def number_best(moves: Layer, step: Step) -> int:
        nonlocal removed_any
        is_best = step.candidates == step.best
        removed_any = removed_any or not is_best.all()
        return known.number(moves.codes[is_best])

    shapes = steps_back(Continuations(trellis), path_set, budget, number_best)
    return path_set.with_moves(shapes, known) if removed_any else path_set


def steps_back(
    continuations: Continuations, path_set: PathSet, budget: float, describe: Callable[[Layer, Step], int]
) -> Ints:
    """What `describe` says of each contested layer's exact step. Raises OverBudget past `budget` products.

    This is Viterbi from the last contested layer back. A layer in a situation that was met before, with the same
    column, is not worked out again, and a long chain of layers with no choice is crossed in one go.
    """
    situations = _situations(continuations.trellis, path_set)
    columns: Numbered[Column] = Numbered()
    descriptions = np.empty(len(situations), np.int64)
    column, stop = UNIT, len(situations)

    def step_back(done: int, column_number: int) -> tuple[int, int]:
        index = stop - 1 - done
        advance("deciding in fractions", len(situations) - 1 - index, len(situations))
        if continuations.work > budget:
            raise OverBudget
        moves = path_set.layers[path_set.shapes[index]]
        step = continuations.step_back(int(path_set.contested[index]), moves, columns.by_number[column_number])
        return columns[step.column], describe(moves, step)

    for chain_first, chain_stop in [*reversed(_long_chains(path_set)), (0, 0)]:
        described, last = scan(situations[chain_stop:stop][::-1], columns[column], step_back)
        descriptions[chain_stop:stop], column = described[::-1], columns.by_number[last]
        if chain_stop:
            chain = path_set.part(slice(chain_first, chain_stop))
            column = continuations.chains_back(chain, column)
            of_shapes = [describe(moves, _without_choice(moves)) for moves in chain.layers]
            descriptions[chain_first:chain_stop] = np.take(of_shapes, chain.shapes)
        stop = chain_first
    return descriptions


def _without_choice(moves: Layer) -> Step:
    """Stands for the step of a layer in a chain, where it only matters that each move is the best from its source."""
    ones = np.zeros(len(moves.codes), np.int64)
    return Step(ones, ones, UNIT)


def _long_chains(path_set: PathSet) -> list[tuple[int, int]]:
    """Each long run of contested layers in which every source has one move, as a range of their indices."""
    firsts, stops = runs(path_set.where(len(layer.codes) == len(layer.sources.states) for layer in path_set.layers))
    long = stops - firsts >= LONG_CHAIN
    return list(zip(firsts[long].tolist(), stops[long].tolist(), strict=True))


def _situations(trellis: Trellis, path_set: PathSet) -> Ints:
    """A number for each contested layer, equal only where the moves are, and their weights up to a common factor."""
    inner = slice(*path_set.contested.searchsorted([1, trellis.n_steps]))
    layers, shapes = path_set.contested[inner], path_set.shapes[inner]
    # Row numbers would seldom repeat if each step has its own row, as it does in the mirror image of likelihoods.
    if trellis.observations is None or len(trellis.likelihood.keys) == trellis.n_steps:
        evidence = _number_likelihoods(trellis, path_set, layers, shapes)
    else:
        evidence = trellis.observations.take(layers).astype(np.int64, copy=False)
    if trellis.per_move:
        matrices = _number_rows(trellis.transition.keys[layers - 1].reshape(len(layers), trellis.arcs.count))
        evidence = _number_rows(np.column_stack([evidence, matrices]))
    situations: Ints = -1 - path_set.contested  # the first layer and the last are like no other
    situations[inner] = evidence * len(path_set.layers) + shapes
    return situations


def _number_likelihoods(trellis: Trellis, path_set: PathSet, layers: Ints, shapes: Ints) -> Ints:
    """Among layers of one shape, equal only where the targets' likelihoods are. It is 0 where all targets share one."""
    numbers = np.zeros(len(layers), np.int64)
    by_shape = shapes.argsort(kind="stable")
    for group in np.split(by_shape, np.flatnonzero(np.diff(shapes[by_shape])) + 1):
        if len(group) > 1:
            columns = trellis.columns_of(path_set.layers[shapes[group[0]]].targets.states)
            keys = trellis.likelihood.keys[np.ix_(trellis.rows_of(layers[group]), np.unique(columns))]
            differ = (keys != keys[:, :1]).any(axis=1)
            numbers[group[differ]] = 1 + _number_rows(keys[differ])
    return numbers


def _number_rows(rows: Array) -> Ints:
    """A number for each row, equal just where the rows are."""
    return numbered(np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel().tolist())
