"""table: formulas over many instances."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from exactreg.errors import InvalidInput
from exactreg.formulas.formula import Formula
from exactreg.numbers.precision import DEFAULT_DIGITS
from exactreg.problem.design import DesignLike
from exactreg.problem.files.storage import FilePath, is_stream, replace_file
from exactreg.problem.losses import LOG, LossFunction, LossLike
from exactreg.problem.noise.kernel import KernelLike
from exactreg.problem.processes.kinds import ProcessLike
from exactreg.quantities.instance import Side
from exactreg.quantities.quantity import OwnQuantity
from exactreg.studies.runner import run
from exactreg.studies.study import MAX_POINTS, ClassesLike, Study, ValuesLike, Varying
from exactreg.tables import figures, formats, latex
from exactreg.tables.cells import LONG_TABLE, UNDEFINED, Cell, Row, compute_block, watched
from exactreg.tables.columns import Column, ColumnsLike, read_columns
from exactreg.tables.curves import Chart, chart
from exactreg.tables.grid import Grid, in_order, lay_out
from exactreg.tables.notes import Facts, loss_name
from exactreg.tables.pgfplots import to_pgfplots
from exactreg.tables.pictures import PICTURE_SUFFIXES, save_figure
from exactreg.tables.presentation import Presentation
from exactreg.tables.recipe import call_text
from exactreg.tables.styles import Style, style_for
from exactreg.tables.units import unit_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

_WRITERS = {
    ".tex": "to_latex",
    ".md": "to_markdown",
    ".csv": "to_csv",
    ".json": "to_json",
    ".txt": "to_text",
    ".tikz": "to_pgfplots",
}


@dataclass(frozen=True, repr=False)
class Table:
    """The values of some formulas on many instances, from `table` or `read_table`.

    The methods that write it take the options of `table` that concern its looks, for that one output.

    Attributes
    ----------
    rows : list
        One for each instance, with its `hypotheses`, `horizon`, `parameters` and `cells`. A cell has a `value` or else
        a `mark`, such as "too large", with its `reason`.
    columns : tuple of Column
        In the order of each row's cells.
    presentation : Presentation
        The options that the table was made with, as attributes.
    losses : tuple
        The losses of the table; None stands for no loss.
    units : tuple of tuples
        For each column and each loss: "nats", "bits" or None.
    recipe : str or None
        The command or the call that made it, which LaTeX files quote in a comment.

    Examples
    --------
    >>> table = xr.table(horizons=[4, 9], columns=["sqrt(T)"])
    >>> [(row.horizon, row.cells[0].value) for row in table.rows]
    [(4, Value(2)), (9, Value(3))]
    """

    rows: list[Row]
    columns: tuple[Column, ...]
    presentation: Presentation
    losses: tuple[LossFunction | None, ...]
    units: tuple[tuple[str | None, ...], ...]
    recipe: str | None = None

    def _looks(self, options: Mapping[str, object]) -> Presentation:
        if (looks := self.presentation.changed(options)).bits != self.presentation.bits:
            raise InvalidInput("bits changes the values, so give it to xr.table")
        return looks

    def _style(self, place: int, looks: Presentation, for_programs: bool) -> Style:
        column = self.columns[place]
        digits = column.digits or looks.digits
        places = column.places if column.places is not None or column.digits else looks.places
        if for_programs:
            return Style("decimal", digits or DEFAULT_DIGITS, places)
        form = column.form or looks.form or ("decimal" if looks.decimals or column.digits else None)
        return style_for([row.cells[place] for row in self.rows], form, digits, places)

    def _facts(self, place: int, looks: Presentation, style: Style) -> Facts:
        column, cells = self.columns[place], [row.cells[place] for row in self.rows]
        ways = {cell.rounding for cell in cells if not cell.mark} or {column.rounding or "nearest"}
        numbers = (cell.number for cell in watched(cells) if cell.number is not None)
        is_rounded = not all(map(style.is_exact_for, numbers))
        column = replace(column, header=looks.marked("headings", column.header)) if column.header else column
        return Facts(column, ways.pop() if len(ways) == 1 else "mixed", self.units[place], is_rounded)

    def _grid(self, looks: Presentation, for_programs: bool = False) -> Grid:
        styles = [self._style(place, looks, for_programs) for place in range(len(self.columns))]
        facts = [self._facts(place, looks, style) for place, style in enumerate(styles)]
        return lay_out(self.rows, facts, styles, self.losses, looks)

    def _chart(self, looks: Presentation) -> Chart:
        return chart(self.rows, [self._facts(place, looks, Style()) for place in range(len(self.columns))], looks)

    def _recipe(self, method: str, *arguments: object, **options: object) -> str | None:
        is_call = self.recipe and self.recipe.startswith("xr.")
        return f"{self.recipe}.{call_text(method, *arguments, **options)}" if is_call else self.recipe

    def pivot(self, across: str | None) -> Table:
        """The same table with something else across the top.

        Parameters
        ----------
        across : str or None
            "T", "class", "loss" or a parameter. None gives the long form, with a row for each instance.

        Returns
        -------
        Table

        Examples
        --------
        >>> table = xr.table(classes="cube:1", horizons=[1, 2], loss="absolute", columns=["regret"])
        >>> print(table.pivot("T"))
        class ... cube(1) ...
        """
        looks = replace(self.presentation, across=across)
        replace(self, rows=self.rows[:1])._grid(looks)
        return replace(self, presentation=looks, recipe=self._recipe("pivot", across))

    def to_latex(self, caption: str | None = None, label: str | None = None, **options: object) -> str:
        """A LaTeX fragment that fits its column or page: a float, if it has a caption or a label or is long.

        Parameters
        ----------
        caption : str, optional
            The float's caption.
        label : str, optional
            The key by which the paper refers to it.
        **options : optional
            Options of `table` that concern its looks, for this one output.

        Returns
        -------
        str

        Examples
        --------
        >>> table = xr.table(classes="cube:1", horizons=[1, 2], loss="absolute", columns=["regret"])
        >>> "tabular" in table.to_latex()
        True
        """
        looks = self._looks(options := {"caption": caption, "label": label, **options})
        return latex.to_latex(self._grid(looks), looks, self._recipe("to_latex", **options))

    def to_text(self, **options: object) -> str:
        """The table as aligned plain text.

        Parameters
        ----------
        **options : optional
            Options of `table` that concern its looks, for this one output.

        Returns
        -------
        str

        Examples
        --------
        >>> table = xr.table(classes="cube:1", horizons=[1, 2], loss="absolute", columns=["regret"])
        >>> print(table.to_text())
        class T regret ...
        """
        return formats.to_text(self._grid(looks := self._looks(options)), looks.notes)

    def to_markdown(self, **options: object) -> str:
        """The table in Markdown.

        Parameters
        ----------
        **options : optional
            Options of `table` that concern its looks, for this one output.

        Returns
        -------
        str

        Examples
        --------
        >>> table = xr.table(classes="cube:1", horizons=[1, 2], loss="absolute", columns=["regret"])
        >>> print(table.to_markdown())
        | class ...
        """
        return formats.to_markdown(self._grid(looks := self._looks(options)), looks.notes)

    def to_csv(self, **options: object) -> str:
        """The table as CSV, for other programs.

        Parameters
        ----------
        **options : optional
            Options of `table` that concern its looks, for this one output.

        Returns
        -------
        str

        Examples
        --------
        >>> table = xr.table(classes="cube:1", horizons=[1, 2], loss="absolute", columns=["regret"])
        >>> print(table.to_csv())
        class,...
        """
        return formats.to_csv(self._grid(looks := self._looks(options), for_programs=True), looks.digits)

    def to_json(self, **options: object) -> str:
        """The table as JSON, for other programs.

        Parameters
        ----------
        **options : optional
            Options of `table` that concern its looks, for this one output.

        Returns
        -------
        str

        Examples
        --------
        >>> table = xr.table(classes="cube:1", horizons=[1, 2], loss="absolute", columns=["regret"])
        >>> "1/2" in table.to_json()
        True
        """
        return formats.to_json(self._grid(self._looks(options), for_programs=True))

    def to_pandas(self, exact: bool = False) -> DataFrame:
        """The table as a frame of floats and integers, with an Interval for a wide enclosure and NaN for a mark.

        Parameters
        ----------
        exact : bool, default False
            Whether to give the Values instead.

        Returns
        -------
        pandas.DataFrame

        Examples
        --------
        >>> table = xr.table(classes="cube:1", horizons=[1, 2], loss="absolute", columns=["regret"])
        >>> table.to_pandas()["regret"].tolist()
        [0.5, 0.5]
        """
        return formats.to_pandas(self._grid(self.presentation, for_programs=True), exact)

    def plot(
        self,
        x: str | None = None,
        ratio: bool | None = None,
        *,
        ax: Axes | Sequence[Axes] | None = None,
        **options: object,
    ) -> Figure:
        """A figure of the columns against the horizon or a parameter.

        Parameters
        ----------
        x : str, optional
            "T" or the parameter along the horizontal axis.
        ratio : bool, optional
            Whether to show the columns' ratios to the first.
        ax : Axes or list of Axes, optional
            Where to draw: one for each panel.
        **options : optional
            Options of `table` that concern its looks, for this one output.

        Returns
        -------
        matplotlib.figure.Figure

        Examples
        --------
        >>> table = xr.table(classes="cube:1", horizons=[1, 2], loss="absolute", columns=["regret"])
        >>> table.plot()
        <...Figure size ...>
        """
        drawn = self._chart(looks := self._looks({"x": x, "ratio": ratio, **options}))
        return figures.plot(drawn, looks.size) if ax is None else figures.plot_on(drawn, ax)

    def to_pgfplots(self, **options: object) -> str:
        """The figure as a LaTeX fragment, which takes the paper's fonts and the width of its line.

        Parameters
        ----------
        **options : optional
            Options of `table` that concern its looks, for this one output.

        Returns
        -------
        str

        Examples
        --------
        >>> table = xr.table(classes="cube:1", horizons=[1, 2], loss="absolute", columns=["regret"])
        >>> "addplot" in table.to_pgfplots()
        True
        """
        return to_pgfplots(self._chart(self._looks(options)), self._recipe("to_pgfplots", **options))

    def write(self, path: FilePath, **options: object) -> None:
        """Save the table or its figure.

        Parameters
        ----------
        path : path
            Its suffix names the format; .pdf, .svg, .png and .tikz hold the figure.
        **options : optional
            Options of `table` that concern its looks, for this one output.

        Raises
        ------
        InvalidInput
            If the suffix names no format.

        Examples
        --------
        >>> table = xr.table(classes="cube:1", horizons=[1, 2], loss="absolute", columns=["regret"])
        >>> table.write("regret.tex")
        """
        if (suffix := output_suffix(path)) in PICTURE_SUFFIXES:
            looks = self._looks(options)
            save_figure(figures.plot(self._chart(looks), looks.size), path)
        else:
            replace_file(path, getattr(self, _WRITERS[suffix])(**options))

    __str__ = __repr__ = to_text

    def _repr_html_(self) -> str:
        return formats.to_html(self._grid(self.presentation), self.presentation.notes)


def output_suffix(path: FilePath) -> str:
    if not Path(path).suffix and is_stream(path):
        return ".txt"
    if (suffix := Path(path).suffix.lower()) not in (*_WRITERS, *PICTURE_SUFFIXES):
        raise InvalidInput(f"{path}: a table is written as {', '.join((*_WRITERS, *PICTURE_SUFFIXES))}")
    return suffix


def table(
    *,
    columns: ColumnsLike,
    classes: ClassesLike | None = None,
    horizons: ValuesLike | None = None,
    loss: LossLike | Sequence[LossLike] | None = None,
    parameters: Mapping[str, object] | None = None,
    design: DesignLike | Varying | None = None,
    process: ProcessLike | Varying | None = None,
    kernel: KernelLike | Varying | None = None,
    quantities: Mapping[str, OwnQuantity] | None = None,
    cache: bool = True,
    cluster: str | None = None,
    **options: object,
) -> Table:
    """Every formula of `columns` for every class, loss, horizon and choice of the parameters.

    A cell that is too large, or outside a bound's conditions, is marked, and the rest is still made.

    Parameters
    ----------
    columns : list or mapping
        Formulas, functions of the class and the horizon, or `Column` objects; a mapping gives their headings.
    classes, horizons, parameters, design, process, kernel, quantities, cache, cluster
        As for `verify`.
    loss : str, Loss or a list of those
        With several, each instance has a row for each.
    **options
        The looks of the table and of its figure, such as `places`, `across` or `caption`: see docs/tables.md.

    Returns
    -------
    Table

    Raises
    ------
    InvalidInput
        If a formula needs something that is not given, or an option is unknown.
    TooLarge
        If the time runs out on a table of more than 10,000 rows.

    Examples
    --------
    >>> xr.table(classes="experts:2", horizons=[1, 20], loss="absolute", columns=["regret", "finite_class_regret"])
    class         T    regret  finite_class_regret
    ----------  ---  --------  -------------------
    experts(2)    1  0.500000             0.588706
    experts(2)   20  1.761971             2.632769
    <BLANKLINE>
    Absolute loss. Rounded up: finite_class_regret. Other decimals are rounded to nearest.
    """
    study = Study(classes, horizons, parameters, loss, design, process, kernel, quantities=quantities)
    made = tabulate(study, read_columns(columns), Presentation().changed(options), cache=cache, cluster=cluster)
    return replace(made, recipe=call_text("xr.table", **vars(study) | {"layout": None}, columns=columns, **options))


def tabulate(
    study: Study, columns: tuple[Column, ...], presentation: Presentation, *, cache: bool, cluster: str | None
) -> Table:
    asked = study.loss if isinstance(study.loss, list | tuple) and study.loss else [study.loss]
    studies = [replace(study, loss=loss).jobs(column.side for column in columns) for loss in asked]
    losses = tuple(jobs[0].points[0].loss for jobs in studies)
    names = [loss_name(loss) for loss in losses] if len(losses) > 1 and None not in losses else [None]
    if len(set(names)) < len(losses) or (names[0] and "loss" in (study.parameters or {})):
        raise InvalidInput("name each loss once, and no parameter loss")
    given = frozenset(study.parameters or () if study.classes is None else ())
    columns = tuple(replace(column, given=given) for column in columns)
    computed = [[_in_unit(column.side, loss, given, presentation.bits) for loss in losses] for column in columns]
    units = tuple(tuple(unit for _, unit in pairs) for pairs in computed)
    if presentation.bits and not any("bits" in found for found in units):
        raise InvalidInput("no column is in nats, so none can be given in bits; bits(...) divides a formula by log 2")
    # Faults of the layout are found before the work, on one row that has no cells yet.
    first, point = studies[0][0].classes[0], studies[0][0].points[0]
    sample = Row(first, point.horizon, dict(point.parameters), (Cell(None, UNDEFINED),) * len(columns), loss=names[0])
    empty = Table([sample], columns, presentation, losses, units)
    empty._grid(presentation)
    is_long = sum(len(job.classes) * len(job.points) for jobs in studies for job in jobs) > LONG_TABLE
    digits = max(_digits_needed(column, presentation) for column in columns)
    rows: list[Row] = []
    for place, (jobs, name) in enumerate(zip(studies, names)):
        wanted = tuple((pairs[place][0], column.rounding) for pairs, column in zip(computed, columns))
        blocks = run(partial(compute_block, wanted, digits, is_long), jobs, cache=cache, cluster=cluster)
        for part in (block.rows(job, is_long) for job, block in zip(jobs, blocks)):
            rows += [row._replace(loss=name, point=row.point + place * MAX_POINTS) for row in part] if name else part
    return replace(empty, rows=in_order(rows))


def _in_unit(side: Side, loss: LossFunction | None, given: frozenset[str], bits: bool) -> tuple[Side, str | None]:
    """What to compute for a column, and its unit."""
    if not isinstance(side, Formula):
        return side, None
    unit = unit_of(side, loss == LOG or (bits and loss is None), given)
    return (Formula(f"bits({side.text})"), "bits") if bits and unit == "nats" else (side, unit)


def _digits_needed(column: Column, looks: Presentation) -> int:
    places = column.places if column.places is not None else looks.places
    return max(column.digits or looks.digits or DEFAULT_DIGITS, 0 if places is None else places + 3)
