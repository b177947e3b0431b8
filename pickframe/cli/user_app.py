"""Builds the app that `--app module:function` names."""

import importlib
import inspect
import runpy
import sys
from collections.abc import Callable
from pathlib import Path

from pickframe import App, DisplayError, Scene

from .errors import UsageError


def find_function(spec: str) -> Callable[..., object]:
    """Import the module, from the current folder too, or run the .py file. Its own errors pass through."""
    source, _, name = spec.rpartition(":")
    is_file = source.endswith(".py")
    if not name.isidentifier() or not (is_file or all(source.split("."))):
        raise UsageError(f"--app must be module:function or file.py:function, not {spec!r}")
    sys.path.insert(0, str(Path.cwd()))
    names = _run_file(Path(source)) if is_file else _import(source)
    function = names.get(name)
    if not callable(function):
        raise UsageError(f"{source} has no function called {name!r}")
    return function


def make_app(function: Callable[..., object], blank: App) -> App:
    """Call the user's function, and return the app that it builds.

    A function of one parameter fills `blank`. One of none returns a Scene or an App, and the caller closes that app.
    """
    name = getattr(function, "__name__", "the function")
    if not _accepts(function):
        if not _accepts(function, blank):
            raise UsageError(f"{name} must take one parameter, the app to fill, or none")
        made = function(blank)
        if isinstance(made, App | Scene) and made not in (blank, blank.scene):
            raise UsageError(f"{name} must fill the app it is given, or take no parameter and return its own")
        return blank
    try:
        made = function()
    except DisplayError as error:
        raise UsageError(f"{name} opens a window, and there is no display: return a Scene or a headless App") from error
    if isinstance(made, Scene):
        return App(made, blank.size, blank.pixel_ratio, headless=True)
    if not isinstance(made, App):
        raise UsageError(f"{name} needs no parameter, so it must return a Scene or an App, not {type(made).__name__}")
    if made.closed:
        raise UsageError(f"{name} returned an App that is closed")
    return made


def _accepts(function: Callable[..., object], *arguments: object) -> bool:
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        return False
    return True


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
