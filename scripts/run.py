"""Run exactreg or its checks from a checkout, in a virtual environment that this script makes and keeps current.

python3 scripts/run.py exactreg regret examples/forecasters.csv --horizon 20 --loss absolute
python3 scripts/run.py test [options of pytest]            all but the slow tests; add -m '' for all, or -m slow
python3 scripts/run.py test-lowest [options of pytest]     on the lowest versions that pyproject.toml allows
python3 scripts/run.py lint
python3 scripts/run.py docs                                build the site into build/site
python3 scripts/run.py benchmark [sections]
"""

import os
import re
import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTEST = ["pytest", "-n", "auto", "--dist", "loadfile", "-m", "not slow"]
SPHINX = ["sphinx-build", "--fail-on-warning", "--fresh-env", "--quiet", "docs", "build/site"]
LINTERS = [["ruff", "check"], ["ruff", "format", "--check"], ["lint-imports"], ["mypy"]]
CHECKS = ".venv-test", "test,lint,docs"

# For each task: its environment, the extras to install there, and its commands. Arguments go to the last.
TASKS = {
    "exactreg": (".venv", "plot", [["exactreg"]]),
    "test": (*CHECKS, [PYTEST]),
    "test-lowest": (".venv-lowest", "test", [PYTEST]),
    "lint": (*CHECKS, LINTERS),
    "docs": (*CHECKS, [SPHINX]),
    "benchmark": (".venv-benchmark", "benchmark,plot", [["python", "scripts/benchmark"]]),
}


def lowest_versions() -> list[str]:
    """Each requirement that has a lower bound, held at that bound."""
    import tomllib  # only after the check of Python's version

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    bounds = (re.match(r"(.+?)>=([\w.]+)", requirement) for group in groups for requirement in group)
    return [f"{bound[1]}=={bound[2]}" for bound in bounds if bound]


def prepare(name: str, extras: str, pins: Sequence[str]) -> Path:
    programs = ROOT / name / ("Scripts" if os.name == "nt" else "bin")
    stamp, wanted = ROOT / name / "installed-from", f"{ROOT}\n{(ROOT / 'pyproject.toml').read_text()}"
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing exactreg into {name} ...", file=sys.stderr)
        venv.create(ROOT / name, with_pip=True, clear=True)
        install = [programs / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        if subprocess.run([*install, *pins, "--editable", f"{ROOT}[{extras}]"], stdout=sys.stderr).returncode:
            sys.exit("The installation failed.")
        stamp.write_text(wanted)
    return programs


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("exactreg needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    name, extras, commands = TASKS[sys.argv[1]]
    programs = prepare(name, extras, lowest_versions() if sys.argv[1] == "test-lowest" else [])
    for command in commands:
        arguments = [programs / command[0], *command[1:], *(sys.argv[2:] if command is commands[-1] else [])]
        if status := subprocess.run(arguments, cwd=None if sys.argv[1] == "exactreg" else ROOT).returncode:
            return status
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
