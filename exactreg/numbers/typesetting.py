"""sympy's printers, with integers written by flint: Python refuses to print more than 4300 digits."""

from collections.abc import Iterator
from typing import Any

import sympy
from flint import fmpz
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from exactreg.numbers.exact_forms import put_back
from exactreg.numbers.precision import exclusive

_LONG = 3  # terms; of two, sympy puts a positive constant first
_INERT_EXP = sympy.Function("exp")


def _exponentials(expression: sympy.Basic) -> Iterator[sympy.exp]:
    for part in (parts := sympy.preorder_traversal(expression)):
        if isinstance(part, sympy.CRootOf):  # its arguments would first have to be built
            parts.skip()
        elif isinstance(part, sympy.exp):
            yield part


def _inert(expression: Any) -> Any:
    """The printers rebuild exponentials, and sympy would then judge the logarithms in them."""
    if not isinstance(expression, sympy.Basic):
        return expression
    risky = (atom for atom in _exponentials(expression) if atom.is_number and atom.has(sympy.log))
    inert = {atom: _INERT_EXP(_inert(atom.args[0])) for atom in risky}
    return put_back(expression, inert) if inert else expression


class _Plain(StrPrinter):
    def _print_Rational(self, number: Any) -> str:
        return str(fmpz(number.p)) + (f"/{fmpz(number.q)}" if number.q != 1 else "")

    _print_Integer = _print_Rational

    def _print_Add(self, total: Any, order: str | None = None) -> str:
        terms = [(*rest.as_base_exp(), number) for number, rest in (term.as_coeff_Mul() for term in total.args)]
        symbols = {base for base, _, _ in terms} - {sympy.S.One}
        is_polynomial = all(power.is_Integer and power.p > 0 and number.is_Rational for _, power, number in terms)
        if len(terms) < _LONG or len(symbols) != 1 or not is_polynomial or not (symbol := symbols.pop()).is_Symbol:
            return super()._print_Add(total, order)
        return _polynomial(symbol.name, [(power.p * (base == symbol), n.p, n.q) for base, power, n in terms])

    def _print_ComplexRootOf(self, root: Any) -> str:
        terms = [(power, int(number), 1) for (power,), number in root.poly.rep.terms()]
        return f"CRootOf({_polynomial(root.poly.gen.name, terms)}, {root.index})"


def _polynomial(name: str, terms: list[tuple[int, int, int]]) -> str:
    """From (power, numerator, denominator). sympy is slow to order and print many terms."""
    text = ""
    for power, p, q in sorted(terms, reverse=True):
        factors = [str(fmpz(abs(p)))] * (abs(p) != 1 or not power) + [name + f"**{power}" * (power > 1)] * (power > 0)
        text += f" {'-' if p < 0 else '+'} {'*'.join(factors)}" + f"/{fmpz(q)}" * (q != 1)
    return "-" * (text[1] == "-") + text[3:]


class _Latex(LatexPrinter):
    def _print_Rational(self, number: Any) -> str:
        if number.q == 1:
            return str(fmpz(number.p))
        return ("- " if number.p < 0 else "") + rf"\frac{{{fmpz(abs(number.p))}}}{{{fmpz(number.q)}}}"


def plain(expression: Any) -> str:
    with exclusive():  # sympy orders terms by their numerical values
        return _Plain().doprint(_inert(expression))


def latex(expression: Any, **settings: Any) -> str:
    with exclusive():
        return _Latex(settings).doprint(_inert(expression))
