"""The site: the pages of this folder, and a reference that is written from the public names at each build."""

import sys
from collections import defaultdict
from inspect import isclass, ismodule
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType

from sphinx.application import Sphinx

import exactreg

project, author, release = "exactreg", "the exactreg developers", exactreg.__version__
copyright = f"2027, {author}"

extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx-mathjax-offline"]
html_theme, html_title = "furo", f"exactreg {release}"
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4
default_role = "code"
smartquotes = False  # a quoted option must stay fit to copy
autodoc_typehints = "none"
autodoc_preserve_defaults = True
autodoc_inherit_docstrings = False
autodoc_member_order = "bysource"
autosummary_generate = False
numpydoc_show_class_members = False
add_module_names = False
toc_object_entries_show_parents = "hide"

DOCS = Path(__file__).parent
CONTENTS = """Reference
=========

Every public name, by topic and then by namespace. The examples assume ``import exactreg as xr``.

.. toctree::
   :maxdepth: 1

"""
# The page of a name of `xr`, by the package that defines it.
TOPICS = {
    "Classes, losses and files": ["problem"],
    "Games": ["games", "mistakes", "families", "hypothesis_tests"],
    "Dimensions": ["dimensions"],
    "Given learners and adversaries": ["evaluation", "simulation"],
    "Claims, tables and proofs": ["claims", "tables", "certificates"],
    "Values, limits and errors": ["numbers", "resources", "errors"],
}
FOR_SOLVERS = {"Loss", "Kernel", "Process"}  # users build these and pass them on, and call none of their methods
RESULTS_MODULE = "results"
RESULTS = [
    "adversaries.changing:ChangingThresholds",
    "claims.asymptotics:Asymptotics",
    "claims.asymptotics:Term",
    "claims.cases:Case",
    "claims.constants:Constant",
    "claims.recurrences:Conjecture",
    "claims.verification:Verification",
    "evaluation.potentials:PotentialCheck",
    "families.results:FamilyBounds",
    "families.results:Redundancy",
    "families.results:Regrets",
    "families.results:Witnessed",
    "games.positions.deviation:Deviation",
    "games.positions.position:Position",
    "games.positions.summary:Summary",
    "hypothesis_tests:BestGuess",
    "hypothesis_tests:BestTest",
    "problem.files.matrices:Matrix",
    "problem.noise.gaps:Distance",
    "problem.noise.gaps:Gap",
    "simulation.forecast_files:ForecastTable",
    "simulation.noisy_simulation:Simulation",
    "simulation.run:Run",
    "tables.table:Table",
]


def reference_page(title: str, module: str, introduction: str, members: dict[str, object]) -> str:
    lines = [title, "=" * len(title), "", introduction, "", f".. currentmodule:: {module}", ""]
    lines += [".. autosummary::", "   :nosignatures:", "", *(f"   {name}" for name in members), ""]
    for name, member in members.items():
        if not isclass(member):
            lines += [f".. autofunction:: {name}", ""]
        else:
            signature = "()" if module == RESULTS_MODULE else ""  # nobody calls their constructors
            lines += [f".. autoclass:: {name}{signature}", *["   :members:"] * (name not in FOR_SOLVERS), ""]
    return "\n".join(lines)


def results_page() -> str:
    space = sys.modules[RESULTS_MODULE] = ModuleType(RESULTS_MODULE)  # autodoc imports by name
    kinds = {kind.__name__: kind for kind in map(resolve_name, (f"exactreg.{path}" for path in RESULTS))}
    vars(space).update(kinds)
    introduction = "What the functions return, beside `Solution` and `Value`. You never build these yourself."
    return reference_page("Results", RESULTS_MODULE, introduction, dict(sorted(kinds.items())))


def write_reference(app: Sphinx) -> None:
    topic_of = {package: topic for topic, packages in TOPICS.items() for package in packages}
    public = {name: getattr(exactreg, name) for name in exactreg.__all__}
    topics: dict[str, dict[str, object]] = defaultdict(dict)
    for name, member in public.items():
        if not ismodule(member):
            topics[topic_of[member.__module__.split(".")[1]]][name] = member
    pages = {f"xr-{homes[0]}": reference_page(topic, "exactreg", "", topics[topic]) for topic, homes in TOPICS.items()}
    for name, space in public.items():
        if ismodule(space):
            sys.modules[f"exactreg.{name}"] = space  # autodoc imports by name, and `xr.classes` lives deeper
            members = {key: getattr(space, key) for key in space.__all__}
            own = {key: member for key, member in members.items() if public.get(key) is not member}
            pages[name] = reference_page(f"xr.{name}", f"exactreg.{name}", space.__doc__ or "", own)
    pages["results"] = results_page()
    (DOCS / "api").mkdir(exist_ok=True)
    for name, text in pages.items():
        (DOCS / "api" / f"{name}.rst").write_text(text, "utf-8")
    (DOCS / "reference.rst").write_text(CONTENTS + "".join(f"   api/{name}\n" for name in pages), "utf-8")


def skip_tuple_fields(app: Sphinx, what: str, name: str, member: object, *_: object) -> bool | None:
    """The class's docstring describes them, and their own says only where they stand."""
    return (getattr(member, "__doc__", None) or "").startswith("Alias for field number") or None


def setup(app: Sphinx) -> None:
    app.connect("autodoc-skip-member", skip_tuple_fields)
    app.connect("builder-inited", write_reference)
