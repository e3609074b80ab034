"""Run exactreg or its checks from a checkout, in a virtual environment that this script makes and keeps current.

python3 scripts/run.py exactreg regret examples/forecasters.csv --horizon 20 --loss absolute
python3 scripts/run.py test [options of pytest]
python3 scripts/run.py lint
python3 scripts/run.py benchmark [sections]
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# For each task: its environment, the extras to install there, and its commands. Arguments go to the last.
TASKS = {
    "exactreg": (".venv", "plot", [["exactreg"]]),
    "test": (".venv-test", "test,lint", [["pytest", "-n", "auto", "--dist", "loadfile"]]),
    "lint": (".venv-test", "test,lint", [["ruff", "check"], ["ruff", "format", "--check"], ["lint-imports"], ["mypy"]]),
    "benchmark": (".venv-benchmark", "benchmark", [["python", "scripts/benchmark"]]),
}


def prepare(name: str, extras: str) -> Path:
    programs = ROOT / name / ("Scripts" if os.name == "nt" else "bin")
    stamp, wanted = ROOT / name / "installed-from", f"{ROOT}\n{(ROOT / 'pyproject.toml').read_text()}"
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Installing exactreg into {name} ...", file=sys.stderr)
        venv.create(ROOT / name, with_pip=True, clear=True)
        install = [programs / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        if subprocess.run([*install, "--editable", f"{ROOT}[{extras}]"], stdout=sys.stderr).returncode:
            sys.exit("The installation failed.")
        stamp.write_text(wanted)
    return programs


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("exactreg needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    name, extras, commands = TASKS[sys.argv[1]]
    programs = prepare(name, extras)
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
