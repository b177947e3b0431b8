"""Handles that move, turn and scale a node."""

from collections.abc import Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import Any, TypeAlias

from reactivex import Observable

from pickframe import Node, Scene
from pickframe_common import checks
from pickframe_common.fields import instance_of, one_of, optional

from .gizmo_change import GizmoChange
from .gizmo_drag import GizmoDrag
from .gizmo_handles import Handles, Mode

Snap: TypeAlias = float | Mapping[str, float | None] | None


class Space(StrEnum):
    """Whose axes a gizmo has."""

    WORLD = "world"
    LOCAL = "local"


class Gizmo(Node):
    """Handles that "translate", "rotate" or "scale" a `target` about its `center`. Add it to the target's scene.

    They keep their size on the screen, and show through everything. They are named "x", "y" and "z"; "xy", "xz" and
    "yz" for the planes; "view", which moves or turns in the plane of the screen; and "xyz", which scales evenly.
    `space` is "world" or "local", but scaling is always along the target's own axes.

    With `snap`, a drag changes the target by whole steps: world units, radians, or shares of its size at the press.
    It is one number, or a dict with a number for each mode that snaps. Escape cancels a drag, and so does a change
    of `target`, `mode` or `space`. A `target` of None shows nothing.
    """

    def __init__(
        self,
        target: Node | None = None,
        mode: str = "translate",
        snap: Snap = None,
        *,
        space: str = "world",
        **fields: Any,
    ) -> None:
        super().__init__(**fields)
        self._target: Node | None = None
        self._handles: Handles | None = None
        self._mode_name, self._space = one_of(Mode)("mode", mode), one_of(Space)("space", space)
        self._drag = self.attach(GizmoDrag(self))
        self.snap, self.target = snap, target

    @property
    def target(self) -> Node | None:
        return self._target

    @target.setter
    def target(self, target: Node | None) -> None:
        target = optional(instance_of(Node))("target", target)
        if isinstance(target, Scene):
            raise ValueError("target cannot be a scene, which would take its camera along: give None for no target")
        if target and target in self.walk():
            raise ValueError(f"target cannot be {target!r}, which is a part of this gizmo")
        self._show(target, self._mode_name, self._space)

    @property
    def mode(self) -> Mode:
        return self._mode_name

    @mode.setter
    def mode(self, mode: str) -> None:
        self._show(self._target, one_of(Mode)("mode", mode), self._space)

    @property
    def space(self) -> Space:
        return self._space

    @space.setter
    def space(self, space: str) -> None:
        self._show(self._target, self._mode_name, one_of(Space)("space", space))

    @property
    def snap(self) -> Snap:
        return self._snap

    @snap.setter
    def snap(self, snap: Snap) -> None:
        step, mode = optional(checks.positive), one_of(Mode)
        self._snap: Snap = (
            MappingProxyType({mode("a key of snap", key).value: step(f"snap[{key!r}]", snap[key]) for key in snap})
            if isinstance(snap, Mapping)
            else step("snap", snap)
        )

    @property
    def started(self) -> Observable[GizmoChange]:
        """A drag is about to change the target. A press that changes nothing tells nothing."""
        return self._drag.started

    @property
    def changed(self) -> Observable[GizmoChange]:
        """The gizmo has set the target's fields, also when it puts them back."""
        return self._drag.changed

    @property
    def finished(self) -> Observable[GizmoChange]:
        """A drag that started has ended, or was `cancelled`."""
        return self._drag.finished

    def _show(self, target: Node | None, mode: Mode, space: Space) -> None:
        if (target, mode, space) == (self._target, self._mode_name, self._space):
            return
        old, axes = self._handles, "target" if space is Space.LOCAL or mode is Mode.SCALE else "world"
        # The tree is edited first, since that is what refuses another thread.
        handles = self.add(Handles(mode, target, axes)) if target else None
        if old:
            self.remove(old)
        self._handles, self._target, self._mode_name, self._space = handles, target, mode, space
        self._drag.cancel()
