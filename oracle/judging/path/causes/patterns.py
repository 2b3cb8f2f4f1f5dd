"""What can be said of a wrong path whatever its cause, by comparing it with the closest optimal one."""

import numpy as np

from hmm_verify.exact.base.arrays import Ints

from ....model.checked import CheckedProblem

_FEWEST_USES = 3  # to miss what the best path uses less often than this may well be chance


def never_used(problem: CheckedProblem, path: Ints, best: Ints) -> tuple[list[int], int] | None:
    """A label, or else a move between two, that the best path uses and this one never does; and how often."""
    own, right = problem.labels_of(path).astype(np.int64), problem.labels_of(best).astype(np.int64)
    n_labels = problem.n_labels
    if label := _most_missed(own, right):
        return [label[0]], label[1]
    if move := _most_missed(own[:-1] * n_labels + own[1:], right[:-1] * n_labels + right[1:]):
        return list(divmod(move[0], n_labels)), move[1]
    return None


def _most_missed(own: Ints, right: Ints) -> tuple[int, int] | None:
    """The commonest value of `right` that is not in `own`, and its count."""
    values, counts = np.unique(right[~np.isin(right, own)], return_counts=True)
    if counts.max(initial=0) < _FEWEST_USES:
        return None
    return int(values[counts.argmax()]), int(counts.max())
