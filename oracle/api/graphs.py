"""Problems that are graphs, from the arguments of the programs that solve them."""

import operator
from dataclasses import replace
from typing import Any

from ..base.errors import InputError, located
from ..base.wording import counted, described
from ..model.batches import unnested
from ..model.tables import shape_of, shape_text
from .alignments import cut_to_lengths, slot_of, transcripts_of
from .problem import Problem, wrap


def from_dtw(costs: Any, steps: Any = ((1, 1), (1, 0), (0, 1)), weights: Any = None) -> Problem:
    """Dynamic time warping. An answer is the cells (i, j) of a path, from (0, 0) to the far corner.

    A step pays its weight times the cost of the cell that it enters, and cell (0, 0) is paid once. The rule `colex-min`
    is a backtrace that takes the first of `steps` wherever they tie.

    Args:
        costs: Rows × columns. A cell that no path may enter has the cost inf.
        steps: How far each step goes, as (rows down, columns across).
        weights: One for each step. By default, all 1.

    Returns:
        One problem. A path's `log_probability` is its cost, negated.

    Raises:
        InputError: If a cost is no number, or a step goes nowhere or backwards.

    >>> from hmm_verify import oracle
    >>> solution = oracle.solve(oracle.from_dtw([[1, 2, 9], [9, 9, 1]]))
    >>> solution.path, solution.log_probability
    ([(0, 0), (0, 1), (1, 2)], -4.0)
    """
    from ..model.building.graphs.dtw import dtw_problem

    return wrap(dtw_problem(costs, steps, weights))


def from_rnnt(
    logits: Any,
    targets: Any,
    logit_lengths: Any = None,
    target_lengths: Any = None,
    blank: int = -1,
    fused_log_softmax: bool = True,
) -> list[Problem]:
    """One problem for each utterance, from the arguments of torchaudio's `rnnt_loss`. Padding is never read.

    An answer is T + U labels: the U targets, and the blank that ends each of the T frames.

    Args:
        logits: Batch × frames × (targets + 1) × labels. One utterance needs no batch axis.
        targets: A row of labels for each utterance, without blanks.
        logit_lengths: How many frames of each utterance are real. By default, all.
        target_lengths: How many targets of each utterance are real. By default, all.
        blank: The label that ends a frame. A negative one counts from the last.
        fused_log_softmax: Whether the log-softmax of `logits` is still to be taken. That is done in float64, and the
            problem is exactly that of the floats that result.

    Returns:
        A list, also for a single utterance. The loss of each is its log total, negated.

    Raises:
        InputError: If the shapes do not fit each other, or a blank is among the targets.

    >>> from hmm_verify import oracle
    >>> log_probs = [[[-3, -1], [-9, -1]], [[-1, -9], [-9, -1]]]
    >>> (problem,) = oracle.from_rnnt(log_probs, targets=[0], fused_log_softmax=False)
    >>> oracle.solve(problem).path
    [1, 0, 1]
    """
    from ..model.building.graphs.rnnt import rnnt_problem

    logits = unnested(logits)
    shape = shape_of(logits)
    if len(shape) not in (3, 4) or not all(shape):
        found = shape_text(shape) if shape else described(logits)
        raise InputError(f"logits: expected batch × frames × (targets + 1) × labels; found {found}")
    if isinstance(blank, bool) or not hasattr(blank, "__index__") or not -shape[-1] <= blank < shape[-1]:
        raise InputError(f"blank: expected one of the {counted(shape[-1], 'label')}, found {described(blank)}")
    utterances = [logits] if len(shape) == 3 else list(logits)
    transcripts = transcripts_of(unnested(targets), target_lengths, len(utterances), "logits")
    padded = tuple(map(max, zip(*map(shape_of, utterances), strict=False)))
    utterances = cut_to_lengths("logit_lengths", utterances, logit_lengths, 1, "logits")
    problems = []
    for number, (frames, tokens) in enumerate(zip(utterances, transcripts, strict=True)):
        with located(f"utterance {number}"):
            if shape_of(frames)[2:] != shape[-1:] or 0 in shape_of(frames):
                raise InputError(f"logits: expected frames × (targets + 1) × {shape[-1]}")
            if target_lengths is not None:
                frames = (
                    frames[:, : len(tokens) + 1] if hasattr(frames, "shape") else _narrowed(frames, len(tokens) + 1)
                )
            problem = rnnt_problem(frames, tokens, operator.index(blank) % shape[-1], fused_log_softmax)
        slot = slot_of(number, len(utterances) if len(shape) == 4 else None, padded, *shape_of(frames)[:2])
        problems.append(wrap(replace(problem, slots={"logits": slot})))
    return problems


def _narrowed(frames: Any, width: int) -> list[Any]:
    return [frame[:width] if shape_of(frame) else frame for frame in frames]


def from_segments(log_segments: Any, log_transition: Any = None, log_start: Any = None, log_end: Any = None) -> Problem:
    """A semi-Markov model, or segmental CRF. An answer is (first, stop, state) for each segment, in order.

    A segment covers the steps from `first` up to, and not including, `stop`.

    Args:
        log_segments: T × D × K scores, as [first step][length - 1][state]. Those that run past the end are never read.
        log_transition: K × K scores, as [from][to], for each pair of neighbouring segments. By default, all 0.
        log_start: K scores for the first segment's state. By default, all 0.
        log_end: K scores for the last segment's state. By default, all 0.

    Returns:
        One problem.

    Raises:
        InputError: If the shapes do not fit each other, or a score is no number.

    >>> from hmm_verify import oracle
    >>> scores = [[[-2, -3], [-9, -1]], [[-2, -2], [-9, -9]], [[-1, -4], [0, 0]]]
    >>> oracle.solve(oracle.from_segments(scores)).path
    [(0, 2, 1), (2, 3, 0)]
    """
    from ..model.building.graphs.segments import segments_problem

    return wrap(segments_problem(log_segments, log_transition, log_start, log_end))


def from_pieces(text: str, log_scores: Any) -> Problem:
    """Cutting a text into the pieces of a vocabulary, as a unigram tokenizer does. An answer is the pieces.

    Args:
        text: As the tokenizer sees it, after any normalising. If no pieces make it up, no path is possible.
        log_scores: A mapping of pieces to their scores.

    Returns:
        One problem.

    Raises:
        InputError: If a piece is empty, or a score is no number.

    >>> from hmm_verify import oracle
    >>> problem = oracle.from_pieces("undo", {"un": -2, "do": -2, "und": -3, "o": -4})
    >>> oracle.solve(problem).path
    ['un', 'do']
    """
    from ..model.building.graphs.pieces import pieces_problem

    return wrap(pieces_problem(text, log_scores))
