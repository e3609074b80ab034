"""Time exactreg against its targets and its rivals, and print Markdown tables.

python3 scripts/run.py benchmark [section ...]

A section is a module beside this one with a function `run`. The sections everything, interface, reach, programmes and
records take long, and run only when named.
"""

import os
import sys
from importlib import import_module

SECTIONS = (
    "games",
    "search",
    "strategies",
    "conjectures",
    "dimensions",
    "first_run",
    "sweeps",
    "certificates",
    "extensions",
    "families",
    "learners",
    "processes",
    "noise",
    "variants",
    "papers",
    "mistakes",
    "cliffs_of_learners",
    "monograph",
    "cliffs_of_games",
    "cliffs_of_results",
)

if __name__ == "__main__":
    os.environ["EXACTREG_COMPILE"] = "always"  # so that a small call warms up the kernels of a large one
    for section in sys.argv[1:] or SECTIONS:
        print(f"\n### {section}\n\n| work | exactreg | compared with | result | target | |\n|---|---|---|---|---|---|")
        import_module(f"bench_{section}").run()
