"""What the ID pass draws into some tiles of one view."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.drawables.items import Items
from pickframe_renderer.drawables.table import PHASE_SHIFT, RenderPhase
from pickframe_renderer.spatial.viewpoint import Box, Viewpoint

from .batching import INK_ONLY, Draw, batch, item_records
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
    keys = table.sort_key.take(row)
    variants = (keys == _LAYERED) + 2 * (keys > _LAYERED) if table.on_top else keys == _LAYERED
    draws = batch(view, items, variants, table.id_group.take(row))
    return TileDraws(view, boxes, items, item_records(view, items), draws)


class SeenLayers(NamedTuple):
    """Extra tiles that say whether a layer shows through the clear part of a label.

    A label here is any drawable that `is_hit_where_clear`. A later layer wins over an earlier one at any depth, so a
    label's clear part would take the hit from a nearer layer that can be seen through it. Each affected tile is
    therefore drawn twice more: once with the layers but only the labels' ink, and once with only the nearest label.
    """

    tiles: list[int]
    """The affected tiles of the original request."""
    request: TileDraws

    @staticmethod
    def of(request: TileDraws) -> "SeenLayers | None":
        """None unless a label lies over another layer in some tile."""
        view, table = request.view, request.view.table
        if not (table.layered and table.drawable_metadata(request.items.row, "is_hit_where_clear").any()):
            return None
        layers = request.items.where(table.sort_key.take(request.items.row) == _LAYERED)
        is_label = table.drawable_metadata(layers.row, "is_hit_where_clear")
        tiles = np.unique(layers.tile[1:][is_label[1:] & (layers.tile[1:] == layers.tile[:-1])])
        if not len(tiles):
            return None
        chosen = np.isin(layers.tile, tiles)
        layers.tile[:] = tiles.searchsorted(layers.tile)
        inked, labels = layers.where(chosen), layers.where(chosen & is_label)
        labels.tile[:] += len(tiles)
        items = Items.joined([inked, labels])
        records, groups = item_records(view, items), table.id_group.take(items.row)
        records[: len(inked), 3] |= np.uint32(INK_ONLY) * is_label[chosen]
        draws = batch(view, items, np.arange(len(items)) < len(inked), groups)  # the labels write depth
        boxes = [request.boxes[tile] for tile in tiles.tolist()] * 2
        return SeenLayers(tiles.tolist(), TileDraws(view, boxes, items, records, draws))

    def show_through(self, pixels: list[Array], seen: list[Array]) -> None:
        """Where a pixel hit a label's clear part, replace it with the layer that shows there, if that is nearer."""
        table, viewpoint = self.request.view.table, self.request.view.viewpoint
        for tile, inked, labels in zip(self.tiles, seen, seen[len(self.tiles) :], strict=False):
            pixels[tile] = ids = pixels[tile].copy()
            is_clear = table.drawable_metadata(ids[..., 0], "is_hit_where_clear") & (inked[..., 0] != ids[..., 0])
            is_clear &= table.sort_key.take(ids[..., 0]) == _LAYERED  # nothing shows through one that is on top
            hit, ink, label = ids[is_clear], inked[is_clear], labels[is_clear]
            is_later = table.sequence.take(label[:, 0]) > table.sequence.take(ink[:, 0])
            covers = (ink[:, 0] == 0) | (is_later & ~_is_nearer(viewpoint, ink, label))
            shown = np.where(covers[:, None], label, ink)
            ids[is_clear] = np.where(_is_nearer(viewpoint, shown, hit)[:, None], shown, hit)


def _is_nearer(viewpoint: Viewpoint, first: Array, second: Array) -> Array:
    """Whether each pixel is nearer by more than a pixel's width. Layers that lie on one another differ by rounding."""
    near, far = (viewpoint.depth_of(ids[:, 2].view(np.float32).astype(float)) for ids in (first, second))
    pixel = 2 * viewpoint.half_height / viewpoint.height * (far if viewpoint.perspective else 1)
    return near < far - pixel
