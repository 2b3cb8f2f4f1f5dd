"""What `explain` shows of a sum, for the terminal and the picture alike: a window of its tables, and an answer."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from hmm_verify.exact.base.arrays import Floats

from ...base.wording import shortened
from ...model.checked import label_texts
from ..finding import Finding
from ..window import WHOLE, Cell, Display, Window, steps_shown, window_of
from .posterior_path import PosteriorPathFinding
from .solving import SolvedSums
from .tables import TableFinding

LogTable = dict[int, list[Fraction | None]]


@dataclass(frozen=True, eq=False)
class SumsExplanation:
    solved: SolvedSums
    task: str
    finding: Finding | None
    display: Display

    @property
    def smoothed(self) -> bool:
        return self.task != "filtering"

    @cached_property
    def steps(self) -> range:
        return steps_shown(self.solved.problem, self.display, self.finding.first_difference if self.finding else None)

    @cached_property
    def marginals(self) -> Floats | None:
        return self.solved.sums.marginals(self.smoothed)

    @cached_property
    def log_tables(self) -> list[LogTable]:
        """Forward and backward."""
        return self.solved.sums.log_tables(self.steps)

    @cached_property
    def wrong_cells(self) -> set[Cell]:
        """Of `marginals`, at the steps shown."""
        finding = self.finding
        if isinstance(finding, TableFinding) and finding.check and not finding.accepted:
            wrong = finding.check.wrong
            return {(step, column) for step in self.steps for column in np.flatnonzero(wrong[step]).tolist()}
        if isinstance(finding, PosteriorPathFinding) and finding.path is not None and not finding.accepted:
            return {(step, int(finding.path[step])) for step in finding.steps.tolist() if step in self.steps}
        return set()

    @cached_property
    def chosen_cells(self) -> set[Cell]:
        """Those of the posterior path, if it is marked."""
        path = self.solved.posterior_path if self.task == "posterior-path" else None
        return set() if path is None else {(step, int(path[step])) for step in self.steps}

    @cached_property
    def tied_cells(self) -> set[Cell]:
        """Those that are as probable as a chosen one."""
        leaders = self.solved.leaders if self.chosen_cells else None
        best = {(step, int(at)) for step in self.steps if leaders for at in np.flatnonzero(leaders.is_best[step])}
        return best - self.chosen_cells

    @cached_property
    def posterior_window(self) -> Window:
        """Its rows are the columns of `marginals`: the first wrong one, the chosen ones, and the most probable."""
        problem = self.solved.problem
        needed = [column for _, column in [*sorted(self.wrong_cells)[:1], *self.chosen_cells]]
        sizes = np.zeros(problem.n_labels) if self.marginals is None else self.marginals[self.steps].max(axis=0)
        wanted = np.argsort(-sizes, kind="stable").tolist()
        if problem.labels_are_states:
            return window_of(problem, self.display, self.steps, needed, wanted)
        shown = wanted if self.display.everything else [*needed, *wanted[:WHOLE]]
        titles = [f"label {shortened(text)}" for text in label_texts(problem, self.display.state_base)]
        return Window(problem, self.display, self.steps, sorted(set(shown)), titles, "labels")

    @cached_property
    def window(self) -> Window:
        """Of the forward and backward tables."""
        problem = self.solved.problem
        if problem.labels_are_states:
            return self.posterior_window
        forward, backward = self.log_tables
        peaks: dict[int, Fraction] = {}
        for step in self.steps:
            for state, (ahead, behind) in enumerate(zip(forward[step], backward[step], strict=True)):
                if ahead is not None and behind is not None:
                    peaks[state] = max(ahead + behind, peaks.get(state, ahead + behind))
        return window_of(problem, self.display, self.steps, [], sorted(peaks, key=peaks.__getitem__, reverse=True))
