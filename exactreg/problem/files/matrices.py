"""Files of rational numbers: loss matrices and features."""

from fractions import Fraction
from typing import NamedTuple, Unpack

from exactreg.numbers.reading import read_number
from exactreg.problem.files.layout import find_table, read_cells
from exactreg.problem.files.options import LayoutOptions, read_layout
from exactreg.problem.files.storage import FilePath, about_file


class Matrix(NamedTuple):
    """A table of exact numbers, as `read_matrix` finds it in a file.

    Attributes
    ----------
    rows : list of lists of Fraction
        The numbers.
    header : list of str, or None
        The headings of the columns, if the file has them.
    names : list of str, or None
        The names of the rows, if the file has them.

    Examples
    --------
    >>> xr.FiniteClass([["1/3", 1]], contexts=["dry", "wet"], names=["umbrella"]).write("loss.csv")
    >>> xr.read_matrix("loss.csv")
    Matrix(rows=[[Fraction(1, 3), Fraction(1, 1)]], header=['dry', 'wet'], names=['umbrella'])
    """

    rows: list[list[Fraction]]
    header: list[str] | None
    names: list[str] | None


def read_matrix(path: FilePath, **layout: Unpack[LayoutOptions]) -> Matrix:
    """Read a table of exact numbers, such as a matrix for `Loss` or the features for `families.logistic`.

    Parameters
    ----------
    path : path
        The file, in one of the formats of tables that `read_class` takes.
    **layout : optional
        How the file is laid out, as for `read_class`.

    Returns
    -------
    Matrix
        With `rows`, which are lists of Fractions, and the `header` and the rows' `names`, each None if it is absent.

    Raises
    ------
    InvalidInput
        If the file cannot be read, its layout is in doubt, or a cell is no number.

    Examples
    --------
    >>> xr.FiniteClass([["1/3", 1], [1, 0]]).write("loss.csv")
    >>> xr.read_matrix("loss.csv").rows[0]
    [Fraction(1, 3), Fraction(1, 1)]
    """
    with about_file(path):
        table = find_table(*read_cells(path, read_layout(layout)))
        numbers, codes = table.encoded(read_number, may_be_large=True)
    return Matrix([[numbers[code] for code in row] for row in codes.tolist()], table.header, table.names)
