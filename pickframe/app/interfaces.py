"""What the engine offers to the folders above `app`, beyond the `HostedEngine` that a window sees."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from pickframe.events.paths import Link
from pickframe.events.pointer import Pointer
from pickframe.gestures.recognizer import Recognizer
from pickframe.picking.backend import PickBackend
from pickframe.picking.gpu_views import Stats
from pickframe.scene import Scene
from pickframe.scene.view import View
from pickframe_input import Device, Input, PointerId
from pickframe_renderer.resources.device import Gpu

from .screen import Host, HostedEngine, Screen


class Replay(Protocol):
    """A log that is being played into the engine."""

    has_cameras: bool
    """Whether it says where hosts' cameras were."""
    has_host_frames: bool
    """Whether it counts the frames that the `Host` had begun."""
    works_host: bool
    """Whether its input goes on to the `Host`. That of formats 1 and 2 never did."""


class EmbeddedEngine(HostedEngine, Protocol):
    """All that a bridge to another renderer may ask of the engine."""

    gpu: Gpu
    stats: Stats
    screen: Screen
    replays: list[Replay]
    updates: int
    """How many have begun."""

    @property
    def is_recording(self) -> bool:
        """Whether a log is being written."""

    def embed(self, host: Host, fallback: Recognizer, watcher: Callable[[Input | None], None]) -> None:
        """`fallback` competes last for each press. `watcher` hears each input before its dispatch, and None after."""

    def in_progress(self) -> "InProgress":
        """The pointers, drags and drops that are under way."""

    def add_backend(self, backend: PickBackend, scene: Scene) -> None:
        """Have a backend answer for some of a scene's nodes, in each view of that scene."""

    def follows_hover(self) -> bool:
        """Whether a mouse or pen is at rest, and some node would hear of a change under it."""

    def note_gui_input(self, item: Input) -> None:
        """The host's GUI has taken this, so the app will not hear it. Recordings keep it."""

    def wake(self) -> None:
        """Ask the screen for a frame."""


class InProgress(NamedTuple):
    """The interactions that are under way, for a checker or a log that starts in the middle of them."""

    pointers: dict[PointerId, Pointer]
    drags: set[tuple[Link, View, Device]]
    drops: list[tuple[Link, Link]]
    """Each dragged thing that is over a drop target, with that target."""
