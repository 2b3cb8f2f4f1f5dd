"""The states that several tables share, and the order that they are put in."""

import re

from ...base.errors import InputError
from ...base.wording import counted, listed, quoted, suggestion
from ...model.frames import Labels, are_positions
from ..cells import count_up
from .grid import are_automatic, in_number_order, positions_of


class States:
    """Learns from each table in turn. Labels such as V1, V2 say no more than no labels do, unless they are names."""

    def __init__(self) -> None:
        self.count: int | None = None
        self.names: Labels = ()
        self._axes: list[tuple[str, Labels | None]] = []  # each with its file
        self.titles: list[tuple[str, str]] = []  # likewise, the lines above the tables

    def begin_with(self, file: str, names: Labels | None, count: int) -> None:
        """The states of a problem that tables are added to."""
        self.names, self.count = names or (), count
        self._axes.append((file, names))

    def check(self, labels: Labels | None, size: int, what: str) -> None:
        """Raises unless an axis, whose entries are called `what`, can run over the states."""
        if labels and self.names and not are_automatic(labels):
            known, given = set(self.names), set(labels)
            for label in labels:
                if label not in known:
                    hint = suggestion(label, self.names) or f", which are {listed(self.names)}"
                    raise InputError(f"the {what} {quoted(label)} is not among the states{hint}")
            for name in self.names:
                if name not in given:
                    raise InputError(f"there is no {what} for the state {quoted(name)}")
        if self.count not in (None, size):
            raise InputError(f"expected a {what} for each of the {self.count:,} states, found {counted(size, what)}")

    def are_named_by(self, labels: Labels | None) -> bool:
        return bool(labels and self.names and set(labels) == set(self.names))

    def learn(self, file: str, labels: Labels | None, size: int) -> None:
        self.count = size
        self._axes.append((file, labels))
        if labels and not self.names and not are_automatic(labels):
            self.names = in_number_order(labels)

    def order_of(self, labels: Labels | None) -> list[int]:
        """Where each state is along an axis."""
        if labels and self.are_named_by(labels):
            return positions_of(self.names, labels)
        return list(range(self.count or 0))

    def settled(self) -> Labels | None:
        """The names, once every table is in. A table without them is in their order, so there must be only one."""
        orders = {labels: file for file, labels in self._axes if self.are_named_by(labels)}
        orders.setdefault(self.names, "by number")
        bare = [file for file, labels in self._axes if not self.are_named_by(labels)]
        if bare and len(orders) > 1:
            one, other = (f"{listed(labels or ())} ({file})" for labels, file in list(orders.items())[:2])
            raise InputError(f"{bare[0]} does not name the states, whose order may be {one} or {other}; label it")
        for file, title in self.titles:
            words = tuple(re.findall(r"[^\s,;#%]+", title))
            if words != self.names and self.are_named_by(words):
                advice = "if it is a header, separate its names as the numbers are; else remove it"
                raise InputError(f"{file}: the title {quoted(title)} has the states in another order; {advice}")
        return None if are_positions(self.labels) else self.labels

    @property
    def labels(self) -> Labels:
        """The names; or else labels such as 1, 2 or X1, X2, if a move has them at both ends."""
        if self.names:
            return self.names
        first = [labels for _, labels in self._axes[:2]]
        if len(first) == 2 and first[0] and first[0] == first[1]:
            return first[0]
        return next((labels for labels in first if labels and count_up(labels)), ())
