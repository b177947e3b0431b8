"""Making an app with a user's `build` function."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pickframe import App, DisplayError, Scene
from pickframe_common.types import Vector


class BuildError(TypeError):
    """A function is none of the kinds that can build an app."""


def build_app(function: Callable[..., object], blank: App) -> App:
    """Call the user's function, and return the app that it builds.

    A function of one parameter fills `blank`. One of none returns a Scene or an App, and the caller closes that app.
    """
    name = getattr(function, "__name__", "the function")
    if not accepts(function):
        if not accepts(function, blank):
            raise BuildError(f"{name} must take one parameter, the app to fill, or none")
        made = function(blank)
        if isinstance(made, App | Scene) and made not in (blank, blank.scene):
            raise BuildError(f"{name} must fill the app it is given, or take no parameter and return its own")
        return blank
    try:
        made = function()
    except DisplayError as error:
        raise BuildError(f"{name} opens a window, and there is no display: return a Scene or a headless App") from error
    if isinstance(made, Scene):
        return App(made, blank.size, blank.pixel_ratio, headless=True)
    if not isinstance(made, App):
        raise BuildError(f"{name} needs no parameter, so it must return a Scene or an App, not {type(made).__name__}")
    if made.closed:
        raise BuildError(f"{name} returned an App that is closed")
    return made


@contextmanager
def built(function: Callable[..., object], size: Vector | None) -> Iterator[App]:
    """A new app from the user's function, at `size` if that is given. It is closed after the `with` block."""
    with App(Scene(), headless=True) as blank:
        blank.size = blank.size if size is None else size
        with build_app(function, blank) as app:
            app.size = app.size if size is None else size
            yield app


def accepts(function: Callable[..., object], *arguments: object) -> bool:
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        return False
    return True
