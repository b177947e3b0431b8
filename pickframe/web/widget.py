"""The SceneWidget for Jupyter."""

import asyncio
from typing import Any

import anywidget
import traitlets

from pickframe.app import App, engine_of
from pickframe.constants import TOUCH_RADIUS
from pickframe.scene import Scene
from pickframe.scene.view import Window
from pickframe_common.types import Vector

from .kernel_screen import KernelScreen
from .screen import prepare_to_show
from .script import script_for
from .widget_registry import keep_alive


class SceneWidget(anywidget.AnyWidget):
    """A notebook widget that shows a scene and gives it fingers, pen, mouse, wheel and keys.

    Its `app` runs by itself on the kernel's event loop, between cells, so any cell may edit the scene. What handlers
    print or raise appears under the cell that made the widget. `size` is in CSS pixels; a narrower notebook shrinks
    it. `device`, `touch_radius` and `palm_rejection` are the App's. Closing the widget closes the app, and the other
    way round. Once its last display is removed, the app stands still until the next, and both are freed if nothing
    refers to either. In place of a scene it takes a headless app, such as a pygfx bridge's, which keeps its settings.
    The default `size` is that app's, if it has one yet, and otherwise 640 by 400.
    """

    _esm = script_for("widget")
    _size = traitlets.List(traitlets.Float()).tag(sync=True)

    def __init__(
        self,
        scene: Scene | App,
        size: Vector | None = None,
        *,
        device: Any = None,
        touch_radius: float = TOUCH_RADIUS,
        palm_rejection: bool = True,
    ) -> None:
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            raise RuntimeError(
                "a SceneWidget needs a notebook's event loop; in a script, use pickframe.web.serve(app)"
            ) from None
        settings = {"device": device, "touch_radius": touch_radius, "palm_rejection": palm_rejection}
        if size is None:  # a notebook's own canvas is one pixel large until it is shown
            size = scene.size if isinstance(scene, App) and min(scene.size) > 1 else (640, 400)
        prepare_to_show(app := scene if isinstance(scene, App) else App(scene, size, headless=True, **settings))
        super().__init__(_size=list(Window.checked(size, 1).size if app is scene else app.size))
        self._app = app
        screen = KernelScreen(app, loop, self.send, super().close, lambda kept: keep_alive(self, kept))
        self._screen = engine_of(app).screen = screen
        self.on_msg(lambda _, content, __: screen.hear(content))
        keep_alive(self, False)

    def __del__(self) -> None:
        """The app is being collected too, so only the comm is left to close."""
        super().close()

    @property
    def app(self) -> App:
        return self._app

    def close(self) -> None:
        """Close the app, and remove every display of the widget."""
        self._app.close()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        self._screen.expect_display()
        return super()._repr_mimebundle_(**options)
