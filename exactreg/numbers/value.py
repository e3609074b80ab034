"""A real number that is known exactly or by a proved enclosure."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeVar

from flint import arb, ctx, fmpq, fmpz

from exactreg.errors import InvalidInput, Undecided, Undefined, brief
from exactreg.numbers import printing, settling
from exactreg.numbers.hashes import hash_of
from exactreg.numbers.operations import LONG_BITS, ON_BALLS, size_step
from exactreg.numbers.precision import (
    DEFAULT_DIGITS,
    MAX_EXACT_BITS,
    ends,
    read_digits,
    working_precision,
)
from exactreg.numbers.reading import NumberLike, as_fmpq, as_fraction, looks_like_number, read_number, rounding_margin
from exactreg.numbers.result import Result
from exactreg.numbers.settling import QUICK_BITS

if TYPE_CHECKING:
    from mpmath import mpf

# Neither library has types that a checker can use.
SympyNumber = Any
FlintRational = Any
_Outcome = TypeVar("_Outcome")

_WHOLE_OR_FRACTION = re.compile(r"-?[0-9]+(/[1-9][0-9]*)?")  # which may be longer than a decimal may
_MOST_PARTS = 32


def _operand(number: Any) -> Value:
    """In arithmetic a long float, such as math.log(2), stands for some number close to it."""
    if type(number) not in (Value, int, Fraction) and (margin := rounding_margin(number)):
        return Value.between(read_number(number) - margin, read_number(number) + margin)
    return Value(number)


def _binary(
    method: Callable[[Value, Value], _Outcome], read: Callable[[object], Value] = _operand
) -> Callable[[Value, object], _Outcome]:
    def coerced(self: Value, other: object) -> Any:
        if not isinstance(other, Value):
            if isinstance(other, str):
                return NotImplemented
            try:
                other = read(other)
            except InvalidInput:
                return NotImplemented
        return method(self, other)

    return coerced


def _relation(method: Callable[[Value, Value], bool]) -> Callable[[Value, object], bool]:
    return _binary(method, lambda number: Value(number))


class Value:
    """A real number: exact, or enclosed between proved bounds. Comparisons are proved, or raise `Undecided`.

    Parameters
    ----------
    number : number or str, default 0
        An int, a Fraction, a float, a sympy number, a result, or text such as "1/3" or "log(2)".

    Raises
    ------
    InvalidInput
        If it is not a real number.

    Examples
    --------
    >>> v = xr.Value("49/25").log()
    >>> v.exact, v.decimal(10)
    (log(49/25), '0.6729444732')
    >>> v == 2 * xr.Value("7/5").log() == xr.Value(v.text())
    True
    """

    __slots__ = ("_arguments", "_cached", "_is_exact", "_leaves", "_operation", "_size")
    __array_priority__ = _op_priority = 100  # numpy and sympy leave mixed arithmetic to this class

    # The operation is "rational", "between", a key of ON_BALLS, or a function that returns a ball.
    _operation: Any
    _arguments: tuple[Any, ...]
    _is_exact: bool
    _size: int
    _leaves: int
    _cached: tuple[int, arb] | None

    def __new__(cls, number: Any = 0) -> Value:
        if isinstance(number, Value):
            return number
        if isinstance(number, (int, fmpq, fmpz)):
            return _node("rational", fmpq(number))
        if type(number) is Fraction:
            return _node("rational", as_fmpq(number))
        if isinstance(number, float) and number == math.inf:
            return INFINITY
        if isinstance(number, Result):
            return Value(number.value)
        if hasattr(number, "free_symbols"):
            from exactreg.numbers.exact_forms import value_of

            return value_of(number)
        if isinstance(number, str) and (_WHOLE_OR_FRACTION.fullmatch(number) or not looks_like_number(number)):
            from exactreg.numbers.exact_text import read_exact_form

            return read_exact_form(number)
        return _node("rational", as_fmpq(read_number(number)))

    @staticmethod
    def between(low: NumberLike, high: NumberLike) -> Value:
        """The number that is only known to lie between two rationals.

        Parameters
        ----------
        low : number
            The lower end.
        high : number
            The upper end.

        Returns
        -------
        Value

        Raises
        ------
        InvalidInput
            If an end is not rational, or the lower end is above the upper end.

        Examples
        --------
        >>> xr.Value.between(1, 2) < 3
        True
        """
        first, last = Value(low).fmpq, Value(high).fmpq
        if first is None or last is None:
            raise InvalidInput(f"the ends of an enclosure must be rational, unlike {brief((low, high))}")
        if first > last:
            raise InvalidInput("the lower end of an enclosure is above its upper end")
        return Value(first) if first == last else _node("between", first, last)

    @staticmethod
    def within(ball: arb) -> Value:
        """The number that is only known to lie in a ball.

        Parameters
        ----------
        ball : flint.arb
            A midpoint with a radius.

        Returns
        -------
        Value

        Examples
        --------
        >>> xr.Value.within(xr.Value(2).sqrt().ball(64)).decimal(5)
        '1.4142'
        """
        return Value.between(*ends(ball))

    @staticmethod
    def computed(function: Callable[..., arb] | str, *arguments: object) -> Value:
        """A number that a function encloses ever better as flint's precision rises.

        Parameters
        ----------
        function : callable or str
            A module-level function that returns a flint ball, or the name of a built-in operation.
        *arguments : object
            What the function is given.

        Returns
        -------
        Value

        Examples
        --------
        >>> xr.Value.computed("atan", xr.Value(1)).exact
        pi/4
        """
        return _node(function, *arguments)

    @staticmethod
    def sum(terms: Iterable[object]) -> Value:
        """The sum of many numbers.

        Parameters
        ----------
        terms : iterable of numbers
            The numbers to add.

        Returns
        -------
        Value

        Examples
        --------
        >>> xr.Value.sum([1, xr.Value("1/2")])
        Value(3/2)
        """
        constant, others = fmpq(), []
        for term in map(_operand, terms):
            for part in term._arguments if term._operation == "Add" else (term,):
                if part.is_infinite:
                    return INFINITY
                if (rational := part.fmpq) is None:
                    others.append(part)
                else:
                    constant += rational
        if constant or not others:
            others.append(Value(constant))
        return others[0] if len(others) == 1 else _node("Add", *others)

    def __reduce__(self) -> tuple[Any, ...]:
        return _node, (self._operation, *self._arguments)

    # What is known

    @property
    def fmpq(self) -> FlintRational:
        """The value as flint's rational, if it is known to be one, or else None."""
        return self._arguments[0] if self._operation == "rational" else None

    @property
    def rational(self) -> Fraction | None:
        """The value as a Fraction, if it is known to be one."""
        return None if self.fmpq is None else as_fraction(self.fmpq)

    @property
    def is_exact(self) -> bool:
        """Whether an exact form is known, and not only an enclosure."""
        return self._is_exact

    @property
    def is_infinite(self) -> bool:
        """Whether the value is plus infinity."""
        return bool(self._operation == "oo")

    @property
    def exact(self) -> SympyNumber:
        """A sympy number, or None if only an enclosure is known."""
        if not self._is_exact:
            return None
        from exactreg.numbers.exact_forms import exact_form  # which loads sympy

        return exact_form(self)

    @property
    def height_bits(self) -> int:
        """The bits of the longest numerator or denominator from which the value is built."""
        return self._size

    @property
    def parts(self) -> tuple[Any, tuple[Any, ...]]:
        """The last operation that made the value, and its operands."""
        return self._operation, self._arguments

    def ball(self, bits: int) -> arb:
        """A flint ball that holds the value.

        Parameters
        ----------
        bits : int
            The precision with which it is computed.

        Returns
        -------
        flint.arb

        Examples
        --------
        >>> 1 < xr.Value(2).sqrt().ball(64) < 2
        True
        """
        if (cached := self._cached) is not None and cached[0] >= bits:
            return cached[1]
        with working_precision(bits):
            return self._ball(bits)

    def _ball(self, bits: int) -> arb:
        if self._cached is None or self._cached[0] < bits:
            self._cached = bits, self._enclose(bits)
        return self._cached[1]

    def _enclose(self, bits: int) -> arb:
        operation, arguments = self._operation, self._arguments
        if operation == "rational":
            return arb(arguments[0])
        if operation == "between":
            return arb(arguments[0]).union(arb(arguments[1]))
        if callable(operation):
            size_step(operation, bits)
            return operation(*arguments)
        balls = [argument._ball(bits) for argument in arguments]
        if bits > LONG_BITS:
            last = arguments[-1].fmpq if arguments else None
            if operation == "gamma" and last is not None and last.height_bits() < 20:
                size_step("rational gamma", bits)
                return arb.gamma_fmpq(last)
            size_step("root" if operation == "Pow" and last is not None and last.q <= 2 else operation, bits)
        return ON_BALLS[operation](*balls)

    def enclosure(self, digits: int = DEFAULT_DIGITS) -> tuple[Fraction, Fraction]:
        """Fractions (low, high) around the value, closer than a relative 10^-digits.

        Parameters
        ----------
        digits : int, default 15
            The number of significant digits.

        Returns
        -------
        low, high : Fraction

        Raises
        ------
        Undecided
            If too little is known of the value.

        Examples
        --------
        >>> low, high = xr.Value(2).sqrt().enclosure(5)
        >>> low**2 < 2 < high**2
        True
        """
        low, high = settling.narrow_ends(self, read_digits(digits))
        return as_fraction(low), as_fraction(high)

    def bounds(self, digits: int = DEFAULT_DIGITS) -> tuple[Fraction, Fraction]:
        """Like `enclosure`, but as wide as it has to be.

        Parameters
        ----------
        digits : int, default 15
            The number of significant digits.

        Returns
        -------
        low, high : Fraction

        Examples
        --------
        >>> xr.Value.between(1, 2).bounds()
        (Fraction(1, 1), Fraction(2, 1))
        """
        low, high = settling.known_ends(self, read_digits(digits))
        return as_fraction(low), as_fraction(high)

    def rounded(
        self, digits: int = DEFAULT_DIGITS, rounding: printing.Rounding = "nearest", *, places: int | None = None
    ) -> Decimal:
        """The value correctly rounded to so many significant digits, or to so many decimal places.

        Parameters
        ----------
        digits : int, default 15
            The number of significant digits.
        rounding : {"nearest", "down", "up"}, default "nearest"
            The direction.
        places : int, optional
            A number of decimal places, to use instead of `digits`.

        Returns
        -------
        Decimal

        Raises
        ------
        Undecided
            If too little is known of the value.

        Examples
        --------
        >>> xr.Value("2/3").rounded(3, "down")
        Decimal('0.666')
        """
        if rounding not in ("nearest", "down", "up"):
            raise InvalidInput(f'rounding must be "nearest", "down" or "up", not {brief(rounding)}')
        return settling.rounded(self, read_digits(digits), rounding, _read_places(places))

    def outwards(self, digits: int = DEFAULT_DIGITS, *, places: int | None = None) -> tuple[Decimal, Decimal]:
        """Decimals at or below and at or above the value, however little is known of it.

        Parameters
        ----------
        digits : int, default 15
            The number of significant digits.
        places : int, optional
            A number of decimal places, to use instead of `digits`.

        Returns
        -------
        low, high : Decimal

        Examples
        --------
        >>> xr.Value("2/3").outwards(3)
        (Decimal('0.666'), Decimal('0.667'))
        """
        low, high = map(Value, settling.known_ends(self, read_digits(digits) + max(_read_places(places) or 0, 0) + 8))
        return low.rounded(digits, "down", places=places), high.rounded(digits, "up", places=places)

    def decimal(self, digits: int = DEFAULT_DIGITS) -> str:
        """Decimal text, correctly rounded to `digits` digits, or to as many as are known.

        Parameters
        ----------
        digits : int, default 15
            The number of significant digits.

        Returns
        -------
        str
            An interval "[low, high]", if no rounding is certain.

        Examples
        --------
        >>> xr.Value(2).log().decimal(5)
        '0.69315'
        """
        return "inf" if self.is_infinite else settling.decimal_text(self, read_digits(digits))

    def evalf(self, digits: int = DEFAULT_DIGITS) -> mpf:
        """An mpmath number whose first `digits` digits are right; print it with `mpmath.nstr(x, digits)`.

        Parameters
        ----------
        digits : int, default 15
            The number of significant digits.

        Returns
        -------
        mpmath.mpf

        Raises
        ------
        Undecided
            If too little is known of the value.

        Examples
        --------
        >>> float(xr.Value("1/4").evalf())
        0.25
        """
        return settling.as_mpf(self, read_digits(digits))

    def __float__(self) -> float:
        if self.is_infinite:
            return math.inf
        with working_precision(QUICK_BITS):
            quick = float(ball := self._ball(QUICK_BITS))
            if 1e-300 < abs(quick) < 1e300 and abs(ball - quick) < math.ulp(math.nextafter(quick, 0)) / 2:
                return quick
        return settling.as_float(self)

    # Text

    def text(self) -> str | None:
        """The exact form in full, however long.

        Returns
        -------
        str or None
            None if only an enclosure is known.

        Examples
        --------
        >>> xr.Value(2).sqrt().text()
        'sqrt(2)'
        """
        if self._operation == "log" and self._arguments[0].fmpq is not None and self._arguments[0].fmpq.p != 1:
            return f"log({self._arguments[0].fmpq})"
        if self.fmpq is not None or not self._is_exact:
            return str(self.fmpq) if self._is_exact else None
        from exactreg.numbers.typesetting import plain

        return plain(self.exact)

    def latex(self) -> str:
        r"""LaTeX for the exact form or, if only an enclosure is known, for an approximate decimal.

        Returns
        -------
        str

        Examples
        --------
        >>> print(xr.Value(2).sqrt().latex())
        \sqrt{2}
        """
        if not self._is_exact:
            return rf"\approx {printing.decimal_latex(self.decimal())}"
        from exactreg.numbers.typesetting import latex

        return latex(self.exact)

    def __str__(self) -> str:
        text = self.text()
        return f"~{self.decimal()}" if text is None else printing.shorten(text)

    def __repr__(self) -> str:
        return f"Value({self})"

    def __format__(self, specification: str) -> str:
        if not specification:
            return str(self)
        return format(math.inf, specification) if self.is_infinite else printing.formatted(self.rounded, specification)

    def _repr_latex_(self) -> str:
        """With a decimal, unless the value is plain to see."""
        rational = self.fmpq
        is_plain = rational is not None and self._size <= (40 if rational.q == 1 else 7)
        if is_plain or self.is_infinite or not self._is_exact:
            return f"${self.latex()}$"
        exact = self.latex() if self._size <= 400 and self._leaves <= 40 else ""
        return rf"${exact} \approx {printing.decimal_latex(self.decimal())}$"

    def _latex(self, printer: object) -> str:
        """For sympy.latex."""
        return self.latex()

    def to_json(self) -> dict[str, str | None]:
        """The value as fields of text, for JSON.

        Returns
        -------
        dict
            The `exact` form, or None, and a `decimal`. An enclosure also has its `lower` and `upper` ends.

        Examples
        --------
        >>> xr.Value("1/4").to_json()
        {'exact': '1/4', 'decimal': '0.25'}
        """
        fields = {"exact": self.text(), "decimal": self.decimal()}
        if not self._is_exact:
            fields["lower"], fields["upper"] = map(printing.decimal_text, self.outwards())
        return fields

    def _sympy_(self) -> SympyNumber:
        if not self._is_exact:
            raise InvalidInput("this value is only an enclosure, so it has no sympy form")
        return self.exact

    # Order

    def sign(self) -> int:
        """The proved sign.

        Returns
        -------
        int
            -1, 0 or 1.

        Raises
        ------
        Undecided
            If too little is known of the value.

        Examples
        --------
        >>> xr.Value("1/2").log().sign()
        -1
        """
        if (rational := self.fmpq) is not None:
            return int(rational > 0) - int(rational < 0)
        return settling.sign(self)

    def compare(self, other: NumberLike) -> int:
        """The proved order of two values.

        Parameters
        ----------
        other : number
            The value to compare with.

        Returns
        -------
        int
            -1, 0 or 1 as this value is below, equal to or above the other.

        Raises
        ------
        Undecided
            If too little is known of the value.

        Examples
        --------
        >>> xr.Value(2).log().compare(xr.Value(1))
        -1
        """
        other = other if type(other) is Value else Value(other)
        first, second = self.fmpq, other.fmpq
        if first is not None and second is not None:
            return int(first > second) - int(first < second)
        if self is other or self.is_infinite or other.is_infinite:
            return self.is_infinite - other.is_infinite
        if self._operation == other._operation and self._operation in ("log", "exp"):
            return self._arguments[0].compare(other._arguments[0])
        first, second = self.ball(QUICK_BITS), other.ball(QUICK_BITS)
        return -1 if first < second else 1 if first > second else (self - other).sign()

    def at_most(self, other: NumberLike) -> bool:
        """Whether self <= other, which an enclosure that ends exactly at the other value also proves.

        Parameters
        ----------
        other : number
            The value to compare with.

        Returns
        -------
        bool

        Raises
        ------
        Undecided
            If too little is known of the value.

        Examples
        --------
        >>> xr.Value.between(0, 1).at_most(xr.Value(1))
        True
        """
        other = other if type(other) is Value else Value(other)
        if self._operation == other._operation == "log":
            return self._arguments[0].at_most(other._arguments[0])
        if self is not other and {self._operation, other._operation} <= {"rational", "between"}:
            return bool(self._arguments[-1] <= other._arguments[0]) or self.compare(other) <= 0
        return self.compare(other) <= 0

    __eq__ = _relation(lambda self, other: self.compare(other) == 0)
    __le__ = _relation(at_most)
    __ge__ = _relation(lambda self, other: other.at_most(self))
    __lt__ = _relation(lambda self, other: not other.at_most(self))
    __gt__ = _relation(lambda self, other: not self.at_most(other))

    def __hash__(self) -> int:
        return hash_of(self) if self.fmpq is None else hash(self.rational)

    def __bool__(self) -> bool:
        return self.sign() != 0

    def __floor__(self) -> int:
        return settling.floor(self) if self.fmpq is None else int(self.fmpq.floor())

    def __int__(self) -> int:
        return math.floor(self) if self >= 0 else math.ceil(self)

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __round__(self, places: int | None = None) -> Any:
        return int(printing.as_rational(self.rounded(places=0)).p) if places is None else self.rounded(places=places)

    # Arithmetic

    def _times(self, other: Value) -> Value:
        if self.fmpq is not None and other.fmpq is not None:
            return Value(self.fmpq * other.fmpq)
        for factor, rest in ((self, other), (other, self)):
            if factor.is_infinite:
                if rest.sign() <= 0:
                    raise Undefined("infinity can only be added to, or multiplied by a positive number")
                return factor
        for factor, rest in ((self, other), (other, self)):
            if factor.fmpq is not None and factor.fmpq in (0, 1):
                return rest if factor.fmpq else factor
        factors = (part for v in (self, other) for part in (v._arguments if v._operation == "Mul" else (v,)))
        return _shallow(_node("Mul", *factors))

    def _power(self, exponent: Value) -> Value:
        power = exponent.fmpq
        if power is not None and power in (0, 1):
            return self if power else Value(1)
        if exponent.is_infinite:
            raise Undefined("an exponent is infinite")
        if self.is_infinite:
            return self if exponent > 0 else Value(0)
        whole = power is not None and power.q == 1
        if not (whole and power > 0):
            sign = self.sign()
            if sign == 0 and exponent > 0:
                return Value(0)
            if sign == 0 or (sign < 0 and not whole):
                raise Undefined("division by zero" if sign == 0 else "a root of a negative number")
        if self.fmpq is None or power is None:
            return _node("Pow", self, exponent)
        if self.fmpq in (0, 1, -1):
            return Value(self.fmpq ** (2 - power.p % 2))
        if self._size * abs(power) > 4 * MAX_EXACT_BITS and abs(power) > 1:
            return _node(_long_power, self, exponent)
        if whole:
            return Value(self.fmpq**power.p)
        if power.q <= self._size:
            root = fmpq(self.fmpq.p.root(int(power.q)), self.fmpq.q.root(int(power.q)))
            if root**power.q == self.fmpq:
                return Value(root**power.p)
        return _node("Pow", self, exponent)

    __add__ = __radd__ = _binary(lambda self, other: _shallow(Value.sum((self, other))))
    __sub__ = _binary(lambda self, other: Value(0) if self is other and not self.is_infinite else self + -other)
    __rsub__ = _binary(lambda self, other: other - self)
    __mul__ = __rmul__ = _binary(_times)
    __truediv__ = _binary(lambda self, other: self * other._power(Value(-1)))
    __rtruediv__ = _binary(lambda self, other: other / self)
    __floordiv__ = _binary(lambda self, other: Value(math.floor(self / other)))
    __rfloordiv__ = _binary(lambda self, other: other // self)
    __mod__ = _binary(lambda self, other: self - self // other * other)
    __rmod__ = _binary(lambda self, other: other % self)
    __pow__ = _binary(_power)
    __rpow__ = _binary(lambda self, other: other**self)

    def __neg__(self) -> Value:
        return self._times(Value(-1))

    def __pos__(self) -> Value:
        return self

    def __abs__(self) -> Value:
        return self.maximum(-self) if not self.is_infinite else self

    def sqrt(self) -> Value:
        """The square root.

        Returns
        -------
        Value

        Raises
        ------
        Undefined
            If the value is negative.

        Examples
        --------
        >>> xr.Value("9/4").sqrt()
        Value(3/2)
        """
        return self._power(Value(fmpq(1, 2)))

    def log(self) -> Value:
        """The natural logarithm.

        Returns
        -------
        Value

        Raises
        ------
        Undefined
            If the value is not positive.

        Examples
        --------
        >>> xr.Value(1).log()
        Value(0)
        """
        if self.sign() <= 0:
            raise Undefined("the logarithm of a number that is not positive")
        if self._operation == "exp":
            return self._arguments[0]
        return self if self.is_infinite else Value(0) if self.fmpq == 1 else _node("log", self)

    @property
    def bits(self) -> Value:
        """A value in nats, as bits: it is divided by log 2.

        >>> xr.minimax_regret(xr.classes.experts(4), 2, loss="log").value.bits
        Value(2)
        """
        power = self._arguments[0].fmpq if self._operation == "log" else None
        if power is not None and power == fmpq(2) ** (exponent := power.p.bit_length() - power.q.bit_length()):
            return Value(exponent)
        return self / Value(2).log()

    def exp(self) -> Value:
        """The exponential.

        Returns
        -------
        Value

        Examples
        --------
        >>> xr.Value(3).log().exp()
        Value(3)
        """
        if self._operation == "log":
            return self._arguments[0]
        return self if self.is_infinite else Value(1) if self.fmpq == 0 else _node("exp", self)

    def gamma(self) -> Value:
        """The gamma function, which is (n - 1)! at a whole number n.

        Returns
        -------
        Value

        Raises
        ------
        Undefined
            If the value is not positive.

        Examples
        --------
        >>> xr.Value(5).gamma()
        Value(24)
        """
        if self.sign() <= 0:
            raise Undefined("the gamma function of a number that is not positive")
        if self.fmpq is not None and self.fmpq > MAX_EXACT_BITS // 20:
            return _node(_long_gamma, self)
        whole = self.fmpq is not None and self.fmpq.q == 1
        return Value(fmpz.fac_ui(int(self.fmpq) - 1)) if whole else _node("gamma", self)

    def maximum(self, other: NumberLike) -> Value:
        """The larger of two values; unlike `max`, it needs no proof of which that is.

        Parameters
        ----------
        other : number
            The second value.

        Returns
        -------
        Value

        Examples
        --------
        >>> xr.Value(1).maximum(2)
        Value(2)
        """
        second = Value(other)
        try:
            return self if second.at_most(self) else second
        except Undecided:
            return _node("Max", self, second)

    def minimum(self, other: NumberLike) -> Value:
        """The smaller of two values; unlike `min`, it needs no proof of which that is.

        Parameters
        ----------
        other : number
            The second value.

        Returns
        -------
        Value

        Examples
        --------
        >>> xr.Value(1).minimum(2)
        Value(1)
        """
        second = Value(other)
        try:
            return self if self.at_most(second) else second
        except Undecided:
            return _node("Min", self, second)


def _read_places(places: int | None) -> int | None:
    if places is not None and not isinstance(places, Integral):
        raise InvalidInput(f"places must be a whole number, not {brief(places)}")
    return None if places is None else int(places)


def _node(operation: Any, *arguments: Any) -> Value:
    value = object.__new__(Value)
    value._operation, value._arguments, value._cached, value._leaves = operation, arguments, None, 1
    if operation in ("rational", "between"):
        value._is_exact, value._size = operation == "rational", arguments[-1].height_bits()
        return value
    value._is_exact, value._size = not callable(operation), 0
    for part in arguments:
        if isinstance(part, Value):
            value._is_exact &= part._is_exact
            value._leaves += part._leaves
            if part._size > value._size:
                value._size = part._size
    return value


def _shallow(value: Value) -> Value:
    """A long sum or product is kept as a shallow tree of short ones, so that a new part does not copy the others."""
    if (name := value._operation) not in ("Add", "Mul") or len(value._arguments) <= _MOST_PARTS:
        return value
    by_size: dict[int, list[Value]] = {}
    for part in value._arguments:  # a sum's one rational term stays on top, where the next is added to it
        by_size.setdefault(part._leaves.bit_length() // 3 if part.fmpq is None else -1, []).append(part)
    *others, most = sorted(by_size.values(), key=len)
    return _node(name, _node(name, *most), *chain(*others)) if others else _node(name, _node(name, *most[1:]), most[0])


def _long_power(base: Value, exponent: Value) -> arb:
    return base.ball(ctx.prec) ** exponent.ball(ctx.prec)


def _long_gamma(argument: Value) -> arb:
    size_step("gamma", ctx.prec)
    return argument.ball(ctx.prec).gamma()


PI = _node("pi")
INFINITY = _node("oo")
