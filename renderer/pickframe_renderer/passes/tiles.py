"""What the ID pass draws into some tiles of one view."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.drawables.items import Items
from pickframe_renderer.drawables.table import PHASE_SHIFT, RenderPhase
from pickframe_renderer.spatial.viewpoint import Box, Viewpoint

from .draws import Draw, batch, item_records
from .sorting import in_draw_order
from .view_resources import ViewResources

_LAYERED = RenderPhase.LAYERED << PHASE_SHIFT


class TileDraws(NamedTuple):
    """The draws for some tiles of one view."""

    view: ViewResources
    boxes: Sequence[Box]
    items: Items  # in draw order; `tile` counts in `boxes`
    records: Array
    draws: list[Draw]


def tile_draws(view: ViewResources, boxes: Sequence[Box], items: Items) -> TileDraws:
    """Sort and batch culled items. Call this while the table's billboards face this view's camera."""
    table = view.table
    items = in_draw_order(table, view.viewpoint, items)
    row = items.row
    view.scene.sync_clusters(row)
    draws = batch(view, items, table.sort_key.take(row) == _LAYERED, table.id_group.take(row))
    return TileDraws(view, boxes, items, item_records(view, items), draws)


class SeenLayers(NamedTuple):
    """Second tiles, of the layers alone and without the labels' clear parts.

    A label is hit all over its quad, and a later layer lies over an earlier one at any depth. Together those would
    let the clear part of a label take the hit from a nearer layer that shows through it.
    """

    tiles: list[int]
    """The request's tiles that these stand beside."""
    request: TileDraws

    @staticmethod
    def of(request: TileDraws) -> "SeenLayers | None":
        """None unless a label lies over another layer in some tile."""
        view, table = request.view, request.view.table
        if not (table.layered and table.has_whole_quads):
            return None
        layers = request.items.where(table.sort_key.take(request.items.row) == _LAYERED)
        groups = table.material_groups(layers.row)
        is_label = table.materials.metadata["is_whole_quad"].take(table.material.take(layers.row))
        tiles = np.unique(layers.tile[1:][is_label[1:] & (layers.tile[1:] == layers.tile[:-1])])
        if not len(tiles):
            return None
        chosen = np.isin(layers.tile, tiles)
        layers = layers.where(chosen)
        layers.tile[:] = tiles.searchsorted(layers.tile)
        draws = batch(view, layers, np.ones(len(layers), bool), groups[chosen])
        boxes = [request.boxes[tile] for tile in tiles.tolist()]
        return SeenLayers(tiles.tolist(), TileDraws(view, boxes, layers, item_records(view, layers), draws))

    def show_through(self, pixels: list[Array], seen: list[Array]) -> None:
        """Where what is seen is nearer than what was hit, by more than a pixel's width, it takes the hit."""
        view = self.request.view
        for tile, layers in zip(self.tiles, seen, strict=True):
            pixels[tile] = ids = pixels[tile].copy()
            is_label = view.table.materials.metadata["is_whole_quad"].take(view.table.material.take(ids[..., 0]))
            differs = is_label & (layers[..., 0] != ids[..., 0]) & (layers[..., 0] > 0)
            differs[differs] = _is_nearer(view.viewpoint, layers[differs][:, 2], ids[differs][:, 2])
            ids[differs] = layers[differs]


def _is_nearer(viewpoint: Viewpoint, first: Array, second: Array) -> Array:
    """Compare the bits of stored depths. Layers that lie on one another differ only by rounding."""
    near, far = (viewpoint.depth_of(bits.view(np.float32).astype(float)) for bits in (first, second))
    pixel = 2 * viewpoint.half_height / viewpoint.height * (far if viewpoint.perspective else 1)
    is_nearer: Array = near < far - pixel
    return is_nearer
