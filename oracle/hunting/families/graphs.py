"""Families for the models that are graphs. Each model arranges a problem of some size, and a family fills in scores.

A score is a log weight here, so time warping negates it for a cost.
"""

import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from hmm_verify.exact.base.arrays import Floats

from ..dice import Dice
from ..instances.arrays import Arrays
from ..instances.scored import Edges, Segmentation, Tokenizing, Transducer, Warping
from .family import Family, Size

Scores = Callable[..., Floats]  # draws a table, from its shape
Arrange = Callable[[Dice, Size, Scores], Arrays]

_WIDE_LETTERS = "aé語😀"  # of 1 to 4 bytes in UTF-8


def _ordinary(dice: Dice, *shape: int) -> Floats:
    return dice.array(shape, -400, 0) / 100


def _either_sign(dice: Dice, *shape: int) -> Floats:
    return dice.array(shape, -300, 300) / dice.pick([1000, 100, 10])


def _whole(dice: Dice, *shape: int) -> Floats:
    return dice.array(shape, -dice.between(1, 2), 0)


def _whole_of_either_sign(dice: Dice, *shape: int) -> Floats:
    return dice.array(shape, -1, 1)


def _with_zeros(dice: Dice, *shape: int) -> Floats:
    return np.where(dice.array(shape, 0, 4) == 0, -np.inf, _ordinary(dice, *shape))


def _filled(arrange: Arrange, scores: Scores = _ordinary) -> Callable[[Dice, Size], Arrays]:
    return lambda dice, size: arrange(dice, size, partial(scores, dice))


def _warping(dice: Dice, size: Size, scores: Scores) -> Warping:
    costs = 0 - scores(size.steps, size.states)
    return Warping(costs.T if dice.below(2) else costs)


def _warping_on_the_border(dice: Dice, size: Size, scores: Scores) -> Warping:
    costs = 0 - scores(size.steps + 1, size.states + 1)
    costs[1:, :-1] += 9
    return Warping(costs.T if dice.below(2) else costs)


def _transducer(dice: Dice, size: Size, scores: Scores, n_tokens: int | None = None) -> Transducer:
    """The blank is most often the first label or the last."""
    n_tokens = dice.between(1, min(size.steps, 30)) if n_tokens is None else n_tokens
    blank = dice.pick([0, size.states - 1, dice.below(size.states)])
    others = [label for label in range(size.states) if label != blank]
    targets = [others[-1], *(dice.pick(others) for _ in range(n_tokens))][:n_tokens]
    return Transducer.of(scores(size.steps, n_tokens + 1, size.states), dice.shuffled(targets), blank)


def _more_tokens_than_frames(dice: Dice, size: Size, scores: Scores) -> Transducer:
    return _transducer(dice, size._replace(steps=dice.between(1, 3)), scores, size.steps + 2)


def _transducer_on_the_border(dice: Dice, size: Size, scores: Scores) -> Transducer:
    """All the tokens come in the first frame, or all in the last."""
    usual = _transducer(dice, size, scores)
    before = usual.before.copy()
    before[:, :, usual.blank] += dice.pick([-9, 9])
    return replace(usual, before=before)


def _segmentation(dice: Dice, size: Size, scores: Scores) -> Segmentation:
    """The longest segment may be one step, or longer than the sequence."""
    states, longest = size.states, dice.between(1, min(size.steps + 1, 8))
    return Segmentation(scores(size.steps, longest, states), scores(states, states), scores(states), scores(states))


def _tokenizing(dice: Dice, size: Size, scores: Scores, alphabet: str = "abcdefghij") -> Tokenizing:
    """Every letter is a piece, and so are some stretches of the text, and one piece that is not in it."""
    letters = alphabet[: size.states]
    text = "".join(dice.pick(letters) for _ in range(size.steps))
    stretches = [text[first : first + dice.between(2, 4)] for first in dice.sequence(size.steps + 1, size.steps)]
    pieces = dice.shuffled(list(dict.fromkeys([*letters, *stretches, text[-2:] + "z"])))
    return Tokenizing.of(text, dict(zip(pieces, scores(len(pieces)), strict=True)))


def _missing_letters(dice: Dice, size: Size, scores: Scores) -> Tokenizing:
    usual = _tokenizing(dice, size, scores)
    is_kept = usual.pieces != dice.pick(usual.letters.tolist())
    return Tokenizing(usual.letters, usual.pieces[is_kept], usual.log_scores[is_kept])


def _edges(dice: Dice, size: Size, scores: Scores) -> Edges:
    """Every node lies on a path, and edges lead to higher numbers."""
    sink = size.steps
    pairs = {(dice.between(max(0, node - 3), node - 1), node) for node in range(1, sink + 1)}
    pairs |= {(node, dice.between(node + 1, min(sink, node + 3))) for node in range(sink) for _ in range(2)}
    return Edges.of(dict(zip(sorted(pairs), scores(len(pairs)), strict=True)))


def _shuffled(dice: Dice, size: Size, scores: Scores) -> Edges:
    usual = _edges(dice, size, scores)
    numbers = np.array(dice.shuffled(range(size.steps + 1)))
    return Edges(numbers[usual.ends], usual.logs, np.array(dice.shuffled(range(len(usual.logs)))))


def _dead_ends(dice: Dice, size: Size, scores: Scores) -> Edges:
    """The source's number is not the lowest, nor the sink's the highest. The edges outside them are free."""
    usual = _edges(dice, size, scores)
    first, *others = zip(map(tuple, (usual.ends + 1).tolist()), usual.logs, strict=True)
    inner = [dice.between(1, size.steps + 1) for _ in range(2)]
    astray = [((0, inner[0]), 0.0), ((inner[1], size.steps + 2), 0.0)]
    return Edges.of(dict(itertools.chain([first], astray, others)))


def _families(arrange: Arrange, long: int, least_states: int = 1) -> dict[str, Family]:
    family = partial(Family, least_states=least_states)
    return {
        "random": family("ordinary scores, of at most 0", _filled(arrange), turns=3),
        "either-sign": family("scores of either sign", _filled(arrange, _either_sign), turns=2),
        "ties": family("small whole numbers, of at most 0", _filled(arrange, _whole), turns=3),
        "signed-ties": family(
            "-1, 0 and 1, so any two moves may tie", _filled(arrange, _whole_of_either_sign), turns=3
        ),
        "zeros": family("weights of 0", _filled(arrange, _with_zeros), has_zeros=True),
        "one-step": family("one step", _filled(arrange), steps=lambda _: 1),
        "long": family("hundreds of steps", _filled(arrange), steps=lambda _: long, large=True),
    }


def _many_states(arrange: Arrange) -> Family:
    return Family(
        "over 256 states", _filled(arrange), least_states=259, states=lambda _: 259, steps=lambda _: 2, large=True
    )


_BORDER = "a best path along the border"

DTW_FAMILIES = {
    **_families(_warping, long=1000),
    "one-cell": Family("one cell", _filled(_warping), least_states=1, states=lambda _: 1, steps=lambda _: 1, turns=0),
    "unequal": Family("one side far longer than the other", _filled(_warping), least_steps=lambda _: 12),
    "border": Family(_BORDER, _filled(_warping_on_the_border)),
}
RNNT_FAMILIES = {
    **_families(_transducer, long=300, least_states=2),
    "no-tokens": Family("an empty transcript", _filled(partial(_transducer, n_tokens=0))),
    "unequal": Family("more tokens than frames", _filled(_more_tokens_than_frames)),
    "border": Family(_BORDER, _filled(_transducer_on_the_border)),
    "many-states": _many_states(_transducer),
}
SEGMENTS_FAMILIES = {
    **_families(_segmentation, long=300),
    "one-state": Family("one state", _filled(_segmentation), least_states=1, states=lambda _: 1),
    "many-states": _many_states(_segmentation),
}
PIECES_FAMILIES = {
    **_families(_tokenizing, long=1000),
    "zeros": Family("a letter that is no piece on its own", _filled(_missing_letters), has_zeros=True),
    "repeats": Family("one letter, again and again", _filled(partial(_tokenizing, alphabet="a"))),
    "wide-letters": Family(
        "letters of several bytes", _filled(partial(_tokenizing, alphabet=_WIDE_LETTERS)), least_states=4
    ),
}
GRAPH_FAMILIES = {
    **_families(_edges, long=1000),
    "shuffled": Family("nodes and edges in any order", _filled(_shuffled), turns=2),
    "dead-ends": Family("nodes that are on no path", _filled(_dead_ends), least_steps=lambda _: 2),
}
