"""Counts added up over problems, in the arrays that those were built from.

The derivative of a log total by an entry's log is that entry's expected count. So this is the gradient of
Σ scale × log total. A path's log posterior has the gradient: how often the path uses each entry, less its count.
"""

import decimal
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from hmm_verify.exact.arithmetic.table import LOG_ERROR, Table
from hmm_verify.exact.arithmetic.weight import ONE
from hmm_verify.exact.base.arrays import Array, Floats, quiet_floats
from hmm_verify.exact.sums.decimals import Decimals
from hmm_verify.exact.sums.floats import UNIT

from ...base.errors import InputError
from ...model.placement import Placement, Slot, TableForm
from ...model.policy import UNIT_ROUNDOFF
from .solving import Counts, Part, Truth, as_fractions, shown

_Placed = list[tuple[Counts, Placement]]
_CELLS_AT_ONCE = 1 << 16


class Gradients(Truth):
    """Its tables go by the keywords of `assert_gradients`."""

    def placements_of(self, member: Counts) -> dict[str, Placement]:
        return member.tables.placements()

    @cached_property
    def _placements(self) -> dict[str, list[Placement]]:
        each = [self.placements_of(member) for member in self.members]
        return {key: [own[key] for own in each] for key in each[0] if all(key in own for own in each)}

    @cached_property
    def forms(self) -> dict[str, TableForm]:
        own_forms, forms = self.members[0].forms, {}
        for key, (first, *_) in self._placements.items():
            own = own_forms.get(key.removeprefix("log_")) or own_forms[first.table]
            forms[key] = TableForm(self.shapes(key)[0], own.names)
        return forms

    def shapes(self, key: str) -> list[tuple[int, ...]]:
        """Problems that were built one by one may share an array, or each have its own."""
        slots = [placement.slot for placement in self._placements[key]]
        if len({(len(slot.shape), slot.batch_axis) for slot in slots}) > 1:
            raise InputError(f"these problems were not built from one array {key}; check each batch on its own")
        largest = tuple(map(max, zip(*(slot.shape for slot in slots), strict=True)))
        stacked = (len(slots), *largest)
        if slots[0].batch_axis is not None:
            return [largest]
        return [largest, stacked] if all(slot.shape == largest for slot in slots) else [stacked]

    def parts(self, key: str, shape: tuple[int, ...]) -> Iterator[Part]:
        rows: dict[int, _Placed] = {}
        for number, (member, placement) in enumerate(zip(self.members, self._placements[key], strict=True)):
            slot = placement.slot._replace(shape=shape)
            if len(shape) > len(placement.slot.shape):
                slot = Slot(shape, 0, number, slot.within or tuple(map(slice, placement.slot.shape)))
            rows.setdefault(slot.row, []).append((member, replace(placement, slot=slot)))
        for row in range(1 if slot.batch_axis is None else shape[slot.batch_axis]):
            yield from _in_blocks(slot._replace(row=row), rows.get(row, []))

    def tables(self) -> dict[str, Floats]:
        return {name: shown(table) for name, table in self.members[0].floats.items()}


class CountTables(Gradients):
    """Its tables go by their plain names. Those of one problem have its own shapes, even if it is from a batch."""

    @property
    def is_void(self) -> bool:
        return not any(member.possible for member in self.members)

    def placements_of(self, member: Counts) -> dict[str, Placement]:
        given = member.tables.placements() if len(self.members) > 1 else {}
        slots = {placement.table: placement.slot for placement in given.values() if not placement.reads}
        return {name: Placement(name, slots.get(name) or Slot(form.shape)) for name, form in member.forms.items()}


def _in_blocks(slot: Slot, everyone: _Placed) -> Iterator[Part]:
    """A transducer's logits may be gigabytes, so they are taken a few frames at a time. Any other part is whole."""
    if len(everyone) != 1 or not (everyone[0][1].reads and everyone[0][1].logits):
        yield _part(slot, everyone)
        return
    (member, placement), n_frames = everyone[0], slot.part_shape[0]
    length = max(1, _CELLS_AT_ONCE // math.prod(slot.part_shape[1:]))
    for first in range(0, n_frames, length):
        block = placement.of_frames(first, min(first + length, n_frames))
        yield replace(_part(block.slot, [(member, block)]), first_frame=first)


@quiet_floats
def _part(slot: Slot, everyone: _Placed) -> Part:
    values, sizes, is_read = np.zeros(slot.part_shape), np.zeros(slot.part_shape), np.zeros(slot.part_shape, bool)
    for _, placement in everyone:
        placement.mark_read(is_read)
    placed = [(member, placement) for member, placement in everyone if member.counts_anything]
    blur: Any = 0.0
    error = floor = 0.0
    for member, placement in placed:
        softmax, within, width = None, placement.slot.within, slot.shape[-1]
        n_added = len(placed) + (len(placement.reads.cells) if placement.reads else 0)
        own_error = member.error + 4 * (n_added + width) * UNIT
        if placement.logits:
            softmax, log_sums = _softmax(placement.logits.logs)
            own_error += _softmax_error(placement.logits, log_sums)
        for term in _terms(member, placement, member.floats[placement.table], softmax, float):
            values[within] += term
            sizes[within] += np.abs(term, out=term)
        if softmax is not None and not placement.reads and (most := _half_type_error(member, width)):
            blur = blur + np.zeros(slot.part_shape)
            blur[within] += term * np.minimum(np.abs(log_sums), most)
        slope = float(np.abs(placement.reads.factors).max()) if placement.reads else 1
        floor += member.floor * (n_added + width) * slope * abs(float(member.scale))
        error = max(error, own_error)

    def closely(digits: int | None) -> Array | None:
        if digits is None and not all(member.sums.has_one_term and not each.logits for member, each in placed):
            return None
        if digits is not None:
            digits += len(str(math.ceil(sizes.max(initial=0)))) + 1
        found = np.zeros(slot.part_shape, object)
        for member, placement in placed:
            counts = as_fractions(member.precise(digits)[placement.table], digits)
            softmax = _precise_softmax(placement.logits, digits) if placement.logits and digits else None
            found[placement.slot.within] += sum(_terms(member, placement, counts, softmax, Fraction))
        return found

    members = [member for member, _ in placed]
    return Part(values, sizes, error, floor, members, closely, slot.batch_axis, slot.row, is_read, blur)


def _terms(
    member: Counts, placement: Placement, counts: Array, softmax: Array | None, number: Callable[[Fraction], Any]
) -> list[Array]:
    """What one problem adds, in floats or in Fractions. Each term is a new array, and the softmax has the last."""
    scale = number(member.scale)
    if member.uses is None:
        signed = [counts * scale]
    else:
        signed = [counts * -scale, member.uses[placement.table].astype(counts.dtype) * scale]
    terms = [placement.reads.gathered(each) if placement.reads else each for each in signed]
    if softmax is None:
        return terms
    if member.is_fused and member.uses is None:
        return [*terms, softmax * -scale]
    return [*terms, *(softmax * -term.sum(axis=-1, keepdims=True) for term in terms)]


def _softmax(logits: Array) -> tuple[Floats, Floats]:
    """And the log of each row's sum."""
    tops = logits.max(axis=-1, keepdims=True).astype(np.float64)
    tops[tops == -np.inf] = 0  # no path reads such a row
    powers = logits - tops
    sums = np.exp(powers, out=powers).sum(axis=-1, keepdims=True)
    powers /= np.maximum(sums, 1)
    return powers, tops + np.log(sums)


def _softmax_error(table: Table, log_sums: Floats) -> float:
    """In proportion. Unless the floats are the logs themselves, their error grows with their size."""
    size = 0 if table.is_log and table.palette is None else float(np.abs(log_sums).max())
    return 4 * LOG_ERROR * (size + 1000)


def _precise_softmax(logits: Table, digits: int) -> Array:
    numbers = Decimals([logits], 1, 5 * logits.keys.shape[-1], digits)
    with decimal.localcontext(numbers.context):
        weights = logits.mapped(lambda key: numbers.of(logits.weight(key)))
        sums = np.add.reduce(weights, axis=-1, keepdims=True)
        return as_fractions(weights / np.where(sums.astype(bool), sums, np.array(numbers.of(ONE), object)), digits)


def _half_type_error(member: Counts, n_labels: int) -> float:
    """Probabilities whose logs were rounded to a half type miss a sum of 1 by up to this. Solvers do not mend that."""
    units = [UNIT_ROUNDOFF[name] for name in member.problem.float_types & {"float16", "bfloat16"}]
    return float(max(units, default=0)) * (1 + math.log(n_labels))
