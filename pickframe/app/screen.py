"""The interface between the engine and a window or host, in both directions.

A new kind of window or host is one module with a subclass of `Screen`. Its constructor takes a `HostedEngine`,
attaches a source to the engine's `input`, and gives the engine its size. It becomes the engine's `screen`, and runs
frames with a `Pacer`. On a rendercanvas canvas, `CanvasScreen` does most of that. `LoopScreen` gives an event loop to
a screen that has no host to run it.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Literal, NamedTuple, Protocol

import numpy as np
import wgpu

from pickframe.constants import STEP_TIME
from pickframe.scene.view import Window
from pickframe_common.types import Array
from pickframe_input import Input, InputQueue, Pick
from pickframe_renderer.spatial.viewpoint import Box


class DisplayError(RuntimeError):
    """No window can be opened."""


class FrameChange(NamedTuple):
    """A frame's number and size, and the RGBA bytes of the boxes in which it differs from an earlier one."""

    number: int
    size: tuple[int, int]
    parts: dict[Box, Array]

    def applied_to(self, pixels: Array) -> Array:
        """Bring a copy of that earlier frame up to date, in place unless the size has changed."""
        if pixels.shape != (shape := (*self.size[::-1], 4)):
            pixels = np.empty(shape, np.uint8)
        for (left, top, right, bottom), part in self.parts.items():
            pixels[top:bottom, left:right] = part
        return pixels


class KeptIds(Protocol):
    """What could be hit in one frame."""

    time: float


class Host(Protocol):
    """Another renderer, whose picture is the app's in place of the painter's."""

    frame_number: int
    has_canvas: bool
    """Whether it draws on a canvas, whose draw function a browser's screen can run."""

    @property
    def frames_begun(self) -> int:
        """How many times its draw function has begun a frame."""

    def choose_picture(self, logged: Pick | None, has_input: bool) -> Pick:
        """Before a pick, say which of the host's pictures it is of. A replay gives the `logged` answer."""

    def pass_time(self, seconds: float) -> None:
        """A `Driver` has stepped the app, and no loop runs the host's frames meanwhile. Run those that are due."""

    def read_cameras(self) -> dict[int, Array]:
        """By a view's number, three corners of what its camera shows. It leaves out those that real time moves."""

    def send_to_gui(self, item: Input) -> None:
        """Give input to the GUI that it draws over its picture, if there is one, and to nothing else."""

    def gui_may_be_typing(self) -> bool:
        """Whether a text field of that GUI has the keyboard, or may have just been given it."""

    def set_served(self, is_served: bool) -> None:
        """Let a browser's screen run its frames and set its size, in place of its own window; or end that."""

    def resize(self, window: Window) -> None:
        """The app has taken this size."""

    def time_to_next_frame(self) -> float:
        """Seconds until `read_frame` would draw."""

    def read_frame(self, shown: int) -> FrameChange:
        """As the engine's."""

    def snapshot(self) -> Array:
        """Its picture, with the app's own nodes over it."""

    def close(self) -> None:
        """The app has closed."""


class HostedEngine(Protocol):
    """All that a window or host may ask of the engine. Use it from the thread that runs the frames."""

    input: InputQueue
    """Where a screen attaches its source. Closing the app detaches it."""
    device: wgpu.GPUDevice
    """The device to configure a surface with."""
    is_opengl: bool
    """Whether that device is an OpenGL one, which cannot draw on every kind of surface."""
    draws: bool
    """Whether a step draws a frame. A screen may turn this off while it is hidden."""
    host: Host | None
    """The renderer that draws the frames, if that is not pickframe's own."""
    updating: bool
    """Whether handlers are running. A handler may run a nested event loop, in which no step may start."""
    closing: bool
    """Whether a close has been asked for, which the next step finishes."""
    closed: bool
    """Whether the app has closed, as any handler may make it. Nothing can be stepped or drawn after that."""

    @property
    def window(self) -> Window:
        """The app's size and pixel ratio. Change them with `resize`."""

    @property
    def frame_number(self) -> int:
        """Goes up whenever a new frame is drawn, by a step or otherwise."""

    @property
    def wanted_text(self) -> Literal["none", "text", "password"]:
        """What the focused node takes, and so which on-screen keyboard to ask for."""

    def resize(self, window: Window) -> None:
        """Take the size that the screen has now."""

    def step(self, dt: float) -> list[BaseException]:
        """Run one frame: poll the screen, pick, update, draw and present. Returns what subscribers raised."""

    def follow_clock(self, elapsed: Callable[[], float] | None, dt: float) -> None:
        """Between frames, let the app's time run on by `elapsed()` from the end of the coming `dt`. None stops that."""

    def time_to_next_frame(self, elapsed: float) -> float | None:
        """Seconds until a step is needed, `elapsed` seconds after the last. None means sleep until `Screen.wake`."""

    def press_timer_is_due(self) -> bool:
        """Whether a step now would make a held press long, and so must not run ahead of a release not yet heard."""

    def watch_scenes(self) -> object:
        """Make the next edit of a scene wake the screen, as a draw does. The result changes when the looks do."""

    def copy_frame(self, target: Callable[[], wgpu.GPUTexture]) -> None:
        """Put the latest frame in the texture that `target` gives. A lost device is a `GpuError`, in `target` too."""

    def read_frame(self, shown: int) -> FrameChange:
        """Draw if anything has changed, and read what differs from frame number `shown`. For -1, that is all."""

    def keeping_ids(self, is_new_picture: bool) -> AbstractContextManager[KeptIds]:
        """For a screen that lags: keep what can be hit now, for as long as the result is held.

        A down or an up whose `shown` is the result's `time` is picked in it. The work is done as the block ends.
        """

    def close(self) -> None:
        """Close the app, at once or as the update under way ends. That calls `Screen.close`."""


class Screen:
    """What the engine asks of a window or host.

    This base class is the screen of a headless app, which shows nothing and never needs waking.
    """

    is_watched = False
    """Whether anyone can see the frames. If not, replays and test drivers skip drawing them."""
    is_running = False
    """Whether an event loop is running the frames, so that one will follow a `wake`."""
    may_be_behind = False
    """Whether a host's loop may have a release that it has yet to deliver, so that no press may become long."""
    presented_frames = 0
    """How many frames a window's surface has taken."""

    def poll(self) -> None:
        """Let input and changes of size arrive."""

    def present(self, changed: bool) -> None:
        """Show the app's frame, if it has `changed` or the screen has lost it."""

    def time_step(self, dt: float | None) -> float:
        """The `dt` of an update that the user asks for."""
        return STEP_TIME if dt is None else dt

    def wake(self) -> None:
        """End the sleep between frames. Any thread may call this."""

    def pause(self, seconds: float) -> None:
        """Let real time pass in a replay, if anyone is watching."""

    def resize(self, size: tuple[float, float]) -> None:
        """Ask for a size in logical pixels."""

    def set_cursor(self, hand: bool, tooltip: str) -> None:
        """Show whether the mouse is over something that can be handled."""

    def run(self) -> None:
        """Run frames until the app is closed."""
        raise RuntimeError("run() needs a window, and this App is headless: call step() or replay() instead")

    def close(self) -> None:
        """Release the window, timers and handlers. The engine has closed by now."""
