"""Which nodes listen, kept up to date so that no frame has to walk a scene to find out."""

from collections.abc import Callable, Collection, Iterable

from pickframe.scene import Node
from pickframe.scene.behavior import Behavior
from pickframe.scene.core.tree import Tree
from pickframe.scene.nodes.event_target import behaviors_of, listeners_of, listens_for_hover
from pickframe.scene.viewports import Views


class ListenerIndex:
    """The nodes of an app's scenes that listen for hover, and those that have something attached."""

    def __init__(self, views: Views) -> None:
        self.hovering: set[Node] = set()
        self.attached: dict[Node, None] = {}  # an ordered set
        self.below_scene: dict[Tree, set[Node]] = {}
        """For each tree that is shown, the nodes other than its root that have any listener or behavior."""
        self.on_change: Callable[[], None] = lambda: None
        """Called as soon as nodes have been added, removed or hidden, in the middle of that edit."""
        self._views = views
        self._kinds: dict[type[Behavior], set[Node]] = {}

    def having(self, kind: type[Behavior]) -> Collection[Node]:
        """The nodes that have this class attached, kept up to date from now on."""
        return self._kinds.setdefault(kind, {node for node in self.attached if node.attached(kind)})

    def follow(self, tree: Tree) -> None:
        """Call this when a view of the tree has been added or removed."""
        self.below_scene = {view.tree: self.below_scene.get(view.tree, set()) for view in self._views}
        tree.observers.add(self._update)
        tree.presence_watchers.add(self._tell)
        self._update(filter(None, tree.nodes))

    def _update(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            behaviors = behaviors_of(node)
            shown = (behaviors or listeners_of(node)) and any(view.tree.contains(node) for view in self._views)
            if behaviors or node in self.attached:
                for kind, having in self._kinds.items():
                    (having.add if shown and node.attached(kind) else having.discard)(node)
            if shown and behaviors:
                self.attached[node] = None
            else:
                self.attached.pop(node, None)
            if shown and listens_for_hover(node):
                self.hovering.add(node)
            else:
                self.hovering.discard(node)
            for tree, below in self.below_scene.items():
                if shown and node.parent is not None and tree.contains(node):
                    below.add(node)
                else:
                    below.discard(node)
        self._tell()

    def _tell(self) -> None:
        self.on_change()
