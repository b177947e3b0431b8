"""Builds the app that `--app module:function` names."""

import argparse
import importlib
import re
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pickframe import App, GpuError
from pickframe.testing.building import BuildError, build_app

from .errors import UsageError


def find_function(
    spec: str, option: str = "--app", ran: dict[Path, dict[str, object]] | None = None
) -> Callable[..., object]:
    """Import the module, from the current folder too, or run the .py file. Its own errors pass through.

    Calls that share `ran` run each file only once, so that its functions share their globals.
    """
    source, _, name = spec.rpartition(":")
    is_file = source.endswith(".py")
    if not name.isidentifier() or not (is_file or all(source.split("."))):
        raise UsageError(f"{option} must be module:function or file.py:function, not {spec!r}")
    sys.path.insert(0, str(Path.cwd()))
    ran, file = {} if ran is None else ran, Path(source).resolve()
    if is_file and file not in ran:
        ran[file] = _run_file(Path(source))
    names = ran[file] if is_file else _import(source)
    function = names.get(name)
    if not callable(function):
        raise UsageError(f"{source} has no function called {name!r}")
    return function


def make_app(function: Callable[..., object], blank: App) -> App:
    """As `build_app`, but a function of the wrong kind is a mistake on the command line."""
    try:
        return build_app(function, blank)
    except BuildError as error:
        raise UsageError(str(error)) from error


def add_app_options(parser: argparse.ArgumentParser, has_size: bool = True) -> None:
    parser.add_argument(
        "--app",
        required=True,
        metavar="MODULE:FUNCTION",
        help="a function that fills the App it is given, or takes nothing and returns a Scene or an App; "
        "MODULE may be a .py file",
    )
    if has_size:
        parser.add_argument("--size", type=_size, metavar="WIDTHxHEIGHT", help="in logical pixels (default: the app's)")


@contextmanager
def users_errors() -> Iterator[None]:
    """Print the traceback of an error in the user's code, which `main` might take for ours and cut to one line."""
    try:
        yield
    except (GpuError, UsageError):
        raise
    except BuildError as error:
        raise UsageError(str(error)) from error
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        raise UsageError(f"the app raised {type(error).__name__}") from error


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([1-9]\d{0,3})x([1-9]\d{0,3})", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size, such as 390x844")
    return int(match[1]), int(match[2])


def _run_file(path: Path) -> dict[str, object]:
    if not path.is_file():
        raise UsageError(f"there is no file {path}")
    sys.path.insert(0, str(path.resolve().parent))  # as `python file.py` does, for its neighbours
    return runpy.run_path(str(path))


def _import(name: str) -> dict[str, object]:
    try:
        return vars(importlib.import_module(name))
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise  # the module is there, and something it imports is not
        raise UsageError(f"there is no module {name!r}, installed or in the current folder") from None
