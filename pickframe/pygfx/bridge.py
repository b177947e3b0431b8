"""The bridge between one pygfx renderer and an app."""

from collections.abc import Iterator
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

import pygfx as gfx

from pickframe.app import App, engine_of
from pickframe.app.interfaces import EmbeddedEngine
from pickframe.app.pacer import log_errors
from pickframe.scene import Node, Scene
from pickframe.scene.core.tree import tree_of
from pickframe_common import checks
from pickframe_common.attributes import Strict
from pickframe_common.fields import Affects, instance_of

from .backend import PygfxBackend
from .controllers import CURE, can_pinch, settle
from .host import PygfxHost
from .host_drag import HostDrag
from .host_input import HostInput
from .last_frame import Part, Picture
from .mirror import Mirror, ObjectNode, Options
from .pygfx_adapter import unproxied
from .screens import SharedCanvas, window_of

_OPEN: WeakSet["Bridge"] = WeakSet()  # each is kept alive by its renderer


def attach(
    renderer: Any,
    scene: Any,
    camera: Any,
    *,
    controller: Any = None,
    pick_write: bool = True,
    palm_rejection: bool = True,
) -> "Bridge":
    """Give a pygfx program touch, and its objects events. `renderer` is a `WgpuRenderer`, or a `Viewport` of one.

    Two fingers work the `controller`, which by default is the camera's own among those registered with the renderer.
    The app steps by itself as the renderer starts each frame. A renderer has one bridge: attaching another scene or
    viewport adds a view to it. Materials get `pick_write`, but for those of backgrounds, grids and rulers, and the
    translucent ones of a scene that picks for itself. With `pick_write=False` they stay as the program has set them.
    `palm_rejection` is the App's, so only a renderer's first attachment sets it.
    """
    if controller is not None and not can_pinch(controller):
        raise TypeError(f"two fingers cannot work this {type(controller).__name__}: {CURE}")
    if controller is not None and camera not in controller.cameras:
        raise ValueError("controller does not move this camera: call controller.add_camera(camera) first")
    return _attach(renderer, scene, camera, Options(checks.flag("pick_write", pick_write)), palm_rejection, controller)


def attach_figure(figure: Any, *, palm_rejection: bool = True) -> "Bridge":
    """`attach` each subplot of a fastplotlib figure. Its graphics get events, and its axes and cursors do not."""
    if not (hasattr(figure, "renderer") and hasattr(figure, "__iter__")):
        raise TypeError(f"figure must be a fastplotlib Figure, not {type(figure).__name__}")
    *_, bridge = (
        _attach(x.viewport, x.scene, x.camera, Options(False, partial(_graphics_in, x)), palm_rejection) for x in figure
    )
    return bridge


def _graphics_in(holder: Any) -> Iterator[Any]:
    """Those of a subplot or a collection, and theirs in turn."""
    for graphic in (*getattr(holder, "graphics", ()), *getattr(holder, "selectors", ())):
        yield graphic
        yield from _graphics_in(graphic)


def _attach(
    where: Any, scene: Any, camera: Any, options: Options, palm_rejection: bool, controller: Any = None
) -> "Bridge":
    viewport = where if isinstance(where, gfx.Viewport) else None
    renderer = where.renderer if viewport else where
    if not isinstance(renderer, gfx.WgpuRenderer):
        raise TypeError(f"renderer must be a pygfx WgpuRenderer or Viewport, not {type(renderer).__name__}")
    root = unproxied(instance_of(gfx.WorldObject)("scene", scene))
    instance_of(gfx.Camera)("camera", camera)
    bridge = next((each for each in _OPEN if each.renderer is renderer), None)
    bridge = bridge or Bridge(renderer, root, options, palm_rejection)
    part = bridge._show(root, camera, viewport, options)  # noqa: SLF001
    part.controller = controller or part.controller
    return bridge


class Bridge(Strict):
    """Made by `attach`. It has a node for each pygfx object, and an app that gives those nodes events."""

    def __init__(
        self, renderer: gfx.WgpuRenderer, root: gfx.WorldObject, options: Options, palm_rejection: bool
    ) -> None:
        window = window_of(renderer)
        self._renderer, self._render, self._flush = renderer, renderer.render, renderer.flush
        self._nodes: WeakKeyDictionary[gfx.WorldObject, ObjectNode] = WeakKeyDictionary()
        self._mirrors = [Mirror(root, self._nodes, options)]
        scene = self._mirrors[0].scene
        settings = {"device": renderer.device, "palm_rejection": palm_rejection}
        self._app = App(scene, window.size, window.pixel_ratio, headless=True, draw=False, **settings)
        self._engine: EmbeddedEngine = engine_of(self._app)
        self._picture = Picture(renderer, self._render, self._app)
        self._input = HostInput(self._app, renderer, self._picture)
        self._host = PygfxHost(self._app, renderer, self._picture, self._input, self._let_go)
        if self._host.has_canvas:
            self._engine.screen = SharedCanvas(self._app, renderer.target, self._picture, self._input, self._step)
        self._screen = self._engine.screen
        self._engine.embed(self._host, HostDrag(self._app, renderer, self._picture, self._input), self._input.watch)
        self._add_backend(scene)
        stand_ins = {"render": self._on_render, "flush": self._on_flush, "get_pick_info": self._input.pick_info}
        self._replaced = [(name, stand_in, getattr(renderer, name)) for name, stand_in in stand_ins.items()]
        for name, stand_in in stand_ins.items():
            setattr(renderer, name, stand_in)
        _OPEN.add(self)

    @property
    def app(self) -> App:
        """For queries, recordings and the `Driver`. Closing it, or the canvas, ends the bridge."""
        return self._app

    @property
    def renderer(self) -> Any:
        """pygfx's renderer."""
        return self._renderer

    def node(self, world_object: Any) -> Node:
        """The node of a pygfx object or a fastplotlib graphic. That of an attached scene is a `Scene`."""
        world_object = getattr(world_object, "world_object", world_object)
        world_object = unproxied(instance_of(gfx.WorldObject)("world_object", world_object))
        if not self._is_in_place(world_object):
            self._sync()
        if (node := self._nodes.get(world_object)) is None:
            raise ValueError(f"{world_object!r} is not in an attached scene: add it to one first")
        for mirror in self._mirrors:
            mirror.keep_pickable(world_object)
        return node

    def object(self, node: Node) -> Any:
        """The pygfx object that a node stands for, or None for a node of pickframe's own."""
        node = instance_of(Node)("node", node)
        return node.world_object if isinstance(node, ObjectNode) else None

    def _show(self, root: gfx.WorldObject, camera: gfx.Camera, viewport: gfx.Viewport | None, options: Options) -> Part:
        mirror = next((mirror for mirror in self._mirrors if mirror.root is root), None)
        if mirror is None:
            self._sync()
            if shared := next(root.iter(lambda each: self._is_mirrored(unproxied(each))), None):
                raise ValueError(f"{shared!r} is in a scene that is attached already, and cannot be in two")
            self._mirrors.append(mirror := Mirror(root, self._nodes, options))
            self._add_backend(mirror.scene)
        for part in self._picture.parts:
            if part.mirror is mirror and part.camera is camera and part.viewport is viewport:
                return part
        return self._picture.add(mirror, camera, viewport.rect if viewport else None, viewport)

    def _add_backend(self, scene: Scene) -> None:
        engine = self._engine
        engine.add_backend(PygfxBackend(self._picture, self._nodes, engine.gpu, engine.stats), scene)

    def _is_mirrored(self, world_object: gfx.WorldObject) -> bool:
        node = self._nodes.get(world_object)
        return node is not None and any(tree_of(mirror.scene).contains(node) for mirror in self._mirrors)

    def _is_in_place(self, world_object: gfx.WorldObject) -> bool:
        """Whether it has a node whose ancestors are those of the object. This spares a search of the whole scene."""
        node: Node | None = self._nodes.get(world_object)
        while isinstance(node, ObjectNode) and node.world_object is world_object:
            if isinstance(node, Scene):
                return True
            node, world_object = node.parent, world_object.parent
        return False

    def _sync(self) -> None:
        for mirror in self._mirrors:
            mirror.sync()

    def _step(self, dt: float | None = None) -> None:
        engine = self._engine
        is_ours = engine.screen is self._screen and not self._picture.is_forced  # otherwise the app asked for the frame
        if is_ours and not (engine.closed or engine.updating or engine.replays):
            with self._picture.holding():
                log_errors(engine.step(self._screen.time_step(None) if dt is None else dt))

    def _on_render(self, scene: Any, camera: Any, *, rect: Any = None, flush: bool = True, **options: Any) -> None:
        """Stands in for `renderer.render`. A frame's input is picked in the last picture, and shows in this one."""
        with self._picture.drawing():
            if options.get("clear") or self._picture.targets.will_clear("pick"):
                self._step()
                self._picture.begin_frame()
                if self._engine.is_recording or self._engine.replays or self._picture.is_skipping:
                    settle(self._renderer)  # the program may have started a damped move of its own
            if self._engine.closed or 0 in self._renderer.logical_size:
                self._render(scene, camera, rect=rect, flush=flush, **options)
                return
            self._picture.render(unproxied(scene), camera, rect, options)
        if flush:
            self._renderer.flush()

    def _on_flush(self, *arguments: Any, **options: Any) -> None:
        """Stands in for `renderer.flush`. Anything may have changed under a resting mouse, so that is picked again."""
        if self._picture.is_skipping:
            self._picture.targets.abandon_frame()
        else:
            self._flush(*arguments, **options)
        engine, heard = self._engine, list[object]()
        if engine.closed:
            return
        with self._picture.drawing():
            self._picture.end_frame()
            if self._host.has_canvas and not any((self._picture.is_skipping, *arguments, *options.values())):
                self._host.draw_over(lambda: self._renderer.target.get_context("wgpu").get_current_texture())
            if engine.follows_hover():
                for mirror in self._mirrors:
                    tree_of(mirror.scene).invalidate(Affects.HITS)
                with self._app.events.subscribe(heard.append):
                    self._step(0.0)
        if heard:  # asking for a frame each time would keep a window from ever sleeping
            engine.wake()

    def _let_go(self) -> None:
        _OPEN.discard(self)
        self._picture.targets.close()
        self._screen.close()  # a browser's may have taken its place
        for name, stand_in, own in self._replaced:
            if getattr(self._renderer, name) == stand_in:  # unless the program has wrapped it in turn
                setattr(self._renderer, name, own)
