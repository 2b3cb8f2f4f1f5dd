"""Families of CTC forced alignments. Here the "states" of a size are labels: the columns, the blank among them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hmm_verify.exact.lattice.ctc import fewest_frames

from ...base.wording import counted
from ..dice import Dice
from ..instances.scored import Ctc
from ..space import Space
from .crf import largest_score
from .family import Family, GradedFamily, Rung, Size
from .sweeps import SWEEPS

_BLANK, _A, _B = 0, 1, 2  # the labels of the sweeps
_UNLIKELY = -20.0


def _targets(dice: Dice, size: Size, repeats: bool) -> tuple[int, ...]:
    """Some that fit in the frames, with 0 as the blank."""
    targets = [dice.between(1, size.states - 1)]
    for _ in range(dice.between(0, max(1, size.steps // 2))):
        others = [label for label in range(1, size.states) if label != targets[-1]]
        if repeats and dice.below(2):
            targets.append(targets[-1])
        elif others:
            targets.append(dice.pick(others))
    return tuple(targets)


def _aligning(dice: Dice, targets: tuple[int, ...], labels: int, frames: int) -> Ctc:
    frames = max(frames, fewest_frames(targets))
    return Ctc.of(dice.array((frames, labels), -400, 0) / 100, targets)


def _random(dice: Dice, size: Size) -> Ctc:
    return _aligning(dice, _targets(dice, size, repeats=False), size.states, size.steps + dice.below(3))


def _repeats(dice: Dice, size: Size) -> Ctc:
    targets = _targets(dice, size, repeats=True)
    place = dice.below(len(targets))
    targets = targets[: place + 1] + targets[place:]
    return _aligning(dice, targets, size.states, fewest_frames(targets) + dice.between(1, 3))


def _shortest(dice: Dice, size: Size) -> Ctc:
    return _aligning(dice, _targets(dice, size, repeats=True), size.states, 1)


def _other_blank(dice: Dice, size: Size) -> Ctc:
    """The blank changes places with another label, most often the last."""
    usual = _aligning(dice, _targets(dice, size, repeats=True), size.states, size.steps + 2)
    blank = dice.pick([size.states - 1, dice.between(1, size.states - 1)])
    return Ctc.of(usual.scores, [0 if token == blank else token for token in usual.targets], blank)


def _ties(dice: Dice, size: Size) -> Ctc:
    """With just a few different scores, staying, advancing and skipping a blank often tie."""
    usual = _aligning(dice, _targets(dice, size, repeats=False), size.states, size.steps + 1)
    return replace(usual, scores=dice.array(usual.scores.shape, -dice.between(1, 2), 0))


def _advance_or_skip(dice: Dice, size: Size) -> Ctc:
    """Just before a token, the blank and the token before it are exactly as good, and both beat starting it early."""
    first, second = dice.shuffled(range(1, size.states))[:2]
    lead = dice.between(1, size.steps)
    scores = dice.array((lead + 2, size.states), -6, -2)
    scores[:lead, first] = 0
    scores[lead, [0, first]] = 0
    scores[lead + 1, second] = 0
    return Ctc.of(scores, (first, second))


def _zeros(dice: Dice, size: Size) -> Ctc:
    usual = _aligning(dice, _targets(dice, size, repeats=True), size.states, size.steps + 2)
    is_zero = dice.array(usual.scores.shape, 0, 4) == 0
    return replace(usual, scores=np.where(is_zero, -np.inf, usual.scores))


def _long(dice: Dice, size: Size) -> Ctc:
    targets = tuple(dice.between(1, size.states - 1) for _ in range(size.steps // 5))
    return _aligning(dice, targets, size.states, size.steps)


def _many_labels(dice: Dice, size: Size) -> Ctc:
    return _aligning(dice, (size.states - 1, 1, size.states - 2), size.states, 6)


def _frames(space: Space, targets: Sequence[int], rows: list[dict[int, float]], others: float) -> Ctc:
    """The scores of the labels named in each row, and `others` for the rest."""
    scores = np.full((len(rows), space.states or 3), others)
    for frame, row in enumerate(rows):
        for label, score in row.items():
            scores[frame, label] = score
    return Ctc.of(scores, targets, _BLANK)


def _far_behind(dice: Dice, space: Space, variant: None, nats: float) -> Rung:
    """One token, which is best said in the last frame, though the first frame favours it."""
    rows = [{_A: 0, _BLANK: -nats}, {_BLANK: 0.0}, {_A: 0.0}]
    return Rung(_frames(space, (_A,), rows, others=-1.5 * nats), nats)


def _long_delay(dice: Dice, space: Space, variant: None, level: int) -> Rung:
    delay = max(2, level)
    rows = [{_A: 0.0, _BLANK: -1.0}, *[{_BLANK: 0.0}] * (delay - 1), {_A: 0.0, _BLANK: -3.0}]
    return Rung(_frames(space, (_A,), rows, others=_UNLIKELY), delay)


def _strong_evidence(dice: Dice, space: Space, left_out: str, nats: float) -> Rung:
    """Every frame favours one token, but the transcript needs something else as well."""
    targets = {"the first token": (_B, _A), "the last token": (_A, _B), "a blank": (_A, _A)}[left_out]
    return Rung(_frames(space, targets, [{_A: 0.0}] * 3, others=-nats), nats)


def _small_weight(dice: Dice, space: Space, variant: None, nats: float) -> Rung:
    """A label outside the transcript takes nearly all of each frame. The rest decides where the token goes."""
    rows = [{_B: 0, _BLANK: -nats}, {_B: 0, _A: -nats}, {_B: 0, _BLANK: -nats}]
    return Rung(_frames(space, (_A,), rows, others=-1.05 * nats), nats)


def _close_call(dice: Dice, space: Space, token_first: bool, nats: float) -> Rung:
    rows = [{_A: 0, _BLANK: -nats}, {_BLANK: 0, _A: -nats}]
    if not token_first:
        rows.reverse()
    return Rung(_frames(space, (_A,), rows, others=-1.0), nats)


def _off_diagonal(dice: Dice, space: Space, early: bool, n_tokens: int) -> Rung:
    """All the tokens are said in one burst, before or after a silence of the same length."""
    targets = tuple(_B if place % 2 else _A for place in range(n_tokens))
    burst = [{token: 0.0} for token in targets]
    silence = [{_BLANK: 0.0}] * n_tokens
    rows = burst + silence if early else silence + burst
    return Rung(_frames(space, targets, rows, others=-8.0), n_tokens)


def _nats_span(space: Space) -> tuple[float, float]:
    return 2, min(32_000, largest_score(space))


def _like_hmm(name: str, **changes: Any) -> GradedFamily:
    """With the aim and the wording of an HMM's trap."""
    return replace(SWEEPS[name], least_states=3, has_zeros=False, **changes)


CTC_FAMILIES = {
    "random": Family("ordinary scores, with no token repeated", _random, turns=2),
    "repeats": Family("a token twice in a row, which needs a blank between", _repeats, turns=2),
    "shortest": Family("as few frames as the transcript allows", _shortest),
    "other-blank": Family("a blank that is not label 0", _other_blank, turns=2),
    "ties": Family("whole scores, which tie often", _ties, turns=2),
    "advance-or-skip": Family("advancing ties with skipping a blank", _advance_or_skip, least_states=3),
    "zeros": Family("labels that some frames rule out", _zeros, has_zeros=True),
    "long": Family("1,000 frames and 200 tokens", _long, steps=lambda _: 1000, large=True),
    "many-states": Family("over 256 labels", _many_labels, least_states=259, states=lambda _: 259, large=True),
    "far-behind": _like_hmm("far-behind", draw=_far_behind, span=_nats_span),
    "strong-evidence": _like_hmm(
        "strong-evidence",
        draw=_strong_evidence,
        span=_nats_span,
        variants=lambda _: ["the first token", "the last token", "a blank"],
    ),
    "small-weight": _like_hmm(
        "small-weight",
        wording=lambda nats: f"a log probability of {-nats:,.5g}",
        draw=_small_weight,
        span=_nats_span,
        variants=lambda _: [None],
    ),
    "close-call": _like_hmm("close-call", draw=_close_call),
    "long-delay": _like_hmm("long-delay", draw=_long_delay),
    "off-diagonal": GradedFamily(
        "the tokens are far from evenly spread over the frames",
        lambda tokens: f"a burst of {counted(tokens, 'token')}",
        _off_diagonal,
        lambda _: (1, 260),
        variants=lambda _: [True, False],
        least_states=3,
        whole=True,
    ),
}
