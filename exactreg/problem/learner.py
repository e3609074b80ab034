"""The protocol that every learner follows."""

from __future__ import annotations

from abc import ABC, abstractmethod
from numbers import Integral
from typing import Any

import numpy as np

from exactreg.errors import InvalidInput, brief
from exactreg.problem.cells import Cell


class Learner(ABC):
    """An immutable prediction rule: `predict` does not change it, and `after` returns the next learner."""

    @abstractmethod
    def predict(self, context: Any) -> Cell:
        """The probability of label 1 or, with more than two labels, a tuple with the probability of each."""

    @abstractmethod
    def after(self, context: Any, label: int) -> Learner:
        """The learner that has also seen this round."""


def read_label(label: Any, labels: int) -> int:
    if not isinstance(label, Integral | np.bool_) or not 0 <= int(label) < labels:
        raise InvalidInput(f"{brief(label)} is no label: the labels are the whole numbers from 0 to {labels - 1}")
    return int(label)
