"""The way an event travels: from its target up to the scene."""

from typing import NamedTuple, TypeAlias

from pickframe.scene import Node
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.tree import tree_of
from pickframe.scene.events import Event, EventType, is_stopped
from pickframe.scene.nodes.event_target import listeners_of
from pickframe.scene.nodes.mesh import has_element

from .cascade import deliver


class Link(NamedTuple):
    """A node, or one instance of it."""

    node: Node
    instance: int | None


Path: TypeAlias = tuple[Link, ...]
"""Innermost first. It is a snapshot, so it still leads to the old ancestors after a removal."""


def path_of(node: Node, instance: int | None = None) -> Path:
    return Link(node, instance), *[Link(above, None) for above in lineage(node)[1:]]


def is_present(link: Link, scene: Node) -> bool:
    """Whether the node is still in the scene, and still has that instance."""
    return tree_of(scene).contains(link.node) and (link.instance is None or has_element(link.node, link.instance))


def is_alive(path: Path) -> bool:
    return bool(path) and is_present(path[0], path[-1].node)


def present_part(path: Path) -> Path:
    """The path, as it is now, of the innermost link that is still in the scene."""
    return next((path_of(*link) for link in path if is_present(link, path[-1].node)), ())


def is_heard(kind: EventType, path: Path) -> bool:
    """Whether anything on the path subscribed to this type by name."""
    return any(kind in (listener.types or ()) for link in path for listener in listeners_of(link.node))


def is_delivered(kind: EventType, path: Path) -> bool:
    """As `is_heard`, but a subscriber to all events counts too. Most boundary events reach nobody."""
    for node, _ in path:
        for listener in listeners_of(node):
            if listener.types is None or kind in listener.types:
                return True
    return False


def send(event: Event, path: Path, by_name: int | None = None) -> None:
    """Send an event along a path. Beyond the first `by_name` nodes, only subscribers to all events hear it."""
    for step, (node, _) in enumerate(path):
        named = by_name is None or step < by_name
        for listener in listeners_of(node):
            if listener.types is None or (named and event.type in listener.types):
                deliver(listener.on_next, event)
        if is_stopped(event):
            return
