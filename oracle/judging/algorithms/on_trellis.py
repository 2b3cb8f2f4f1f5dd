"""A path is a state for each step, and has a move in each of the T+1 layers.

Whatever a best path has no need of is imported when it is asked for, as that is slow.
"""

import itertools
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from hmm_verify.exact.base.arrays import Floats, Ints, runs
from hmm_verify.exact.best import bound, filtered, floats
from hmm_verify.exact.lattice.factors import Factors, path_log
from hmm_verify.exact.lattice.optima import Optima
from hmm_verify.exact.lattice.ties import TieName, TieRule
from hmm_verify.exact.lattice.trellis import Moves, Trellis, differing_layers

from .interface import Algorithms, BestPaths, Diagnosis, PathTerms, Stretches

if TYPE_CHECKING:
    from hmm_verify.exact.ranking.rounding import ListRounding
    from hmm_verify.exact.sums.path_sums import PathSums

    from ..path.verdict import PathFinding

TABLE_NAMES = "start", "transition", "likelihood", "end"  # of `Trellis.tables`


@dataclass(frozen=True)
class OnTrellis(Algorithms):
    trellis: Trellis

    def best(self, by_textbook: bool) -> BestPaths:
        if by_textbook:
            from hmm_verify.exact.lattice import reference

            weight, optima = reference.solve(self.trellis)
        else:
            weight, optima = None, filtered.solve(self.trellis)
        return BestPaths(optima, optima if isinstance(optima, Optima) else None, by_textbook, weight)

    def has_a_path(self) -> bool:
        return bound.bounds_of(self.trellis) is not None

    def best_paths(self, best: BestPaths, count: int, rule: TieRule) -> list[Ints]:
        from hmm_verify.exact.best.flood import Flood
        from hmm_verify.exact.lattice import reference
        from hmm_verify.exact.ranking import ranked

        optima = best.optima
        if isinstance(optima, Flood) and len(tied := list(itertools.islice(optima.paths(rule), count))) == count:
            return tied
        return (reference.best_paths if best.by_textbook else ranked.best_paths)(self.trellis, count, rule)

    def runner_up(self, best: BestPaths, rule: TieRule) -> Ints | None:
        from hmm_verify.exact.best.flood import Flood
        from hmm_verify.exact.lattice import reference
        from hmm_verify.exact.ranking import ranked

        if isinstance(best.optima, Flood) and best.optima.knows_runner_up:
            return best.optima.runner_up()
        return (reference.runner_up if best.by_textbook else ranked.runner_up)(self.trellis, rule)

    def most_paths(self, top: int) -> int:
        return int(min(top, self.trellis.n_states ** min(self.trellis.n_steps, top.bit_length())))

    def float_path(self, rule: TieRule) -> Ints:
        return floats.solve(self.trellis, rule)

    def float_paths(self, count: int, rule: TieRule) -> list[Ints]:
        from hmm_verify.exact.ranking.floats import best_paths

        return best_paths(self.trellis, count, rule)

    def sums(self, by_column: bool = False, by_textbook: bool = False) -> "PathSums":
        from hmm_verify.exact.sums.path_sums import PathSums

        return PathSums(self.trellis, by_column, by_textbook)

    def factors(self, path: Ints, moves: Ints | None = None) -> Factors:
        return Factors.of(self.trellis, Moves.along(path, moves))

    def log(self, path: Ints) -> Fraction:
        return path_log(self.trellis, path)

    def terms(self, path: Ints, moves: Ints | None = None) -> list[PathTerms]:
        by_table = zip(TABLE_NAMES, self.trellis.cells(Moves.along(path, moves)), strict=True)
        return [PathTerms(name, cells.moves, cells.logs) for name, cells in by_table]

    def have_equal_terms(self, path: Ints, other: Ints) -> bool:
        ours, theirs = (self.trellis.cells(Moves.along(each)) for each in (path, other))
        return all(
            np.array_equal(one.table.keys.take(one.indices), two.table.keys.take(two.indices))
            for one, two in zip(ours, theirs, strict=True)
        )

    def stretches(self, path: Ints, other: Ints) -> tuple[Stretches, Stretches]:
        layers = differing_layers(path, other)
        both = Stretches(layers, layers.searchsorted(runs(path != other)[0]))
        return both, both

    def could_return(self, path: Ints, unit: Fraction, forwards: bool) -> bool:
        from hmm_verify.exact.best import rounding

        return rounding.could_return(self.trellis, path, unit, forwards)

    def must_return(self, path: Ints, unit: Fraction, forwards: bool) -> bool:
        from hmm_verify.exact.best import rounding

        return rounding.must_return(self.trellis, path, unit, forwards)

    def allowances(self, best: Ints, answer: Ints, unit: Fraction, forwards: bool) -> list[Floats]:
        from hmm_verify.exact.best import rounding

        return [rounding.allowances(self.trellis, path, unit, forwards) for path in (best, answer)]

    def rounding_in_lists(self, unit: Fraction, forwards: bool) -> "ListRounding":
        from hmm_verify.exact.ranking.rounding import ListRounding

        return ListRounding(self.trellis, unit, forwards)

    def diagnose(self, finding: "PathFinding", among: Collection[str]) -> Diagnosis:
        from ..path.causes.diagnosis import diagnose

        return diagnose(finding, among)

    def describe(self) -> dict[str, Any]:
        from hmm_verify.exact.proofs.certificate import describe

        return describe(self.trellis)

    def prove(self, tie: TieName, path: Ints, possible: bool) -> dict[str, Any]:
        from hmm_verify.exact.proofs.certificate import prove

        return prove(self.trellis, tie, path, possible)
