"""The node: a place in the tree, with a transform, flags and event streams."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, Literal, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike
from reactivex import Observable, abc
from reactivex.disposable import Disposable

from pickframe.events.streams import Listener
from pickframe.scene import emma
from pickframe_common import checks
from pickframe_common.fields import Field, Misnamed, instance_of, optional, set_fields
from pickframe_common.types import Array, Vec3, Vector
from pickframe_input import Button
from pickframe_renderer import Material, quaternions
from pickframe_renderer.drawables.drawable import Shape, hull
from pickframe_renderer.passes.raycast import cast

from .alignment import Alignment, align_tree, checked_alignment
from .behavior import Behavior
from .events import HOVER_TYPES, DragEvent, Event, EventType, KeyEvent, PointerEvent, event_type
from .facing import Eye, Facing
from .hit import Hit
from .transform import ORIGIN, between, descend, inverse
from .tree import Tree

N = TypeVar("N", bound="Node")
B = TypeVar("B", bound=Behavior)


def _scale_of(field: str, value: Any) -> Vec3:
    uniform = isinstance(value, int | float | np.number)
    return checks.vec3(field, (value, value, value) if uniform else value)


def _scope_mask(field: str, value: Any) -> int:
    return checks.integer(field, value, -(2**31), 2**32 - 1)


class Node:
    """A group, and the base of everything in a scene. Any field can be given as a keyword.

    The local matrix is T · C · R · SR · S · SR⁻¹ · C⁻¹, from `translation`, `center`, `rotation`,
    `scale_orientation` and `scale` (one number, or one for each axis).

    `visible` and `pickable` hold only if they hold for every ancestor, `pick_when_hidden` if it holds for
    any, and `alpha` multiplies down the tree. `scope` and `pick_priority` are each node's own.
    """

    name = Field[str | None](None, optional(instance_of(str)))
    translation = Field(ORIGIN, checks.vec3)
    rotation = Field(quaternions.IDENTITY, checks.quaternion)
    scale = Field((1.0, 1.0, 1.0), _scale_of)
    scale_orientation = Field(quaternions.IDENTITY, checks.quaternion)
    center = Field(ORIGIN, checks.vec3)
    visible = Field(True, checks.flag)
    pickable = Field(True, checks.flag)
    pick_when_hidden = Field(False, checks.flag)
    alpha = Field(1.0, checks.fraction)
    scope = Field(-1, _scope_mask)
    pick_priority = Field(0, checks.integer)

    position, quaternion, opacity = Misnamed("translation"), Misnamed("rotation"), Misnamed("alpha")

    # Where the fields above keep their values, for the code that reads whole trees.
    _visible: bool
    _pickable: bool
    _pick_when_hidden: bool
    _scale: Vec3

    # Defaults live on the class, so that a node pays only for what it sets.
    _parent: Node | None = None
    _children: Mapping[Node, None] = MappingProxyType({})  # an ordered set
    _tree: Tree | None = None
    _row = 0
    _depth = 0
    _shape: Shape | None = None
    _material: Material | None = None
    _listeners: tuple[Listener, ...] = ()
    _behaviors: tuple[Behavior, ...] = ()
    _alignment: Alignment = (None, None)
    _mode: Facing | None = None  # of a billboard
    _is_root = _is_light = False

    def __init__(self, **fields: Any) -> None:
        set_fields(self, fields)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}{'' if self.name is None else f' {self.name!r}'}>"

    # The tree

    @property
    def parent(self) -> Node | None:
        return self._parent

    @property
    def children(self) -> tuple[Node, ...]:
        return tuple(self._children)

    def add(self, child: N) -> N:
        """Make `child` the last child, taking it from any other parent, and return it."""
        if not isinstance(child, Node):
            raise TypeError(f"child must be a Node, not {type(child).__name__}")
        if child is self or (child._children and child in self._lineage()):
            raise ValueError(f"adding {child!r} to {self!r} would make a cycle")
        if child._is_root:
            raise ValueError(f"{child!r} is always the root of its tree, and cannot be a child")
        tree = self._tree
        members = list(child.walk()) if tree or child._tree else []
        if tree and child._tree is not tree:
            tree.require_room(members)
        if child._tree and child._tree is not tree:
            child._tree.release(members)
        child._unlink()
        if not isinstance(self._children, dict):
            self._children = {}
        self._children[child] = None
        child._parent = self
        if tree:
            tree.adopt(members)
        return child

    def remove(self, child: Node) -> None:
        """Take out a child. A press on it, or on anything below it, is cancelled."""
        if not isinstance(child, Node) or child._parent is not self:
            raise ValueError(f"{child!r} is not a child of {self!r}")
        if self._tree:
            self._tree.release(list(child.walk()))
        child._unlink()

    def walk(self) -> Iterator[Node]:
        """This node and all below it, each parent before its children."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if node._children:
                stack.extend(reversed(list(node._children)))

    def find(self, name: str) -> Node | None:
        """The first node of that name, here or below."""
        return next((node for node in self.walk() if node.name == name), None)

    # Frames

    @property
    def world_matrix(self) -> Array:
        """The read-only 4x4 matrix from this node's frame to its root's parent's."""
        return checks.read_only(self._world())

    @property
    def bounds(self) -> tuple[Vec3, Vec3] | None:
        """The low and high corners of a world box round all that is visible here and below, or None."""
        tree = self._posed()
        rows = np.array([node._row for node in self.walk()])
        box = hull(tree.rows.boxes(rows[tree.rows.visible[rows]])).tolist()
        return None if math.isnan(box[0]) else ((box[0], box[1], box[2]), (box[3], box[4], box[5]))

    def local_to_world(self, points: ArrayLike) -> Any:
        """Map one point, giving a tuple, or an (n, 3) array of them."""
        return _mapped(self._world(), points)

    def world_to_local(self, points: ArrayLike) -> Any:
        """Map one point, giving a tuple, or an (n, 3) array of them."""
        return _mapped(inverse(self._world(), self._lineage()), points)

    def transform_to(self, other: Node) -> Array:
        """The read-only 4x4 matrix from this node's frame to that of another in the same tree."""
        return checks.read_only(between(self, instance_of(Node)("other", other)))

    def look_at(self, target: Vector, up: Vector = (0, 1, 0)) -> None:
        """Turn -Z to a world point, keeping Y as near the world direction `up` as it can be."""
        point, upward = np.array(checks.vec3("target", target)), np.array(checks.direction("up", up))
        if self._parent is not None:
            to_parent = inverse(self._parent._world(), self._parent._lineage())
            point, upward = to_parent[:3, :3] @ point + to_parent[:3, 3], to_parent[:3, :3] @ upward
        back = np.add(self.translation, self.center) - point
        if back.any():
            self.rotation = quaternions.from_matrix(quaternions.frame(back, upward))

    @property
    def alignment(self) -> Alignment:
        """What `set_alignment` was given: for Z and for Y, a (reference, target) pair or None."""
        return self._alignment

    def set_alignment(self, z: tuple[Node | None, str] | None = None, y: tuple[Node | None, str] | None = None) -> None:
        """Say what `align` turns the Z and Y axes towards. An axis that is left out is not aligned.

        Each is a reference node and one of "origin", "x_axis", "y_axis" and "z_axis". A reference of None
        stands for the one given to `align`.
        """
        self._alignment = checked_alignment(self, z, y)

    def align(self, reference: Node | None = None) -> None:
        """Overwrite `rotation` of each aligned node here and below, parents first. The default is this node."""
        align_tree(self, optional(instance_of(Node))("reference", reference))

    def pick_ray(self, origin: Vector, direction: Vector, scope: int = -1) -> Hit | None:
        """The nearest hit, here or below, of a ray given in this node's frame. It needs no GPU and no App.

        It honours the flags, `scope` and back-face culling, and ignores alpha.
        """
        start, along = checks.vec3("origin", origin), checks.direction("direction", direction)
        mask = _scope_mask("scope", scope) % 2**32
        tree = self._posed()
        world = tree.rows.world[self._row]
        heading = world[:, :3] @ along
        if not heading.any():
            return None
        ray = checks.vec3("origin", world[:, :3] @ start + world[:, 3]), checks.direction("direction", heading)
        surface = cast(tree.rows, ray, mask, None if self._parent is None else tree.below(self))
        return surface and tree.hit(surface)

    # Events

    @property
    def events(self) -> Observable[Event]:
        """Every event that reaches this node. Subscribing here changes nothing about what happens."""
        return self._listen(None)

    @overload
    def on(self, *types: Literal["key_down", "key_up", "char"]) -> Observable[KeyEvent]: ...  # type: ignore[overload-overlap]
    @overload
    def on(self, *types: Literal["drag_start", "drag", "drag_end"]) -> Observable[DragEvent]: ...  # type: ignore[overload-overlap]
    @overload
    def on(self, *types: str) -> Observable[PointerEvent]: ...
    def on(self, *types: str) -> Observable[Any]:
        """The events of these types that reach this node, its own and those that bubble up to it."""
        if not types:
            raise TypeError("on() needs an event type, such as 'click'; `events` has them all")
        return self._listen(frozenset(map(event_type, types)))

    @property
    def pick_event(self) -> Observable[str]:
        """Emma's ten strings, from "ENTERED" to "OVERRBUTTONUP", for this node and all below it."""
        return self.on(*emma.TYPES).map(emma.pick_string).filter(bool)

    @property
    def click_time(self) -> Observable[float]:
        """Emma's clickTime: the time of each press, not click, of the left button or a finger."""
        return self.on("pointer_down").filter(lambda event: event.button is Button.LEFT).map(lambda event: event.time)

    def attach(self, behavior: B) -> B:
        """Give this node a sensor, a `Manipulator` or `OrbitControls`, taking it from any other, and return it."""
        if not isinstance(behavior, Behavior):
            raise TypeError(f"attach takes a sensor, a Manipulator or OrbitControls, not {behavior!r}")
        behavior._check_node(self)
        if behavior._node is not None:
            behavior._node.detach(behavior)
        behavior._node = self
        self._behaviors += (behavior,)
        self._set_listeners(self._listeners)
        behavior._changed()
        return behavior

    def detach(self, behavior: Behavior) -> None:
        """Undo `attach`. Whatever it was doing is cancelled."""
        if behavior not in self._behaviors:
            raise ValueError(f"{behavior!r} is not attached to {self!r}")
        self._behaviors = tuple(other for other in self._behaviors if other is not behavior)
        self._set_listeners(self._listeners)
        self._changed()
        behavior._node = None
        behavior._changed()

    def _listen(self, types: frozenset[EventType] | None) -> Observable[Any]:
        def subscribe(observer: abc.ObserverBase[Any], _: object = None) -> abc.DisposableBase:
            listener = Listener(types, observer.on_next)
            self._set_listeners((*self._listeners, listener))
            return Disposable(lambda: self._set_listeners(tuple(x for x in self._listeners if x is not listener)))

        return Observable(subscribe)

    def _set_listeners(self, listeners: tuple[Listener, ...]) -> None:
        self._listeners = listeners
        if self._tree:
            self._tree.enrol(self)

    def _minds_hover(self) -> bool:
        listens = any(listener.types is None or listener.types & HOVER_TYPES for listener in self._listeners)
        return listens or any(behavior._minds_hover for behavior in self._behaviors)

    # For the rest of the package

    def _changed(self) -> None:
        if self._tree:
            self._tree.touch(self._row)

    def _elements(self) -> int:
        return self._shape._count if self._shape is not None else 0

    def _unlink(self) -> None:
        if self._parent is not None:
            assert isinstance(self._parent._children, dict)
            del self._parent._children[self]
            self._parent = None

    def _lineage(self) -> list[Node]:
        """This node, then each ancestor up to the root."""
        nodes = [self]
        while (parent := nodes[-1]._parent) is not None:
            nodes.append(parent)
        return nodes

    def _columns(self) -> Tree:
        """The tree that this node is in, built on first need."""
        return self._tree or Tree(self._lineage()[-1])

    def _posed(self) -> Tree:
        """The tree, up to date, with its billboards turned to the scene's camera."""
        tree = self._columns()
        tree.flush()
        if tree.billboards:
            tree.pose(tree.root._scene_eye())
        return tree

    def _scene_eye(self) -> Eye | None:
        """What billboards below this root turn to when no view says otherwise."""
        return None

    def _world(self, eye: Eye | None = None, turned: bool = True) -> Array:
        """Worked out from the nodes, so it is right at once after an edit, and costs no flush."""
        lineage = self._lineage()[::-1]
        if eye is None and turned and any(node._mode for node in lineage):
            eye = lineage[0]._scene_eye()
        return descend(np.eye(4), lineage, eye)


def _mapped(matrix: Array, points: ArrayLike) -> Any:
    array = checks.floats("points", points)
    if array.shape[-1:] != (3,):
        raise ValueError(f"points must be one point or have shape (n, 3), not {array.shape}")
    moved = array @ matrix[:3, :3].T + matrix[:3, 3]
    return tuple(moved.tolist()) if array.ndim == 1 else checks.read_only(moved)
