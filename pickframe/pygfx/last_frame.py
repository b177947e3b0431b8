"""What a pygfx renderer last drew: which scene lies where, and through what camera."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pygfx as gfx
from rendercanvas.base import log_exception

from pickframe.app import App, engine_of
from pickframe.app.interfaces import EmbeddedEngine
from pickframe.scene import MatrixCamera
from pickframe.scene.view import View, box_of
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Array
from pickframe_input import rendercanvas_adapter as adapter

from .mirror import Mirror
from .overdraw import Overdraw
from .pygfx_adapter import Elements, FixedCamera, Targets, own_scene

Rect = tuple[float, float, float, float] | None

_log = logging.getLogger("pickframe")

_NOWHERE = 0, 0, 0, 0
_UNPRESENTED = 64  # frames in a row. Presenting one waits for the GPU, which must not fall behind without limit.


@dataclass(eq=False)
class Part:
    """One drawing of an attached scene in a frame, and the view that stands for it."""

    mirror: Mirror
    view: Viewport
    camera: gfx.Camera
    rect: Rect
    viewport: gfx.Viewport | None = None
    controller: gfx.Controller | None = None
    is_empty: bool = True
    """Whether it drew nothing in the last frame."""
    is_drawn: bool = False
    has_bad_camera: bool = False
    followed: tuple[Array, Array] | None = None
    """The matrices that the view's camera last took from pygfx's. If it has others, a replay has set them."""

    @property
    def matrices(self) -> tuple[Array, Array]:
        camera = self.view.camera
        assert isinstance(camera, MatrixCamera)
        return camera.view, camera.projection

    @property
    def is_replayed(self) -> bool:
        return self.followed is not None and not all(map(np.array_equal, self.followed, self.matrices))


class Call(NamedTuple):
    """One call of `render` in a frame, with the parts of the attached scenes that it draws, if any."""

    scene: gfx.WorldObject
    camera: gfx.Camera
    rect: Rect
    clears_depth: bool
    parts: list[Part]


class Picture:
    """Keeps a view for each part of the renderer's frame, and knows when that frame is too old to pick in.

    While the host draws its frames, the last one is what the user saw, and is never too old. A test or a replay steps
    the app with no frame between. Then that frame's calls are made again, unseen, when a pick needs them.
    """

    def __init__(self, renderer: gfx.WgpuRenderer, render: Callable[..., None], app: App) -> None:
        self.targets = Targets(renderer)
        self.overdraw = Overdraw(self.targets)
        self.parts: list[Part] = []
        self._renderer, self._render, self._app = renderer, render, app
        self._engine: EmbeddedEngine = engine_of(app)
        self._is_stale = self._is_new = True
        self.is_drawing = False
        """Whether the bridge is at work in the host's frame, so that edits need not ask for another."""
        self.is_forced = False
        """Whether the bridge has asked for the frame under way, which then does not step the app."""
        self.is_skipping = False
        """Whether the frame under way is run for a replay, and is not shown."""
        self.is_blank = False
        """Whether that frame, or else the last one, only runs the program's own code and draws nothing."""
        self.host_frames = 0
        """How many frames the host has begun."""
        self._canvas_size: object = None  # in the last frame that the bridge asked for
        self.is_host_ahead = False
        """Whether the host has been given input or a size since its last frame."""
        self.has_had_input = False
        """Whether the app has dispatched input since the last frame that was drawn for browsers."""
        self._updates = 0  # the app's, as of which the picture holds
        self.calls: list[Call] = []  # of the host's last frame
        self._nothing, self._backdrop = own_scene(), own_scene(gfx.Background.from_color("black"))

    def add(self, mirror: Mirror, camera: gfx.Camera, rect: Rect, viewport: gfx.Viewport | None = None) -> Part:
        is_first = all(part.mirror is not mirror for part in self.parts)
        view = (
            self._app.add_view(mirror.scene, None if is_first else MatrixCamera()) if self.parts else self._app.views[0]
        )
        assert isinstance(view, Viewport)
        view.shows_beneath = True
        self.parts.append(part := Part(mirror, view, camera, rect, viewport))
        self._is_stale |= self.targets.is_between_frames
        self._follow(part, is_ahead=True)
        return part

    def part_in(self, view: View) -> Part | None:
        """What a view shows, or None if the program added that view itself."""
        part = next((part for part in self.parts if part.view is view), None)
        if part and not (part.is_drawn or self.targets.is_between_frames):
            raise RuntimeError("pygfx has begun a frame, and so has no picture to pick in. Ask before or after it")
        return part

    # The host's frames

    @contextmanager
    def drawing(self) -> Iterator[None]:
        was_drawing, self.is_drawing = self.is_drawing, True
        try:
            yield
        finally:
            self.is_drawing = was_drawing

    def draw_host_frame(self) -> Any:
        """Run the program's draw function, unless it is running. An offscreen canvas gives its picture."""
        canvas = self._renderer.target
        if isinstance(canvas, gfx.Texture) or self.is_drawing or self.is_forced or not self.targets.is_between_frames:
            return None
        size, self._canvas_size = self._canvas_size, canvas.get_physical_size()
        self.is_forced = True
        try:
            # Only the canvas's own draw tells the program of a new size.
            if not (self.is_skipping and self.host_frames % _UNPRESENTED and size == self._canvas_size):
                return getattr(canvas, "draw", canvas.force_draw)()
            adapter.emit_event(canvas, {"event_type": "before_draw"})
            with log_exception("Draw error"):
                adapter.draw_function(canvas)()
            return None
        finally:
            self.is_forced = False

    def skip_host_frames(self, until: int, draws_last: bool) -> None:
        """Run the program's draw function, for the sake of its animation, until it has begun this many frames."""
        before, self.is_skipping = None, True
        try:
            while self.host_frames < until and self.host_frames != before and not self._engine.closed:
                before, self.is_blank = self.host_frames, not (draws_last and self.host_frames + 1 == until)
                self.draw_host_frame()
        finally:
            self.is_skipping = False

    def begin_frame(self) -> None:
        self.calls, self.is_host_ahead = [], False
        self.host_frames += 1
        self._begin()

    def _begin(self) -> None:
        self.is_blank &= self.is_skipping
        self._is_stale, self._is_new = self.is_blank, True
        self._updates = self._engine.updates - self._engine.updating
        self.overdraw = Overdraw(self.targets)
        for part in self.parts:
            part.is_empty, part.is_drawn, part.mirror.is_ahead = True, False, False

    def render(self, scene: gfx.WorldObject, camera: gfx.Camera, rect: Rect, options: dict[str, Any]) -> None:
        """Draw one scene of a frame. The nth drawing of an attached scene belongs to its nth view."""
        parts = []
        for mirror in dict.fromkeys(part.mirror for part in self.parts if part.mirror.is_within(scene)):
            part = next((part for part in self.parts if part.mirror is mirror and not part.is_drawn), None)
            parts.append(part := part or self.add(mirror, camera, rect))
            part.camera, part.rect = camera, rect
        self.calls.append(call := Call(scene, camera, rect, self.targets.will_clear("depth"), parts))
        self._draw(call, bool(self._engine.replays), options)

    def end_frame(self) -> None:
        for part in self.parts:
            if not part.is_drawn and not self._engine.replays:
                part.rect = _NOWHERE
                self._follow(part)

    # Staleness

    @contextmanager
    def holding(self) -> Iterator[None]:
        """The host will draw what the updates in this block do, so they do not make the picture too old."""
        self._is_stale |= self._has_aged()
        try:
            yield
        finally:
            self.keep()

    def keep(self) -> None:
        """The picture is the one that is shown, whatever the updates so far have done."""
        self._updates = self._engine.updates

    def choose(self, same_picture: bool | None) -> bool:
        """Before a frame's pick, say whether it sees the same picture as the last did. A replay knows that already."""
        if same_picture:
            self.keep()
        self._is_stale |= same_picture is False or self._has_aged()
        is_same, self._is_new = not (self._is_new or self._is_stale), False
        if self._is_stale and same_picture is None:
            for part in self.parts:  # now, so that a recording has the cameras ahead of the pick
                if not part.is_replayed:
                    self._follow(part, is_ahead=True)
        return is_same

    def bring_up_to_date(self) -> None:
        lacks_count = not all(replay.has_host_frames for replay in self._engine.replays)
        if lacks_count and self._needs_redraw() and not all(call.parts for call in self.calls):
            self.draw_host_frame()  # only the host knows what has become of the scenes that are not attached
        if not self._needs_redraw():
            return
        self.is_blank = False
        self._begin()
        self._renderer.clear(all=True)  # a render that did this itself would also tick pygfx's controllers
        try:
            for call in self.calls:
                if call.clears_depth:
                    self._renderer.clear(depth=True)
                self._draw(call, True, {"clear": False})
            for part in self.parts:
                if not part.is_drawn:  # it is newly attached, or only a log has shown it
                    self._draw(Call(part.mirror.root, part.camera, part.rect, False, [part]), True, {"clear": False})
        finally:
            self.targets.abandon_frame()

    def draw_without(self, part: Part, left_out: list[gfx.WorldObject], elements: Elements) -> tuple[Any, Any]:
        """The pick and depth textures of a part that is drawn again, unseen, without these objects and elements."""
        scene = next((call.scene for call in self.calls if part in call.parts), part.mirror.root)
        with self.targets.set_aside(left_out, elements):
            for each in self._backdrop, scene:  # pygfx clears nothing unless it draws something
                self._render(each, FixedCamera(*part.matrices), rect=self._rect_of(part), clear=False, flush=False)
            return self.targets.pick, self.targets.pick_depth

    def _rect_of(self, part: Part) -> Rect:
        """Where its view lies in the renderer. A real window may not have taken the size of a log."""
        scale = np.divide(self._renderer.logical_size, np.maximum(self._engine.window.pixels, 1))
        left, top, right, bottom = (np.tile(scale, 2) * part.view.box).tolist()
        return left, top, right - left, bottom - top

    def _needs_redraw(self) -> bool:
        return (self._is_stale or self._has_aged()) and self.targets.is_between_frames

    def _has_aged(self) -> bool:
        is_behind = self._engine.updates - self._engine.updating > self._updates
        return is_behind or any(part.mirror.is_ahead for part in self.parts)

    def _draw(self, call: Call, is_ours: bool, options: dict[str, Any]) -> None:
        """Run one render call. If the bridge made it (`is_ours`), it uses any camera and rect that a log has set."""
        scene, camera, rect, _, parts = call
        guide = next((part for part in (*parts, *self.parts) if part.camera is camera), None)  # an overlay has one too
        has_log = any(replay.has_cameras for replay in self._engine.replays)
        is_logged = is_ours and guide is not None and (guide.is_replayed or has_log)
        if is_logged and guide:
            if parts and min(size := rect[2:] if rect else self._renderer.logical_size) > 0:
                camera.set_view_size(*size)  # as a render would, for the program's own handlers
            camera = FixedCamera(*guide.matrices)
            rect = self._rect_of(guide) if parts or rect == guide.rect else rect
        elif is_ours and parts:
            rect = parts[0].rect
        for part in parts:
            part.mirror.sync()
        draws = any(True for _ in scene.iter(lambda each: each.material is not None, skip_invisible=True))
        if is_ours and rect and min(rect[2:]) <= 0:
            draws = False
        else:
            self.overdraw.prepare(scene, rect, [part.view for part in parts])
            self._render(self._nothing if self.is_blank else scene, camera, rect=rect, flush=False, **options)
        for part in parts:
            if not is_logged:
                self._follow(part)
            part.is_empty, part.is_drawn = not draws or part.has_bad_camera, True

    def _follow(self, part: Part, is_ahead: bool = False) -> None:
        """Copy a part's rect and camera matrices to its view. `is_ahead` means that pygfx has yet to draw the part."""
        view, camera, window = part.view, part.camera, self._engine.window
        if is_ahead and part.viewport and part.rect != _NOWHERE:
            part.rect = part.viewport.rect
        rect = (part.rect[0], part.rect[1], max(part.rect[2], 0), max(part.rect[3], 0)) if part.rect else None
        if view.rect != rect:
            view.rect = rect
        if not view.has_pixels():
            return
        if is_ahead:
            camera.set_view_size(*(rect[2:] if rect else window.size))
        projection = camera.projection_matrix
        if rect:
            projection = self._into_box(rect, box_of(rect, window)) @ projection
        assert isinstance(view.camera, MatrixCamera)
        try:
            view.camera.view, view.camera.projection = camera.view_matrix, projection
        except ValueError as error:  # pygfx draws nothing through such a camera, and its program should go on
            if not part.has_bad_camera:
                _log.error("nothing can be picked through %r, which has a singular matrix (%s)", camera, error)
            part.has_bad_camera = True
        else:
            part.has_bad_camera = False
        part.followed = part.matrices

    def _into_box(self, rect: tuple[float, ...], box: tuple[int, ...]) -> Array:
        """From the clip space of pygfx's viewport to that of the view. Each has rounded the rect to its own pixels."""
        ratio = self._renderer.physical_size[1] / self._renderer.logical_size[1]
        x, y, width, height = (int(side * ratio + 0.4999) / ratio for side in rect)
        left, top, right, bottom = (side / self._engine.window.pixel_ratio for side in box)
        matrix = np.diag((width / (right - left) or 1, height / (bottom - top) or 1, 1.0, 1.0))
        matrix[:2, 3] = (
            (2 * x + width - left - right) / (right - left),
            (top + bottom - 2 * y - height) / (bottom - top),
        )
        return matrix
