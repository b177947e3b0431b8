"""How each demo is used. A demo has a module here, of its own name, with these four things.

- `jobs(user)` does all that the demo is for, by touch alone or by mouse, at any size, and asserts each outcome.
- `record(mouse, finger)` is the use that `scripts/record_demos.py` records as the demo's log.
- `check_log(app, clicks)` asserts what a replay of that log leaves behind.
- `BREAKAGES` are faults for `benchmarks/breakages.py`: a kind of fault, some of one line, and what replaces that.
"""

import importlib
import pkgutil

import pytest

import pickframe_demos

DEMOS = [module.name for module in pkgutil.iter_modules(pickframe_demos.__path__) if not module.name.startswith("_")]

pytest.register_assert_rewrite(*(f"{__name__}.{name}" for name in DEMOS))


def build_of(name):
    return importlib.import_module(f"pickframe_demos.{name}").build


def use_of(name):
    return importlib.import_module(f"{__name__}.{name}")
