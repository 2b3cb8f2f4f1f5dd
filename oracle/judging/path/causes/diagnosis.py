"""Tries every known fault on a failed path through a trellis."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from hmm_verify.exact.arithmetic.table import nearest_float
from hmm_verify.exact.base.arrays import Ints, quiet_floats

from ....formats.path.answer import PathAnswer
from ....model.checked import CheckedProblem
from ....model.policy import UNIT_ROUNDOFF
from ...algorithms.interface import Diagnosis
from ...faults.catalogue import FAULTS, misread
from ..loss import size_of_terms
from ..solving import SolvedPath
from ..verdict import PathFinding
from . import alignments, backtrace, stepwise, underflow, zeros
from .beams import beams_that_fit
from .replay import Replay
from .suspect import Suspect

# The faults that are no misreading of the problem, each with a test of whether it could have given a path.
_TESTS = {
    "no-backtrace": stepwise.no_backtrace,
    "greedy": stepwise.greedy,
    "posterior": stepwise.posterior,
    "sum-for-max": stepwise.sum_for_max,
    "max-starts-at-zero": stepwise.max_starts_at_zero,
    "first-state-fixed": backtrace.first_state_fixed,
    "last-state-fixed": backtrace.last_state_fixed,
    "stale-backtrace": backtrace.stale_backtrace,
    "shifted": backtrace.shifted,
    "advance-ties-with-skip": alignments.advance_ties_with_skip,
    "zero-allowed": zeros.zero_allowed,
    "underflow": underflow.underflow,
}


@quiet_floats
def diagnose(finding: PathFinding, among: Collection[str]) -> Diagnosis:
    solved, problem, given = finding.solved, finding.problem, finding.path
    mended = _mended_paths(problem, finding.answer)
    if not solved.possible:  # every path is as good as any other, so only the form of the answer can be wrong
        return Diagnosis([cause for cause, _ in mended if given is None], [])

    best = solved.path if finding.reference is None else finding.reference
    model = Replay(problem.trellis, slack_of(solved))
    found = [cause for cause, path in mended if Suspect(problem, model, path, solved.path).solves(model)]
    stray_labels = finding.stray_labels
    if stray_labels is not None:
        paths = problem.partial_paths(stray_labels)
    elif given is not None:
        paths = [given]
    else:
        return Diagnosis(found, [])
    suspects = [Suspect(problem, model, path, best) for path in paths]

    for name, changed in misread(problem, np.maximum):
        if name not in among:
            continue
        if changed.arcs.count <= problem.trellis.arcs.count:
            fits = any(suspect.solves(model.of(changed)) for suspect in suspects)
        else:  # a move that is added shows only in an answer that takes it
            path = None if stray_labels is None else alignments.spelling_path(changed, stray_labels)
            fits = path is not None and model.of(changed).could_return(path)
        if fits:
            found.append(name)
    for name, test in _TESTS.items():
        if name in among and FAULTS[name].applies_to(problem) and any(map(test, suspects)):
            found.append(name)
    beams = [beam for suspect in suspects if "pruned" in among for beam in beams_that_fit(suspect)]
    return Diagnosis([*found, "pruned"] if beams else found, beams)


def slack_of(solved: SolvedPath) -> float:
    """How far apart two sums can be for a solver to take them as equal."""
    problem = solved.problem
    noise = 16 * UNIT_ROUNDOFF[problem.precision] * (size_of_terms(problem.lattice, solved.path) + 1)
    return max(min(nearest_float(noise), 0.01), 1e-11)


def _mended_paths(problem: CheckedProblem, answer: PathAnswer) -> list[tuple[str, Ints]]:
    """The paths that the solver may have meant, each with the fault that would have written it as the answer."""
    states = answer.states
    if states is None:
        return []
    # The other base of 0 and 1; and a shift the other way too, if the states are out of range as they stand.
    shifts = [1 if answer.base else -1]
    if answer.flaw(problem):
        shifts = [1, -1]
    meant: list[tuple[str, Ints]] = [("off-by-one", states + shift) for shift in shifts]
    meant += [("extra-state", trimmed) for trimmed in (states[1:], states[:-1], states[1:-1])]
    if not np.array_equal(states[::-1], states):
        meant.append(("reversed", states[::-1]))
    paths = [(cause, replace(answer, states=own).path(problem)) for cause, own in meant]
    return [(cause, path) for cause, path in paths if path is not None]
