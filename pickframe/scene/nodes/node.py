"""The node: a place in the tree, with a transform, flags and event streams."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from threading import get_ident
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pickframe.scene.alignment import Alignment, align_tree, checked_alignment
from pickframe.scene.animation import Animation, as_animations
from pickframe.scene.behavior import Behavior
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.decompose import TRANSFORM_FIELDS, transform_fields
from pickframe.scene.core.frames import ORIGIN, between, descend, inverse, world_matrix
from pickframe.scene.core.live import TransformField
from pickframe.scene.core.moves import WIDTHS
from pickframe.scene.core.tree import Role, Tree, editing, flushed_tree, reading, tree_of
from pickframe.scene.hit import Hit
from pickframe.scene.rays import pick_ray
from pickframe.scene.systems.billboards import Eye, Facing
from pickframe.scene.systems.clipping import Planes, checked_planes
from pickframe.scene.systems.outlines import OutlinedField, outline_color
from pickframe_common import checks
from pickframe_common.attributes import Hints, Strict, is_built_in
from pickframe_common.fields import Affects, Field, instance_of, optional, set_fields
from pickframe_common.types import Array, Vec3, Vector
from pickframe_renderer import Geometry, Material, quaternions
from pickframe_renderer.drawables.drawable import Drawable, Surface
from pickframe_renderer.spatial import aabb

from .cloning import clone
from .event_target import EventTarget

_NOT_CHILDREN = {Behavior: "; give that to attach", Geometry: "; put that in a Mesh"}

N = TypeVar("N", bound="Node")

NODE_HINTS = Hints(
    {"position": "translation", "quaternion": "rotation", "opacity": "alpha"},
    advice="Keep values of your own in node.data.",
)

_NUMBER, _VECTORS = (float, int, np.number), {tuple, list, np.ndarray}
_MOVED_BY = {f"_{field}": field for field in WIDTHS}


def _scale_of(field: str, value: Any) -> Vec3:
    if type(value) not in _VECTORS and isinstance(value, _NUMBER):  # a failing `isinstance` is slow
        value = value, value, value
    return checks.vec3(field, value)


def _scope_mask(field: str, value: Any) -> int:
    return checks.integer(field, value, -(2**31), 2**32 - 1)


class Node(EventTarget):
    """A group, and the base of everything in a scene. Any field, `matrix` or `data` can be given as a keyword.

    The local matrix is T · C · R · SR · S · SR⁻¹ · C⁻¹, from `translation`, `center`, `rotation`,
    `scale_orientation` and `scale` (one number, or one for each axis).

    `visible` and `pickable` hold only if they hold for every ancestor, `pick_when_hidden` if it holds for
    any, and `alpha` multiplies down the tree. `scope` and `pick_priority` are each node's own. A `focusable` node
    takes the keyboard focus when it is pressed or tabbed to.

    `clip_planes` are world planes (a, b, c, d). Here and below, what has ax + by + cz + d < 0 is neither drawn nor hit.
    `local_clip_planes` do the same, but are in this node's frame, and so move with it.

    `outline` is a colour, or None: a line round what is seen of this node and all below it. Of `Instances`, `Points`,
    `Lines` and a host's elements it takes in only the indices in `outlined`, unless that is None.
    """

    name = Field[str | None](None, optional(instance_of(str)), Affects.NEITHER)
    translation = TransformField(ORIGIN, checks.vec3)
    rotation = TransformField(quaternions.IDENTITY, checks.quaternion)
    scale = TransformField((1.0, 1.0, 1.0), _scale_of)
    scale_orientation = Field(quaternions.IDENTITY, checks.quaternion)
    center = Field(ORIGIN, checks.vec3)
    visible = Field(True, checks.flag, Affects.BOTH | Affects.PRESENCE)
    pickable = Field(True, checks.flag, Affects.HITS)
    pick_when_hidden = Field(False, checks.flag, Affects.HITS | Affects.PRESENCE)
    alpha = Field(1.0, checks.fraction)
    scope = Field(-1, _scope_mask)
    pick_priority = Field(0, checks.integer, Affects.HITS)
    clip_planes = Field[Planes]((), checked_planes)
    local_clip_planes = Field[Planes]((), checked_planes)
    outline = Field(None, outline_color, Affects.LOOKS)
    outlined = OutlinedField()
    focusable = Field(False, checks.flag, Affects.HITS | Affects.PRESENCE)

    _name_hints = NODE_HINTS

    # Defaults live on the class, so that a node pays only for what it sets. Hot paths write to `__dict__`, which
    # skips the check of the name.
    _parent: Node | None = None
    _children: Mapping[Node, None] = MappingProxyType({})  # an ordered set
    _tree: Tree | None = None
    _row = 0
    _depth = 0
    _drawable: Drawable | None = None
    _material: Material | None = None
    _alignment: Alignment = (None, None)
    _mode: Facing | None = None  # of a billboard
    _animations: tuple[Animation, ...] = ()
    _holds_transform = True  # False where it is another library's, which tracks cannot write to
    _is_root = False
    _role: Role | None = None
    _watches_bounds = False  # whether its class overrides `on_bounds_change`
    _has_own_lights = False  # see `confine_lights`
    _lit_file = 0  # a number that the nodes from one file with lights share
    _quick_fields: ClassVar[Mapping[str, tuple[str, Callable[[str, Any], Any]]]] = {}  # each one's store and check

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._quick_fields, cls._watches_bounds = {}, cls.on_bounds_change is not Node.on_bounds_change
        if not is_built_in(cls):
            return
        if has_usual_transform(cls):
            cls._quick_fields = {field: (store, getattr(cls, field).check) for store, field in _MOVED_BY.items()}
        if not inspect.isabstract(cls):
            # CPython shares the keys of a class's instance dicts, but only those that it meets in the first few.
            # Without this, a crowd that is built before it is shown takes 300 bytes a node more.
            state = vars(object.__new__(cls))
            for name in ("_parent", "_tree", "_row", "_depth", *_MOVED_BY):
                state[name] = None

    if not TYPE_CHECKING:  # a type checker that saw this would accept any name

        def __setattr__(self, name, value):
            """For a move, this is `Field.__set__` and `_set_field` written out: their calls are half of its cost."""
            if (quick := self._quick_fields.get(name)) is None:
                if setter := self._strict_setters.get(name):
                    return setter(self, value)
                # For a user's class, `Strict` would only pass it on.
                return super(Node if self._strict_names else Strict, self).__setattr__(name, value)
            store, check = quick
            new, state = check(name, value), self.__dict__
            if (tree := state.get("_tree")) is None:
                state[store] = new
                return None
            guard = tree.guard
            try:
                guard.lock.acquire()  # inside the `try`, since Ctrl-C may be raised just as it returns
                if guard.sole_thread != get_ident():
                    guard.check(self)
                if new != (state.get(store) or getattr(self, store)):
                    state[store] = new
                    if state["_tree"] is tree:
                        tree.moves.edited[name][state["_row"]] = new
                        if not tree.is_moving:
                            tree.note_move()
            finally:
                guard.lock.release()

    def __init__(self, **fields: Any) -> None:
        if "data" in fields:
            vars(self)["data"] = fields.pop("data")
        if "matrix" in fields:
            if clashing := TRANSFORM_FIELDS.intersection(fields):
                raise TypeError(f"matrix sets {min(clashing)}, so give only one of the two")
            center = checks.vec3("center", fields.get("center", self.center))
            fields |= transform_fields(fields.pop("matrix"), center)
        set_fields(self, fields, ("data", "matrix"))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}{'' if self.name is None else f' {self.name!r}'}>"

    def __copy__(self) -> Self:
        return clone(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return clone(self, memo)

    @property
    def data(self) -> Any:
        """Your own things, which pickframe never reads. It is an empty dict until you set it to something else."""
        return vars(self).setdefault("data", {})

    @data.setter
    def data(self, data: Any) -> None:
        vars(self)["data"] = data

    @property
    def animations(self) -> tuple[Animation, ...]:
        """Those of a loaded model, in the file's order. Set it to have your own copied by `clone`."""
        return self._animations

    @animations.setter
    def animations(self, animations: Iterable[Animation]) -> None:
        self._set_field("_animations", as_animations("animations", animations), Affects.NEITHER)

    def clone(self) -> Self:
        """A copy of this node and all below it, with no parent and no subscribers. It shares geometry and materials."""
        return clone(self)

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
            cure = next((cure for kind, cure in _NOT_CHILDREN.items() if isinstance(child, kind)), "")
            raise TypeError(f"child must be a Node, not {type(child).__name__}{cure}")
        child._check_parent(self)  # noqa: SLF001
        self._adopt(child)
        return child

    def remove(self, child: Node) -> None:
        """Take out a child. A press on it, or on anything below it, is cancelled."""
        if not isinstance(child, Node) or child._parent is not self:
            raise ValueError(f"{child!r} is not a child of {self!r}")
        if (tree := self._tree) is None:
            del self.__dict__["_children"][child], child.__dict__["_parent"]
            return
        with tree.guard.lock:
            if tree.guard.sole_thread != get_ident():
                tree.guard.check(self)
            tree.release(list(child.walk()) if child._children else [child])
            del self.__dict__["_children"][child], child.__dict__["_parent"]

    def walk(self) -> Iterator[Node]:
        """This node and all below it, each parent before its children."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if children := node._children:  # noqa: SLF001
                stack.extend(reversed(list(children)))

    def find(self, name: str) -> Node | None:
        """The first node of that name, here or below."""
        return next((node for node in self.walk() if node.name == name), None)

    # Frames

    @property
    def matrix(self) -> Array:
        """The read-only 4x4 matrix from this node's frame to its parent's. Setting it sets the fields but `center`."""
        return checks.read_only(descend(np.eye(4), [self], None))

    @matrix.setter
    def matrix(self, matrix: ArrayLike) -> None:
        with editing(self):
            set_fields(self, transform_fields(matrix, self.center))

    @property
    def world_matrix(self) -> Array:
        """The read-only 4x4 matrix from this node's frame to its root's parent's."""
        return checks.read_only(world_matrix(self))

    @property
    def bounds(self) -> tuple[Vec3, Vec3] | None:
        """The low and high corners of a world box round all that is visible here and below, or None."""
        with reading(self):
            tree = flushed_tree(self)
            rows = np.array(list(map(tree.row_of, self.walk())))
            if tree.pins and not tree.is_pinned(self):
                rows = rows[~np.isin(rows, tree.pins.rows)]
            box = aabb.enclosing(tree.table.aabbs(rows[tree.table.visible[rows]])).tolist()
        return _corners(box)

    @property
    def local_bounds(self) -> tuple[Vec3, Vec3] | None:
        """As `bounds`, but in this node's frame, and whether or not it is itself visible. Billboards count unturned.

        It leaves out what is beyond those `local_clip_planes`, here and below, that are square to their node's axes.
        """
        with reading(self):
            tree = tree_of(self)
            tree.flush()
            return _corners(tree.local_box(self._row).tolist())

    def on_bounds_change(self) -> None:
        """Override this to lay things out. It is called before the next pick or picture, and may edit the scene.

        That happens when the node has joined a tree, and when `local_bounds` or `is_y_down` may have changed.
        Such a node also keeps its `local_bounds` meanwhile, so reading them is cheap. Inner nodes are called first.
        """

    @property
    def is_y_down(self) -> bool:
        """Whether a `ScreenCamera` in its tree can see it, so that its y runs down the screen."""
        with reading(self):
            tree = tree_of(self)
            tree.flush()
            return bool(self.scope & tree.upright.scope)

    def local_to_world(self, points: ArrayLike) -> Any:
        """Map one point, giving a tuple, or an (n, 3) array of them."""
        return _mapped(world_matrix(self), points)

    def world_to_local(self, points: ArrayLike) -> Any:
        """Map one point, giving a tuple, or an (n, 3) array of them."""
        return _mapped(inverse(world_matrix(self), lineage(self)), points)

    def transform_to(self, other: Node) -> Array:
        """The read-only 4x4 matrix from this node's frame to that of another in the same tree."""
        return checks.read_only(between(self, instance_of(Node)("other", other)))

    def look_at(self, target: Vector, up: Vector = (0, 1, 0)) -> None:
        """Turn -Z to a world point, keeping Y as near the world direction `up` as it can be."""
        point, upward = np.array(checks.vec3("target", target)), np.array(checks.direction("up", up))
        if self._parent is not None:
            to_parent = inverse(world_matrix(self._parent), lineage(self._parent))
            point, upward = to_parent[:3, :3] @ point + to_parent[:3, 3], to_parent[:3, :3] @ upward
        back = np.add(self.translation, self.center) - point
        if back.any():
            self.rotation = quaternions.from_matrix(quaternions.look_basis(back, upward))

    @property
    def alignment(self) -> Alignment:
        """What `set_alignment` was given: for Z and for Y, a (reference, target) pair or None."""
        return self._alignment

    def set_alignment(self, z: tuple[Node | None, str] | None = None, y: tuple[Node | None, str] | None = None) -> None:
        """Say what `align` turns the Z and Y axes towards. An axis that is left out is not aligned.

        Each is a reference node and one of "origin", "x_axis", "y_axis" and "z_axis". A reference of None
        stands for the one given to `align`.
        """
        with editing(self):
            self._alignment = checked_alignment(self, z, y)

    def align(self, reference: Node | None = None) -> None:
        """Overwrite `rotation` of each aligned node here and below, parents first. The default is this node."""
        align_tree(self, optional(instance_of(Node))("reference", reference))

    def pick_ray(self, origin: Vector, direction: Vector, scope: int = -1) -> Hit | None:
        """The nearest hit, here or below, of a ray given in this node's frame. It needs no GPU and no App.

        It honours the flags, `scope`, back-face culling and clipping planes, and ignores alpha. If the ray may first
        meet something that a `Shader` displaces or a `GpuArray` places, it raises ValueError.
        """
        start, along = checks.vec3("origin", origin), checks.direction("direction", direction)
        mask = _scope_mask("scope", scope) % 2**32
        return pick_ray(self, start, along, mask)

    def _check_parent(self, parent: Node) -> None:
        """Raise if this node cannot be a child of that one."""

    def _adopt(self, child: Node) -> None:
        if child is self or (child._children and child in lineage(self)):
            raise ValueError(f"adding {child!r} to {self!r} would make a cycle")
        if child._is_root:
            raise ValueError(f"{child!r} is always the root of its tree, and cannot be a child")
        tree, old_tree = self._tree, child._tree
        if old_tree is not None and old_tree is not tree:
            with editing(self), editing(child):
                members = list(child.walk())
                if tree:
                    tree.require_room(members)
                old_tree.release(members)
                self._adopt(child)
        elif tree is None:
            child._move_to(self)
        else:
            with tree.guard.lock:
                if tree.guard.sole_thread != get_ident():
                    tree.guard.check(self)
                members = list(child.walk()) if child._children else [child]
                if old_tree is None:
                    tree.require_room(members)
                child._move_to(self)
                tree.adopt(members)

    def _move_to(self, parent: Node) -> None:
        """Change the links alone, and not the tree's columns."""
        if self._parent is not None:
            del self._parent.__dict__["_children"][self]
        self.__dict__["_parent"] = parent
        if "_children" in (state := parent.__dict__):
            state["_children"][self] = None
        else:
            state["_children"] = {self: None}

    def _set_field(self, name: str, value: Any, affects: int) -> None:
        if (tree := self._tree) is None:
            self.__dict__[name] = value
            return
        guard = tree.guard  # as `editing`, which would double the cost of an edit
        with guard.lock:
            if guard.sole_thread != get_ident():
                guard.check(self)
            if value != getattr(self, name):
                self.__dict__[name] = value
                if not affects or self._tree is not tree:
                    return
                if name in _MOVED_BY:
                    tree.moves.edited[_MOVED_BY[name]][self._row] = value
                    if not tree.is_moving:
                        tree.note_move()
                else:
                    tree.mark_dirty(self._row, affects)

    def _joint_at(self, surface: Surface) -> Node | None:
        return None

    def _complete_hit(self, hit: Hit, channels: list[int]) -> Hit:
        """Add to a hit that was made from a depth alone, given the further channels of the backend's pixel."""
        return hit

    def _unshare(self) -> None:
        """On a new clone, replace what it must not share with its original."""

    def _changed(self, affects: int = Affects.BOTH) -> None:
        if self._tree and affects:
            self._tree.mark_dirty(self._row, affects)

    def _listeners_changed(self) -> None:
        if self._tree:
            self._tree.announce([self])

    def _scene_eye(self) -> Eye | None:
        """What billboards below this root turn to when no view says otherwise."""
        return None


def has_usual_transform(kind: type[Node]) -> bool:
    """Whether setting the translation, rotation or scale of such a node runs no code of a subclass or a mixin."""
    others = (base for base in kind.__mro__ if base not in Node.__mro__)
    return all(vars(base).keys().isdisjoint((*WIDTHS, "_set_field", "__setattr__")) for base in others)


Node.__init_subclass__()  # it is the first of its own kind


def _corners(box: list[float]) -> tuple[Vec3, Vec3] | None:
    return None if math.isnan(box[0]) else ((box[0], box[1], box[2]), (box[3], box[4], box[5]))


def _mapped(matrix: Array, points: ArrayLike) -> Any:
    array = checks.floats("points", points)
    if array.shape[-1:] != (3,):
        raise ValueError(f"points must be one point or have shape (n, 3), not {array.shape}")
    moved = array @ matrix[:3, :3].T + matrix[:3, 3]
    return tuple(moved.tolist()) if array.ndim == 1 else checks.read_only(moved)
