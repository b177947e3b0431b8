"""Run a demo.

With no display, the demo's own recording is replayed instead: its events are printed and a picture is saved.
"""

import argparse
import importlib
import pkgutil
from importlib import resources
from types import ModuleType

from .errors import UsageError
from .launch import add_options, launch

_PACKAGE = "pickframe_demos"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", default="shapes", help="which demo (default: %(default)s)")
    parser.add_argument("--list", action="store_true", help="name the demos and exit")
    add_options(parser)


def run(options: argparse.Namespace) -> int:
    names = [module.name for module in pkgutil.iter_modules(importlib.import_module(_PACKAGE).__path__)]
    names = [name for name in names if not name.startswith("_")]
    if options.list:
        for name in names:
            print(f"{name:12}{_summary(importlib.import_module(f'{_PACKAGE}.{name}'))}")
        return 0
    if options.name not in names:
        raise UsageError(f"there is no demo called {options.name!r}; the demos are {', '.join(names)}")
    demo = importlib.import_module(f"{_PACKAGE}.{options.name}")
    with resources.as_file(resources.files(_PACKAGE) / "logs" / f"{options.name}.jsonl") as log:
        return launch(options, options.name, demo.build, log)


def _summary(demo: ModuleType) -> str:
    return (demo.__doc__ or "").splitlines()[0]
