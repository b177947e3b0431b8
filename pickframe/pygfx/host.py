"""pygfx's frames as the app's picture, for snapshots and for browsers."""

import time
from collections.abc import Callable

import numpy as np
import pygfx as gfx
import wgpu
from PIL import Image

from pickframe.app import App, engine_of
from pickframe.app.interfaces import EmbeddedEngine
from pickframe.app.screen import FrameChange
from pickframe.constants import TIME_TOLERANCE
from pickframe.scene.core.tree import tree_of
from pickframe.scene.view import Window
from pickframe_common.fields import Affects
from pickframe_common.types import Array
from pickframe_input import Input, Phase, Pick, PointerInput

from .controllers import read_corners
from .gui_input import GuiListener
from .host_input import HostInput
from .last_frame import Picture
from .lead_in import run_lead_in
from .served_canvas import ServedCanvas

_FRAME_TIME = 1 / 30  # rendercanvas's default, and so the pace that a program's animation expects
_IDLE_WAIT = 0.5  # seconds between frames that come out the same
_IDLE_SHARE = 0.05  # of the time, which such frames may take


class PygfxHost:
    """The engine's `Host`.

    fastplotlib asks for frames without end, and other programs never ask, so requests cannot tell when a program is
    idle. For browsers it is drawn less and less often while its picture stays the same.
    """

    def __init__(
        self, app: App, renderer: gfx.WgpuRenderer, picture: Picture, mouse: HostInput, on_close: Callable[[], None]
    ) -> None:
        self._app, self._renderer, self._picture, self._mouse, self._on_close = app, renderer, picture, mouse, on_close
        self._engine: EmbeddedEngine = engine_of(app)
        self.has_canvas = not isinstance(renderer.target, gfx.Texture)
        self._gui = GuiListener(renderer.target, lambda: picture.host_frames) if self.has_canvas else None
        self._served: ServedCanvas | None = None
        self._has_asked_for_frame = False
        self._logged_frames = 0  # at the last pick of a replay
        self._pixels: Array = np.zeros((0, 0, 4), np.uint8)
        self._looks: object = None
        self._due, self._wait = 0.0, _FRAME_TIME
        self._frames_due, self._blank_frame = 0.0, -1  # under a `Driver`
        self.frame_number = 0

    @property
    def frames_begun(self) -> int:
        return self._picture.host_frames

    def choose_picture(self, logged: Pick | None, has_input: bool) -> Pick:
        """The program draws if it has had input and has no loop to do so, or if somebody watches a replay.

        Any other replay has it draw once, to learn what is in its frame, and otherwise skips through the log's frames.
        """
        self._note_gui_input()
        picture, blank_frame, self._blank_frame = self._picture, self._blank_frame, -1
        if logged:
            return Pick(picture.choose(self._follow_log(logged, has_input)), picture.host_frames, logged.blank)
        if picture.is_host_ahead and not self._engine.screen.is_running:
            picture.draw_host_frame()
        return Pick(picture.choose(None), picture.host_frames, blank_frame == picture.host_frames)

    def _follow_log(self, logged: Pick, has_input: bool) -> bool:
        """Run the frames that the recorded program had begun, and say whether the pick is of the last picture."""
        picture, is_live, before = self._picture, self._engine.screen.is_running, self._picture.host_frames
        is_first = not (self._has_asked_for_frame or picture.calls)
        needs_frame = is_first or (not logged.same_picture and (is_live or picture.is_host_ahead))
        if all(replay.has_host_frames for replay in self._engine.replays):
            needs_frame &= logged.host_frames not in (before, self._logged_frames)
        needs_frame &= is_live or not logged.blank
        self._has_asked_for_frame, self._logged_frames = True, logged.host_frames
        may_pick = (has_input or self._engine.follows_hover()) and not logged.blank
        if self.has_canvas:
            run_lead_in(picture, logged.host_frames, self._look)
        picture.skip_host_frames(logged.host_frames - needs_frame, may_pick and not needs_frame)
        if needs_frame:
            picture.draw_host_frame()
        # The recorded frame is the one to pick in, though the program may have moved things since it drew that.
        return logged.same_picture or (not logged.blank and before < picture.host_frames == logged.host_frames)

    def _look(self) -> object:
        """A replay draws through the log's cameras, so the picture does not show a move of the program's own."""
        cameras = [corners.tolist() for corners in self.read_cameras().values()]
        return cameras, bool(self._picture.calls) and self._renderer.snapshot().tobytes()

    def pass_time(self, seconds: float) -> None:
        """Input also gets a frame at once. The frames are blank, since a pick draws what it needs."""
        picture, before, due = self._picture, self._picture.host_frames, self._frames_due + seconds / _FRAME_TIME
        count = max(int(due + TIME_TOLERANCE), picture.is_host_ahead)
        self._frames_due = max(due - count, 0.0)
        picture.skip_host_frames(before + count, draws_last=False)
        if picture.host_frames > before:
            self._blank_frame = picture.host_frames

    def read_cameras(self) -> dict[int, Array]:
        found = {self._app.views.index(part.view): read_corners(self._renderer, part) for part in self._picture.parts}
        return {view: corners for view, corners in found.items() if corners is not None}

    def send_to_gui(self, item: Input) -> None:
        self._mouse.send_to_gui(item)

    def gui_may_be_typing(self) -> bool:
        return self._gui is not None and self._gui.may_be_typing()

    def set_served(self, is_served: bool) -> None:
        if served := self._served:
            self._served = None
            served.give_back()
            if not self._engine.closed:
                self._engine.resize(served.own_window)
        if is_served:
            self._served = ServedCanvas(self._renderer.target, self._renderer.device, self._on_request)

    def resize(self, window: Window) -> None:
        if self._served:
            self._served.resize(window)
        self._picture.is_host_ahead = True

    def time_to_next_frame(self) -> float:
        if self._picture.has_had_input or self._picture.is_host_ahead or self._engine.watch_scenes() != self._looks:
            return 0.0
        return max(self._due - time.perf_counter(), 0.0)

    def read_frame(self, shown: int) -> FrameChange:
        if self.time_to_next_frame():
            self._picture.keep()
        else:
            self._draw_for_viewers()
        height, width, _ = self._pixels.shape
        parts = {(0, 0, width, height): self._pixels.copy()} if shown != self.frame_number else {}
        return FrameChange(self.frame_number, (width, height), parts)

    def snapshot(self) -> Array:
        """In a replay, a new frame would change what the next pick sees, so the last one is read."""
        if self._engine.replays and self._picture.is_blank:
            self._picture.bring_up_to_date()
        return self._read_last() if self._engine.replays and self._picture.calls else self._draw()

    def _read_last(self) -> Array:
        size, device = (*self._engine.window.pixels, 1), self._renderer.device
        usage = wgpu.TextureUsage.RENDER_ATTACHMENT | wgpu.TextureUsage.COPY_SRC | wgpu.TextureUsage.COPY_DST
        texture = device.create_texture(size=size, format="rgba8unorm-srgb", usage=usage)
        place, layout = {"texture": texture}, {"bytes_per_row": 4 * size[0]}
        drawn = Image.fromarray(_as_bytes(self._renderer.snapshot())).convert("RGB")
        drawn = drawn.resize(size[:2], Image.Resampling.BOX).convert("RGBA")
        device.queue.write_texture(place, drawn.tobytes(), layout, size)
        self.draw_over(lambda: texture)
        return np.frombuffer(device.queue.read_texture(place, layout, size), np.uint8).reshape(size[1], size[0], 4)

    def draw_over(self, target: Callable[[], wgpu.GPUTexture]) -> None:
        """Draw pickframe's own nodes, such as a lasso's or a gizmo's, on top of pygfx's picture."""
        app = self._app
        self._engine.watch_scenes()  # which takes in the nodes that have just been added
        has_own = app.show_ids or not all(tree_of(view.scene).table.drawables.is_empty for view in app.views)
        if has_own and (texture := target()).size[:2] == self._engine.window.pixels:
            app.draw(texture, over=True)

    def close(self) -> None:
        self.set_served(False)
        if self._gui:
            self._gui.close()
        self._on_close()

    def _note_gui_input(self) -> None:
        """ImGui lets a down pass if it has yet to see the mouse there, and then takes the up. That ends the press."""
        for item in self._gui.take() if self._gui else ():
            self._engine.note_gui_input(item)
            if isinstance(item, PointerInput) and item.phase is Phase.UP and self._mouse.is_pressed(item):
                self._app.input.push(PointerInput(Phase.CANCEL, item.x, item.y))

    def _on_request(self) -> None:
        if not self._picture.is_forced and self._engine.draws:
            self._due = 0.0
            self._engine.wake()

    def _draw(self) -> Array:
        """Run the program's draw function. A served or offscreen canvas gives the whole picture, ImGui's included."""
        image = self._picture.draw_host_frame()
        if self._served:
            image = self._served.read()
        if np.shape(image) != (*self._engine.window.pixels[::-1], 4):
            self._picture.bring_up_to_date()
            return self._read_last()
        pixels = _as_bytes(np.array(image))
        pixels[..., 3] = 255  # a window is opaque
        return pixels

    def _draw_for_viewers(self) -> None:
        picture, began = self._picture, time.perf_counter()
        is_busy, picture.has_had_input = picture.has_had_input, False
        pixels = self._draw()
        picture.is_host_ahead = False  # even if the program has drawn nothing
        if not np.array_equal(pixels, self._pixels):
            self._pixels, self.frame_number, is_busy = pixels, self.frame_number + 1, True
            for part in picture.parts:  # so that the ids of this picture are kept, for presses on it
                part.view.tree.invalidate(Affects.BOTH)
        longest = max(_IDLE_WAIT, (time.perf_counter() - began) / _IDLE_SHARE)
        self._wait = _FRAME_TIME if is_busy else min(1.5 * self._wait, longest)
        self._due, self._looks = began + self._wait, self._engine.watch_scenes()


def _as_bytes(pixels: Array) -> Array:
    """sRGB bytes, of bytes or of the linear floats that pygfx draws in for some effects."""
    if pixels.dtype == np.uint8:
        return pixels
    linear = np.clip(pixels.astype(np.float32), 0, 1)
    encoded = np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)
    return (255 * encoded).round().astype(np.uint8)
