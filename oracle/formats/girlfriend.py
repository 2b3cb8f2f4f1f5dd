"""Girl Friend II (HDU 2834): whole percents, and everything counted from 1."""

from .laid_out import LaidOut
from .layout import parse_layout

# The contest passes any path "close enough" and gives no figure.
LAYOUT = (
    "K M start transition emission T observations; base=1 percent tolerance=1e-6 normalized possible K<=50 M<=50 T<=50"
)


class Girlfriend(LaidOut):
    between_written_cases = "\n"

    def __init__(self) -> None:
        super().__init__(parse_layout(LAYOUT), "girlfriend")

    def looks_like(self, first: list[str], second: list[str]) -> bool:
        return len(first) == 2
