"""What the edges of a graph spell. Inside, each label is known by its *code*, a number from 0."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Union

from hmm_verify.exact.base.arrays import Ints

from ..base.numerals import whole_number

UNKNOWN = -2  # the code of a label that a graph lacks

Label = Union[str, int, tuple["Label", ...]]  # noqa: UP007


def label_key(label: Any) -> Any:
    """Equal for the same label however it is written: as 1 or "1", and as a list or a tuple."""
    return tuple(map(label_key, label)) if isinstance(label, list | tuple) else str(label)


@dataclass(frozen=True, eq=False)
class CodedLabels:
    """Labels, or the names of nodes, by code. A builder's are worked out only when they are asked for."""

    size: int
    of_code: Callable[[int], Label]
    guess_code: Callable[[Any], int] | None = None  # from a `label_key`, where that is quicker than listing them all

    @classmethod
    def listed(cls, labels: Sequence[Label]) -> CodedLabels:
        return cls(len(labels), labels.__getitem__)

    @classmethod
    def numbers(cls, size: int) -> CodedLabels:
        return cls(size, int, int)

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, code: int) -> Label:
        return self.of_code(int(code))

    def __iter__(self) -> Iterator[Label]:
        return map(self.of_code, range(self.size))

    def code_of(self, label: Any) -> int | None:
        """None if it is not one of these."""
        key = label_key(label)
        if self.guess_code is None:
            return self._codes.get(key)
        with contextlib.suppress(TypeError, ValueError, IndexError):
            code = self.guess_code(key)
            if 0 <= code < self.size and label_key(self[code]) == key:
                return code
        return None

    @cached_property
    def _codes(self) -> dict[Any, int]:
        return {label_key(label): code for code, label in enumerate(self)}


class Spelling(NamedTuple):
    noun: str  # what one label is: label, node, cell, piece, segment or state
    codes: Ints  # for each edge, or SILENT
    values: CodedLabels
    first: int | None = None  # the code that every answer begins with: the source's, where answers are nodes


def shifted(label: Label, by: int) -> Label:
    """With this added to each whole number in it, for counting from another base."""
    if not by:
        return label
    if isinstance(label, tuple):
        return tuple(shifted(part, by) for part in label)
    number = label if isinstance(label, int) else whole_number(label)
    return label if number is None else number + by
