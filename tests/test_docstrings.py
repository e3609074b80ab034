"""Each public function's docstring names its parameters and its result, and has an example."""

import inspect
import re
import typing

import pytest

import exactreg as xr

SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)


def public_functions(space=xr, prefix="xr"):
    for name in space.__all__:
        member = getattr(space, name)
        if inspect.ismodule(member):
            yield from public_functions(member, f"{prefix}.{name}")
        elif inspect.isfunction(inspect.unwrap(member)):
            yield pytest.param(member, id=f"{prefix}.{name}")


def parameters_in(section):
    """An entry is an unindented line `name : type`. It may have several names, and no type."""
    entries = (line.partition(" :")[0] for line in section.splitlines() if line[:1].strip())
    return [name.strip(" *\\") for entry in entries for name in entry.split(",")]


@pytest.mark.parametrize("function", list(public_functions()))
def test_docstring_is_complete(function):
    summary, *parts = SECTION.split(inspect.getdoc(function) or "")
    sections, signature = dict(zip(parts[::2], parts[1::2])), inspect.signature(function)
    assert summary.strip()
    assert sorted(parameters_in(sections.get("Parameters", ""))) == sorted(signature.parameters)
    if signature.return_annotation not in (None, "None"):
        assert sections.keys() & {"Returns", "Yields"}
    assert ">>> " in sections.get("Examples", "")


@pytest.mark.parametrize("function", list(public_functions()))
def test_signature_tells_an_editor_something(function):
    signature = inspect.signature(function)
    kinds = [*(parameter.annotation for parameter in signature.parameters.values()), signature.return_annotation]
    assert not [kind for kind in kinds if kind in ("Any", typing.Any, inspect.Parameter.empty)]
