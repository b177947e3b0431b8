"""Marking a node as a place where dragged things can be dropped."""

from collections.abc import Callable
from typing import Any

from pickframe.scene import Node
from pickframe.scene.behavior import Behavior
from pickframe_common.fields import Field, optional


def _function(field: str, value: Any) -> Callable[[Node], object]:
    if not callable(value):
        raise TypeError(f"{field} must be a function of the dragged node, or None, not {value!r}")
    function: Callable[[Node], object] = value
    return function


class DropTarget(Behavior):
    """Gives its node `drop_enter`, `drop_leave` and `drop`, for what is dragged over it or over anything below it.

    `accepts` is a function of the dragged node, and None accepts all. It is asked in each frame of a drag over the
    node, and again at the release. What it refuses goes to the next target up the tree. On a scene, a target also
    takes drops on the background.
    """

    accepts = Field[Callable[[Node], object] | None](None, optional(_function))

    def __init__(self, accepts: Callable[[Node], object] | None = None, **fields: Any) -> None:
        super().__init__(accepts=accepts, **fields)
