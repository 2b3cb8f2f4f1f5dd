"""Sizes past which input is refused. All are far above real use, and docs/reference/limits.md lists them."""

from typing import NamedTuple

from .errors import InputError


class Limit(NamedTuple):
    what: str
    most: int

    def check(self, size: int) -> None:
        if size > self.most:
            found = f"{size:,}" if size < 10**18 else "this"
            raise InputError(f"{found} is over the limit of {self.most:,} {self.what}")


FILE_BYTES = Limit("bytes in a file", 512 << 20)
DIGITS = Limit("digits in a number", 50_000)
EXPONENT = Limit("for the size of a decimal exponent", 20_000)
BINARY_EXPONENT = Limit("for the size of a binary exponent", 66_000)
NESTING = Limit("levels of nesting", 32)
STATES = Limit("states with a full table of transitions", 10_000)
SPARSE_STATES = Limit("states", 1_000_000)
ARCS = Limit("arcs", 100_000_000)
EDGES = Limit("edges in a graph", 200_000_000)
NODES = Limit("nodes in a graph", 200_000_000)
STEPS = Limit("steps", 200_000_000)
CELLS = Limit("steps × states", 20_000_000_000)
WORK = Limit("steps × moves", 2_000_000_000_000)
PAIR_POSTERIORS = Limit("pair posteriors; the task counts adds them up over the steps", 250_000_000)
LISTED_STEPS = Limit("paths × steps in a list of the best paths", 20_000_000)
LISTED_PATHS = Limit("paths in a list of the best", 100_000)
FILLED_CELLS = Limit("steps × states in a Viterbi, forward or backward table", 1_000_000)
FILLED_MOVES = Limit("steps × moves for a Viterbi, forward or backward table", 100_000_000)
SHOWN_CELLS = Limit("steps × states that explain --all shows; --step shows any part", 100_000)
SHOWN_EDGES = Limit("edges that explain --all shows; --step shows any part", 10_000)
LAYOUT = Limit("characters in a layout", 1000)
SYMBOLS = Limit("symbols in a layout's M<=", 1_000_000)
CASES = Limit("cases in a layout's cases<=", 1_000_000_000)
NPZ_BYTES = Limit("unpacked bytes in an npz file", 512 << 20)
MAT_BYTES = Limit("unpacked bytes in a MAT-file", 256 << 20)
TABLE_CELLS = Limit("cells in a table file", 25_000_000)
SEQUENCES = Limit("sequences in a file of observations", 1_000_000)


def check_lattice(n_steps: int, n_states: int, n_moves: int) -> None:
    """Memory grows as states × √steps, and time as steps × the moves between two of them."""
    SPARSE_STATES.check(n_states)
    CELLS.check(n_steps * n_states)
    STEPS.check(n_steps)
    WORK.check(n_steps * n_moves)


def check_graph(n_nodes: int, n_edges: int) -> None:
    """Time and memory follow these two."""
    EDGES.check(n_edges)
    NODES.check(n_nodes)
