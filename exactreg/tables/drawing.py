"""Trees and adversaries as TikZ, DOT and pictures."""

from __future__ import annotations

import io
from collections.abc import Callable
from functools import partial
from itertools import accumulate, chain
from pathlib import Path
from typing import TYPE_CHECKING

from exactreg.errors import InvalidInput, TooLarge
from exactreg.games.adversary_graphs import root_of
from exactreg.problem.files.storage import FilePath, replace_file, require_path
from exactreg.problem.finite_class import FiniteClass
from exactreg.resources import checkpoint, reserve
from exactreg.tables.escaping import dot_text, latex_text
from exactreg.tables.graph_layout import Layout, Point
from exactreg.tables.node_text import DRAWING, Text
from exactreg.tables.pictures import PICTURE_SUFFIXES, new_figure, picture_text, save_figure, styled

if TYPE_CHECKING:
    from matplotlib.backend_bases import RendererBase
    from matplotlib.figure import Figure
    from networkx import DiGraph

MAX_NODES = 600  # in TikZ and pictures; DOT has no limit
_PREVIEW_NODES = 40
_PNG_BYTES = 2 * 4 * 200**2  # for a square inch: two copies of its pixels
_MOST_INCHES = 190  # PDF viewers take 200


def _layout(graph: DiGraph, hypotheses: FiniteClass | None) -> Layout:
    root_of(graph)
    if len(graph) > MAX_NODES:
        raise TooLarge(
            f"the graph has {len(graph)} nodes, and the limit for a drawing is {MAX_NODES}; write it as .dot"
        )
    return Layout(Text(graph, hypotheses, own_ends=True))


def to_dot(graph: DiGraph, hypotheses: FiniteClass | None = None) -> str:
    """Graphviz's DOT for what `draw` shows, with the probabilities on the edges.

    Parameters
    ----------
    graph : networkx.DiGraph
        A tree or an adversary.
    hypotheses : FiniteClass, optional
        The class of a tree, for its columns and names. An adversary knows its own.

    Returns
    -------
    str

    Examples
    --------
    >>> print(xr.to_dot(xr.minimax_regret(xr.classes.cube(1), 1, loss="absolute").adversary()))
    digraph {...}
    """
    text, number = Text(graph, hypotheses, own_ends=False), {node: place for place, node in enumerate(graph)}
    lines = ["digraph {", "  node [shape=box, style=rounded];"]
    if legend := text.legend():
        lines.append(f"  label={dot_text(' '.join(legend))};")
    for node in graph:
        checkpoint(DRAWING)
        name = r"\n".join(dot_text(line.plain)[1:-1] for line in text.lines(node))
        shape = f'label="{name}"' if name else "shape=point"
        lines.append(f"  n{number[node]} [{shape}{', style=dashed' * text.is_drawn(node)}];")
    for source, target, attributes in graph.edges(data=True):
        checkpoint(DRAWING)
        lines.append(f"  n{number[source]} -> n{number[target]} [label={dot_text(text.edge(attributes))}];")
    return "\n".join([*lines, "}", ""])


def to_tikz(graph: DiGraph, hypotheses: FiniteClass | None = None) -> str:
    """What `draw` shows, as a tikzpicture for a LaTeX document.

    It needs no TikZ library, and shrinks to the width of the line and to the page.

    Parameters
    ----------
    graph : networkx.DiGraph
        A tree or an adversary.
    hypotheses : FiniteClass, optional
        The class of a tree, for its columns and names. An adversary knows its own.

    Returns
    -------
    str

    Raises
    ------
    TooLarge
        If the graph has more than 600 nodes.

    Examples
    --------
    >>> "tikzpicture" in xr.to_tikz(xr.minimax_regret(xr.classes.cube(1), 1, loss="absolute").adversary())
    True
    """
    layout = _layout(graph, hypotheses)
    width, height = layout.right - layout.left, layout.top - layout.bottom
    # TeX's lengths end at 575 cm, so the unit of the coordinates is a hundredth of the longer side.
    unit = max(width, height) / 100

    def at(point: Point) -> str:
        return f"({(point[0] - layout.left) / unit:.3f}, {(point[1] - layout.bottom) / unit:.3f})"

    room = rf"(\linewidth - \parindent)/1cm/{width:.2f}, 0.85*\textheight/1cm/{height:.2f}"
    lines = [
        rf"{{\pgfmathsetmacro{{\shrunk}}{{min(1, {room})}}\pgfmathsetmacro{{\unitcm}}{{\shrunk*{unit:.4f}}}%",
        r"\begin{tikzpicture}[>=stealth, x=\unitcm cm, y=\unitcm cm, line width=\shrunk*0.4pt,",
        r"  every node/.style={scale=\shrunk, inner sep=0pt, font=\fontsize{8}{9.6}\selectfont},",
        r"  context/.style={draw, rounded corners=\shrunk*2pt}, drawn/.style={context, dashed}]",
        rf"\useasboundingbox {at((layout.left, layout.bottom))} rectangle {at((layout.right, layout.top))};",
    ]
    for edge in layout.edges:
        lines.append(rf"\draw{'[->]' * edge.goes_back} {' -- '.join(map(at, edge.path))};")
        lines.append(rf"\node at {at(edge.port)} {{{latex_text(edge.label)}}};")
    for box in layout.boxes.values():
        if box.is_boxed:
            corners = (at((box.x + side * box.width / 2, box.y + side * box.height / 2)) for side in (-1, 1))
            lines.append(rf"\path[{'drawn' if box.is_drawn else 'context'}] {' rectangle '.join(corners)};")
        for line, y in box.baselines():
            lines.append(rf"\node[anchor=base] at {at((box.x, y))} {{{line.written(latex_text)}}};")
    lines += [rf"\node[anchor=base west] at {at((layout.left, y))} {{{latex_text(own)}}};" for own, y in layout.legend]
    return "\n".join([*lines, r"\end{tikzpicture}}", ""])


def _picture(layout: Layout) -> Figure:
    width, height = (layout.right - layout.left) / 2.54, (layout.top - layout.bottom) / 2.54
    scale = min(1, _MOST_INCHES / max(width, height))
    figure, thin = new_figure(scale * width, scale * height), 0.6 * scale
    with styled():
        from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
        from matplotlib.path import Path as Outline

        figure.set_layout_engine("none")
        panel = figure.add_axes((0, 0, 1, 1), xlim=(layout.left, layout.right), ylim=(layout.bottom, layout.top))
        panel.set_axis_off()
        write = partial(panel.text, ha="center", fontsize=8 * scale)
        for edge in layout.edges:
            checkpoint(DRAWING)
            panel.add_artist(
                FancyArrowPatch(
                    path=Outline(edge.path), color="black", lw=thin, arrowstyle="-|>", mutation_scale=6 * scale
                )
            )
            write(*edge.port, picture_text(edge.label), va="center")
        for box in layout.boxes.values():
            checkpoint(DRAWING)
            if box.is_boxed:
                corner, style = (box.x - box.width / 2, box.y - box.height / 2), "round,pad=0,rounding_size=0.07"
                line_style = "--" if box.is_drawn else "-"
                panel.add_artist(
                    FancyBboxPatch(corner, box.width, box.height, style, fill=False, lw=thin, ls=line_style)
                )
            for line, y in box.baselines():
                write(box.x, y, line.written(picture_text))
        for own, y in layout.legend:
            write(layout.left, y, picture_text(own), ha="left")
    # Most of the time goes on typesetting, when the figure is saved.
    for place, text in enumerate(panel.texts):
        text.draw = partial(_draw_in_time, text.draw, place, len(panel.texts))  # type: ignore[method-assign]
    return figure


def _draw_in_time(draw_text: Callable[[RendererBase], None], done: int, total: int, renderer: RendererBase) -> None:
    checkpoint(DRAWING, done, total)
    draw_text(renderer)


def _svg(figure: Figure) -> str:
    with styled():
        figure.savefig(content := io.StringIO(), format="svg", facecolor="white")
    return content.getvalue()


def preview(graph: DiGraph) -> str | None:
    """For a notebook: an SVG of as many of the first rounds as can be read. None without matplotlib, or a root."""
    import networkx as nx

    try:
        levels = list(nx.bfs_layers(graph, root_of(graph)))
        kept = max(1, sum(count <= _PREVIEW_NODES for count in accumulate(map(len, levels))))
        part = graph.subgraph(chain(*levels[:kept]))
        note = f"the first {len(part)} of {len(graph)} nodes" if kept < len(levels) else None
        return _svg(_picture(Layout(Text(part, None, own_ends=True), note)))
    except InvalidInput:
        return None


def draw(graph: DiGraph, path: FilePath | None = None, hypotheses: FiniteClass | None = None) -> Figure | None:
    """Draw a tree or an adversary.

    A node shows its context and, if the class is known and small, the hypotheses' predictions there. A node of an
    optimal adversary also shows its state and its value, and an end shows the regret of the optimal learner.

    Parameters
    ----------
    graph : networkx.DiGraph
    path : path, optional
        Its suffix gives the format: .tex or .tikz, .dot or .gv, .pdf, .svg or .png.
    hypotheses : FiniteClass, optional
        The class of a tree, for its columns and names. An adversary knows its own.

    Returns
    -------
    matplotlib.figure.Figure or None
        Without a path, the figure, which a notebook shows.

    Raises
    ------
    TooLarge
        If the graph has more than 600 nodes, unless it is written as DOT.

    Examples
    --------
    >>> xr.draw(xr.minimax_regret(xr.classes.experts(2), 2, loss="absolute").adversary())
    <...Figure size ...>
    """
    if path is None:
        return _picture(_layout(graph, hypotheses))
    require_path(path)
    suffix = Path(path).suffix.lower()
    writer = {".tex": to_tikz, ".tikz": to_tikz, ".dot": to_dot, ".gv": to_dot}.get(suffix)
    if writer:
        replace_file(path, writer(graph, hypotheses))
    elif suffix in PICTURE_SUFFIXES:
        figure = _picture(_layout(graph, hypotheses))
        if suffix == ".png":
            reserve(_PNG_BYTES * figure.get_figwidth() * figure.get_figheight(), "the picture", "write it as .pdf")
        save_figure(figure, path)
    else:
        raise InvalidInput(f"{path}: a graph is drawn as .tex, .tikz, .dot, .gv, {', '.join(PICTURE_SUFFIXES)}")
    return None
