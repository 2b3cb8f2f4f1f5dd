"""States that the tables cannot tell apart. Their posteriors tie at every step, and no sum is needed to prove it."""

import numpy as np

from ..base.arrays import Ints
from ..base.scan import numbered
from ..lattice.trellis import Trellis

_MOST_ROUNDS = 8  # affects only speed


def twin_classes(trellis: Trellis) -> Ints:
    """A number for each state. States with one number have equal α and equal β at every step.

    That follows by induction, as they have the same start, end and likelihoods, and their moves have the same weights
    to and from each class. Equal keys are equal weights.
    """
    start, transition, likelihood, end = (table.keys for table in trellis.tables)
    arcs, states = trellis.arcs, np.arange(trellis.n_states)
    columns = numbered(column.tobytes() for column in likelihood.T)[trellis.columns_of(states)]
    classes = numbered(zip(start.tolist(), end.tolist(), columns.tolist(), strict=True))
    if trellis.per_move:
        weights = numbered(keys.tobytes() for keys in transition.reshape(-1, arcs.count).T)
    else:
        weights = np.unique(transition.ravel()[: arcs.count], return_inverse=True)[1]

    def moves_of(own_ends: Ints, far_ends: Ints) -> list[bytes]:
        kinds = weights * len(states) + classes[far_ends]
        by_state = np.split(kinds[np.lexsort([kinds, own_ends])], np.bincount(own_ends, minlength=len(states)).cumsum())
        return [own.tobytes() for own in by_state[:-1]]

    for _ in range(_MOST_ROUNDS):
        exits, entries = moves_of(arcs.sources, arcs.targets), moves_of(arcs.targets, arcs.sources)
        finer = numbered(zip(classes.tolist(), exits, entries, strict=True))
        if finer.max() == classes.max():
            return classes
        classes = finer
    return states
