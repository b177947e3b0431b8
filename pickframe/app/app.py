"""The App."""

import os
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, Literal, Self

from numpy.typing import ArrayLike
from reactivex import Observable, abc

from pickframe.animating.playing import Playing
from pickframe.animating.tweens import EASINGS
from pickframe.constants import TOUCH_RADIUS
from pickframe.events.cascade import raise_first
from pickframe.picking.gpu_views import Stats
from pickframe.picking.pick_all import pick_all
from pickframe.picking.pick_point import PickPoint, all_but
from pickframe.picking.pick_stage import Radii
from pickframe.picking.picker import Picker
from pickframe.picking.selection import Selection, select
from pickframe.picking.snapping import snap
from pickframe.scene import Animation, Camera, Hit, Node, Scene
from pickframe.scene.events import Event
from pickframe.scene.view import Rect, View, Window, as_scene
from pickframe_common import checks
from pickframe_common.attributes import Strict, hinting_keywords
from pickframe_common.fields import instance_of
from pickframe_common.types import Array, Vec2, Vec3, Vector
from pickframe_input import InputQueue, Signal
from pickframe_input.log.records import json_value
from pickframe_renderer.resources.device import Gpu, GpuError, default_gpu

from .engine import Engine
from .host_canvas import HostCanvas
from .playback import THREAD_TIMEOUT, Playback
from .recording import recording
from .screen import Screen

_as_node = instance_of(Node)
_OWNERS: "weakref.WeakKeyDictionary[View, tuple[weakref.ref[App], weakref.ref[Engine]]]" = weakref.WeakKeyDictionary()


class App(Strict):
    """Shows a scene and gives its nodes events. A frame is: pick what is under the input, dispatch, draw.

    It opens a window, unless it is `headless` or is given a rendercanvas `canvas` to live on. `size` is in
    logical pixels, with `pixel_ratio` physical ones to each; a window or canvas overrules both. `device` is a
    wgpu device to use instead of the shared one. With `draw=False`, frames run no colour pass: the host
    draws the scene itself, or calls `draw`.

    The `window` is "sdl" where the extra `sdl` is installed, and otherwise "glfw". Both take a mouse and keys, and a
    pen as the mouse; SDL's also takes several fingers at once. Either kind can be `fullscreen`.

    A palm is no input, by the rules of `InputQueue`. With `palm_rejection=False`, every touch is let in.

    Only `input`, `time`, `scheduler`, `signal` and `close` may be used from other threads. A thread that steps or
    queries the app takes it over.
    """

    __slots__ = ("__weakref__", "_engine", "_main")

    @hinting_keywords
    def __init__(
        self,
        scene: Scene,
        size: Vector = (960, 600),
        pixel_ratio: float = 1.0,
        *,
        headless: bool = False,
        window: Literal["glfw", "sdl"] | None = None,
        fullscreen: bool = False,
        title: str = "pickframe",
        canvas: Any = None,
        device: Any = None,
        touch_radius: float = TOUCH_RADIUS,
        mouse_radius: float = 0.0,
        draw: bool = True,
        palm_rejection: bool = True,
    ) -> None:
        as_scene("scene", scene)
        settings = Window.checked(size, pixel_ratio), Radii.checked(touch_radius, mouse_radius)
        if headless and canvas is not None:
            raise ValueError("an App cannot be headless and also have a canvas")
        opens_window = not headless and canvas is None
        if (checks.flag("fullscreen", fullscreen) or window is not None) and not opens_window:
            given, other = "fullscreen" if window is None else "window", "is headless" if headless else "has a canvas"
            raise ValueError(f"{given}= is for an App that opens its own window, but this one {other}")
        if opens_window:
            if not draw:
                raise ValueError("draw=False would leave the window empty: pass headless=True, or your own canvas")
            toolkit = checks.choice("window", default_toolkit() if window is None else window, _TOOLKITS)
            open_window = toolkit(checks.text("title", title), fullscreen)
        flags = checks.flag("draw", draw), checks.flag("palm_rejection", palm_rejection)
        self._engine = Engine(default_gpu() if device is None else Gpu(device), *settings, *flags)
        self._main = self._own(self._engine.add_view(scene, None, None))
        if opens_window:
            self._engine.screen = open_window(self._engine)
        elif canvas is not None:
            self._engine.screen = HostCanvas(self._engine, canvas)

    @classmethod
    def of(cls, view: View) -> "App":
        """The app that made a view. With an event's or a contact's `view`, this is how a tool of your own finds it."""
        app, engine = _OWNERS[instance_of(View)("view", view)]
        return app() or object.__new__(cls)._take_over(engine())  # noqa: SLF001

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # State

    @property
    def scene(self) -> Scene:
        return self._main.scene

    @property
    def input(self) -> InputQueue:
        """Where input waits for the next pick. Any thread may push to it."""
        return self._engine.input

    @property
    def wants_pointer(self) -> bool:
        """Whether a node here holds a pointer, as of the last update. While it does, a host should not move its camera.

        A press is held while a drag, sensor or control competes for it or has won it, while it could become a click,
        double click or long press that a node below the scene listens for, or if such a node listens for its down.
        """
        return self._engine.gestures.wants_pointer

    @property
    def used_pointer(self) -> bool:
        """As `wants_pointer`, and also true if in the last update a held press ended or a control used the wheel."""
        return self._engine.gestures.used_pointer

    @property
    def device(self) -> Any:
        """The wgpu device."""
        return self._engine.device

    @property
    def stats(self) -> Stats:
        """Counts of `pick_passes`, `readbacks` and `draws` (colour passes) so far."""
        return self._engine.stats

    @property
    def time(self) -> float:
        """Seconds on the app's clock: the sum of every update's `dt`. Under `run`, it goes on between frames."""
        return self._engine.clock.read()

    @property
    def scheduler(self) -> abc.SchedulerBase:
        """The app's clock, for `observe_on` and for timed operators on observables that are not pickframe's."""
        return self._engine.clock

    @property
    def frames(self) -> Observable[float]:
        """The `dt` of each update, after its events. While anything subscribes, a window does not sleep."""
        return self._engine.frames

    @property
    def events(self) -> Observable[Event]:
        """Every event as it is dispatched, whatever its target. Subscribing changes nothing about what happens."""
        return self._engine.events

    @property
    def tooltip(self) -> str:
        """The `description` of the sensor that the mouse is over or working, or ""."""
        return self._engine.gestures.hint()[1]

    @property
    def tooltip_changed(self) -> Observable[str]:
        return self._engine.tooltips

    @property
    def focus(self) -> Node | None:
        """The node that gets the keys, or None for the scene. It can be set to a node that a press could focus."""
        return self._engine.focus.node

    @focus.setter
    def focus(self, node: Node | None) -> None:
        self._require_editable()
        self._engine.focus.move_to(None if node is None else _as_node("focus", node))

    @property
    def closed(self) -> bool:
        return self._engine.closed

    @property
    def size(self) -> Vec2:
        return self._engine.window.size

    @size.setter
    def size(self, size: Vector) -> None:
        self._engine.require_own_thread(self)
        self._engine.ask_for_window(Window.checked(size, self.pixel_ratio))

    @property
    def resized(self) -> Observable[Vec2]:
        """The new `size`, in the update after it changes and before that frame's events."""
        return self._engine.resized

    @property
    def pixel_ratio(self) -> float:
        return self._engine.window.pixel_ratio

    @pixel_ratio.setter
    def pixel_ratio(self, pixel_ratio: float) -> None:
        self._engine.require_own_thread(self)
        self._engine.ask_for_window(Window.checked(self.size, pixel_ratio))

    @property
    def touch_radius(self) -> float:
        """Logical pixels round a finger within which it hits things."""
        return self._engine.pick_stage.radii.touch

    @touch_radius.setter
    def touch_radius(self, radius: float) -> None:
        self._engine.pick_stage.radii = Radii.checked(radius, self.mouse_radius)

    @property
    def mouse_radius(self) -> float:
        """The same for a mouse or a pen. At 0 they hit only their own pixel, and 3 or so makes thin lines easy."""
        return self._engine.pick_stage.radii.mouse

    @mouse_radius.setter
    def mouse_radius(self, radius: float) -> None:
        self._engine.pick_stage.radii = Radii.checked(self.touch_radius, radius)

    @property
    def show_ids(self) -> bool:
        """Draw the ID pass instead of the picture, with a colour for each thing that can be hit."""
        return self._engine.painter.show_ids

    @show_ids.setter
    def show_ids(self, show: bool) -> None:
        self._engine.painter.show_ids = checks.flag("show_ids", show)
        self._engine.wake()

    @property
    def views(self) -> tuple[View, ...]:
        """Bottom first. The first shows the app's own scene."""
        return tuple(self._engine.views)

    def add_view(self, scene: Scene, camera: Camera | None = None, rect: Rect = None) -> View:
        """Show a scene in a rectangle, on top of the views there are. It takes input before them."""
        self._require_editable()
        return self._own(self._engine.add_view(as_scene("scene", scene), camera, rect))

    def remove_view(self, view: View) -> None:
        """Undo `add_view`. Presses on a scene that is no longer shown are cancelled."""
        self._require_editable()
        if view is self._main or view not in self.views:
            raise ValueError("view must be one that add_view gave, and that has not been removed")
        self._engine.remove_view(view)

    # The loop

    def run(self) -> None:
        """Step in real time until the window is closed, sleeping while nothing happens."""
        self._engine.require_open()
        try:
            with self._engine.gpu.working():  # an idle app would otherwise sleep on a device that is already lost
                self._engine.screen.run()
        except GpuError:
            self.close()
            raise

    def step(self, dt: float | None = None) -> None:
        """One frame: pick, update, draw. A tap is judged by the picture that was seen, and shows at once.

        `dt` is 1/60 by default; but on a canvas whose loop the host draws in, the real time since the last update.
        """
        raise_first(self._engine.step(self._engine.screen.time_step(dt)))

    def render(self) -> None:
        """Pick the waiting input, then draw if anything has changed. No handler runs."""
        self._engine.require_open()
        self._engine.screen.poll()
        if not self._engine.closed:
            self._engine.pick(self._engine.input.take())
            self._engine.draw()

    def draw(self, target: Any, over: bool = False) -> None:
        """Put the picture into a wgpu texture of the app's physical size, or blend it `over` what is there.

        Over a texture, a scene without a `background` is clear wherever it draws nothing.
        """
        with self._engine.querying():
            self._engine.painter.paint_into(target, checks.flag("over", over))
            if over:
                self._engine.note_drawn_over()

    def update(self, dt: float | None = None) -> None:
        """Advance the clock, dispatch what has been picked, and emit `frames`.

        If subscribers raise, the others are served first, and then the first error is raised.
        """
        raise_first(self._engine.update(self._engine.screen.time_step(dt)))

    def close(self) -> None:
        """Cancel every press and let go of the window, the sources and the GPU's memory. The scene lives on."""
        self._engine.close()

    # Motion, on the app's clock

    def play(self, animation: Animation, loop: bool = False, speed: float = 1.0, fade: float = 0.0) -> Playing:
        """Run an animation from its start, or with a negative `speed` from its end.

        It replaces each running animation that drives any of the same fields. With `fade`, it blends in over that
        many seconds, from those animations or else from the present pose. It ends when its nodes have all been
        removed from the app's scenes.
        """
        self._require_editable()
        settings = checks.flag("loop", loop), checks.number("speed", speed), checks.not_negative("fade", fade)
        return self._engine.play(instance_of(Animation)("animation", animation), *settings)

    def tween(
        self, target: object, seconds: float, /, easing: str | Callable[[float], float] = "ease_in_out", **fields: Any
    ) -> Playing:
        """Take fields of a node, a material or any object from their present values to these.

        `easing` is "linear", "ease_in", "ease_out", "ease_in_out", or a function from the share of the time to the
        share of the way. It lets go of a field that a later tween, an animation or anything else sets.

        A press on a draggable node pauses the tweens that move it, except those begun in the press's own frame. If a
        drag starts, the node's own tweens let go of its transform, and those of the nodes that carry it wait for the
        release. A move by a camera control stops the whole of each tween of the camera.
        """
        self._require_editable()
        curve = easing if callable(easing) else checks.choice("easing", easing, EASINGS)
        return self._engine.start_tween(target, checks.not_negative("seconds", seconds), curve, fields)

    # Questions, answered at once

    def pick(self, x: float, y: float, radius: float = 0, exclude: Iterable[Node] = ()) -> Hit | None:
        """What a pointer at this position would hit, leaving out the `exclude` nodes and all below them.

        Within a `radius` it chooses as a finger does, and so prefers the nodes that respond to a press.
        """
        point = PickPoint(checks.number("x", x), checks.number("y", y), checks.not_negative("radius", radius))
        nodes = [_as_node("exclude", node) for node in ([exclude] if isinstance(exclude, Node) else exclude)]
        if nodes:
            point = point._replace(accept=all_but([(node, None) for node in nodes]))
        with self._engine.querying():
            return self._engine.picker.pick([point])[0][0]

    def pick_many(self, points: ArrayLike, radius: float = 0) -> list[Hit | None]:
        """What `pick` gives at each of (n, 2) positions. They share their passes, which is much quicker than a loop."""
        radius = checks.not_negative("radius", radius)
        asked = [PickPoint(x, y, radius) for x, y in checks.table("points", points, 2).tolist()]
        with self._engine.querying():
            return [hit for hit, _ in self._engine.picker.pick(asked)]

    def snap(self, x: float, y: float, radius: float = 10) -> Hit | None:
        """A hit on the nearest corner that is seen within `radius`, or else the nearest edge, or else surface.

        Its `feature` says which. An edge is a line, a mesh's border, the rim of a cut, or a crease where faces meet at
        more than 30 degrees. Seams and T-junctions are not edges, and nor is the silhouette of a smooth surface.
        A corner is a point, the tip of a cone, or a place where edges end, branch, or turn by more than 30 degrees.

        It looks through each `HitArea` and what hangs from a `Pin`. A `Label` without a background has no edges and
        hides none. What a host or pygfx draws hides others, and raises NotImplementedError if it would be the answer.
        """
        point = PickPoint(checks.number("x", x), checks.number("y", y), checks.not_negative("radius", radius))
        with self._engine.querying():
            return snap(self._engine.picker, point)

    def pick_all(self, x: float, y: float) -> list[Hit]:
        """A hit for each node or instance at this position, front to back. The first is what `pick` gives."""
        with self._engine.querying():
            return pick_all(self._engine.picker, checks.number("x", x), checks.number("y", y))

    def select(
        self, polygon: ArrayLike, through: bool = False, view: View | None = None, faces: bool = False
    ) -> Selection:
        """Each node with any part inside a lasso, mapped to its sorted indices there, or to None if it has none.

        `polygon` is (n, 2) positions, or two opposite corners of a box. With a `view`, only what is shown in that one
        counts. With `faces`, a `Mesh` maps to its triangles, numbered as `hit.primitive` is, even if it is posed,
        displaced or in a `GpuArray`. `Instances` still map to their instances, and a `Label` to None. A pygfx mesh, or
        a `HostLayer`'s node without elements, then raises NotImplementedError if it would be selected.

        `through` takes what is covered or faces away too. Otherwise all counts that is not hidden:

        - What is smaller than a pixel is judged by the pixels round it, so within two pixels of an edge it may go
          either way. What pygfx or a `HostLayer` draws must cover a pixel.
        - Surfaces hide points and lines, and are hidden by them. A pickable label hides all that is under its quad.
        - A point is hidden if opaque points of its own node, more than four of its diameters nearer, cover all of it
          that is inside. A flat plot is taken whole at any tilt. No other points or lines hide each other.
        """
        if view is not None and instance_of(View)("view", view) not in self.views:
            raise ValueError("view must be one of this app's views")
        with self._engine.querying():
            return select(
                self._engine.picker, polygon, checks.flag("through", through), view, checks.flag("faces", faces)
            )

    def project(self, point: ArrayLike) -> Any:
        """Where a world point, or an (n, 3) array of them, is drawn in the main view. See `View.project`."""
        return self._main.project(point)

    def ray(self, x: float, y: float) -> tuple[Vec3, Vec3]:
        """The origin and unit direction of the world ray through a position, in the view that fills it."""
        views = self._engine.views.at(checks.number("x", x), checks.number("y", y))
        return (views[-1] if views else self._main).ray(x, y)

    def snapshot(self) -> Array:
        """The picture as it stands: (height, width, 4) sRGB bytes, in physical pixels."""
        return checks.read_only(self._engine.snapshot())

    # Logs

    def watch(self, name: str, function: Callable[[], object]) -> None:
        """Have logs hold a value of the program's own when it changes, and checked replays compare it.

        `function` returns JSON. It is called now, and after each gesture of a recording or a checked replay. It
        replaces any other of that name. One that changes while a secret is typed, or holds one, is left out for good.
        """
        self._require_editable()
        if not callable(function):
            raise TypeError(f"function must be callable, such as lambda: total, not {type(function).__name__}")
        json_value(f"the watch {checks.text('name', name)!r}", function())
        self._engine.watches[name] = function

    def signal(self, name: str, value: object = None) -> None:
        """Queue input that is no pointer or key, such as a slider's value, for `signals` in the next update.

        `value` is JSON, and arrives as a log gives it back. It is recorded and replayed. Any thread may call this.
        """
        self._engine.require_open()
        signal, is_from_outside = Signal(name, value), not self._engine.clock.is_pinned_here()
        is_outside_replay = is_from_outside and not self._engine.input.ignores_this_thread()
        if is_outside_replay or not self._engine.replays:  # a handler's and a draw function's are in the log already
            self._engine.signals.push(signal, is_from_outside)

    def signals(self, name: str) -> Observable[Any]:
        """The value of each `signal` of that name, in order, before the update's events."""
        return self._engine.signals.named(checks.text("name", name))

    @contextmanager
    def record(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Iterator[None]:
        """Within the `with` block, write every input, pick, update and outcome to a log, flushed as it goes.

        Only the file's owner can read it. Keys typed into a secret field are masked, and the presses on a keypad that
        typed them are left out. If the disk fails, the recording stops with one error on the "pickframe" logger, and
        the app goes on.
        """
        self._engine.require_open()
        with recording(self._engine, path, overwrite):
            yield

    def replay(self, path: str | os.PathLike[str], *, check: bool = False, timeout: float = THREAD_TIMEOUT) -> None:
        """Run a log's frames at its window size, or an evemu recording scaled to this one.

        It runs in real time in a window, and otherwise at full speed, without drawing. With `check`, the first
        hit or outcome that is not as it was recorded raises `pickframe.testing.ReplayMismatch`.

        The clock is first brought to where the recording began. Work from other threads runs in the update that it
        ran in then; the replay waits up to `timeout` seconds for it, and after that warns and goes on.
        """
        self._engine.require_open()
        for _ in Playback(self._engine, path).frames(check, checks.not_negative("timeout", timeout)):
            pass

    def _take_over(self, engine: Engine | None) -> Self:
        """Become the App of an engine that a host's canvas has kept running after the program dropped its App."""
        assert engine is not None, "a view holds its engine, to wake it"
        self._engine, self._main = engine, engine.views.main
        for view in engine.views:
            self._own(view)
        return self

    def _own(self, view: View) -> View:
        _OWNERS[view] = weakref.ref(self), weakref.ref(self._engine)
        return view

    def _require_editable(self) -> None:
        self._engine.require_open()
        self._engine.require_own_thread(self)


def default_toolkit() -> str:
    """The kind of window that an app opens unless it is told: SDL's, if both packages of that extra are installed."""
    return "sdl" if find_spec("sdl2") and find_spec("sdl2dll") else "glfw"


def _start_glfw(title: str, fullscreen: bool) -> Callable[[Engine], Screen]:
    from .glfw_window import GlfwWindow, require_display

    require_display()
    return lambda engine: GlfwWindow(engine, title, fullscreen)


def _start_sdl(title: str, fullscreen: bool) -> Callable[[Engine], Screen]:
    from .sdl_display import require_display
    from .sdl_window import SdlWindow

    require_display()
    return lambda engine: SdlWindow(engine, title, fullscreen)


# Each loads its toolkit, which only a window needs, and returns what opens the window once there is an engine.
_TOOLKITS = {"glfw": _start_glfw, "sdl": _start_sdl}


def engine_of(app: App) -> Engine:
    """An app's engine, for pickframe's other folders and for the seams. It may change between releases."""
    return app._engine  # noqa: SLF001


def picker_of(app: App) -> Picker:
    """An app's picker, for test tools that need whole tiles and not only hits."""
    return engine_of(app).picker
