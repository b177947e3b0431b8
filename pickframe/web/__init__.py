"""Scenes in a browser tab or a notebook cell, with real fingers and pens. Needs the extra `web`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING


@contextmanager
def _needing(package: str) -> Iterator[None]:
    """Give the cure if the block cannot import `package`."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"pickframe.web needs {package}, which could not be loaded ({error}). "
            'In pickframe\'s folder: pip install ".[web]"'
        ) from error


with _needing("websockets"):
    import websockets.asyncio.server  # noqa: F401

from .server import Server, serve  # noqa: E402

if TYPE_CHECKING:
    from .widget import SceneWidget

__all__ = ["SceneWidget", "Server", "serve"]


def __getattr__(name: str) -> object:
    """The widget is imported on first use, since it loads ipywidgets and IPython, which a server does not need."""
    if name != "SceneWidget":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with _needing("anywidget"):
        import anywidget  # noqa: F401
    from .widget import SceneWidget

    return SceneWidget
