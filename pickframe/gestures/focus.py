"""The keyboard focus: which node has it, how a press or the Tab key moves it, and the lists that follow it."""

import weakref
from collections.abc import Callable, Iterator

from pickframe.events.cascade import deliver, within_cascade
from pickframe.events.emitter import Emitter
from pickframe.events.paths import Link, Path
from pickframe.scene import Node, Scene
from pickframe.scene.core.ancestry import is_hidden, lineage
from pickframe.scene.events import Event, EventType, KeyEvent, is_stopped
from pickframe.scene.nodes.event_target import behaviors_of
from pickframe.scene.viewports import Views

from .recognizer import scrollers_on
from .sensors.keys import KeyboardSensor, StringSensor

_ROUNDS = 16  # changes announced in a row; handlers that keep moving the focus get the rest later


class Focus:
    """At most one node of an app's scenes has the focus. Each `focus` event on a node is followed by one `blur`."""

    def __init__(self, views: Views, emitter: Emitter, clock: Callable[[], float]) -> None:
        self._views, self._emitter, self._clock = views, emitter, clock
        self._node: Node | None = None
        self._announced: Node | None = None
        self._announcing = False
        self._pressed: Callable[[], Node | None] = lambda: None  # a weak reference to the last pressed node

    @property
    def node(self) -> Node | None:
        return None if self._node is None or self._refusal(self._node) else self._node

    def move_to(self, node: Node | None, time: float | None = None, reveal: bool = True) -> None:
        if node is not None and (refusal := self._refusal(node)):
            raise ValueError(f"{node!r} cannot have the focus: {refusal}")
        self._node = node
        if node is not self._announced and not self._announcing:
            within_cascade(lambda: self._announce(self._clock() if time is None else time))
        if reveal:
            within_cascade(self.reveal)

    def reveal(self) -> None:
        """Have the lists round the focused node show it, innermost first."""
        if node := self.node:
            for scroller in [scroller for above in lineage(node)[1:] for scroller in scrollers_on(above)]:
                deliver(scroller.reveal, node)

    def scroll_by_key(self, event: KeyEvent) -> None:
        """Offer a key to the lists round the focus, or else round the last press, up to the first sensor's node."""
        node = self.node or self._pressed()
        view = next((view for view in self._views if node and view.tree.contains(node)), None)
        if node is None or view is None or is_hidden(node) or is_stopped(event):
            return
        for above in lineage(node):
            if any(scroller.key_down(event, view) for scroller in scrollers_on(above)):
                return
            sensors = (each for each in behaviors_of(above) if isinstance(each, KeyboardSensor) and each.enabled)
            if any(not (isinstance(sensor, StringSensor) and event.key.startswith("Page")) for sensor in sensors):
                return

    def sweep(self) -> None:
        """Take the focus from a node that has been removed or hidden, or can no longer have it."""
        self.move_to(self.node, reveal=False)

    def press(self, path: Path, time: float) -> None:
        self._pressed = weakref.ref(path[0].node)
        taker = next((node for node, _ in path if _takes_focus(node) and not self._refusal(node)), None)
        self.move_to(taker, time, reveal=False)  # a list must not move under the finger

    def next_stop(self, backwards: bool, wrap: bool) -> Node | None:
        """Where Tab leads. Nodes come in tree order, and views from the bottom up."""
        stops = list(self.stops())[:: -1 if backwards else 1]
        place = stops.index(self.node) + 1 if self.node in stops else 0
        return next(iter(stops[place:] + stops[: place * wrap]), None)

    def stops(self) -> Iterator[Node]:
        """The nodes that can have the focus now."""
        nodes = (node for scene in dict.fromkeys(view.scene for view in self._views) for node in scene.walk())
        return (node for node in nodes if _takes_focus(node) and not self._refusal(node))

    def _refusal(self, node: Node) -> str:
        if isinstance(node, Scene):
            return "it is a scene, which gets the keys while the focus is None"
        if not any(view.tree.contains(node) for view in self._views):
            return "it is not in a scene that the app shows"
        if not _takes_focus(node):
            return "give it focusable=True, or a keyboard sensor that is enabled"
        return "it is hidden" if is_hidden(node) else ""

    def _announce(self, time: float) -> None:
        self._announcing = True
        try:
            for _ in range(_ROUNDS):
                old, new = self._announced, self.node
                if old is new:
                    break
                self._announced = None if old else new
                target = old or new
                assert target is not None
                event = Event(
                    type=EventType.BLUR if old else EventType.FOCUS, target=target, modifiers=frozenset(), time=time
                )
                self._emitter.send(event, (Link(target, None),))
        finally:
            self._announcing = False


def _takes_focus(node: Node) -> bool:
    return node.focusable or any(isinstance(each, KeyboardSensor) and each.enabled for each in behaviors_of(node))
