"""The pick backend of a `HostLayer`: the host draws its own ids into our tiles."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from pickframe.scene import HostLayer, HostTile, Node
from pickframe.scene.core.ancestry import lineage
from pickframe.scene.nodes.host_layer import ids_of
from pickframe.scene.nodes.matrix_camera import reverses_depth
from pickframe.scene.viewports import Views
from pickframe_common.types import Array
from pickframe_renderer.passes.host_pass import HostDraws, HostPass
from pickframe_renderer.passes.peeling import Key, Peeler, keys_in
from pickframe_renderer.spatial.viewpoint import Box

from .backend import DEPTH, NO_ELEMENT, OBJECT, TRIANGLE, PickBackend, Query, Tile


@dataclass(frozen=True)
class HostBackend(PickBackend):
    """Answers for one layer. A tile's objects are the layer's ids.

    The host draws straight into the pass. Its draws are recorded and peeled only to see behind something.
    """

    host_pass: HostPass
    views: Views
    layer: HostLayer

    def tiles(self, queries: Sequence[Query]) -> list[list[Tile]]:
        """A pass for each view, since a host may write that view's matrices to a buffer as it draws."""
        with self._naming_errors():
            return [self._tiles(query) for query in queries]

    def all_at(self, query: Query) -> Tile:
        with self._naming_errors():
            if not self._prepare(query):
                return Tile(np.zeros((0, 4), np.uint32), ())
            pixels = self._peeler(query, query.boxes[0]).stack(partial(self._refuses, query))
            if len(unknown := pixels[pixels[:, OBJECT] >= len(ids_of(self.layer)), OBJECT]):
                raise _unknown_id(unknown.item(0))
            return self._tile(query, pixels)

    def all_inside(self, query: Query, inside: Array) -> Tile:
        with self._naming_errors():
            keys = self._peeler(query, query.boxes[0], inside).keys() if self._prepare(query) else set()
            hit = np.array([key for key in keys if self._is_hit(query, key)], np.uint32).reshape(-1, 2)
            return Tile.of(ids_of(self.layer), hit[:, 0], 0, hit[:, 1])

    def refuse_faces(self, node: Node) -> None:
        if self.layer in lineage(node):
            raise NotImplementedError(
                f"a HostLayer's ids do not tell the triangles of {node!r}, which faces=True needs"
            )

    def _tiles(self, query: Query) -> list[Tile]:
        if not self._prepare(query):
            return list(map(Tile.empty, query.boxes))

        def draw(render: Any, number: int, _: object) -> None:
            self._draw(render, query, query.boxes[number])

        tiles, refuses, ids = [], partial(self._refuses, query), ids_of(self.layer)
        pictures = self.host_pass.run(query.view.viewpoint, query.boxes, self.layer.reversed_depth, draw)
        for box, pixels in zip(query.boxes, pictures, strict=True):
            keys = keys_in(pixels)
            if any(map(refuses, keys)):
                keys = keys_in(pixels := self._peeler(query, box).without(cache(refuses)))
            if unknown := [number for number, _ in keys if number >= len(ids)]:  # the rest of the tile is still good
                query.faults.append(fault := _unknown_id(unknown[0]))
                fault.add_note(self._note)
                pixels[pixels[..., OBJECT] >= len(ids), OBJECT] = 0
            tiles.append(self._tile(query, pixels))
        return tiles

    def _prepare(self, query: Query) -> bool:
        """Ready the view, and say whether anything in the layer can be hit at all."""
        view, layer = query.view, self.layer
        view.prepare()
        if not (layer.pickable and any(map(query.admits, layer.walk()))):
            return False
        if view.viewpoint.perspective and reverses_depth(view.camera) is (not layer.reversed_depth):
            raise ValueError(
                f"the layer has reversed_depth={layer.reversed_depth}, but the projection of {view.camera!r} puts "
                f"the near plane at depth {int(not layer.reversed_depth)}"
            )
        return True

    def _draw(self, render: Any, query: Query, box: Box) -> None:
        self.layer.draw_ids(render, HostTile(query.view, box, partial(self._admits, query)))

    def _peeler(self, query: Query, box: Box, inside: Array | None = None) -> Peeler:
        draws = HostDraws()
        self._draw(draws, query, box)
        return Peeler(self.host_pass, draws, query.view.viewpoint, self.layer.reversed_depth, box, inside)

    def _admits(self, query: Query, node: Node, element: int | None = None) -> bool:
        return query.admits(node, element) and self.layer in lineage(node)

    def _refuses(self, query: Query, key: Key) -> bool:
        """Whether a pick passes through this. Id 0 is not hit, but it does hide what is behind it."""
        return 0 < key[0] < len(ids_of(self.layer)) and not self._is_hit(query, key)

    def _is_hit(self, query: Query, key: Key) -> bool:
        (number, element), ids = key, ids_of(self.layer)
        if number >= len(ids):
            raise _unknown_id(number)
        node = ids[number]
        return node is not None and self._admits(query, node, None if element == NO_ELEMENT else element)

    def _tile(self, query: Query, pixels: Array) -> Tile:
        """A host that never draws the app over its picture may have meshes as stand-ins, which cover nothing."""
        if not self.layer.reversed_depth:
            depths = pixels.view(np.float32)[..., DEPTH]
            np.subtract(1, depths, out=depths, where=(depths > 0) | (pixels[..., OBJECT] > 0))
        pixels[..., TRIANGLE] = 0
        has_underlay = self.views.are_drawn_over and query.view.is_see_through()
        return Tile(pixels, ids_of(self.layer), has_underlay=has_underlay)

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self._note not in getattr(error, "__notes__", ()):
                error.add_note(self._note)
            raise

    @property
    def _note(self) -> str:
        return f"This happened in picking {self.layer!r}."


def _unknown_id(number: int) -> ValueError:
    return ValueError(f"draw_ids wrote the id {number}, which the layer's id_of has not given to any node")
