"""A categorical HMM in decimal numbers: what is generated and shrunk, and what every text format can write."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

Row = tuple[int, ...]
Matrix = tuple[Row, ...]


@dataclass(frozen=True)
class DecimalModel:
    """Each weight is an integer over 10^digits. A format with a start of its own ignores `start`."""

    digits: int
    start: Row
    transition: Matrix
    emission: Matrix
    observations: Row
    end: Row | None = None

    @property
    def scale(self) -> int:
        scale: int = 10**self.digits
        return scale

    @property
    def n_states(self) -> int:
        return len(self.start)

    @property
    def n_symbols(self) -> int:
        return len(self.emission[0])

    @property
    def n_steps(self) -> int:
        return len(self.observations)

    @property
    def rows(self) -> Matrix:
        """The start, then the rows of transition and of emission."""
        return self.start, *self.transition, *self.emission

    @property
    def tables(self) -> dict[str, Row | Matrix]:
        """Those that it has, by keyword."""
        tables = {"start": self.start, "transition": self.transition, "emission": self.emission, "end": self.end}
        return {name: table for name, table in tables.items() if table}

    def with_rows(self, rows: Iterable[Row]) -> "DecimalModel":
        start, *others = rows
        transition, emission = tuple(others[: self.n_states]), tuple(others[self.n_states :])
        return replace(self, start=start, transition=transition, emission=emission)

    def numerals(self, row: Row) -> list[str]:
        """As decimals, with no trailing zeros."""
        scale = self.scale
        return [f"{weight // scale}.{weight % scale:0{self.digits}}".rstrip("0").rstrip(".") for weight in row]
