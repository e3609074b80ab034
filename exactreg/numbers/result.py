"""What every computation returns."""

from typing import Any


class Result:
    """A frozen result. Its `value` is an int or a Value; each function says what its `witness` is."""

    value: Any

    def __repr__(self) -> str:
        return f"{type(self).__name__}(value={self.value})"

    def _repr_latex_(self) -> str:
        return self.value._repr_latex_() if hasattr(self.value, "_repr_latex_") else f"${self.value}$"
