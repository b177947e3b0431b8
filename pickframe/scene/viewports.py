"""A window's views, as the stages of a frame use them. Nothing here touches a GPU."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from pickframe_common.fields import Affects
from pickframe_common.threads import ThreadGuard
from pickframe_common.types import Array, Vec2
from pickframe_renderer.spatial.viewpoint import Box, Viewpoint

from .behavior import Behavior
from .core.ancestry import lineage
from .core.eye import Eye
from .core.tree import Tree, tree_of
from .core.tree_node import TreeNode
from .nodes.cameras import Camera, eye_of
from .nodes.scene import Scene, set_shown
from .systems.markers import host_layers
from .view import Rect, View, Window, box_of


class Versions(NamedTuple):
    """Each differs from an earlier value if what it stands for may have changed."""

    looks: object
    hits: object


class Viewport(View):
    """A view, with its place in physical pixels and its scene's tree. Its own pixels count from its top left."""

    tree: Tree
    viewpoint: Viewpoint
    """The camera as of the last `prepare`."""
    start_tween: Callable[..., Any]
    """Its engine's method of that name."""
    shows_beneath = False
    """Whether a host draws it without clearing the views beneath, even those of its own scene."""

    def __init__(
        self, scene: Scene, camera: Camera | None, rect: Rect, window: Window, wake: Callable[[], None]
    ) -> None:
        self.tree = tree_of(scene)
        self._prepared: object = None
        super().__init__(scene, camera, rect, window, wake)

    @property
    def box(self) -> Box:
        """Where it is in the window."""
        return self._box

    @property
    def pixel_ratio(self) -> float:
        return self._window.pixel_ratio

    @property
    def window(self) -> Window:
        return self._window

    def place(self, window: Window, box: Box) -> None:
        self._window, self._box = window, box

    def to_pixels(self, x: float, y: float) -> Vec2:
        """A position in the window, in the view's own pixels."""
        return self._to_pixels(x, y)

    def visible_box(self) -> Box:
        """The part of the view that is in the window, in its own pixels. It may be empty."""
        left, top, right, bottom = self._box
        width, height = self._window.pixels
        return max(0, -left), max(0, -top), min(right, width) - left, min(bottom, height) - top

    def covers(self, x: float, y: float) -> bool:
        """Whether a position in the window is in the view."""
        px, py = self.to_pixels(x, y)
        left, top, right, bottom = self.visible_box()
        return left <= px < right and top <= py < bottom

    def is_see_through(self) -> bool:
        """Whether the scene's background lets a picture beneath it show."""
        return self.scene.background is None or self.scene.background[3] < 1

    def are_drawn(self, rows: Array) -> Array:
        """Whether each of these rows is drawn in the prepared view. A `HitArea`, for one, is only hit."""
        is_drawn: Array = self.tree.table.drawn_scope.take(rows) & self.viewpoint.scope > 0
        return is_drawn

    def has_pixels(self) -> bool:
        left, top, right, bottom = self.visible_box()
        return left < right and top < bottom

    def current_viewpoint(self) -> Viewpoint:
        """The camera as it stands, even in the middle of a handler's edits."""
        return self._current_viewpoint()

    def eye(self) -> Eye:
        """Where the camera is, with the viewpoint that billboards and pins follow in this view."""
        return self._eye()

    def versions(self) -> Versions:
        """Bring the columns up to date, and tell what the view now shows."""
        camera, tree = self.camera, self.tree
        tree.flush()
        other = tree_of(camera)
        if other is not tree:
            other.wakers.add(self._wake)
            other.flush()
        setting = camera, other, self._box, self._window
        return Versions(
            (tree.looks_version, other.looks_version, setting), (tree.hits_version, other.hits_version, setting)
        )

    def prepare(self) -> Versions:
        """Ready the tree's table and `viewpoint` for a pass, with billboards and pins as this view sees them."""
        versions = self.versions()
        if versions != self._prepared:
            self._prepared, self.viewpoint = versions, self._current_viewpoint()
        # Another view, or `pick_ray`, may have placed them since.
        self.tree.before_view(lambda: replace(eye_of(self.camera), viewpoint=self.viewpoint))
        return versions


class _Reading:
    """Holds some trees' locks. A generator would do the same, at a hundredth of a pick's time."""

    __slots__ = ("_claim", "_guards")

    def __init__(self, guards: list[ThreadGuard], claim: Callable[[], None] | None) -> None:
        self._guards, self._claim = guards, claim

    def __enter__(self) -> None:
        for guard in self._guards:
            guard.lock.acquire()
        try:
            if self._claim:
                self._claim()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *exception: object) -> None:
        for guard in self._guards:
            guard.lock.release()


class Views:
    """The views of one window, bottom first. Only the engine adds and removes them; the stages ask questions."""

    def __init__(self, window: Window, wake: Callable[[], None] = lambda: None) -> None:
        """`wake` is called when something has happened that may need a frame."""
        self.window = window
        self.are_drawn_over = False
        """Whether a host has ever drawn them over a picture of its own."""
        self._on_wake = wake
        self._views: tuple[Viewport, ...] = ()
        self._thread: threading.Thread | None = None  # that last ran a frame or a query
        self._guards: list[ThreadGuard] = []  # in one order for all apps, so that two never wait for each other

    def __iter__(self) -> Iterator[Viewport]:
        return iter(self._views)

    def __reversed__(self) -> Iterator[Viewport]:
        return reversed(self._views)

    @property
    def main(self) -> Viewport:
        return self._views[0]

    def add(self, scene: Scene, camera: Camera | None = None, rect: Rect = None) -> Viewport:
        view = Viewport(scene, camera, rect, self.window, self._wake)
        self._views += (view,)
        set_shown(scene, view, True)
        view.tree.wakers.add(self._wake)
        view.tree.guard.set_runner(self, self._thread)
        self._guards = sorted({*self._guards, view.tree.guard}, key=id)
        return view

    def remove(self, view: View) -> None:
        for each in self._views:
            if each is view:
                set_shown(each.scene, each, False)
        self._views = tuple(other for other in self._views if other is not view)
        if not self.shows(tree := tree_of(view.scene)):
            self._let_go(tree)

    def resize(self, window: Window) -> None:
        """If any view's rect is refused at this size, nothing changes."""
        for view, box in [(view, box_of(view.rect, window)) for view in self._views]:
            view.place(window, box)
        self.window = window

    def note_drawn_over(self) -> None:
        self.are_drawn_over = True
        for view in self._views:
            if host_layers(view.tree):
                view.tree.invalidate(Affects.HITS)

    def close(self) -> None:
        for view in self._views:
            set_shown(view.scene, view, False)
            self._let_go(view.tree)

    def reading(self, claim: bool) -> AbstractContextManager[None]:
        """Keep edits out of the scenes during a pass. With `claim`, this thread becomes the one that may edit them."""
        return _Reading(self._guards, self._claim if claim else None)

    @contextmanager
    def dispatching(self) -> Iterator[None]:
        """Run handlers on this thread, which becomes the one that may edit the scenes."""
        with ExitStack() as stack:
            for guard in self._guards:
                stack.enter_context(guard.dispatching())
            self._claim()
            yield

    def shows(self, tree: Tree | None) -> bool:
        return any(view.tree is tree for view in self._views)

    def shows_owner(self, owner: object) -> bool:
        """Whether the owner of a stream is these views, a node of one of their scenes, or attached to such a node."""
        node = owner.node if isinstance(owner, Behavior) else owner
        if not isinstance(node, TreeNode):
            return owner is self
        root = lineage(node)[-1]
        return any(view.scene is root for view in self._views)

    def at(self, x: float, y: float) -> list[Viewport]:
        """The views that can be seen at a position, top first."""
        found = []
        for view in reversed(self._views):
            if view.covers(x, y):
                found.append(view)
                if not self.is_overlay(view):
                    break
        return found

    def is_overlay(self, view: Viewport) -> bool:
        """Whether there are views beneath, and they show through. A second view of a scene hides the first."""
        beneath = self._views[: self._views.index(view)]
        if beneath and view.shows_beneath:
            return True
        if not beneath or any(other.scene is view.scene for other in beneath):
            return False
        return view.is_see_through()

    def versions(self) -> Versions:
        """Those of all the views together."""
        return Versions(*zip(*(view.versions() for view in self._views), strict=True))

    def _claim(self) -> None:
        if (thread := threading.current_thread()) is not self._thread:
            self._thread = thread
            for guard in self._guards:
                guard.set_runner(self, thread)

    def _let_go(self, tree: Tree) -> None:
        tree.wakers.remove(self._wake)
        tree.guard.set_runner(self, None)
        self._guards = [guard for guard in self._guards if guard is not tree.guard]

    def _wake(self) -> None:
        """Trees hold this method weakly, so a scene does not keep alive an app that shows it."""
        self._on_wake()
