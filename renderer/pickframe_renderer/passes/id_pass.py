"""The ID pass: draws the few candidates under each pointer into a tile of its own, and reads all back at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer.drawables.items import CLUSTER, Items
from pickframe_renderer.drawables.table import PHASE_SHIFT, RenderPhase
from pickframe_renderer.resources.buffers import GrowingBuffer
from pickframe_renderer.resources.compute import read_back
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.spatial.viewpoint import Box

from .batching import DEPTH_ONLY, Draw, DrawEncoder, batch, item_records, stack_layers
from .material_groups import FIRST_ARRAY
from .pipelines import Variant, pipelines_of
from .sorting import in_draw_order
from .tile_targets import MARGIN, OpenPass, Target, TileTargets, cut_tiles, pack_shelves
from .view_resources import ViewResources

_LAYERED = RenderPhase.LAYERED << PHASE_SHIFT
_VARIANTS = Variant.IDS, Variant.LAYER_IDS, Variant.ON_TOP_IDS
_CORNERS_WIDTH, _CORNERS_HEIGHT = 128, 2048  # as in corners.wgsl
_THIN_RUN = 4  # triangles that one point may mark; it divides `CLUSTER`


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
    view.scene.sync_clusters(items.row)
    records, variants = item_records(view, items), np.zeros(len(items), np.int64)
    if table.layered and table.sort_key.take(items.row).max(initial=0) >= _LAYERED:
        places, flags = stack_layers(view, items)
        items, records = items.take(places), records[places]
        records[:, 3] |= flags
        keys = table.sort_key.take(items.row)
        variants = ((keys == _LAYERED) & (flags != DEPTH_ONLY)) + 2 * (keys > _LAYERED)
    return TileDraws(view, boxes, items, records, batch(view, items, variants, table.id_group.take(items.row)))


class IdPass:
    """Draws tiles side by side into one small target, and reads them back."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._pipelines = pipelines_of(gpu)
        self._items = GrowingBuffer(gpu, wgpu.BufferUsage.VERTEX)
        self.targets = TileTargets(gpu)

    def run(self, requests: Sequence[TileDraws]) -> list[list[Array]]:
        """Each request's tiles, as (h, w, 4) uint32 in the layout of id_pass.wgsl, or (h, w, 8) with the surfaces.

        For pointers this is one pass, one submit and one readback.
        """
        has_surfaces = any(request.view.table.displaces for request in requests)
        corners, width, height = pack_shelves([box for request in requests for box in request.boxes])
        begun = self._begin(self.targets.of(width, height, 1 + has_surfaces), requests)
        encoder = DrawEncoder(self._pipelines, begun.render, _VARIANTS)
        first_tile = first_item = 0
        for view, boxes, _, records, draws in requests:
            features = view.features(has_surfaces=has_surfaces)
            encoder.draw_tiles(view, features, draws, boxes, corners[first_tile:], first_item)
            first_tile, first_item = first_tile + len(boxes), first_item + len(records)
        pixels = self.targets.read(begun, width, height)
        answers, places = [], iter(corners)
        for view, boxes, *_ in requests:
            tiles = cut_tiles(pixels, boxes, places)
            for ids in tiles if len(requests) > 1 else [pixels]:
                _count_in_mesh(view, ids)
            answers.append(tiles)
        return answers

    def mark(self, request: TileDraws, inside: Array, only_thin: bool = False) -> Array:
        """For each item, a bit for each triangle (modulo 32) that lies where a mask covers the request's one box.

        Instead of True, the mask may hold one more than the bits of the farthest depth that counts at that pixel.
        `only_thin` tests just the triangles that may cover no pixel's centre, and leaves out those that face away.
        """
        gpu = self._gpu
        ((x, y),), width, height = pack_shelves(request.boxes)
        mask = np.zeros((height, MARGIN + width), np.uint32)
        mask[y : y + inside.shape[0], MARGIN + x : MARGIN + x + inside.shape[1]] = inside
        left, top, *_ = request.boxes[0]
        span = 1 if _alpha_may_vary(request) else _THIN_RUN
        mask.view(np.int32)[0, :4] = MARGIN + x - left, y - top, not only_thin, span  # the header of marks.wgsl
        size = mask.shape[1], mask.shape[0]
        lasso = gpu.texture(size, "r32uint", wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_DST)
        gpu.queue.write_texture({"texture": lasso}, mask.data, {"bytes_per_row": 4 * size[0]}, (*size, 1))
        marks = gpu.buffer(4 * len(request.records), wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC)

        begun = self._begin(self.targets.of(width, height, 1), [request])
        encoder, render = begun.encoder, begun.render
        render.set_bind_group(3, gpu.layouts.bind(gpu.layouts.lasso, lasso.create_view(), marks))
        view = request.view
        is_surface = view.table.drawable_metadata(request.items.row, "is_shaded")
        surfaces = [draw for draw in request.draws if is_surface[draw.start]]
        points = [draw._replace(triangles=-(-draw.triangles // (3 * span))) for draw in surfaces]  # one for each run
        for variant, draws in ((Variant.MARKS, [] if only_thin else request.draws), (Variant.THIN_MARKS, points)):
            draw_encoder = DrawEncoder(self._pipelines, render, (variant,) * len(_VARIANTS))
            draw_encoder.draw_tiles(view, view.features(), draws, request.boxes, [(x, y)])
        render.end()
        return read_back(gpu, encoder, marks, [0], marks.size)[0, : len(request.records)]

    def corners(self, view: ViewResources, items: Items) -> Array:
        """The (n, 3, 3) world corners of the items' triangles, in order, where the vertex stage puts them."""
        view.scene.sync_clusters(items.row)
        items, parts = items.in_clusters(items.count > CLUSTER), []
        for start in range(0, len(items), _CORNERS_HEIGHT):
            some = Items(items.columns[:, start : start + _CORNERS_HEIGHT])
            draws = batch(view, some, 0 * some.row, view.table.id_group.take(some.row))
            request = TileDraws(view, (), some, item_records(view, some), draws)
            begun = self._begin(self.targets.of(3 * CLUSTER, len(some), 1), [request])
            begun.render.set_viewport(MARGIN, 0, _CORNERS_WIDTH, _CORNERS_HEIGHT, 0, 1)
            encoder = DrawEncoder(self._pipelines, begun.render, (Variant.CORNERS,))
            for draw in draws:
                encoder.draw(view, view.features(), draw)
            pixels = self.targets.read(begun, 3 * CLUSTER, len(some)).view(np.float32)
            parts.append(pixels[np.arange(3 * CLUSTER) < 3 * some.count[:, None], :3])
        corners: Array = np.concatenate(parts).reshape(-1, 3, 3) + np.array(view.viewpoint.eye)
        return corners

    def warm(self, view: ViewResources) -> None:
        """Compile the pipelines that a view needs and draw with them, so the first touch is not the slow one."""
        table = view.table
        if table.count > 2 * view.warmed_rows:  # a new or much larger scene; small edits can wait for a pick
            view.warmed_rows = table.count
            table.update_bvh()
        scene, features = view.scene, view.features(has_surfaces=table.displaces)
        state = scene.version, table.draw_list_version, features
        variants, plain = len(_VARIANTS) - (not table.on_top), self._pipelines.of(None).warm
        plain_are_warm = all((shader, features, False, variants) in plain for shader in scene.shaders)
        if state == view.warmed or (
            plain_are_warm and not table.has_shaders and not scene.materials.textures.has_arrays
        ):
            return
        view.warmed, shaders = state, list(scene.shaders)
        rows = np.flatnonzero(table.drawn_scope[: table.count])
        keys = scene.materials.keys_of(table.id_group.take(rows))
        numbers = scene.shader_numbers(rows)
        firsts = np.unique(keys // FIRST_ARRAY * len(shaders) + numbers, return_index=True)[1]
        for row, key, shader in np.column_stack((rows, keys, numbers)).take(firsts, 0).tolist():
            kind = shaders[shader], features, bool(key & FIRST_ARRAY), variants
            warm = self._pipelines.of(scene.materials[key].user).warm
            if kind not in warm:
                request = tile_draws(view, [(0, 0, 1, 1)], Items.of(0, np.array([row]), 0, 0, 1))
                request.draws[:] = [request.draws[0]._replace(variant=number) for number in range(variants)]
                self.run([request])
                warm.add(kind)

    def _begin(self, target: Target, requests: Sequence[TileDraws]) -> OpenPass:
        words = [request.records for request in requests]
        self._items.fill(words[0] if len(words) == 1 else np.concatenate(words))
        begun = self.targets.begin(target)
        begun.render.set_vertex_buffer(0, self._items.buffer)
        return begun


def _alpha_may_vary(request: TileDraws) -> bool:
    """Whether some triangles of one item may be too clear to be hit while others are not."""
    table, rows = request.view.table, request.items.row
    by_material = table.material_metadata(rows, "texture_masks_hits") | table.shader_metadata(rows, "sets_color")
    by_drawable = table.drawable_metadata(rows, "has_vertex_alpha") | ~table.drawable_metadata(rows, "has_faces")
    return bool((by_material | by_drawable).any())


def _count_in_mesh(view: ViewResources, ids: Array) -> None:
    """Renumber the pixels' triangles from the start of their own mesh. The shader counts from the start of a page."""
    firsts, slots = view.scene.first_triangle, view.table.drawable
    if ids.shape[0] * ids.shape[1] > 4:
        ids[..., 3] -= firsts.take(slots.take(ids[..., 0]))
        return
    for y, line in enumerate(ids.tolist()):  # a mouse's tile, for which numpy's steps cost more than they save
        for x, (row, _, _, triangle, *_) in enumerate(line):
            if row:
                ids[y, x, 3] = (triangle - firsts.item(slots.item(row))) % 2**32
