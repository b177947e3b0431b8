"""The pick backend seam: pointers' boxes go in, and tiles of (object, element, depth) come out.

A backend only says what is where. Tolerance, priority, the order of views, selection and hover are worked out
above it, in the same way for all. Where several backends answer for one pixel, the nearest wins, and a
stack of layers counts as being where its top one is. But what pickframe draws over a host's picture covers it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pickframe.scene import Node
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Array, Vec2
from pickframe_renderer.resources.tracking import Watched
from pickframe_renderer.spatial.viewpoint import Box

from .pick_point import Accept

OBJECT, ELEMENT, DEPTH, TRIANGLE = range(4)
"""The channels of a tile."""

NO_ELEMENT = 0xFFFFFFFF
LOWEST_PRIORITY, HIGHEST_PRIORITY = -(2**31), 2**31 - 1


@dataclass(slots=True, eq=False, weakref_slot=True)
class Query:
    """Boxes of one view's own pixels. After `view.prepare()`, `view.viewpoint` has the camera to answer for."""

    view: Viewport
    boxes: Sequence[Box]
    accept: Accept | None = None
    """If given, the nodes and elements that it refuses are left out, and what lies behind them shows."""
    surfaces_only: bool = False
    """Whether to leave out the points and lines that the backend would give from `strokes_inside`."""
    pointers: Sequence[Vec2] | None = None
    """For a pick, the exact position that each box is round. A backend with finer pixels samples by it."""
    is_selection: bool = False
    """Whether to leave out each `HitArea` and what hangs from a `Pin`, and show what lies behind."""
    faces: bool = False
    """Whether a selection lists each mesh's triangles, which then come in the channel `TRIANGLE`."""
    faults: list[Exception] = field(default_factory=list)
    """Errors in spite of which a backend has answered. They are reported as if raised, but the answer is used."""
    bevels: Sequence[int] = ()
    """For a selection, how many pixels of each corner of its box need no answer, clockwise from the top left."""
    drawn_only: bool = False
    """For the ID pass, whether to leave out the nodes that are hit without being drawn."""

    def admits(self, node: Node, element: int | None = None) -> bool:
        """Whether a node may be hit at all: by `accept`, its flags and its scope, in a prepared view."""
        tree = self.view.tree
        if not tree.contains(node) or (self.accept and not self.accept(node, element)):
            return False
        return bool(tree.table.pickable[tree.row_of(node)] and node.scope & self.view.viewpoint.scope)


class Tile(NamedTuple):
    """What is on top at each pixel of a box."""

    pixels: Array
    """(h, w, 4) uint32, with these channels.

    - `OBJECT` is a place in `nodes`, or 0 where nothing is hit. A 0 with a depth still hides farther things.
    - `ELEMENT` becomes `hit.instance`, unless it is `NO_ELEMENT`.
    - `DEPTH` holds the bits of the float32 in the viewpoint's depth buffer: 1 is near and 0 is far.
    - `TRIANGLE` is one more than the triangle of the node's own drawable, which then gives the exact hit.
      With 0, the hit's point comes from the depth.

    Four more channels may follow, with the surface that a user's shader drew, in the layout of id_pass.wgsl. For a
    node without a drawable they are the backend's own, and go to the node's `_complete_hit`.
    """
    nodes: Sequence[Node | None]
    on_top: Collection[int] = ()
    """The objects that win over other backends' at any depth."""
    has_underlay: bool = False
    """Whether it shows a host's picture that pickframe's own nodes are drawn over, whatever their depth."""
    own: "Tile | None" = None
    """In a composite that has an underlay, the ID pass's tile. Only that can hide what pickframe draws."""

    @staticmethod
    def of(
        nodes: Sequence[Node | None], objects: ArrayLike, depths: ArrayLike, elements: ArrayLike = NO_ELEMENT
    ) -> "Tile":
        """A tile from separate channels, which are broadcast against each other."""
        bits = np.asarray(depths, np.float32).view(np.uint32)
        return Tile(np.stack(np.broadcast_arrays(objects, elements, bits, 0), axis=-1).astype(np.uint32), nodes)

    @staticmethod
    def empty(box: Box) -> "Tile":
        return Tile(np.zeros((box[3] - box[1], box[2] - box[0], 4), np.uint32), (None,))

    def node(self, number: int) -> Node:
        node = self.nodes[number]
        assert node is not None
        return node


class Estimate(NamedTuple):
    """What a backend can tell of each box before it draws."""

    triangles: Array
    """How many triangles it would draw."""
    priority: Array
    """An upper bound on the `pick_priority` of the nodes in the box, as the tree's table holds it."""
    rows_in: Callable[[int], Array | None] = lambda box: None
    """Gives the rows of the nodes that may be in the box with this index, or None if they are not known."""


class PickBackend(Watched, ABC):
    """Says what lies in boxes of pixels. Only `tiles` is needed for pointers, `pick` and a plain `select`.

    `Picker.add_backend` puts it to work. When what it would answer has changed, other than by an edit of a node, it
    calls `_changed()`, and a resting mouse is picked again. If it raises in a frame, the frame goes on without it.
    """

    @abstractmethod
    def tiles(self, queries: Sequence[Query]) -> list[list[Tile]]:
        """For each query, a tile for each box. One call holds all of a frame's pointers, so one pass can serve."""

    def estimate(self, query: Query) -> Estimate:
        """The cost of drawing each box, and the highest priority in it. `tiles` may get the same query next.

        With this, a finger over very many triangles is first searched for in a smaller box.
        """
        return Estimate(np.zeros(len(query.boxes)), np.full(len(query.boxes), HIGHEST_PRIORITY))

    def sole_priority(self, view: Viewport) -> float | None:
        """The `pick_priority` of every node that it answers for in a view, if they are known to have the same."""
        return None

    def all_at(self, query: Query) -> Tile:
        """Each node or element in the query's one pixel, hidden or not, as (n, 4) pixels.

        The top one is first, except that the ID pass gives them in the order drawn.
        """
        raise NotImplementedError(f"{type(self).__name__} cannot see what lies behind, which pick_all needs")

    def all_inside(self, query: Query, inside: Array) -> Tile:
        """Each node or element that touches a mask over the query's one box, as (n, 4) pixels with any depth."""
        raise NotImplementedError(f"{type(self).__name__} cannot see what lies behind, which through=True needs")

    def strokes_inside(self, query: Query, inside: Array, surfaces: Tile) -> Tile:
        """As `all_inside`, for what a lasso sees through (points and lines), less what the box's `surfaces` hide.

        By default there are none, and a lasso takes whatever the backend's tiles show.
        """
        return Tile(np.zeros((0, 4), np.uint32), ())

    def subpixel_inside(self, query: Query, inside: Array, seen: Tile) -> Tile:
        """As `all_inside`, for the surfaces that lie between pixels' centres, less what the box's tile `seen` hides."""
        return Tile(np.zeros((0, 4), np.uint32), ())

    def refuse_faces(self, node: Node) -> None:
        """Raise if a node that `faces=True` found with neither an element nor a triangle is a mesh of this backend."""
        raise NotImplementedError(
            f"{type(self).__name__} cannot tell the triangles of {node!r}, which faces=True needs"
        )


def nearest(tiles: Sequence[Tile], covered: Array | None = None) -> Tile:
    """Composite several backends' tiles of one box by depth. Of two that tie, the later wins.

    With `covered`, the first is the ID pass's tile, and no underlay shows where that mask is true.
    """
    if len(tiles) == 1:
        return tiles[0]
    pixels = np.zeros_like(max((tile.pixels for tile in tiles), key=np.size))
    nodes: list[Node | None] = [None]
    is_final = np.zeros(pixels.shape[:-1], bool)
    for tile in tiles:
        # A positive float's bits sort as the float does.
        found, depth = tile.pixels[..., OBJECT] > 0, tile.pixels[..., DEPTH]
        wins = np.where(found, depth >= pixels[..., DEPTH], depth > pixels[..., DEPTH])
        wins &= ~is_final
        if tile.has_underlay and covered is not None:
            wins &= ~covered
        if tile.on_top:
            is_final = np.isin(tile.pixels[..., OBJECT], list(tile.on_top))
            wins |= is_final
        pixels[wins] = 0
        pixels[wins, : tile.pixels.shape[-1]] = tile.pixels[wins]
        wins &= found
        objects, numbers = np.unique(tile.pixels[wins, OBJECT], return_inverse=True)
        pixels[wins, OBJECT] = len(nodes) + numbers
        nodes += map(tile.node, objects.tolist())
    return Tile(pixels, nodes, own=None if covered is None else tiles[0])
