"""Float decoders as people write them: correct ones, and one with each known fault. Each takes an oracle.Case."""

import numpy as np


def first(scores, axis=0):
    return np.argmax(scores, axis=axis)


def last(scores, axis=0):
    return scores.shape[axis] - 1 - np.argmax(np.flip(scores, axis), axis=axis)


def tables(case, **changed):
    end = np.zeros_like(case.log_start) if case.log_end is None else case.log_end
    return {"start": case.log_start, "moves": case.log_transition, "rows": case.log_likelihoods, "end": end, **changed}


def sweep(start, moves, rows, end, pick=first, normalise=False, combine=np.add):
    """Forward scores, and back-pointers with back[0] all zeros."""
    scores, back = [combine(start, rows[0])], [np.zeros(len(start), int)]
    for row in rows[1:]:
        candidates = combine(scores[-1][:, None], moves)
        back.append(pick(candidates))
        scores.append(combine(candidates.max(axis=0), row))
        if normalise:
            scores[-1] = scores[-1] - scores[-1].max() if combine is np.add else scores[-1] / scores[-1].sum()
    scores[-1] = combine(scores[-1], end)
    return scores, back


def trace(back, state):
    path = [int(state)]
    for pointers in back[:0:-1]:
        path.append(int(pointers[path[-1]]))
    return path[::-1]


def viterbi(pick=first, pick_last=None, **keywords):
    scores, back = sweep(pick=pick, **keywords)
    return trace(back, (pick_last or pick)(scores[-1]))


def backwards(case, pick):
    own = tables(case)
    return viterbi(pick, start=own["end"], moves=own["moves"].T, rows=own["rows"][::-1], end=own["start"])[::-1]


def products(case, **keywords):
    end = np.ones_like(case.start) if case.end is None else case.end
    return viterbi(
        start=case.start, moves=case.transition, rows=case.likelihoods, end=end, combine=np.multiply, **keywords
    )


CORRECT = {
    "colex-min": lambda case: viterbi(**tables(case)),
    "colex-max": lambda case: viterbi(last, **tables(case)),
    "hmmlearn": lambda case: viterbi(last, first, **tables(case)),
    "lex-min": lambda case: backwards(case, first),
    "lex-max": lambda case: backwards(case, last),
}
correct = CORRECT["colex-min"]


def normalising(case):
    return viterbi(normalise=True, **tables(case))


def greedy(case):
    path = [first(case.log_start + case.log_likelihoods[0])]
    for row in case.log_likelihoods[1:]:
        path.append(first(case.log_transition[path[-1]] + row))
    return path


def posterior(case):
    own = tables(case)
    before, after = [own["start"] + own["rows"][0]], [own["end"]]
    for row, later in zip(own["rows"][1:], own["rows"][:0:-1], strict=True):
        before.append(np.logaddexp.reduce(before[-1][:, None] + own["moves"], axis=0) + row)
        after.append(np.logaddexp.reduce(own["moves"] + later + after[-1], axis=1))
    return first(np.array(before) + after[::-1], axis=1)


def shifted(case):
    scores, back = sweep(**tables(case))
    path = [first(scores[-1])]
    for pointers in back[-2::-1]:
        path.append(pointers[path[-1]])
    return path[::-1]


def from_state_zeros_pointer(case):
    back = sweep(**tables(case))[1]
    return trace(back, back[-1][0])


def stale_backtrace(case):
    scores, back = sweep(**tables(case))
    state = first(scores[-1])
    return [pointers[state] for pointers in back[1:]] + [state]


def beam(case, count=None, nats=np.inf):
    """After each step it keeps so many states, and only those within so many nats of the best."""
    own = tables(case)
    scores, back = own["start"] + own["rows"][0], [None]
    for row in own["rows"][1:]:
        if count:
            scores[np.argsort(-scores, kind="stable")[count:]] = -np.inf
        scores[scores < scores.max() - nats] = -np.inf
        candidates = scores[:, None] + own["moves"]
        back.append(first(candidates))
        scores = candidates.max(axis=0) + row
    return trace(back, first(scores + own["end"]))


def beam_search(case, count=2):
    """It keeps so many whole paths, even if they end in one state."""
    own = tables(case)
    scores, states, back = own["start"] + own["rows"][0], np.arange(len(case.start)), []
    for row in own["rows"][1:]:
        kept = np.argsort(-scores, kind="stable")[:count]
        back.append(kept)
        scores = (scores[kept, None] + own["moves"][kept % len(states)] + row).ravel()
    places = [first(scores + np.resize(own["end"], len(scores)))]
    for kept in reversed(back):
        places.append(kept[places[-1] // len(states)])
    return [place % len(states) for place in reversed(places)]


def sum_for_max(case):
    own = tables(case)
    scores, back = own["start"] + own["rows"][0], [None]
    for row in own["rows"][1:]:
        candidates = scores[:, None] + own["moves"]
        back.append(first(candidates))
        scores = np.logaddexp.reduce(candidates, axis=0) + row
    return trace(back, first(scores + own["end"]))


def max_from_zero(case, adds_first=False):
    own = tables(case)
    scores, back = own["start"] + own["rows"][0], [None]
    for row in own["rows"][1:]:
        candidates = scores[:, None] + own["moves"] + (row if adds_first else 0)
        back.append(np.where(candidates.max(axis=0) > 0, first(candidates), 0))
        scores = candidates.max(axis=0, initial=0) + (0 if adds_first else row)
    return trace(back, first(scores + own["end"]))


def eight_bit_pointers(case):
    scores, back = sweep(**tables(case))
    return trace([pointers.astype(np.uint8) for pointers in back], first(scores[-1]))


def with_logs(function):
    """A decoder that takes its logs with this function."""
    return lambda case: viterbi(
        **tables(case, start=function(case.start), moves=function(case.transition), rows=function(case.likelihoods))
    )


def _changing(**changes):
    return lambda case: viterbi(**tables(case, **{name: change(case) for name, change in changes.items()}))


# name: (the cause it should be given, the decoder)
BROKEN = {
    "no-backtrace": ("no-backtrace", lambda case: first(np.array(sweep(**tables(case))[0]), axis=1)),
    "greedy": ("greedy", greedy),
    "posterior": ("posterior", posterior),
    "transposed": ("transposed", _changing(moves=lambda case: case.log_transition.T)),
    "start-ignored": ("start-ignored", _changing(start=lambda case: np.zeros_like(case.start))),
    "end-ignored": ("end-ignored", _changing(end=lambda case: np.zeros_like(case.start))),
    "first-emission-skipped": (
        "first-emission-skipped",
        _changing(rows=lambda case: np.vstack([0 * case.start, case.log_likelihoods[1:]])),
    ),
    "extra-transition": ("extra-transition", _changing(end=lambda case: case.log_transition.max(axis=1))),
    "observations-from-1": (
        "observations-from-1",
        _changing(rows=lambda case: case.log_emission.T[case.observations - 1]),
    ),
    "emission-lags": (
        "emission-lags",
        _changing(rows=lambda case: np.vstack([case.log_likelihoods[:1], case.log_likelihoods[:-1]])),
    ),
    "probabilities-as-logs": ("probabilities-as-logs", _changing(rows=lambda case: case.likelihoods)),
    "best-move-first": (
        "extra-move",
        _changing(start=lambda case: (case.log_start[:, None] + case.log_transition).max(axis=0)),
    ),
    "start-times-matrix": ("extra-move", _changing(start=lambda case: np.log(case.start @ case.transition))),
    "sum-for-max": ("sum-for-max", sum_for_max),
    "max-from-zero": ("max-starts-at-zero", max_from_zero),
    "max-from-zero-with-likelihood": ("max-starts-at-zero", lambda case: max_from_zero(case, adds_first=True)),
    "beam-of-two": ("pruned", lambda case: beam(case, count=2)),
    "beam-of-one-nat": ("pruned", lambda case: beam(case, nats=1)),
    "beam-search": ("pruned", beam_search),
    "first-state-fixed": ("first-state-fixed", lambda case: [0, *correct(case)[1:]]),
    "stale-backtrace": ("stale-backtrace", stale_backtrace),
    "start-state-kept": ("extra-state", lambda case: [len(case.start), *correct(case)]),
    "end-state-kept": ("extra-state", lambda case: [*correct(case), 0]),
    "last-state-zero": ("last-state-fixed", lambda case: trace(sweep(**tables(case))[1], 0)),
    "last-state-pointer": ("last-state-fixed", from_state_zeros_pointer),
    "shifted": ("shifted", shifted),
    "reversed": ("reversed", lambda case: correct(case)[::-1]),
    "off-by-one": ("off-by-one", lambda case: [state + 1 for state in correct(case)]),
    "log-zero-is-zero": ("zero-allowed", with_logs(lambda weights: np.log(np.where(weights > 0, weights, 1)))),
    "tiny-added": ("zero-allowed", with_logs(lambda weights: np.log(weights + np.finfo(float).tiny))),
    "epsilon-added": ("zero-allowed", with_logs(lambda weights: np.log(weights + 1e-12))),
    "underflow": ("underflow", products),
    "rounding": (
        "rounding",
        lambda case: viterbi(**{name: logs.astype(np.float32) for name, logs in tables(case).items()}),
    ),
}
