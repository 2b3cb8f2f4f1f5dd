"""Names of states and symbols."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from ...base.errors import EntryError, Where
from ...base.numerals import JsonNumber, whole_number
from ...base.wording import counted, described, printable, quoted, suggestion
from ..frames import Labels, are_positions
from ..tables import is_sparse, plain_array


@dataclass(frozen=True)
class Names:
    kind: str  # "state" or "symbol"
    names: tuple[str, ...] | None
    declared: bool = False  # listed by the user, not taken from a table's keys
    numeric: bool = False  # listed as numbers, so that a number may be a name
    from_labels: bool = False  # taken from a frame or series
    is_union: bool = False  # gathered from rows that each list only their own, so that their order means nothing

    @classmethod
    def of(cls, kind: str, listed: Any, keyed: Any) -> "Names":
        """The names in `listed`, or else the keys of `keyed` if it is a mapping."""
        where = (kind + "s",)
        if listed is None and not is_keyed(keyed):
            return _nameless(kind)
        items = list(keyed) if listed is None else plain_array(listed)
        items = items.tolist() if isinstance(items, np.ndarray) else items
        if not isinstance(items, list | tuple):
            raise EntryError(where, f"expected a list of names, found {described(listed)}")
        names = tuple(read_name(item, (*where, index)) for index, item in enumerate(items))
        seen = set()
        for index, name in enumerate(names):
            # Names are written through `printable` and read back without outer spaces, and must differ even so.
            if printable(name).strip() in seen:
                raise EntryError((*where, index), f"the name {quoted(name)} is repeated")
            seen.add(printable(name).strip())
        return cls(kind, names, listed is not None, all(map(is_number, items)))

    @classmethod
    def of_rows(cls, kind: str, listed: Any, table: Any) -> "Names":
        """The names in `listed`, or else every key of the table's rows if those are mappings."""
        rows = list(table.values()) if is_keyed(table) else table
        if listed is not None or not isinstance(rows, list | tuple) or not rows or not is_keyed(rows[0]):
            return cls.of(kind, listed, None)
        keyed = [row for row in rows if is_keyed(row)]
        union = {key: None for row in keyed for key in row}
        # 1 and "1" are one name.
        union = dict.fromkeys({str(key): key for key in union}.values())
        is_union = any(len(row) < len(union) for row in keyed)
        if is_union and len(keyed) < len(rows):
            return cls.of(kind, None, rows[0])
        return replace(cls.of(kind, None, union), is_union=is_union)

    def or_labels(self, labelled: Sequence[Labels]) -> "Names":
        """These names, or if there are none, those on the first labelled axis."""
        if self.names is not None or not labelled:
            return self
        first = labelled[0]
        if are_positions(first):  # these fit any names, so look for real ones
            first = next((labels for labels in labelled if set(labels) != set(first)), first)
        return Names(self.kind, Names.of(self.kind, first, None).names, from_labels=True)

    @cached_property
    def has_numerals(self) -> bool:
        return any(whole_number(name) is not None for name in self.names or ())

    @property
    def shown(self) -> tuple[str, ...] | None:
        """Labels that are numbers only line the tables up. As names, they would change what a path's numbers mean."""
        return None if self.from_labels and self.has_numerals else self.names

    @cached_property
    def indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names or ())}

    def check_count(self, size: int) -> None:
        if self.names is not None and len(self.names) != size:
            reason = f"{counted(len(self.names), 'name')}, but the tables have {counted(size, self.kind)}"
            raise EntryError((self.kind + "s",), reason)

    def unknown(self, name: str) -> str:
        return f"unknown {self.kind} {quoted(name)}{suggestion(name, self.indices)}"


@cache
def _nameless(kind: str) -> Names:
    return Names(kind, None)


def is_keyed(value: Any) -> bool:
    return isinstance(value, Mapping) and not is_sparse(value)  # SciPy's DOK matrix is a dict


def is_number(item: Any) -> bool:
    return isinstance(item, JsonNumber) or not isinstance(item, str)


def read_name(item: Any, where: Where) -> str:
    if isinstance(item, numbers.Integral) and not isinstance(item, bool):
        return described(int(item))
    if not isinstance(item, str) or not item:
        raise EntryError(where, f"expected a name, found {described(item)}")
    return str(item)
