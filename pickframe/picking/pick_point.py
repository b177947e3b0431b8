"""What to ask a picker. These are plain values, so a stage that uses them can be tested without a GPU."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, TypeAlias

from pickframe.scene import Hit, Node
from pickframe.scene.core.ancestry import descent_test
from pickframe.scene.viewports import Viewport
from pickframe_input import Device

Accept: TypeAlias = Callable[[Node, int | None], bool]
"""Says which nodes and elements count in a pick."""


class PickPoint(NamedTuple):
    """Where to pick, and within what radius, in logical pixels. The pick sees through what `accept` refuses."""

    x: float
    y: float
    radius: float
    accept: Accept | None = None
    view: Viewport | None = None
    """If given, the other views are ignored."""
    device: Device | None = None
    """If given, the pick prefers only the nodes that respond to this device."""


PickPoints: TypeAlias = Callable[[Sequence[PickPoint]], list[tuple[Hit | None, Viewport | None]]]
"""`Picker.pick`, for the stages that only ask."""


def all_but(left_out: Collection[tuple[Node, int | None]]) -> Accept:
    """Leaves out these elements. An element of None stands for the whole node, and all below it."""
    is_below = descent_test(node for node, element in left_out if element is None)
    elements = {pair for pair in left_out if pair[1] is not None}
    return lambda node, element: not (is_below(node) or (node, element) in elements)


class DescendantsOf:
    """An `Accept` of only those descendants of a node that `accept` allows.

    What another node covers is of no use to this search, so a backend that cannot see behind it may leave a hole.
    """

    def __init__(self, top: Node, accept: Accept | None) -> None:
        self._top, self._is_below, self._accept = top, descent_test([top]), accept

    def __call__(self, node: Node, element: int | None) -> bool:
        return node is not self._top and self._is_below(node) and (self._accept is None or self._accept(node, element))
