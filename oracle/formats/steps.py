"""What a column beside the data shows about the order of the steps. Only its cells count, and never its heading."""

import itertools
from collections.abc import Sequence

from .cells import are_integers


def count_steps(cells: Sequence[str]) -> bool:
    """Whether they are whole numbers that rise by one. Such a column can be dropped without a word."""
    return are_integers(cells) and not first_jump(cells)


def first_jump(cells: Sequence[str]) -> str:
    """A remark on where whole numbers first restart, run backwards or leave a gap."""
    pairs = itertools.pairwise(map(int, cells) if are_integers(cells) else ())
    return next((f" (where {after} follows {before})" for before, after in pairs if after != before + 1), "")
