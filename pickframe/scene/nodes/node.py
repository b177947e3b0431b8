"""The node that users make: a tree's node with event streams, and with the fields of the systems that any may use."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Self, TypeVar

from pickframe.scene.animation import Animation, as_animations
from pickframe.scene.behavior import Behavior
from pickframe.scene.core.decompose import TRANSFORM_FIELDS, transform_fields
from pickframe.scene.core.tree import reading, tree_of
from pickframe.scene.core.tree_node import scope_mask
from pickframe.scene.hit import Hit, hit_on
from pickframe.scene.rays import cast_ray
from pickframe.scene.systems.clipping import Clipped
from pickframe.scene.systems.layout import Bounded
from pickframe.scene.systems.outlines import Outlined
from pickframe.scene.systems.upright import is_y_down
from pickframe_common import checks
from pickframe_common.attributes import Hints
from pickframe_common.fields import Affects, Field, set_fields
from pickframe_common.types import Vector
from pickframe_renderer import Geometry
from pickframe_renderer.drawables.drawable import Surface

from .alignment import Aligned
from .cloning import clone
from .event_target import EventTarget
from .reparenting import fields_under

_NOT_CHILDREN = {Behavior: "; give that to attach", Geometry: "; put that in a Mesh"}

N = TypeVar("N", bound="Node")

NODE_HINTS = Hints(
    {"position": "translation", "quaternion": "rotation", "opacity": "alpha"},
    advice="Keep values of your own in node.data.",
)


class Node(EventTarget, Clipped, Outlined, Bounded, Aligned):
    """A group, and the base of everything in a scene. Any field, `matrix` or `data` can be given as a keyword.

    A `focusable` node takes the keyboard focus when it is pressed or tabbed to.
    """

    focusable = Field(False, checks.flag, Affects.HITS | Affects.PRESENCE)

    _name_hints = NODE_HINTS

    _animations: tuple[Animation, ...] = ()

    if TYPE_CHECKING:  # every node of a tree is a `Node`

        @property
        def parent(self) -> Node | None: ...
        @property
        def children(self) -> tuple[Node, ...]: ...
        def walk(self) -> Iterator[Node]: ...

    def __init__(self, **fields: Any) -> None:
        if "data" in fields:
            vars(self)["data"] = fields.pop("data")
        if "matrix" in fields:
            if clashing := TRANSFORM_FIELDS.intersection(fields):
                raise TypeError(f"matrix sets {min(clashing)}, so give only one of the two")
            center = checks.vec3("center", fields.get("center", self.center))
            fields |= transform_fields(fields.pop("matrix"), center)
        set_fields(self, fields, ("data", "matrix"))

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

    def add(self, child: N, *, keep_world: bool = False) -> N:
        """Make `child` the last child, taking it from any other parent, and return it.

        With `keep_world`, its transform changes so that it stays where it is in the world. Below a pin or a billboard,
        that is as the scene's camera sees it. A parent that is scaled to zero is then refused.
        """
        if not isinstance(child, Node):
            cure = next((cure for kind, cure in _NOT_CHILDREN.items() if isinstance(child, kind)), "")
            raise TypeError(f"child must be a Node, not {type(child).__name__}{cure}")
        child._check_parent(self)  # noqa: SLF001
        if not checks.flag("keep_world", keep_world):
            self._adopt(child)
            return child
        fields = fields_under(self, child, child.parent)
        before = {name: getattr(child, name) for name in fields}
        try:
            set_fields(child, fields)
            self._adopt(child)
        except Exception:
            set_fields(child, {name: value for name, value in before.items() if value != getattr(child, name)})
            raise
        return child

    def find(self, name: str) -> Node | None:
        """The first node of that name, here or below."""
        return next((node for node in self.walk() if node.name == name), None)

    @property
    def is_y_down(self) -> bool:
        """Whether a `ScreenCamera` in its tree can see it, so that its y runs down the screen."""
        with reading(self):
            tree_of(self).flush()
            return is_y_down(self)

    def pick_ray(self, origin: Vector, direction: Vector, scope: int = -1) -> Hit | None:
        """The nearest hit, here or below, of a ray given in this node's frame. It needs no GPU and no App.

        It honours the flags, `scope`, back-face culling and clipping planes, and ignores alpha. If the ray may first
        meet something that a `Shader` displaces or a `GpuArray` places, it raises ValueError.
        """
        start, along = checks.vec3("origin", origin), checks.direction("direction", direction)
        mask = scope_mask("scope", scope) % 2**32
        found = cast_ray(self, start, along, mask)
        return found and hit_on(*found)

    def _check_parent(self, parent: Node) -> None:
        """Raise if this node cannot be a child of that one."""

    def _joint_at(self, surface: Surface) -> Node | None:
        return None

    def _complete_hit(self, hit: Hit, channels: list[int]) -> Hit:
        """Add to a hit that was made from a depth alone, given the further channels of the backend's pixel."""
        return hit

    def _unshare(self) -> None:
        """On a new clone, replace what it must not share with its original."""
