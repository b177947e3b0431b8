"""Scenes in a browser tab or a notebook cell, with real fingers and pens. Needs the extra `web`."""

from typing import TYPE_CHECKING

from .extra import needing

with needing("websockets"):
    import websockets.asyncio.server  # noqa: F401

from .server import Server, serve

if TYPE_CHECKING:
    from .widget import SceneWidget

__all__ = ["SceneWidget", "Server", "serve"]


def __getattr__(name: str) -> object:
    """The widget is imported on first use, since it loads ipywidgets and IPython, which a server does not need."""
    if name != "SceneWidget":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with needing("anywidget"):
        import anywidget  # noqa: F401
    from .widget import SceneWidget

    return SceneWidget
