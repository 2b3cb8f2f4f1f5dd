"""CTC forced alignment as a trellis.

A transcript of L tokens has 2L+1 states: state 2n+1 is token n, and the even states are the blanks before, between and
after them. A path may stay, advance by one state, or skip a blank between two tokens that differ. Every such move has
weight 1. A *label* is the column that a state reads, and each string of labels that collapses to the transcript belongs
to exactly one path.
"""

from collections.abc import Sequence

import numpy as np

from ..arithmetic.table import Table
from ..base.arrays import Ints
from .trellis import Trellis, listed_transitions


def ctc_trellis(likelihood: Table, targets: Ints, blank: int) -> Trellis:
    """`likelihood` is frames × labels. No target may be the blank."""
    n_states = 2 * len(targets) + 1
    states = np.arange(n_states)
    columns = np.full(n_states, blank, np.int64)
    columns[1::2] = targets
    may_skip = 2 * np.flatnonzero(targets[:-1] != targets[1:]) + 1
    sources = np.concatenate([states, states[:-1], may_skip])
    entered = np.concatenate([states, states[1:], may_skip + 2])
    arcs, transition = listed_transitions(n_states, sources, entered, Table(np.zeros(len(sources)), is_log=True))
    start = Table(np.where(states < 2, 0.0, -np.inf), is_log=True)
    end = Table(np.where(states >= n_states - 2, 0.0, -np.inf), is_log=True)
    return Trellis(start, transition, likelihood, None, end, arcs, columns)


def token_starts(labels: Ints, blank: int) -> Ints:
    """The frames at which a token begins. The labels there are what the string collapses to."""
    is_new = np.ones(len(labels), np.bool_)
    is_new[1:] = labels[1:] != labels[:-1]
    return np.flatnonzero(is_new & (labels != blank))


def states_of(labels: Ints, blank: int) -> Ints:
    """The path of a string of labels that collapses to the transcript."""
    begun = np.zeros(len(labels), np.int32)
    begun[token_starts(labels, blank)] = 1
    n_tokens = begun.cumsum(dtype=np.int32)
    states: Ints = np.where(labels == blank, 2 * n_tokens, 2 * n_tokens - 1)
    return states


def fewest_frames(targets: Sequence[int] | Ints) -> int:
    """One for each token, and one for the blank between each two equal neighbours."""
    return len(targets) + int(np.count_nonzero(np.equal(targets[:-1], targets[1:])))
