"""A window onto content that is longer than it."""

from typing import Any, TypeVar

from reactivex import Observable

from pickframe.animating.playing import Playing
from pickframe.app import App
from pickframe.gestures.drag import Axis, DragRecognizer
from pickframe.scene import HitArea, Node
from pickframe_common import checks
from pickframe_common.fields import Affects, Field, instance_of, one_of
from pickframe_common.types import Vec2, Vector

from .scroll_input import Scroller

T = TypeVar("T")


def _size(field: str, value: Any) -> Vec2:
    width, height = checks.vec2(field, value)
    return checks.positive(f"{field}'s width", width), checks.positive(f"{field}'s height", height)


class _Shape(Field[T]):
    """A field that the window's shape depends on."""

    def __set__(self, view: Any, value: Any) -> None:
        super().__set__(view, value)
        view.content.on_bounds_change()


class _Offset(Field[float]):
    """The offset, as a field and not a property, so that a tween can check its goal without scrolling there."""

    def __get__(self, view: Any, owner: type) -> Any:
        return self if view is None else view.content.scroller.offset

    def __set__(self, view: Any, value: Any) -> None:
        view.content.scroller.jump_to(self.checked(value))


class _Content(Node):
    """Holds a view's rows. It hears when they come, go or move, and keeps the window round it in shape."""

    scroller: Scroller

    def on_bounds_change(self) -> None:
        view = self.scroller.view
        (width, height), down = view.size, 1 if view.is_y_down else -1
        bounds = self.local_bounds
        view.local_clip_planes = (1, 0, 0, 0), (-1, 0, 0, width), (0, down, 0, 0), (0, -down, 0, height)
        # Behind all the rows, so that whatever covers a row also covers the area.
        view.set_area((0, 0), (width, down * height), min(bounds[0][2], 0) if bounds else 0)
        self.scroller.keep_place()


class ScrollView(HitArea):
    """A window of `size` onto the rows that you add to its `content`. What is outside is neither drawn nor hit.

    Its origin is the window's top left corner, so rows run along +y under a `ScreenCamera`, and elsewhere along -y.
    With `axis` "x" they run along +x. A finger, a pen, the left button or the wheel scrolls it, and a throw glides on.
    Escape, or a touch that proves to be a palm, takes it back to where the drag began. With `paging`, it comes to rest
    at a whole number of windows, or at the end, and a flick, a notch or a trackpad's swipe turns one page. A press
    between rows has the view itself as its target. `devices` are the pointers that scroll it; the keys always do.

    When the rows in the window all move, as they do if others are added above, it scrolls so that they seem to stay.
    A pager stays on its page, also when it is resized. At an offset of 0 it stays at 0, and so shows new first rows.
    It does not follow rows that a subscriber of `offset_changed` reuses, leaving `max_offset` as it was.

    It jumps to show a node that gets the focus other than by a press. An arrow key scrolls a tenth of a window, a Page
    key nine tenths, and Home and End all the way; see `Recognizer.key_down` for when it has the keys. If it holds a
    `DropTarget` or is in one, it scrolls under a dragged node that stays near either end of the window.

    `offset` is how far it has scrolled, in its own units. Whatever you set is kept between 0 and `max_offset`.
    """

    size = _Shape[Vec2]((1.0, 1.0), _size)
    axis = _Shape(Axis.Y, one_of(Axis))
    offset = _Offset(0.0, checks.number)
    paging = Field(False, checks.flag, Affects.NEITHER)
    devices = DragRecognizer.devices

    def __init__(self, size: Vector, axis: str = "y", **fields: Any) -> None:
        super().__init__()
        self._content = content = _Content()
        content.scroller = self.attach(Scroller(self))
        self.add(content)
        super().__init__(size=size, axis=axis, **fields)

    @property
    def content(self) -> Node:
        """The node to add rows to. The view sets its transform."""
        return self._content

    @property
    def max_offset(self) -> float:
        """How far the visible rows reach from the content's origin, less the window's length; at least 0."""
        return self._content.scroller.max_offset

    @property
    def offset_changed(self) -> Observable[float]:
        """Each new `offset`, whatever has changed it."""
        return self._content.scroller.offset_changed

    def scroll_to(self, app: App, offset: float, seconds: float = 0.3) -> Playing:
        """Glide to an offset on that app's clock. A press stops it, as it does a throw."""
        goal, seconds = checks.number("offset", offset), checks.not_negative("seconds", seconds)
        return self._content.scroller.glide_to(instance_of(App)("app", app), goal, seconds)
