"""A mask such as -1e30 that every path pays, made mild enough for floats. See "Masks" in docs/sums-proof.md."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..arithmetic.numerals import Numerals
from ..arithmetic.table import Table
from ..base.arrays import Flags, quiet_floats
from ..lattice.trellis import Trellis
from .floats import Enclosure

_MARGIN = 2000  # nats: the paths that pay one mask more than they must still weigh nothing that a float could show


class Softened(NamedTuple):
    trellis: Trellis
    mask: Fraction  # the log that was replaced
    stand_in: int  # and the log that replaces it

    def restored(self, log: Enclosure) -> Enclosure:
        """The true log total, from that of `trellis`."""
        n_paid = round(log.middle / self.stand_in)
        return Enclosure(log.middle + n_paid * (self.mask - self.stand_in), log.radius + Fraction(1, 10**100))


@quiet_floats
def softened(trellis: Trellis) -> Softened | None:
    """None unless the lowest finite log is far below all the others."""
    tables = dict(zip(("start", "transition", "likelihood", "end"), trellis.tables, strict=True))
    lowest = min(table.logs.min(initial=0, where=table.logs > -np.inf) for table in tables.values())
    masked = {name: (table.logs == lowest) & table.is_log for name, table in tables.items()}
    largest = max(
        float(np.abs(table.logs).max(initial=0, where=~masked[name] & (table.logs > -np.inf)))
        for name, table in tables.items()
    )
    reach = (2 * trellis.n_steps + 1) * (largest + math.log(trellis.n_states) + 1)
    if not 8 * (reach + _MARGIN) < -lowest or reach > 2.0**50:
        return None
    masks = {table.entry(key) for name, table in tables.items() for key in np.unique(table.keys[masked[name]]).tolist()}
    mask, stand_in = masks.pop(), -math.ceil(4 * reach + _MARGIN)
    if masks or mask is None:  # different logs may round to one float
        return None
    changed = {name: _with(table, masked[name], stand_in) for name, table in tables.items() if masked[name].any()}
    return Softened(replace(trellis, **changed), mask, stand_in)  # type: ignore[arg-type]


def _with(table: Table, places: Flags, log: int) -> Table:
    palette = table.palette
    if palette is None:
        return table.rearranged(np.where(places, float(log), table.keys))
    longer = palette.followed_by([Fraction(log)]) if isinstance(palette, Numerals) else (*palette, Fraction(log))
    return Table(np.where(places, len(palette), table.keys), True, longer)
