"""Nodes that stand for pygfx's objects. They hold no transform of their own, but read and write the object's."""

import weakref
from typing import Any, NoReturn

import pygfx as gfx

from pickframe.scene import Hit, MatrixCamera, Node, Scene
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.tree import editing
from pickframe.scene.core.tree_node import TreeNode
from pickframe.scene.systems.markers import HostLayers
from pickframe_common.fields import Affects
from pickframe_common.types import Vec3

from .hits import completed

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

    def _complete_hit(self, hit: Hit, channels: list[int]) -> Hit:
        world_object = self._object()
        return completed(hit, world_object, channels[0] | channels[1] << 32) if world_object else hit


class ObjectScene(ObjectNode, Scene):
    """Stands for the object that pygfx is told to render. It is the target of what hits nothing."""

    _member_of = (HostLayers,)
    reversed_depth = False

    def __init__(self, world_object: gfx.WorldObject) -> None:
        super().__init__(world_object, camera=MatrixCamera())
