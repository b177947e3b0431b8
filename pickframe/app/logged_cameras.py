"""Records and replays the positions of a host's cameras, which move by input that the app never sees."""

from collections.abc import Iterator

import numpy as np

from pickframe.scene import HostLayer, MatrixCamera
from pickframe.scene.view import box_of
from pickframe.scene.viewports import Viewport, Views
from pickframe_input import HostCamera


class CameraWatch:
    """Finds the changes to a window's `MatrixCamera`s, for a recording."""

    def __init__(self, views: Views) -> None:
        self._views = views
        self._said: dict[int, object] = {}  # by the view's number

    def changes(self) -> Iterator[HostCamera]:
        """A record for each view whose matrices or place are not what the last call found."""
        for number, view in enumerate(self._views):
            if isinstance(camera := view.camera, MatrixCamera):
                left, top, right, bottom = view.box
                rect = tuple(side / view.pixel_ratio for side in (left, top, right - left, bottom - top))
                state = tuple(camera.view.ravel().tolist()), tuple(camera.projection.ravel().tolist()), rect
                if state != self._said.get(number):
                    self._said[number] = state
                    yield HostCamera(number, *state)


class CameraTrack:
    """Holds a window's `MatrixCamera`s where a log last said that they were."""

    def __init__(self, views: Views) -> None:
        self._views = views
        self._said: dict[int, HostCamera] = {}

    def take(self, record: HostCamera) -> None:
        self._said[record.view] = record
        view = self.place(record)
        if view and view.box != box_of(record.rect, self._views.window):  # or its rect may go on following the window
            view.rect = record.rect

    def hold(self) -> None:
        """Put the cameras back where the log says, undoing any move by the replaying app, as the host did."""
        for record in self._said.values():
            self.place(record)

    def notes(self) -> Iterator[str]:
        """What may explain a mismatch."""
        for number in sorted(number for number in self._said if not self._view(number)):
            yield f"The log moves the camera of view {number}, but this app has no such view with a MatrixCamera"
        if self._said and any(isinstance(node, HostLayer) for view in self._views for node in view.scene.walk()):
            yield "The log moves the camera, so a HostLayer's draw_ids has to draw with the MatrixCamera's matrices"

    def place(self, record: HostCamera) -> Viewport | None:
        if (view := self._view(record.view)) and isinstance(camera := view.camera, MatrixCamera):
            camera.view, camera.projection = np.reshape((record.view_matrix, record.projection), (2, 4, 4))
        return view

    def _view(self, number: int) -> Viewport | None:
        views = tuple(self._views)
        return views[number] if number < len(views) and isinstance(views[number].camera, MatrixCamera) else None
