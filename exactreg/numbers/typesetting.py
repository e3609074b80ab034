"""sympy's printers, with integers written by flint: Python refuses to print more than 4300 digits."""

from typing import Any

from flint import fmpz
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter


class _Plain(StrPrinter):
    def _print_Rational(self, number: Any) -> str:
        return str(fmpz(number.p)) + (f"/{fmpz(number.q)}" if number.q != 1 else "")

    _print_Integer = _print_Rational


class _Latex(LatexPrinter):
    def _print_Rational(self, number: Any) -> str:
        if number.q == 1:
            return str(fmpz(number.p))
        return ("- " if number.p < 0 else "") + rf"\frac{{{fmpz(abs(number.p))}}}{{{fmpz(number.q)}}}"


def plain(expression: Any) -> str:
    return _Plain().doprint(expression)


def latex(expression: Any, **settings: Any) -> str:
    return _Latex(settings).doprint(expression)
