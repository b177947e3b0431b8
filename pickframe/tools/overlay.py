"""Lines that a tool draws over a view."""

import numpy as np
from numpy.typing import ArrayLike

from pickframe.app import App
from pickframe.scene import Lines, Scene, ScreenCamera
from pickframe.scene.view import View

_SHADOW = (0.0, 0.0, 0.0, 0.45)  # beneath the line, so that it shows on any picture


class Overlay:
    """Closed loops that no pick meets. They have a view to themselves, so the views beneath are not drawn again."""

    def __init__(self, beneath: View, name: str) -> None:
        self._app, self._beneath = App.of(beneath), beneath
        scene = Scene(ScreenCamera(), name=name, pickable=False)
        self._shadow = scene.add(Lines([], 4, _SHADOW))
        self._line = scene.add(Lines([], 2, translation=(0, 0, 1)))
        self._view = self._app.add_view(scene, rect=beneath.rect)

    def draw(self, loops: ArrayLike, color: ArrayLike) -> None:
        """Show these in place of what was there. `loops` is (loops, corners, 2) positions in the window."""
        self._view.rect = self._beneath.rect
        corners = np.subtract(loops, self._view.project((0, 0, 0)) or (0, 0))
        segments = np.stack((corners, np.roll(corners, -1, axis=1)), axis=2).reshape(-1, 2, 2)
        self._shadow.positions = self._line.positions = segments
        self._line.colors = color

    def close(self) -> None:
        if not self._app.closed and self._view in self._app.views:
            self._app.remove_view(self._view)
