"""What a gizmo tells of a drag."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TypeAlias

from pickframe.scene import Node

State: TypeAlias = Mapping[str, tuple[float, ...]]

# A pygfx object refuses a `scale_orientation`. That comes first, so that such a refusal changes nothing.
_FIELDS = "scale_orientation", "translation", "rotation", "scale"


def state_of(node: Node) -> State:
    return MappingProxyType({field: getattr(node, field) for field in _FIELDS})


def set_state(node: Node, state: State) -> None:
    """Set those fields that `state` has."""
    for field in _FIELDS:
        if field in state:
            setattr(node, field, state[field])


@dataclass(frozen=True, slots=True)
class GizmoChange:
    """One drag of a `Gizmo`, so far. Keep the one from `finished` to undo it."""

    target: Node
    handle: str
    """The name of the handle that is dragged."""
    before: State
    """The target's `translation`, `rotation`, `scale` and `scale_orientation` at the press, by name."""
    after: State
    """The same, with the present values of those that the drag has set."""
    cancelled: bool = False
    """Whether the drag was given up, or ended where it began. The target is then back as it was."""

    def undo(self) -> None:
        """Put back the fields that the drag changed."""
        self._set(self.before)

    def redo(self) -> None:
        """Change them again."""
        self._set(self.after)

    def _set(self, state: State) -> None:
        set_state(self.target, {field: state[field] for field in state if self.before[field] != self.after[field]})
