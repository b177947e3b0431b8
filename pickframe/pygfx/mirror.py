"""Keeping a tree of nodes in the shape of a tree of pygfx objects."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakSet

import pygfx as gfx

from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.tree import tree_of

from .nodes import ObjectNode, ObjectScene
from .pygfx_adapter import children_of, material_of, unproxied

_BACKDROPS = gfx.Background, gfx.Grid, gfx.Ruler  # a press on these is one on the background


class Options(NamedTuple):
    """How a scene was attached."""

    pick_write: bool
    graphics: Callable[[], Iterable[Any]] = tuple
    """Gives the fastplotlib graphics in it."""


class Mirror:
    """The nodes of one pygfx scene. pygfx tells nobody of its edits, so `sync` looks for them."""

    def __init__(
        self, root: gfx.WorldObject, nodes: WeakKeyDictionary[gfx.WorldObject, ObjectNode], options: Options
    ) -> None:
        """`nodes` is shared by a bridge's mirrors, so that an object keeps its node from one scene to another."""
        self.root, self.scene = root, ObjectScene(root)
        self._nodes, (self._sets_pick_write, self._graphics) = nodes, options
        # Every object, with its children and its material as they last were.
        self._objects: list[gfx.WorldObject] = []
        self._children: list[list[gfx.WorldObject]] = []
        self._materials: list[gfx.Material | None] = []
        self._switched: WeakSet[gfx.Material] = WeakSet()
        self._moved_at = 0
        nodes[root] = self.scene
        self._reshape()

    def sync(self) -> None:
        """Follow what has been added, removed, moved or given another material."""
        objects = self._objects
        if list(map(children_of, objects)) != self._children or list(map(material_of, objects)) != self._materials:
            self._reshape()
        if not tree_of(self.scene).table.drawables.is_empty:  # only pickframe's own shapes need the tree's transforms
            moved = [each for each in self._objects if each.local.last_modified > self._moved_at]
            for each in moved:
                self._nodes[each].note_move()
                self._moved_at = max(self._moved_at, each.local.last_modified)

    def is_within(self, scene: gfx.WorldObject) -> bool:
        """Whether rendering that scene draws this one. `gfx.show` puts a group in a scene of its own."""
        return any(each is scene for each in lineage(self.root))

    def shown_points(self) -> list[gfx.Points]:
        return list(map(unproxied, self.root.iter(lambda each: isinstance(each, gfx.Points), skip_invisible=True)))

    def _reshape(self) -> None:
        known = dict(zip(self._objects, self._children, strict=True))
        self._objects, self._children, self._materials = [], [], []
        changed: list[tuple[ObjectNode, list[ObjectNode]]] = []
        stack = [(self.root, self._sets_pick_write)]
        while stack:
            parent, writes = stack.pop()
            self._objects.append(parent)
            self._children.append(list(parent.children))
            self._materials.append(material := parent.material)
            children, writes = list(map(unproxied, parent.children)), writes and not isinstance(parent, _BACKDROPS)
            if self._children[-1] != known.get(parent):
                changed.append((self._nodes[parent], list(map(self._node_for, children))))
                self._nodes[parent].follow(changed[-1][1])
            if writes and material is not None and material not in self._switched:
                self._switched.add(material)  # once, so that the program can switch it off again
                material.pick_write = True
            stack += ((child, writes) for child in children)
        for node, wanted in changed:  # last, so that a press lives through a change of parent
            for child in set(node.children).difference(wanted):
                if isinstance(child, ObjectNode):
                    node.drop(child)
        for graphic in self._graphics():
            if stand_in := self._nodes.get(unproxied(graphic.world_object)):
                stand_in.go_through(graphic)

    def _node_for(self, world_object: gfx.WorldObject) -> ObjectNode:
        return self._nodes.get(world_object) or self._nodes.setdefault(world_object, ObjectNode(world_object))
