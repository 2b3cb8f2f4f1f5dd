"""Every known fault, by the name that reports give it.

An entry with a misreading serves every question with no more code. Each other fault has a test beside the question that
it spoils: in `path/causes/diagnosis.py`, or in `sums/causes.py`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hmm_verify.exact.lattice.trellis import Trellis

from ...model.checked import CheckedProblem
from . import misreadings
from .misreadings import Misreading

CLIP = 1e-15  # dynamax's


class Fault(NamedTuple):
    meaning: str
    misreading: Misreading | None = None  # gives the problem that such a solver answers
    only_in: str | None = None  # the one kind of problem that it can occur in
    backward: Misreading | None = None  # the same, for a solver in which only the backward pass has the fault
    name_in_sums: str | None = None  # if reports on sums call it something else

    def applies_to(self, problem: CheckedProblem) -> bool:
        return self.only_in in (None, problem.kind)


FAULTS = {
    # The search is not Viterbi's.
    "no-backtrace": Fault("the best state of each forward column is taken, with no backtrace"),
    "greedy": Fault("the best next move is taken at each step"),
    "posterior": Fault("each step's most probable state is taken (posterior decoding)"),
    "pruned": Fault("a beam drops the best path while it is behind"),
    "sum-for-max": Fault("the ways into a state are added up, where only the best should count"),
    "max-starts-at-zero": Fault("a running maximum of logs starts at 0, where it should start at -inf", None, "chain"),
    "longest-first": Fault("the longest match is taken at each place", None, "graph"),
    "tie-takes-third": Fault("where two moves tie for best, strict comparisons fall through to a third", None, "graph"),
    # The problem is misread.
    "transposed": Fault("transitions are read as [to][from]", misreadings.transposed, "chain"),
    "backward-transposed": Fault(
        "the backward pass alone reads transitions as [to][from]", None, "chain", backward=misreadings.transposed
    ),
    "matrix-late": Fault(
        "each move uses the next move's matrix", misreadings.matrix_late, "chain", backward=misreadings.matrix_late
    ),
    "start-ignored": Fault("the start weights are left out: any state may be first", misreadings.start_ignored),
    "end-ignored": Fault("the end weights are left out: any state may be last", misreadings.end_ignored),
    "first-emission-skipped": Fault("the first observation is not scored", misreadings.first_emission_skipped),
    "emission-lags": Fault(
        "each step after the first uses the observation of the step before", misreadings.emission_lags
    ),
    "extra-move": Fault("a move is made before the first observation", misreadings.extra_move, "chain"),
    "extra-transition": Fault("one more move is scored after the last step", misreadings.extra_transition, "chain"),
    "observations-from-1": Fault("the observations are read as counting from 1", misreadings.observations_from_1),
    "probabilities-as-logs": Fault("likelihoods are used as if they were logs", misreadings.probabilities_as_logs),
    # The path is traced back, or written, wrongly.
    "first-state-fixed": Fault("the backtrace stops short, and leaves state 0 at step 0"),
    "last-state-fixed": Fault("the backtrace starts from a fixed state, or from state 0's pointer"),
    "stale-backtrace": Fault("the backtrace reads the last state's pointer at every step"),
    "shifted": Fault("path[t] is read from back[t] in place of back[t+1]"),
    "reversed": Fault("the path is given last step first"),
    "off-by-one": Fault("states are counted from the wrong base"),
    "extra-state": Fault("a start or end state is left in the output"),
    # The lattice of a CTC alignment has a wrong move.
    "state-zero-wraps": Fault(
        "lattice state 0 is entered from index -1, the last state",
        misreadings.state_zero_wraps,
        "ctc",
        name_in_sums="lattice-wraps",
    ),
    "token-cannot-repeat": Fault("a token is held for one frame only", misreadings.token_cannot_repeat, "ctc"),
    "skips-between-repeats": Fault(
        "the blank between two equal tokens can be skipped", misreadings.skips_between_repeats, "ctc"
    ),
    "advance-ties-with-skip": Fault("where advancing ties with skipping, neither is taken", None, "ctc"),
    # A total or a table would be right as something else.
    "best-path": Fault("it comes from the best path alone: a maximum was taken in place of a sum"),
    "log-for-plain": Fault("it is the natural log of the right answer"),
    "plain-for-log": Fault("it is the total itself, not its log"),
    "base-2": Fault("it is the log in base 2"),
    "base-10": Fault("it is the log in base 10"),
    "negated": Fault("it has the opposite sign, as a loss or a negative log likelihood does"),
    "averaged": Fault("it was divided by the number of steps, of tokens, or of sequences"),
    "table-transposed": Fault("it has a row for each state; a row for each step is expected"),
    "filtering": Fault("it is filtering, which uses only the steps so far; posteriors use the later ones too"),
    "smoothing": Fault("it is the posteriors, which use every step; filtering uses only the steps so far"),
    "unnormalised": Fault("each row is right once it is divided by its sum"),
    "rescaled": Fault("each step's cells were divided by their sum"),
    "own-likelihood": Fault("each backward cell includes its own step's likelihood, which only a forward cell does"),
    "viterbi-columns": Fault("it is Viterbi's scores, normalised at each step, which are not probabilities of states"),
    # Counts or gradients would be right as something else.
    "axes-swapped": Fault("it is transposed: right once two of its axes change places"),
    "not-scaled": Fault("the problems' scales were left out, or the first was used for all"),
    "path-left-out": Fault("it is the gradient of the log total alone, without the path's own score"),
    "for-logits": Fault("it is a gradient by logits, with the softmax's term in it, as torch's ctc_loss gives"),
    "for-log-probabilities": Fault("it is the gradient by the log probabilities, without the softmax's term"),
    # A backward pass adds up the wrong things.
    "pair-product": Fault("a move's posterior is taken to be the product of its two states' posteriors"),
    "padding-counted": Fault("the padding of a batch is counted"),
    "move-left-out": Fault("the first or the last move is not counted"),
    "emission-late": Fault("an emission is one step late: it is taken from, or counted at, the wrong end of a move"),
    "emission-left-out": Fault("a move's posterior lacks the emission of the state that it enters"),
    "overwritten": Fault("where a label or symbol repeats, its count is overwritten, and not added to"),
    "one-added": Fault("1 is added to counts, as when a sum of logs starts at 0, where it should start at -inf"),
    # The arithmetic fails.
    "zero-rows": Fault("whole rows are 0, as when padding or a wrong start sets the backward table to 0"),
    "zero-over-zero": Fault("NaN comes from 0/0, or from -inf - -inf, at a state that cannot be reached"),
    "zero-allowed": Fault("log 0 is taken as finite, or an epsilon is added to the weights"),
    "underflow": Fault("a number became too small for its float type, and was lost; sum in logs"),
    "overflow": Fault("a number became too large for its float type; work in logs"),
    "clipped": Fault(f"probabilities below {CLIP} were raised to it"),
    "few-digits": Fault("it is right as far as it is printed, but that is too few digits to judge"),
    "rounding": Fault("the error is what rounding can do to a correct solver"),
}

MEANINGS = {alias: fault.meaning for name, fault in FAULTS.items() for alias in (name, fault.name_in_sums) if alias}


def misread(problem: CheckedProblem, plus: np.ufunc, backward: bool = False) -> Iterator[tuple[str, Trellis]]:
    """For each fault that amounts to answering another problem, its name and that problem.

    `plus` is np.maximum for the best path, and np.logaddexp for a sum. With `backward`, they are the faults in which
    only the backward pass reads the other problem.
    """
    for name, fault in FAULTS.items():
        misreading = fault.backward if backward else fault.misreading
        if misreading and fault.applies_to(problem):
            reported = name if plus is np.maximum else fault.name_in_sums or name
            yield from ((reported, changed) for changed in misreading(problem.trellis, plus))
