"""Fixed-point values for a rule of a round that is written in Python."""

from collections.abc import Callable, Sequence
from operator import mul

import numpy as np
from flint import fmpq

from exactreg.engine.arithmetic.fixed_point import FixedPoint, Units
from exactreg.engine.arithmetic.limbs import join
from exactreg.engine.graphs.layers import Block


class Uncompiled(FixedPoint):
    def __init__(self, rule: Callable[[Sequence[fmpq]], fmpq], units: Units, horizon: int, bits: int) -> None:
        super().__init__(units, horizon, None, bits, 0)
        self._rule, self._units = rule, units

    def edge_cost(self, width: int) -> float:
        return 5000 * self._labels * width  # so that a sweep with very many digits still meets its checkpoints

    def back_up(self, after: np.ndarray, block: Block, out: np.ndarray) -> None:
        def following(target: int, shift: list[int]) -> fmpq:
            loss = fmpq(sum(map(mul, shift, self._units.basis)), self._units.scale)
            return fmpq(join(after[target].tolist()[::-1]), self._unit) - loss

        def value(move: int) -> fmpq:
            return self._rule(list(map(following, block.targets[move].tolist(), block.shifts[move].tolist())))

        out[:] = self._rows([max(map(value, range(*block.offsets[i : i + 2]))) for i in range(len(out))])
