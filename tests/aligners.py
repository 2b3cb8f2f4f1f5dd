"""CTC forced aligners in floats: a correct one, and one with each known fault. Each takes (logs, targets, blank)."""

import numpy as np


def best_of(stay, advance, skip):
    """How many states back the best predecessor is."""
    return np.argmax([stay, advance, skip], axis=0)


def strictly_best_of(stay, advance, skip):
    """The chain of comparisons that https://github.com/pytorch/audio/issues/4221 describes."""
    steps_back = np.zeros(len(stay), int)
    steps_back[(advance > stay) & (advance > skip)] = 1
    steps_back[(skip > stay) & (skip > advance)] = 2
    return steps_back


def align(logs, targets, blank, choose=best_of, wraps=False, holds_tokens=True, last_states=slice(-2, None), gap=2):
    """A token may be skipped to if it differs from the label `gap` states back."""
    labels = np.full(2 * len(targets) + 1, blank)
    labels[1::2] = targets
    states = np.arange(len(labels))
    may_skip = (states >= 2) & (labels != np.roll(labels, gap)) & (labels != blank)
    scores, back = np.where(states < 2, logs[0, labels], -np.inf), []
    for row in logs[1:]:
        stay = np.where(holds_tokens | (labels == blank), scores, -np.inf)
        advance = np.where(wraps | (states > 0), np.roll(scores, 1), -np.inf)
        skip = np.where(may_skip, np.roll(scores, 2), -np.inf)
        back.append(choose(stay, advance, skip).astype(np.int8))
        scores = np.choose(back[-1], [stay, advance, skip]) + row[labels]
    path = [states[last_states][scores[last_states].argmax()]]
    for steps_back in reversed(back):
        path.append((path[-1] - steps_back[path[-1]]) % len(labels))
    return labels[path[::-1]].tolist()


# By the cause that each should be given.
BROKEN = {
    "state-zero-wraps": lambda *problem: align(*problem, wraps=True),
    "token-cannot-repeat": lambda *problem: align(*problem, holds_tokens=False),
    "skips-between-repeats": lambda *problem: align(*problem, gap=1),
    "advance-ties-with-skip": lambda *problem: align(*problem, choose=strictly_best_of),
    "probabilities-as-logs": lambda logs, targets, blank: align(np.exp(logs), targets, blank),
    "end-ignored": lambda *problem: align(*problem, last_states=slice(None)),
    "last-state-fixed": lambda *problem: align(*problem, last_states=slice(-1, None)),
}
