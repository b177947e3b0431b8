"""What each down, up, click and drop hit, in a form that a log can keep and a replay can check."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from weakref import WeakKeyDictionary

from pickframe.scene import Node
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.tree import tree_of
from pickframe.scene.events import DropEvent, Event, EventType, PointerEvent
from pickframe.scene.view import View
from pickframe_input import Target

from .node_state import is_mirror, label_of

_KEPT = EventType.POINTER_DOWN, EventType.POINTER_UP, EventType.CLICK, EventType.DROP
_TWINS = WeakKeyDictionary[Node, "_Twins"]()  # by scene


class ReplayMismatch(AssertionError):
    """A replay did something other than its log says, in a `frame` of the log at `path`.

    `node` is the node's path, `field` is what differs, and `gesture` says in words what came before. `position` is
    where in the window the node or the hit was expected, if anywhere. `expected` and `actual` are the field's values.
    For the field "target" they are the log's lines, or None for no event at all.
    """

    def __init__(
        self,
        path: Path,
        frame: int,
        expected: Any,
        actual: Any,
        node: str | None = None,
        field: str = "target",
        position: tuple[float, float] | None = None,
        gesture: str | None = None,
    ) -> None:
        super().__init__(path, frame, expected, actual, node, field, position, gesture)
        if field == "target":
            node, position = (expected or actual).path, (expected or actual).position
        self.path, self.frame, self.expected, self.actual = path, frame, expected, actual
        self.node, self.field, self.position, self.gesture = node, field, position, gesture

    def __str__(self) -> str:
        where = f"{self.path}, frame {self.frame}"
        if self.field != "target":
            subject = repr(self.node) if "/" in str(self.node) else self.node
            values = f"expected {self.expected!r}, but got {self.actual!r}"
            return (
                f"{where}{f', after {self.gesture}' if self.gesture else ''}: the {self.field} of {subject}: {values}"
            )
        assert self.position is not None
        got = _told(self.actual)
        if self.actual and self.actual.position != self.position:
            got += f" at ({self.actual.position[0]:g}, {self.actual.position[1]:g})"
        return (
            f"{where}, at ({self.position[0]:g}, {self.position[1]:g}): expected {_told(self.expected)}, but got {got}"
        )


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
    number = next((number for number, view in enumerate(views) if view.scene is root), None)
    twins = _Twins() if number is None or is_mirror(root) else _Twins.kept_for(root)
    steps = []
    for each in reversed(nodes):
        label = label_of(each).replace("%", "%25").replace("/", "%2F").replace("[", "%5B")
        steps.append(f"{label}[{count}]" if (count := twins.before(each)) else label)
    if number is None:
        return "/".join(["removed", label_of(root), *steps])
    return f"{f'view {number}' if number else ''}/{'/'.join(steps)}"


def find_node(path: str, views: Iterable[View]) -> Node | None:
    """The node that has this path, if there is one."""
    prefix, _, below = path.partition("/")
    scenes = {f"view {number}" if number else "": view.scene for number, view in enumerate(views)}
    node: Node | None = scenes.get(prefix)
    for step in below.split("/") if below else ():
        label, _, twins = step.removesuffix("]").partition("[") if "[" in step else (step, "", "0")
        if node is None or not twins.isdecimal():
            return None
        label = unquote(label)
        node = next(islice((child for child in node.children if label_of(child) == label), int(twins[:9]), None), None)
    return node


class _Twins:
    """Counts the earlier siblings that have a node's label. It goes by ids, so that it keeps no node alive."""

    def __init__(self, version: int = 0) -> None:
        self.version = version
        self._places: defaultdict[int, dict[int, int]] = defaultdict(dict)
        self._counts: defaultdict[int, Counter[str]] = defaultdict(Counter)

    @classmethod
    def kept_for(cls, scene: Node) -> "_Twins":
        """A press then visits no sibling that an earlier one has, which matters among 100,000."""
        version = tree_of(scene).paths_version
        if scene not in _TWINS or _TWINS[scene].version != version:
            _TWINS[scene] = cls(version)
        return _TWINS[scene]

    def before(self, node: Node) -> int:
        assert node.parent is not None
        places, counts = self._places[id(node.parent)], self._counts[id(node.parent)]
        if id(node) not in places:
            siblings = node.parent.children
            for sibling in siblings[len(places) : siblings.index(node) + 1]:
                places[id(sibling)] = count = counts[label := label_of(sibling)]
                counts[label] = count + 1
        return places[id(node)]


def _told(target: Target | None) -> str:
    if target is None:
        return "nothing"
    view, _, below = target.path.partition("/")
    what = repr(target.path) if below or not target.path.endswith("/") else f"the background{view and f' of {view}'}"
    return f"{target.event} on {what}{'' if target.instance is None else f', instance {target.instance}'}"
