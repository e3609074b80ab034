"""matplotlib figures, made without pyplot's global state."""

from __future__ import annotations

import io
import logging
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from exactreg.errors import InvalidInput
from exactreg.problem.files.storage import FilePath, replace_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE_SUFFIXES = (".pdf", ".svg", ".png")
# Text like Times and Computer Modern for mathematics, which come with matplotlib, at the size of a paper's captions.
STYLE: Any = {
    "font.family": ["STIXGeneral", "DejaVu Serif"],
    "mathtext.fontset": "cm",
    "font.size": 8,
    "svg.hashsalt": "exactreg",
}


def _matplotlib() -> Any:
    try:
        import matplotlib.figure
    except ImportError:
        raise InvalidInput('pictures need matplotlib: install it, or exactreg with the extra "plot"') from None
    return matplotlib


def styled() -> AbstractContextManager[None]:
    """A context in which text gets the fonts of a paper."""
    embed_true_type()
    return _matplotlib().rc_context(STYLE)


def embed_true_type() -> None:
    """Journals refuse Type 3 fonts. matplotlib reads this only when a figure is saved, so it has to be global."""
    _matplotlib().rcParams.update({"pdf.fonttype": 42, "ps.fonttype": 42})
    # The subsetter complains of the dates in matplotlib's own fonts.
    logging.getLogger("fontTools.ttLib.tables._h_e_a_d").setLevel(logging.ERROR)


def new_figure(width: float = 5.2, height: float = 3.2) -> Figure:
    with styled():
        from exactreg.tables.paper_figure import PaperFigure  # which needs matplotlib

        return PaperFigure(figsize=(width, height), layout="constrained")


def picture_text(text: object) -> str:
    """A user's text, which matplotlib must not read as mathematics."""
    return str(text).replace("$", r"\$")


def save_figure(figure: Figure, path: FilePath) -> None:
    suffix = Path(path).suffix.lower()
    if suffix not in PICTURE_SUFFIXES:
        raise InvalidInput(f"{path}: a picture is written as {', '.join(PICTURE_SUFFIXES)}")
    content = io.BytesIO()
    undated = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}.get(suffix)
    with styled():
        figure.savefig(content, format=suffix[1:], dpi=200, metadata=undated)
    replace_file(path, content.getvalue())
