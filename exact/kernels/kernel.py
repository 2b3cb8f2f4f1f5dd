"""Which kernel runs the float loops, and how much it is given at a time."""

from types import ModuleType

from ..base.extensions import compiled as compiled
from . import numpy_kernel
from .costs import Costs


def choose() -> ModuleType:
    return compiled("c_kernel", __package__) or numpy_kernel


loops = choose()


def name() -> str:
    return "NumPy" if loops is numpy_kernel else "C"


def block_length(costs: Costs) -> int:
    """How many steps make a small fraction of a second's work, so that progress and Ctrl-C get through."""
    n_moves = len(costs.moves.arc_costs) if len(costs.moves.arc_starts) else costs.n_states**2
    return max(1, min(1 << 16, (1 << 26) // (n_moves + costs.n_states)))
