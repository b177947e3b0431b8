"""What each down, up, click and drop hit, in a form that a log can keep and a replay can check."""

from collections import deque
from collections.abc import Iterable
from functools import partial
from itertools import takewhile
from operator import is_not
from pathlib import Path

from pickframe.scene import Node
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.events import DropEvent, Event, EventType, PointerEvent
from pickframe.scene.view import View
from pickframe_input import Target

_KEPT = EventType.POINTER_DOWN, EventType.POINTER_UP, EventType.CLICK, EventType.DROP


class ReplayMismatch(AssertionError):
    """A replay hit something other than its log says. `expected` or `actual` is None for no event at all."""

    def __init__(self, path: Path, frame: int, expected: Target | None, actual: Target | None) -> None:
        super().__init__(path, frame, expected, actual)
        self.path, self.frame, self.expected, self.actual = path, frame, expected, actual
        known = expected or actual
        assert known is not None
        self.position = known.position

    def __str__(self) -> str:
        where = f"{self.path}, frame {self.frame}, at ({self.position[0]:g}, {self.position[1]:g})"
        got = _told(self.actual)
        if self.actual and self.actual.position != self.position:
            got += f" at ({self.actual.position[0]:g}, {self.actual.position[1]:g})"
        return f"{where}: expected {_told(self.expected)}, but got {got}"


def target_of(event: Event, views: Iterable[View]) -> Target | None:
    """What a log keeps of an event. An up always goes to the pressed node, so the node under it is kept instead."""
    if event.type not in _KEPT or not isinstance(event, PointerEvent | DropEvent):
        return None
    node, instance = event.target, event.instance
    if event.type is EventType.POINTER_UP:
        node, instance = (event.hit.node, event.hit.instance) if event.hit else (event.view.scene, None)
    return Target(event.type.value, event.position, node_path(node, views), instance)


def node_path(node: Node, views: Iterable[View]) -> str:
    """Such as "/table/photo 3". A node without a name goes by its class, and the third of a name is "name[2]"."""
    *nodes, root = lineage(node)
    steps = []
    for each in reversed(nodes):
        assert each.parent is not None
        label = _label(each)
        twins = sum(_label(other) == label for other in takewhile(partial(is_not, each), each.parent.children))
        steps.append(
            label.replace("%", "%25").replace("/", "%2F").replace("[", "%5B") + (f"[{twins}]" if twins else "")
        )
    number = next((number for number, view in enumerate(views) if view.scene is root), None)
    if number is None:
        return "/".join(["removed", _label(root), *steps])
    return f"{f'view {number}' if number else ''}/{'/'.join(steps)}"


class TargetCheck:
    """Compares what a replay dispatches with the `Target` lines that follow each update of its log."""

    def __init__(self, path: Path, views: Iterable[View]) -> None:
        self.frame = 0
        self._path = path
        self._views = views
        self._actual: deque[Target] = deque()

    def hear(self, event: Event) -> None:
        if target := target_of(event, self._views):
            self._actual.append(target)

    def expect(self, expected: Target) -> None:
        actual = self._actual.popleft() if self._actual else None
        if actual != expected:
            raise ReplayMismatch(self._path, self.frame, expected, actual)

    def expect_no_more(self) -> None:
        if self._actual:
            raise ReplayMismatch(self._path, self.frame, None, self._actual[0])


def _label(node: Node) -> str:
    return node.name or type(node).__name__


def _told(target: Target | None) -> str:
    if target is None:
        return "nothing"
    view, _, below = target.path.partition("/")
    what = repr(target.path) if below or not target.path.endswith("/") else f"the background{view and f' of {view}'}"
    return f"{target.event} on {what}{'' if target.instance is None else f', instance {target.instance}'}"
