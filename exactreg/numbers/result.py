"""What every computation returns."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from exactreg.numbers.value import Value


def _value_of(operand: object) -> object:
    return operand.value if isinstance(operand, Result) else operand


def _on_value(operation: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: operation(*map(_value_of, operands))


def _on_either_side(operation: Callable[[Any, Any], Any]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return _on_value(operation), _on_value(lambda right, left: operation(left, right))


def _as_json(thing: object) -> object:
    """Numbers, texts and lists of them; None for anything else."""
    from exactreg.numbers.value import Value  # which imports this module

    if isinstance(thing, Value | Fraction):
        return Value(thing).to_json()
    if isinstance(thing, tuple | list):
        parts = list(map(_as_json, thing))
        return parts if parts and None not in parts else None
    return thing if isinstance(thing, int | str) else None


class Result:
    """A frozen result. Its `value` is an int or a Value; each function says what its `witness` is.

    A result compares, hashes, converts, does arithmetic and formats as its value.

    >>> d = xr.littlestone_dimension(xr.classes.thresholds(3))
    >>> d == 2, d + 1, f"{d:03d}"
    (True, 3, '002')
    """

    value: Any
    __array_priority__ = _op_priority = 100  # numpy and sympy leave mixed arithmetic to this class

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # A dataclass would compare and hash by its fields, unless it finds these in its own namespace.
        for name in ("__eq__", "__hash__"):
            if name not in vars(cls):
                setattr(cls, name, getattr(cls, name))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(value={self.value})"

    def _repr_latex_(self) -> str:
        return self.value._repr_latex_() if hasattr(self.value, "_repr_latex_") else f"${self.value}$"

    def _latex(self, printer: Any) -> str:
        """For sympy.latex."""
        return printer._print(self.value)

    @property
    def bits(self) -> Value:
        """A value in nats, as bits."""
        from exactreg.numbers.value import Value

        return Value(self.value).bits

    def to_json(self) -> dict[str, Any]:
        """As plain data: the value as `Value.to_json` gives it, and each field that is numbers or text.

        >>> xr.minimax_regret(xr.classes.experts(2), 3, loss="absolute").to_json()
        {'exact': '3/4', 'decimal': '0.75', 'horizon': 3, ...}
        """
        from exactreg.numbers.value import Value

        if getattr(self.value, "free_symbols", None):
            from exactreg.numbers.typesetting import plain

            number = {"exact": plain(self.value), "decimal": None}
        else:
            number = Value(self.value).to_json()
        names: list[str] = [field.name for field in fields(self)] if is_dataclass(self) else []
        others = {name: _as_json(getattr(self, name)) for name in names if name != "value" and name[0] != "_"}
        return number | {name: part for name, part in others.items() if part is not None and name not in number}

    def _sympy_(self) -> Any:
        import sympy

        return sympy.sympify(self.value, strict=True)

    __eq__, __ne__, __hash__ = _on_value(operator.eq), _on_value(operator.ne), _on_value(hash)
    __lt__, __le__ = _on_value(operator.lt), _on_value(operator.le)
    __gt__, __ge__ = _on_value(operator.gt), _on_value(operator.ge)

    __bool__, __int__, __float__ = _on_value(bool), _on_value(int), _on_value(float)
    __index__ = _on_value(operator.index)
    __round__, __floor__, __ceil__ = _on_value(round), _on_value(math.floor), _on_value(math.ceil)
    __str__, __format__ = _on_value(str), _on_value(format)

    __neg__, __pos__, __abs__ = _on_value(operator.neg), _on_value(operator.pos), _on_value(abs)
    __add__, __radd__ = _on_either_side(operator.add)
    __sub__, __rsub__ = _on_either_side(operator.sub)
    __mul__, __rmul__ = _on_either_side(operator.mul)
    __truediv__, __rtruediv__ = _on_either_side(operator.truediv)
    __floordiv__, __rfloordiv__ = _on_either_side(operator.floordiv)
    __mod__, __rmod__ = _on_either_side(operator.mod)
    __pow__, __rpow__ = _on_either_side(operator.pow)
