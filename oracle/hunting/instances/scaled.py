"""A problem or a batch whose gradients are asked for."""

from dataclasses import dataclass, replace

import numpy as np

from ..case import Case
from ..dice import Dice
from ..space import Space
from .instance import Complexity, Instance, Pass

_USUAL_SCALES = 1.0, -1.0, -1.0, 0.5, -2.0, 3.0
_N_SCALES = 7


@dataclass(frozen=True)
class Scaled(Instance):
    inner: Instance
    scales: tuple[float, ...]  # the rows take them in turn

    @classmethod
    def around(cls, inner: Instance, space: Space, dice: Dice) -> "Scaled":
        """Some are as far from 1 as in training with mixed precision, which shows a gradient that is clipped."""
        has_room = space.float_type != "float16"
        factor = 2.0 ** dice.pick([-16, -8, 8, 16]) if has_room and dice.below(4) == 0 else 1
        others = [dice.pick([*_USUAL_SCALES, 0.0]) for _ in range(_N_SCALES - 1)]
        return cls(inner, tuple(factor * scale for scale in [dice.pick(_USUAL_SCALES), *others]))

    @property
    def complexity(self) -> Complexity:
        inner = self.inner.complexity
        return inner._replace(detail=(*inner.detail, sum(scale != 1 for scale in self.scales)))

    def is_valid(self, space: Space) -> bool:
        return self.inner.is_valid(space)

    def passes(self, space: Space) -> list[Pass]:
        one_scale = (Scaled(self.inner, (scale,)) for scale in dict.fromkeys([1.0, *self.scales]))
        return [one_scale, *((Scaled(inner, self.scales) for inner in each) for each in self.inner.passes(space))]

    def as_case(self, space: Space) -> Case:
        case = self.inner.as_case(space)
        if case.mask is None:
            return replace(case, scales=self.scales[0])
        return replace(case, scales=space.rounded(np.resize(self.scales, len(case.mask))))
