"""Picks the algorithms for a lattice."""

from hmm_verify.exact.lattice.trellis import Trellis

from ...model.checked import Lattice
from .interface import Algorithms
from .on_trellis import OnTrellis


def algorithms_on(lattice: Lattice) -> Algorithms:
    if isinstance(lattice, Trellis):
        return OnTrellis(lattice)
    from .on_graph import OnGraph  # slow to import

    return OnGraph(lattice)
