"""One step of the exact Viterbi on some of a layer's moves, with memory.

A column holds the weight of the best continuation from each of a layer's states. Only their ratios matter, so each is
divided by the first, which keeps the numbers small. Ties repeat, so weights are numbered, and each distinct product or
quotient is worked out once.
"""

import functools
import operator
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arithmetic.table import Table
from ..arithmetic.weight import ONE, Weight
from ..base.arrays import Array, Ints, distinct
from ..lattice.factors import Factors
from ..lattice.path_set import Layer, PathSet
from ..lattice.trellis import Moves, Trellis

Column = tuple[int, ...]  # of numbered weights
UNIT: Column = (0,)
_PAIR = 2**32
_FEW = 64  # up to this many, looking each one up is quicker than finding the distinct ones first


class Step(NamedTuple):
    """What a layer's moves are worth. The arrays have a numbered weight for each move, up to one common factor."""

    candidates: Ints  # of going on by the move
    best: Ints  # of going on by the best move from its source
    column: Column  # at the layer's sources


class _Numbering:
    """Gives each distinct weight a number. The number 0 is the weight 1."""

    def __init__(self) -> None:
        self.weights: list[Weight] = []
        self._numbers: dict[tuple[int, ...], int] = {}
        self.number(ONE)

    def number(self, weight: Weight) -> int:
        # Hashing integers is much quicker than hashing Fractions.
        terms = weight.ratio.as_integer_ratio() + weight.exponent.as_integer_ratio()
        if terms not in self._numbers:
            self._numbers[terms] = len(self.weights)
            self.weights.append(weight)
        return self._numbers[terms]


class _Results(dict[int, int]):
    """The results of one operation on numbered weights, by first × 2^32 + second, each worked out when asked for."""

    def __init__(self, numbering: _Numbering, operation: Callable[[Weight, Weight], Weight]) -> None:
        self._numbering, self._operation = numbering, operation

    def __missing__(self, pair: int) -> int:
        first, second = divmod(pair, _PAIR)
        if second == 0:  # the weight 1 changes neither a product nor a quotient
            self[pair] = first
        else:
            weights = self._numbering.weights
            self[pair] = self._numbering.number(self._operation(weights[first], weights[second]))
        return self[pair]

    def of(self, firsts: Ints, seconds: Ints) -> Ints:
        """For each pair from two arrays."""
        if len(firsts) <= _FEW:
            return self._look_up(firsts * _PAIR + seconds)
        width = int(seconds.max()) + 1
        if (int(firsts.max()) + 1) * width > len(firsts):
            return self._look_up(firsts * _PAIR + seconds)
        codes, places = distinct(firsts * width + seconds)  # pairs must repeat, so each is looked up once
        return self._look_up(codes // width * _PAIR + codes % width)[places]

    def _look_up(self, pairs: Ints) -> Ints:
        return np.fromiter(map(self.__getitem__, pairs.tolist()), np.int64, len(pairs))


class Continuations:
    def __init__(self, trellis: Trellis) -> None:
        self.trellis = trellis
        self._numbering = _Numbering()
        self._products = _Results(self._numbering, operator.mul)
        self._quotients = _Results(self._numbering, operator.truediv)
        number = self._numbering.number
        self._entry = functools.cache(lambda table, key: number(table.weight(key)))

    @property
    def work(self) -> int:
        """How many exact products have been needed."""
        return len(self._products)

    def weight(self, number: int) -> Weight:
        return self._numbering.weights[number]

    def over(self, above: int, below: int) -> int:
        return self._quotients[above * _PAIR + below]

    def step_back(self, layer: int, moves: Layer, column: Column) -> Step:
        """`column` is at the layer's targets."""
        trellis, onward = self.trellis, np.array(column, np.int64)
        if layer < trellis.n_steps:
            keys = trellis.likelihood_keys(layer, moves.targets.states)
            if (keys != keys[0]).any():  # a factor that all share changes no ratio
                onward = self._products.of(self._numbered(trellis.likelihood, keys), onward)
        table, keys = trellis.move_keys(layer, moves.sources.each, moves.targets.each)
        candidates = self._products.of(self._numbered(table, keys), onward[moves.targets.positions])
        best = self._best_from_each_source(candidates, moves)
        relative = self._quotients.of(best, np.full_like(best, best[0]))
        return Step(candidates, best[moves.sources.positions], tuple(relative.tolist()))

    def losses(self, step: Step) -> Ints:
        """For each move, the numbered weight by which the best from its source beats it."""
        return self._quotients.of(step.best, step.candidates)

    def chains_back(self, chain: PathSet, column: Column) -> Column:
        """Cross neighbouring layers that offer no choice. Counting factors avoids a product that grows at each step."""
        products, onward = [], []
        for source, state in enumerate(chain.layers[chain.shapes[0]].sources.states.tolist()):
            positions = chain.first_positions(False, False, source)
            path = np.append(state, chain.states_at(positions))
            products.append(Factors.of(self.trellis, Moves(chain.contested, path[:-1], path[1:])))
            onward.append(self.weight(column[positions[-1]]))
        relative = [(own / products[0]).weight * rest / onward[0] for own, rest in zip(products, onward, strict=True)]
        return tuple(map(self._numbering.number, relative))

    def _best_from_each_source(self, candidates: Ints, moves: Layer) -> Ints:
        """Comparing weights is slow, so a source whose candidates all have the same number is spared it."""
        best: Ints = candidates[moves.starts]
        differs = candidates != best[moves.sources.positions]
        if differs.any():
            in_dispute = np.logical_or.reduceat(differs, moves.starts)
            compared = in_dispute[moves.sources.positions]
            numbers, places = distinct(candidates[compared])
            weights = [self.weight(number) for number in numbers.tolist()]
            ascending = np.array(sorted(range(len(weights)), key=weights.__getitem__))
            ranks = np.zeros(len(candidates), np.intp)
            ranks[compared] = ascending.argsort()[places]
            best[in_dispute] = numbers[ascending[np.maximum.reduceat(ranks, moves.starts)[in_dispute]]]
        return best

    def _numbered(self, table: Table, keys: Array) -> Ints:
        keys, places = distinct(keys) if len(keys) > _FEW else (keys, slice(None))
        numbers: Ints = np.array([self._entry(table, key) for key in keys.tolist()], np.int64)[places]
        return numbers
