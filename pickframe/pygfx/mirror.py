"""Nodes that stand for pygfx's objects, kept in a tree of the same shape as theirs.

A node holds no transform of its own, but reads and writes its object's.
"""

import weakref
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, NoReturn
from weakref import WeakKeyDictionary, WeakSet

import pygfx as gfx

from pickframe.scene import Hit, MatrixCamera, Node, Scene
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.tree import editing, tree_of
from pickframe.scene.core.tree_node import TreeNode
from pickframe.scene.systems.markers import HostLayers
from pickframe_common.fields import Affects
from pickframe_common.types import Vec3

from .hits import completed
from .pygfx_adapter import HAVE_ELEMENTS, children_of, material_of, unproxied

_TRANSFORM = {"_translation": "position", "_rotation": "rotation", "_scale": "scale"}
_BEHIND = (
    "pygfx's last picture does not show what lies behind a thing. To have pygfx leave an object out, set its "
    "material's pick_write to False"
)
_REFUSED = {
    "_pickable": _BEHIND,
    "_scope": _BEHIND,
    "_pick_when_hidden": "only what pygfx has drawn can be hit",
    "_alpha": "set its material's opacity instead",
    "_clip_planes": "set its material's clipping_planes instead",
    "_local_clip_planes": "set its material's clipping_planes instead",
    "_outline": "only what pickframe draws can be outlined, so change its material instead",
    "_center": "a pygfx object turns about its origin, so put it in a Group",
    "_scale_orientation": "a pygfx object scales along its own axes",
}
_WITHOUT_IDS = gfx.LineThinMaterial, gfx.LineThinSegmentMaterial  # whose shaders ignore `pick_write`
_BACKDROPS = gfx.Background, gfx.Grid, gfx.Ruler  # a press on these is one on the background


class ObjectNode(Node):
    """Stands for a pygfx object. Its name, transform, `visible` and place in the tree are the object's."""

    _holds_transform = False
    _graphic: weakref.ref[Any] | None = None

    def __init__(self, world_object: gfx.WorldObject, **fields: Any) -> None:
        # Weak, so that a node which waits for its object to be added again does not keep that object alive.
        self._object = weakref.ref(world_object)
        self._kind = type(world_object).__name__
        super().__init__(**fields)

    def __repr__(self) -> str:
        return f"<pygfx {self._kind}{'' if self.name is None else f' {self.name!r}'}>"

    def clone(self, memo: object = None) -> NoReturn:
        raise TypeError(f"{self!r} stands for a pygfx object, so make the copy in pygfx")

    __copy__ = __deepcopy__ = clone

    @property
    def world_object(self) -> Any:
        """None once it has left the scene and been freed."""
        return self._object()

    @property
    def has_id(self) -> bool:
        """Whether its object has anything to write to the pick texture."""
        material = getattr(world_object := self.world_object, "material", None)
        if material is None or not material.pick_write or isinstance(material, _WITHOUT_IDS):
            return False
        positions = getattr(world_object.geometry, "positions", None)
        return positions is None or (positions.draw_range[1] > 0 and world_object.get_bounding_box() is not None)

    @property
    def is_thin(self) -> bool:
        """Whether it is drawn as strokes or dots, so that no size would give a finger a solid patch of it."""
        material = getattr(world_object := self._object(), "material", None)
        if isinstance(world_object, (*HAVE_ELEMENTS, gfx.Text)) or isinstance(material, gfx.MeshSliceMaterial):
            return True
        is_dithered = material is not None and material.alpha_method == "stochastic" and _is_translucent(material)
        return is_dithered or getattr(material, "wireframe", False)

    @property
    def _name(self) -> str | None:
        return getattr(self._owner(), "name", None) or None

    @property
    def _visible(self) -> bool:
        return getattr(self._object(), "visible", False)

    @property
    def _translation(self) -> Vec3:
        return tuple(self._transform().position.tolist())

    @property
    def _rotation(self) -> tuple[float, ...]:
        return tuple(self._transform().rotation.tolist())

    @property
    def _scale(self) -> Vec3:
        return tuple(self._transform().scale.tolist())

    def remove(self, child: TreeNode) -> None:
        super().remove(child)
        if isinstance(child, ObjectNode) and (taken := child.world_object) and taken.parent:
            taken.parent.remove(taken)

    def follow(self, children: list["ObjectNode"]) -> None:
        """Take these as children, in this order, because pygfx has them. Those that it lacks stay until `drop`."""
        wanted = set(children)
        present = [child for child in self.children if child in wanted]
        agreed = next((n for n, (a, b) in enumerate(zip(present, children, strict=False)) if a is not b), len(present))
        for child in children[agreed:]:
            super()._adopt(child)

    def drop(self, child: "ObjectNode") -> None:
        """Let go of a child, because pygfx has."""
        super().remove(child)

    def note_move(self) -> None:
        """Have the tree read the transform again, for the sake of pickframe's own nodes below."""
        self._changed()

    def go_through(self, graphic: Any) -> None:
        """Take the name of the object's fastplotlib graphic, and make edits through it, so that it hears of them."""
        self._graphic = weakref.ref(graphic)

    def _owner(self) -> Any:
        graphic = self._graphic and self._graphic()
        return self._object() if graphic is None else graphic

    def _transform(self) -> Any:
        world_object = self._object() or gfx.WorldObject()
        return world_object.world if self._is_root and world_object.parent else world_object.local

    def _set_field(self, name: str, value: Any, affects: int) -> None:
        if name in _REFUSED and value != getattr(self, name):
            raise NotImplementedError(f"{name[1:]} cannot be set on {self!r}: {_REFUSED[name]}")
        if name not in (*_TRANSFORM, "_name", "_visible"):
            super()._set_field(name, value, affects)
        elif value != getattr(self, name) and (world_object := self._object()):
            with editing(self):
                if (graphic := self._owner()) is not world_object:
                    setattr(graphic, "offset" if name == "_translation" else name[1:], "" if value is None else value)
                elif name in _TRANSFORM:
                    setattr(self._transform(), _TRANSFORM[name], value)
                else:
                    setattr(world_object, name[1:], "" if value is None else value)
                self._changed(affects)

    def _adopt(self, child: TreeNode) -> None:
        super()._adopt(child)
        if not isinstance(child, ObjectNode):
            for node in lineage(self):
                node._changed(Affects.BOTH)  # noqa: SLF001
        elif (parent := self.world_object) and (added := child.world_object):
            parent.add(added)

    def _check_parent(self, parent: Node) -> None:
        if not isinstance(parent, ObjectNode):
            raise ValueError(f"{self!r} can only be a child of another pygfx object's node, not of {parent!r}")

    def _listeners_changed(self) -> None:
        super()._listeners_changed()
        if isinstance(scene := lineage(self)[-1], ObjectScene) and (world_object := self._object()):
            scene.mirror.keep_pickable(world_object)

    def _complete_hit(self, hit: Hit, channels: list[int]) -> Hit:
        world_object = self._object()
        return completed(hit, world_object, channels[0] | channels[1] << 32) if world_object else hit


class ObjectScene(ObjectNode, Scene):
    """Stands for the object that pygfx is told to render. It is the target of what hits nothing."""

    _member_of = (HostLayers,)
    reversed_depth = False
    mirror: "Mirror"

    def __init__(self, mirror: "Mirror") -> None:
        self.mirror = mirror
        super().__init__(mirror.root, camera=MatrixCamera())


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
        self.root = root
        self.scene = ObjectScene(self)
        self._nodes, (self._sets_pick_write, self._graphics) = nodes, options
        # Every object, with its children and its material as they last were.
        self.objects: list[gfx.WorldObject] = []
        self._children: list[list[gfx.WorldObject]] = []
        self._materials: list[gfx.Material | None] = []
        self.switched: WeakSet[gfx.Material] = WeakSet()
        """The materials that have `pick_write` only because of the bridge."""
        self._seen: WeakSet[gfx.Material] = WeakSet()
        self._wanted: WeakSet[gfx.WorldObject] = WeakSet()  # whose nodes the program has asked for
        self._see_through: WeakSet[gfx.Material] = WeakSet()  # that have been switched off again
        self.is_ahead = False
        """Whether something has become pickable since the last frame began."""
        self._moved_at = 0
        nodes[root] = self.scene
        self._reshape()

    def sync(self) -> None:
        """Follow what has been added, removed, moved or given another material."""
        objects = self.objects
        if list(map(children_of, objects)) != self._children or list(map(material_of, objects)) != self._materials:
            self._reshape()
        if not tree_of(self.scene).table.drawables.is_empty:  # only pickframe's own shapes need the tree's transforms
            moved = [each for each in self.objects if each.local.last_modified > self._moved_at]
            for each in moved:
                self._nodes[each].note_move()
                self._moved_at = max(self._moved_at, each.local.last_modified)

    def keep_pickable(self, world_object: gfx.WorldObject) -> None:
        """The program has asked for this object's node or listens to it, so its translucent parts are to be hit."""
        if world_object is not self.root and world_object not in self._wanted:
            self._wanted.add(world_object)
            for material in self._see_through & _materials_in(world_object) if self._see_through else ():
                self._see_through.remove(material)
                self.switched.add(material)
                material.pick_write = self.is_ahead = True

    def is_within(self, scene: gfx.WorldObject) -> bool:
        """Whether rendering that scene draws this one. `gfx.show` puts a group in a scene of its own."""
        return any(each is scene for each in lineage(self.root))

    def shown_points(self) -> list[gfx.Points]:
        return list(map(unproxied, self.root.iter(lambda each: isinstance(each, gfx.Points), skip_invisible=True)))

    def _reshape(self) -> None:
        known = dict(zip(self.objects, self._children, strict=True))
        self.objects, self._children, self._materials = [], [], []
        changed: list[tuple[ObjectNode, list[ObjectNode]]] = []
        stack = [(self.root, self._sets_pick_write)]
        while stack:
            parent, writes = stack.pop()
            self.objects.append(parent)
            self._children.append(list(parent.children))
            self._materials.append(material := parent.material)
            children, writes = list(map(unproxied, parent.children)), writes and not isinstance(parent, _BACKDROPS)
            if self._children[-1] != known.get(parent):
                changed.append((self._nodes[parent], list(map(self._node_for, children))))
                self._nodes[parent].follow(changed[-1][1])
            if writes and material is not None and material not in self._seen:
                self._seen.add(material)  # once, so that the program can switch it off again
                if not material.pick_write:
                    self.switched.add(material)
                    material.pick_write = True
            stack += ((child, writes) for child in children)
        self._uncover()
        for node, wanted in changed:  # last, so that a press lives through a change of parent
            for child in set(node.children).difference(wanted):
                if isinstance(child, ObjectNode):
                    node.drop(child)
        for graphic in self._graphics():
            if stand_in := self._nodes.get(unproxied(graphic.world_object)):
                stand_in.go_through(graphic)

    def _uncover(self) -> None:
        """In a scene that picks for itself, translucent things must go on letting presses through."""
        if self.switched and any(each and each.pick_write and each not in self.switched for each in self._materials):
            for material in set(filter(_is_translucent, self.switched)) - _materials_in(*self._wanted):
                self.switched.remove(material)
                self._see_through.add(material)
                material.pick_write = False

    def _node_for(self, world_object: gfx.WorldObject) -> ObjectNode:
        return self._nodes.get(world_object) or self._nodes.setdefault(world_object, ObjectNode(world_object))


def _materials_in(*world_objects: gfx.WorldObject) -> set[gfx.Material]:
    return {each.material for top in world_objects for each in top.iter() if each.material is not None}


def _is_translucent(material: gfx.Material) -> bool:
    color = getattr(material, "color", None)
    return bool(material.opacity < 1 or not material.depth_write or (color is not None and color.a < 1))
