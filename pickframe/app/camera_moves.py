"""Where input sends a host's own cameras, for a log's outcomes, and whether two cameras show the same."""

from typing import Any

import numpy as np

from pickframe.scene.viewports import Viewport
from pickframe_common.types import Array
from pickframe_input import Input, KeyInput

from .engine import Engine

Cameras = dict[int, list[list[float]]]
"""By a view's number, the world points that show at its top left, top right and bottom left."""

_REST_SECONDS, _REST_FRAMES = 0.3, 4  # without input. A GUI takes a few frames to act on a click.


class CameraMoves:
    """Follows the cameras from the start of some input until it has paused.

    A move says where it began too, since a replay may lack what had moved the camera before.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.before = self._now = self._last_frame = read_cameras(engine)
        """As the last input began. It lacks those whose move a replay cannot repeat."""
        self.is_due = False
        """Whether this update has ended a move."""
        self._frames, self._window = 0, engine.window
        self._rest: tuple[float, int] | None = None  # the time and the frame at which the move under way will end

    def note_input(self, for_gui: Input | None = None) -> None:
        if self._rest is None:
            self.before = self._now
        if isinstance(for_gui, KeyInput):  # it may be masked
            self.before = {}
        if host := self._engine.host:
            self._rest = self._engine.clock.time + _REST_SECONDS, host.frames_begun + _REST_FRAMES

    def end_update(self) -> None:
        engine = self._engine
        if engine.host is None:
            return
        is_resized, self._window = self._window != engine.window, engine.window  # cameras follow a frame later
        if self._is_held() or engine.signals.due or (is_resized and self._rest):
            self.note_input()
        if self._frames != engine.host.frames_begun:
            self._frames, self._last_frame = engine.host.frames_begun, self._now
        self._now = {} if engine.keyboard.state().shows_secret else read_cameras(engine)
        self.before = {view: corners for view, corners in self.before.items() if view in self._now}
        self.is_due = self._rest is not None and engine.clock.time >= self._rest[0] and self._frames >= self._rest[1]
        if self.is_due:
            self._rest = None

    def take(self, is_last: bool) -> dict[str, Any]:
        """The moves that have just ended, but for those of the cameras that are still moving, by themselves."""
        ends = {view: x for view, x in self._now.items() if self.is_due and x == self._last_frame.get(view)}
        if is_last and self._rest and not (self._is_held() or len(self._engine.input)):
            ends = read_cameras(self._engine)
        self.is_due = False
        return {str(view): {"from": self.before[view], "to": x} for view, x in ends.items() if view in self.before}

    def _is_held(self) -> bool:
        return any(pointer.presses for pointer in self._engine.dispatcher.pointers.values())


def read_cameras(engine: Engine) -> Cameras:
    """To about a tenth of a pixel."""
    return {view: _rounded(corners) for view, corners in (engine.host.read_cameras() if engine.host else {}).items()}


def pixels_apart(view: Viewport, expected: Any, actual: Any) -> float:
    """The longest way between two cameras' corners, along any of the axes of the actual one."""
    corners, box = np.array(actual), np.divide(view.box, view.pixel_ratio)
    right, down = (corners[1:] - corners[0]) / (box[2:] - box[:2])[:, None]  # a pixel each
    ahead = np.cross(right, down) / min(np.linalg.norm(right), np.linalg.norm(down))
    return float(np.abs(np.linalg.solve(np.transpose((right, down, ahead)), (expected - corners).T)).max())


def _rounded(corners: Array) -> list[list[float]]:
    """A plot's axes may have any units, so each has its own number of digits."""
    spans = np.ptp(corners, axis=0)
    digits = (4 - np.floor(np.log10(np.where(spans > 1e-12 * spans.max(), spans, spans.max())))).astype(int).tolist()
    return [list(map(round, corner, digits)) for corner in corners.tolist()]
