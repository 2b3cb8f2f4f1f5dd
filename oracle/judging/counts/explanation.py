"""What `explain` shows of counts: the tables of the sums, and the pair posteriors ξ of the same window."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...base.limits import SHOWN_CELLS
from ...base.number_text import as_float
from ..sums.explanation import SumsExplanation
from ..window import Window
from .solving import Truth

Move = tuple[int, int]

_MOST_MOVES = 16


@dataclass(frozen=True, eq=False)
class CountsExplanation:
    truth: Truth
    sums: SumsExplanation

    @cached_property
    def pairs(self) -> dict[Move, list[float]]:
        """For the likeliest moves between the states shown: ξ at each step shown but the problem's last."""
        sums, window = self.sums.solved.sums, self.sums.window
        trellis, steps = sums.trellis, self.steps
        sources, targets = trellis.arcs.sources, trellis.arcs.targets
        is_shown = np.isin(sources, window.states) & np.isin(targets, window.states)
        SHOWN_CELLS.check(len(steps) * int(np.count_nonzero(is_shown)))
        if sums.is_zero or not steps:
            return {}
        alpha, beta = sums.log_tables(range(steps.start, steps.stop + 1))

        def xi(step: int, source: int, target: int) -> float:
            before, after = alpha[step][source], beta[step + 1][target]
            move, likelihood = trellis.factors(step + 1, source, target)
            if before is None or after is None or not (move and likelihood):
                return 0.0
            return math.exp(as_float(before + (move * likelihood).log() + after - sums.fine_log.middle))

        moves = zip(sources[is_shown].tolist(), targets[is_shown].tolist(), strict=True)
        rows = {move: row for move in moves if any(row := [xi(step, *move) for step in steps])}
        likeliest = sorted(rows, key=lambda move: -sum(rows[move]))[
            : None if window.display.everything else _MOST_MOVES
        ]
        return {move: rows[move] for move in sorted(likeliest)}

    @property
    def steps(self) -> range:
        """Those that the moves leave."""
        return range(self.sums.steps.start, min(self.sums.steps.stop, self.truth.problem.n_steps - 1))

    @property
    def pair_window(self) -> Window:
        """Its rows are the moves."""
        window = self.sums.window
        titles = [f"{window.titles[source]} → {window.titles[target]}" for source, target in self.pairs]
        return replace(window, steps=self.steps, states=list(range(len(titles))), titles=titles)
