"""Every example in the docstrings and in the manual runs as a test."""

import os
import tempfile
from doctest import ELLIPSIS, NORMALIZE_WHITESPACE

from hypothesis import settings
from sybil import Sybil
from sybil.parsers.rest import DocTestParser

import exactreg

# The tests never touch the user's own cache of results.
_cache = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
os.environ["EXACTREG_CACHE"] = _cache.name

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def provide_package(namespace):
    namespace["xr"] = exactreg


pytest_collect_file = Sybil(
    parsers=[DocTestParser(optionflags=ELLIPSIS | NORMALIZE_WHITESPACE)],
    patterns=["exactreg/*.py", "exactreg/**/*.py", "*.md"],
    setup=provide_package,
).pytest()
