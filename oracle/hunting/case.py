"""What a Python decoder under test is given."""

from dataclasses import dataclass
from typing import Any

from hmm_verify.exact.base.arrays import Array, Ints

# A decoder knows which model it is hunted with, so a type checker should not make it test for None.
ArrayIfAny = Array | Any


@dataclass(frozen=True, eq=False)
class Case:
    """One problem as NumPy arrays, for a decoder under test: K states, T steps and M symbols.

    A decoder may use whichever arrays it needs, and may change them. Floats are of the hunt's `dtype`. What the hunt's
    `model` does not have is None; docs/reference/hunting.md lists what each has. With `batch`, the arrays that have an
    entry for each step gain a first axis of B rows, which share everything else.

    >>> from hmm_verify import oracle
    >>> def best_at_each_step(case: oracle.Case):
    ...     return case.log_likelihoods.argmax(axis=1)
    >>> oracle.hunt(best_at_each_step, cases=10).accepted
    False
    """

    start: ArrayIfAny = None
    """K: the weight of starting in each state."""
    transition: ArrayIfAny = None
    """K × K, as [from][to]."""
    emission: ArrayIfAny = None
    """K × M: the weight of each symbol in each state."""
    likelihoods: ArrayIfAny = None
    """T × K: the weight of each step's observation in each state."""
    end: Array | None = None
    """K: the weight of ending in each state. None unless the hunt has `end=True`."""
    log_start: ArrayIfAny = None
    """The natural log of `start`. Here and in the other logs, -inf is a weight of 0."""
    log_transition: ArrayIfAny = None
    """The log of `transition`."""
    log_emission: ArrayIfAny = None
    """The log of `emission`."""
    log_likelihoods: ArrayIfAny = None
    """The log of `likelihoods`. For "ctc" it is frames × labels."""
    log_end: Array | None = None
    """The log of `end`. A "crf" always has it."""
    observations: Ints | Any = None
    """T: each step's symbol, from 0."""
    targets: Ints | Any = None
    """For "ctc" and "rnnt": the transcript, as U labels. With `ragged`, B × U."""
    blank: int | Any = None
    """For "ctc" and "rnnt": the label of the blank."""
    mask: ArrayIfAny = None
    """With `batch`: B × T, True at real steps. The other steps hold finite values that are meant to mislead."""
    lengths: Ints | Any = None
    """With `batch`: B, the number of real steps in each row, at least 1."""
    target_lengths: Ints | Any = None
    """With `ragged`: B, the number of real tokens in each row of `targets`. It may be 0. The others mislead."""
    scales: float | Any = None
    """For the task "gradients", which are of Σ scale × log total: a number, or with `batch` B of them."""
    logits: ArrayIfAny = None
    """For "rnnt": T × (U + 1) × labels, before the log-softmax."""
    costs: ArrayIfAny = None
    """For "dtw": rows × columns. No path may enter a cell that costs inf."""
    log_segments: ArrayIfAny = None
    """For "segments": T × D × K, as [first step][length - 1][state]. Those that run past the end mislead."""
    text: str | Any = None
    """For "pieces": what is to be cut up."""
    log_scores: dict[str, float] | Any = None
    """For "pieces": each piece's score."""
    log_edges: list[tuple[int, int, float]] | Any = None
    """For "graph": a list of (from, to, log weight). Nodes are numbered from 0, and no two edges are parallel."""
    source: int | Any = None
    """For "graph": the node where paths begin."""
    sink: int | Any = None
    """For "graph": the node where they end."""
