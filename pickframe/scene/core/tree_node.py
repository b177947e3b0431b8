"""A node as a tree knows it: a place in the hierarchy, with a transform and flags."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping
from threading import get_ident
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from pickframe_common import checks
from pickframe_common.attributes import Strict, is_built_in
from pickframe_common.fields import Affects, Field, T, instance_of, optional, set_fields
from pickframe_common.types import Array, Vec3, Vector
from pickframe_renderer import Material, matrices, quaternions
from pickframe_renderer.drawables.drawable import Drawable

from .ancestry import lineage
from .decompose import transform_fields
from .eye import Eye
from .frames import ORIGIN, between, descend, inverse, world_matrix
from .transforms import WIDTHS, Transform, Transforms
from .tree import Tree, editing

if TYPE_CHECKING:
    from .system import System

_NUMBER, _VECTORS = (float, int, np.number), {tuple, list, np.ndarray}
_BOTH = int(Affects.BOTH)  # an enum's members are slow to look up
_STORES = tuple(f"_{field}" for field in WIDTHS)

_LINKS = "_parent", "_children", "_tree", "_row", "_depth", "_transform_columns"  # its place in a tree


def _scale_of(field: str, value: Any) -> Vec3:
    if type(value) not in _VECTORS and isinstance(value, _NUMBER):  # a failing `isinstance` is slow
        value = value, value, value
    return checks.vec3(field, value)


def scope_mask(field: str, value: Any) -> int:
    return checks.integer(field, value, -(2**31), 2**32 - 1)


class TransformField(Field[T]):
    """The translation, rotation or scale. In a tree it is read and written in the tree's column."""

    def __get__(self, node: Any, owner: type) -> Any:
        if node is None:
            return self
        if (transforms := node._transform_columns) is None:
            return getattr(node, self._store)
        column = transforms.columns[self._name]
        return column.packing.unpack_from(column.numbers, node._row * column.size)

    def __set__(self, node: Any, value: Any) -> None:
        _set_attribute(node, self._name, value, self.check)


def _set_attribute(node: Any, name: str, value: Any, check: Callable[[str, Any], Any] | None = None) -> None:
    """A node's `__setattr__`, which moves it in this one call: each further one would add a tenth to a move's cost.

    `check` is that of a `TransformField`, for a node whose class might set one in a way of its own.
    """
    if (check := check or node._transform_checks.get(name)) is None:
        return Strict.__setattr__(node, name, value)
    new = check(name, value)
    if (transforms := node._transform_columns) is None:
        return node._set_field(f"_{name}", new, _BOTH)  # type: ignore[no-any-return]
    guard = transforms.guard
    try:
        guard.lock.acquire()  # inside the `try`, since Ctrl-C may be raised just as it returns
        if guard.sole_thread != get_ident():
            guard.check(node)
            if node._transform_columns is not transforms:  # it left while this thread waited
                return _set_attribute(node, name, new, check)
        column, row = transforms.columns[name], node._row
        # Spelt out for three numbers or four, since a slice, a loop or a struct would add a fifth to every move.
        numbers, i = column.numbers, row * len(new)
        last = i + len(new) - 1
        if numbers[i] != new[0] or numbers[i + 1] != new[1] or numbers[i + 2] != new[2] or numbers[last] != new[-1]:
            numbers[i], numbers[i + 1], numbers[i + 2], numbers[last] = new[0], new[1], new[2], new[-1]
            if not column.edited:
                transforms.on_move()
            column.edited.add(row)
    finally:
        guard.lock.release()
    return None


class TreeNode(Strict):
    """The local matrix is T · C · R · SR · S · SR⁻¹ · C⁻¹, from `translation`, `center`, `rotation`,
    `scale_orientation` and `scale` (one number, or one for each axis).

    `visible` and `pickable` hold only if they hold for every ancestor, `pick_when_hidden` if it holds for
    any, and `alpha` multiplies down the tree. `scope` and `pick_priority` are each node's own.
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
    scope = Field(-1, scope_mask)
    pick_priority = Field(0, checks.integer, Affects.HITS)

    # Defaults live on the class, so that a node pays only for what it sets. Hot paths write to `__dict__`, which
    # skips the check of the name.
    _parent: TreeNode | None = None
    _children: Mapping[TreeNode, None] = MappingProxyType({})  # an ordered set
    _tree: Tree | None = None
    _transform_columns: Transforms | None = None  # the columns that own its transform, if it does not
    _row = 0
    _depth = 0
    _drawable: Drawable | None = None
    _material: Material | None = None
    _member_of: tuple[type[System[Any]], ...] = ()  # a class has those of all its bases
    _holds_transform = True  # False where it is another library's, which tracks cannot write to
    _is_root = False
    _depends_on_view = False  # if so, `_world_in_view` places it
    _transform_checks: ClassVar[Mapping[str, Callable[[str, Any], Any]]] = {}  # empty for a user's class

    if not TYPE_CHECKING:  # a type checker that saw this would accept any name
        __setattr__ = _set_attribute

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._member_of = tuple({kind: None for base in cls.__mro__ for kind in getattr(base, "_member_of", ())})
        cls._transform_checks = {name: getattr(cls, name).check for name in WIDTHS} if is_built_in(cls) else {}
        if is_built_in(cls) and not inspect.isabstract(cls):
            # CPython shares the keys of a class's instance dicts, but only those that it meets in the first few.
            # Without this, a crowd that is built before it is shown takes 300 bytes a node more.
            state = vars(object.__new__(cls))
            for name in (*_LINKS, *_STORES):
                state[name] = None

    def __repr__(self) -> str:
        return f"<{type(self).__name__}{'' if self.name is None else f' {self.name!r}'}>"

    @property
    def parent(self) -> TreeNode | None:
        return self._parent

    @property
    def children(self) -> tuple[TreeNode, ...]:
        return tuple(self._children)

    def remove(self, child: TreeNode) -> None:
        """Take out a child. A press on it, or on anything below it, is cancelled."""
        if not isinstance(child, TreeNode) or child._parent is not self:
            raise ValueError(f"{child!r} is not a child of {self!r}")
        if (tree := self._tree) is None:
            del self.__dict__["_children"][child], child.__dict__["_parent"]
            return
        with tree.guard.lock:
            if tree.guard.sole_thread != get_ident():
                tree.guard.check(self)
            tree.release(list(child.walk()) if child._children else [child])
            del self.__dict__["_children"][child], child.__dict__["_parent"]

    def walk(self) -> Iterator[TreeNode]:
        """This node and all below it, each parent before its children."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if children := node._children:
                stack.extend(reversed(list(children)))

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

    def local_to_world(self, points: ArrayLike) -> Any:
        """Map one point, giving a tuple, or an (n, 3) array of them."""
        return _mapped(world_matrix(self), points)

    def world_to_local(self, points: ArrayLike) -> Any:
        """Map one point, giving a tuple, or an (n, 3) array of them."""
        return _mapped(inverse(world_matrix(self), lineage(self)), points)

    def transform_to(self, other: TreeNode) -> Array:
        """The read-only 4x4 matrix from this node's frame to that of another in the same tree."""
        return checks.read_only(between(self, as_node("other", other)))

    def look_at(self, target: Vector, up: Vector = (0, 1, 0)) -> None:
        """Turn -Z to a world point, keeping Y as near the world direction `up` as it can be."""
        point, upward = np.array(checks.vec3("target", target)), np.array(checks.direction("up", up))
        if self._parent is not None:
            to_parent = inverse(world_matrix(self._parent), lineage(self._parent))
            point, upward = to_parent[:3, :3] @ point + to_parent[:3, 3], to_parent[:3, :3] @ upward
        back = np.add(self.translation, self.center) - point
        if back.any():
            self.rotation = quaternions.from_matrix(quaternions.look_basis(back, upward))

    def _adopt(self, child: TreeNode) -> None:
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
            child._link_to_parent(self)
        else:
            with tree.guard.lock:
                if tree.guard.sole_thread != get_ident():
                    tree.guard.check(self)
                members = list(child.walk()) if child._children else [child]
                if old_tree is None:
                    tree.require_room(members)
                child._link_to_parent(self)
                tree.adopt(members)

    def _link_to_parent(self, parent: TreeNode) -> None:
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
                if affects and self._tree is tree:
                    tree.mark_dirty(self._row, affects)
                elif name == "_name":
                    tree.paths_version += 1

    # The tree's side of a node. These names are long, so that they do not clash with those of a user's subclass.

    def _enter_tree(self, tree: Tree, row: int) -> None:
        """Take a row, and hand the transform over to it. Another thread may read the transform at any moment."""
        state, transforms = self.__dict__, tree.transforms if self._holds_transform else None
        if transforms:
            transforms.put(row, self._transform_values())
        # Not by `update`, after which a dict no longer shares its keys.
        state["_tree"], state["_row"], state["_transform_columns"] = tree, row, transforms
        for store in _STORES if transforms else ():
            state.pop(store, None)
        for kind in self._member_of:
            tree.system(kind).adopt(row, self)

    def _note_depth(self) -> None:
        """Follow a change of ancestors, after the parent has."""
        self.__dict__["_depth"] = self._parent._depth + 1 if self._parent else 0

    def _repack_children(self) -> None:
        """Free the room of children that have left, which a dict keeps."""
        if "_children" in self.__dict__:
            self.__dict__["_children"] = dict(self._children.items())

    def _leave_tree(self) -> None:
        state = self.__dict__
        if self._transform_columns:
            state["_translation"], state["_rotation"], state["_scale"] = self._transform_values()
        state["_tree"] = state["_transform_columns"] = None

    def _state_in_no_tree(self) -> dict[str, Any]:
        """Its attributes, as they would be in no tree."""
        state = {name: value for name, value in self.__dict__.items() if name not in _LINKS}
        return state | dict(zip(_STORES, self._transform_values(), strict=True)) if self._transform_columns else state

    def _drawn_parts(self) -> tuple[Drawable | None, Material | None]:
        return self._drawable, self._material

    def _transform_values(self) -> Transform:
        if self._transform_columns:
            return self._transform_columns.get(self._row)
        return self._translation, self._rotation, self._scale  # type: ignore[attr-defined]

    def _transform_numbers(self: Any) -> tuple[float, ...]:
        translation, rotation, scale = self._transform_values()
        return *translation, *rotation, *scale, *self._center, *self._scale_orientation

    def _row_numbers(self: Any) -> tuple[float, ...]:
        """What a flush reads of every edited node. A field's store is several times quicker to read than it is."""
        parent = self._parent._row if self._parent else 0
        is_plain = self._holds_transform and self._center == ORIGIN and self._scale_orientation == quaternions.IDENTITY
        flags = self._visible, self._pickable, self._pick_when_hidden, is_plain
        return parent, self._depth, self._alpha, self._scope, self._pick_priority, *flags

    def _join_system(self, system: type[System[Any]]) -> None:
        if system not in self._member_of:
            with editing(self):
                self._member_of += (system,)
                if self._tree:
                    self._tree.system(system).adopt(self._row, self)

    def _changed(self, affects: int = Affects.BOTH) -> None:
        if self._tree and affects:
            self._tree.mark_dirty(self._row, affects)

    def _world_in_view(self, parent_world: Array, local: Array, eye: Eye) -> Array:
        """The (3, 4) world matrix as one view sees it."""
        return matrices.compose(parent_world, local)

    def _scene_eye(self) -> Eye | None:
        """What billboards below this root turn to when no view says otherwise."""
        return None


def as_node(field: str, value: Any) -> TreeNode:
    if not isinstance(value, TreeNode):
        raise TypeError(f"{field} must be a Node, not {type(value).__name__}")
    return value


def drawable_of(node: TreeNode) -> Drawable | None:
    return node._drawable


def _mapped(matrix: Array, points: ArrayLike) -> Any:
    array = checks.floats("points", points)
    if array.shape[-1:] != (3,):
        raise ValueError(f"points must be one point or have shape (n, 3), not {array.shape}")
    moved = array @ matrix[:3, :3].T + matrix[:3, 3]
    return tuple(moved.tolist()) if array.ndim == 1 else checks.read_only(moved)
