"""What a gizmo tells of a drag."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TypeAlias

from pickframe import Node

State: TypeAlias = Mapping[str, tuple[float, ...]]

_FIELDS = "translation", "rotation", "scale", "scale_orientation"


def state_of(node: Node) -> State:
    return MappingProxyType({field: getattr(node, field) for field in _FIELDS})


def set_state(node: Node, state: State) -> None:
    for field, value in state.items():
        setattr(node, field, value)


@dataclass(frozen=True, slots=True)
class GizmoChange:
    """One drag of a `Gizmo`, so far. Keep the one from `finished` to undo it."""

    target: Node
    handle: str
    """The name of the handle that is dragged."""
    before: State
    """The target's `translation`, `rotation`, `scale` and `scale_orientation` at the press, by name."""
    after: State
    """The same, now."""
    cancelled: bool = False
    """Whether the drag was given up. The target is then back as it was."""

    def undo(self) -> None:
        """Give the target the fields of `before`."""
        set_state(self.target, self.before)

    def redo(self) -> None:
        """Give the target the fields of `after`."""
        set_state(self.target, self.after)
