"""Which nodes respond to a press. The picker asks, so that a finger can prefer them."""

from pickframe.events.listener_index import ListenerIndex
from pickframe.scene import Node
from pickframe.scene.events import DRAG_TYPES, EventType
from pickframe.scene.nodes.event_target import listeners_of
from pickframe.scene.viewports import Viewport
from pickframe_input import Device

from .recognizer import Recognizer

_PRESS_TYPES = frozenset(
    (EventType.POINTER_DOWN, EventType.POINTER_UP, EventType.CLICK, EventType.DOUBLE_CLICK, EventType.LONG_PRESS)
)


class PressResponders:
    """One app's `Responders`. It answers from the subscriptions and recognizers as they stand."""

    def __init__(self, listeners: ListenerIndex) -> None:
        self._listeners = listeners

    def listening(self, view: Viewport) -> set[Node]:
        return self._listeners.below_scene.get(view.tree, set())

    def takes_press(self, node: Node, device: Device | None) -> bool:
        """A scene's recognizers get the press whatever is hit, so they do not count.

        A disabled button counts, or a tap on it would press its neighbour. A node whose dragging is disabled does not.
        """
        recognizers = [each for each in node.attached(Recognizer) if device is None or device in each.devices]
        if node.parent is not None and any(each.enabled or not each.may_drag for each in recognizers):
            return True
        is_muted = any(each.drags_node and each.mutes_when_disabled and not each.enabled for each in recognizers)
        kinds = _PRESS_TYPES if is_muted else _PRESS_TYPES | DRAG_TYPES
        return any(kinds.intersection(listener.types or ()) for listener in listeners_of(node))
