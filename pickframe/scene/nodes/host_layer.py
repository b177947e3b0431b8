"""A node for the things that a host draws with its own renderer."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias
from weakref import WeakKeyDictionary, WeakValueDictionary

from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.tree import editing, reading, tree_of
from pickframe.scene.core.tree_node import drawable_of
from pickframe.scene.systems.markers import HostLayers
from pickframe.scene.view import View
from pickframe.scene.viewports import Viewport
from pickframe_common import checks
from pickframe_common.fields import Affects, Field, instance_of
from pickframe_common.types import Array
from pickframe_renderer.spatial.viewpoint import Box

from .node import Node

_as_node = instance_of(Node)


class HostTile:
    """The pixels that one call of a `HostLayer`'s `draw_ids` is for. A host may ignore all of this."""

    __slots__ = ("_admits", "_box", "_view")

    def __init__(self, view: Viewport, box: Box, admits: Callable[[Node], bool]) -> None:
        self._view, self._box, self._admits = view, box, admits

    @property
    def view(self) -> View:
        """The view whose picture this is a part of. Its `camera` is the one to draw with."""
        return self._view

    @property
    def box(self) -> Box:
        """Left, top, right and bottom, in physical pixels from the view's top left. The last two are excluded."""
        return self._box

    @property
    def planes(self) -> Array:
        """(6, 4) world planes that face inwards. What has ax + by + cz + d < 0 for one of them need not be drawn."""
        return checks.read_only(self._view.viewpoint.frusta([self._box])[0])

    def admits(self, node: Node) -> bool:
        """Whether this pick may hit a node, or for an outline, whether it is shown. Skipping the others saves work."""
        return self._admits(_as_node("node", node))


class HostIds(Sequence[Node | None]):
    """The node that each of a layer's ids was given to, or None once that is gone. It keeps no node alive."""

    def __init__(self) -> None:
        self.numbers: WeakKeyDictionary[Node, int] = WeakKeyDictionary()
        self._nodes: WeakValueDictionary[int, Node] = WeakValueDictionary()
        self._count = 1  # 0 is nothing

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: Any) -> Any:
        if not 0 <= number < self._count:
            raise IndexError(number)
        return self._nodes.get(number)

    def give(self, node: Node) -> int:
        if (number := self.numbers.get(node)) is None:
            number = self.numbers[node] = self._count
            self._nodes[number] = node
            self._count += 1
        return number


DrawIds: TypeAlias = Callable[[Any, HostTile], object]


def _function(field: str, value: Any) -> Any:
    if not callable(value):
        raise TypeError(f"{field} must be a function of a render pass and a tile, not {type(value).__name__}")
    return value


class HostLayer(Node):
    """Makes what your own wgpu renderer draws pickable. Each of your things is a plain `Node` below the layer.

    `draw_ids(render_pass, tile)` is called with the viewport and scissor set, on the app's device. It draws with your
    own vertex shader and matrices into one rgba32uint target with depth32float, and writes
    `vec4u(id, element, bitcast<u32>(position.z), 0u)`. `id` is from `id_of`, or 0 for nothing. `element` becomes
    `hit.instance`, or None if it is 0xffffffff. Depth is cleared to 1, or with `reversed_depth` to 0.
    """

    draw_ids = Field[DrawIds](lambda render_pass, tile: None, _function)
    reversed_depth = Field(False, checks.flag)

    _member_of = (HostLayers,)
    _ids: HostIds

    def __init__(self, draw_ids: DrawIds, reversed_depth: bool = False, **fields: Any) -> None:
        self._unshare()
        super().__init__(draw_ids=draw_ids, reversed_depth=reversed_depth, **fields)

    def id_of(self, node: Node) -> int:
        """The id to draw for a plain node at or below the layer. It is from 1, never changes, and is never reused."""
        if self not in lineage(_as_node("node", node)):
            raise ValueError(f"{node!r} is not below {self!r}: add it first")
        if drawable_of(node):
            raise TypeError(f"{node!r} is drawn by pickframe, so it has no id. Give the host's thing a plain Node")
        with reading(self):
            return self._ids.give(node)

    def changed(self) -> None:
        """Say that your picture has changed other than by an edit of a node, so that hover and outlines follow."""
        with editing(self):
            self._changed(Affects.BOTH if tree_of(self).table.outlines else Affects.HITS)

    def _unshare(self) -> None:
        vars(self)["_ids"] = HostIds()


def ids_of(layer: HostLayer) -> HostIds:
    return layer._ids  # noqa: SLF001


def has_host_id(node: Node) -> bool:
    """Whether a layer at or above the node has given it an id."""
    return any(isinstance(each, HostLayer) and node in ids_of(each).numbers for each in lineage(node))
