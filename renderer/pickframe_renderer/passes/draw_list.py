"""What the colour pass draws in one view, kept from frame to frame."""

from collections.abc import Container

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.drawables.items import Items, groups
from pickframe_renderer.drawables.table import PHASE_SHIFT, WHOLLY_SEEN, RenderPhase, RowTable
from pickframe_renderer.resources.buffers import GrowingBuffer
from pickframe_renderer.resources.device import Gpu

from .batching import (
    BACK_ONLY,
    DEPTH_ONLY,
    FINISH_SHIFT,
    FRONT_ONLY,
    Draw,
    DrawEncoder,
    batch,
    item_records,
    shows_both_sides,
    use_indices,
)
from .outline_pass import OutlinePass
from .pipelines import Peel, Variant, pipelines_of
from .sorting import in_draw_order, interleaved, level_with_previous, may_be_out_of_order, sort_keys
from .view_resources import ViewResources

_BY_PHASE = Variant.OPAQUE, Variant.MASKED, Variant.BLENDED, Variant.BLENDED, Variant.ON_TOP
VARIANTS = *_BY_PHASE, Variant.TRANSLUCENT, Variant.SOLID, Variant.SOLID_LAYER

_TRANSLUCENT, _SOLID, _SOLID_LAYER = range(len(_BY_PHASE), len(VARIANTS))
_TRANSPARENT = RenderPhase.TRANSPARENT, _TRANSLUCENT
_PEELED = *_TRANSPARENT, RenderPhase.LAYERED
_SOLID_ALPHA = 0.98  # as in color_pass.wgsl
_WORTH_CULLING = 500  # triangles. A mesh with fewer is not examined.
_GLASS_APART = 256  # items, the nearest. Each costs two draws, which is too much for thousands of instances.
_ON_PLANE = 1e-6  # of a box's coordinates, as in row_data.wgsl: what lies in a plane is kept
_NO_ROWS = np.zeros(0, np.intp)


def _wholly_clipped(table: RowTable) -> Array:
    """The drawn rows whose AABB is wholly outside one of their planes."""
    rows = np.flatnonzero((table.clipper[: table.count] > 0) & (table.drawn_scope[: table.count] > 0))
    # What is sized in pixels overhangs its AABB, and so may what a shader displaces.
    rows = rows.compress(table.drawable_metadata(rows, "screen_size") == 0)
    if table.displaces:
        rows = rows.compress(np.isfinite(table.reaches(rows)))
    boxes, is_outside = table.aabbs(rows), np.zeros(len(rows), bool)  # unknown bounds are NaN, and never outside
    for clipper, places in groups(table.clipper.take(rows)):
        normals, distances = table.clip_planes[clipper][:, :3], table.clip_planes[clipper][:, 3:]
        farthest_corners = np.hstack((np.minimum(normals, 0), np.maximum(normals, 0)))
        own = boxes.take(places, 0).T
        inside_by = farthest_corners @ own + distances + _ON_PLANE * (1 + np.abs(farthest_corners) @ np.abs(own))
        is_outside[places] = (inside_by < 0).any(axis=0)
    return rows.compress(is_outside)


class _Draws:
    """Some draws, and the buffer of their items."""

    def __init__(self, gpu: Gpu) -> None:
        self.items = GrowingBuffer(gpu, wgpu.BufferUsage.VERTEX)
        self.draws: list[Draw] = []

    def of(self, variants: Container[int]) -> list[Draw]:
        """The draws that have these places in `VARIANTS`."""
        return [draw for draw in self.draws if draw.variant % (1 << FINISH_SHIFT) in variants]


class DrawList:
    """The opaque draws, which moving things leaves as they are, and the blended ones, sorted for each frame.

    Where sorting may not be enough, the blended ones are peeled: `encode_front_depths` finds the nearest at each
    pixel, which is then drawn after those behind it. The top of the picture is therefore what the ID pass finds.
    """

    def __init__(self, gpu: Gpu) -> None:
        self.is_peeled = False
        """Whether `encode` needs front depths."""
        self._opaque, self._sorted = _Draws(gpu), _Draws(gpu)
        self._pipelines = pipelines_of(gpu)
        self._blended: Items | None = None
        self._versions: tuple[object, ...] = ()
        self._clipped = _NO_ROWS  # kept until the planes or the rows change
        self._planes: object = None
        self._serials: object = None

    def update(self, view: ViewResources) -> None:
        """Work out the draws. Call this while the table's billboards face this view's camera."""
        table, viewpoint = view.table, view.viewpoint
        solids = _solids_seen_from_outside(view) if table.has_finishes else _NO_ROWS
        layout = view.scene.materials.textures.version
        serials = table.clip_planes and (table.moved.serial, table.reposed.serial, table.draw_list_version)
        if table.clip_planes is not self._planes or serials != self._serials:
            self._clipped = _wholly_clipped(table) if table.clip_planes else _NO_ROWS
            self._planes, self._serials = table.clip_planes, serials
        culling = solids.tobytes(), self._clipped.tobytes()
        versions = table.draw_list_version, view.scene.version, viewpoint.scope, culling, layout
        if versions != self._versions:
            opaque, self._blended = _visible_items(view, self._clipped)
            self._opaque.draws = _upload(view, in_draw_order(table, viewpoint, opaque), self._opaque.items, solids)
            self._versions = versions
        self._sorted.draws, self.is_peeled = [], False
        if self._blended:
            ordered = interleaved(table, viewpoint, in_draw_order(table, viewpoint, self._blended))
            self._sorted.draws = _upload(view, ordered, self._sorted.items)
            self.is_peeled = may_be_out_of_order(table, viewpoint, ordered)

    def encode_front_depths(self, view: ViewResources, render: wgpu.GPURenderPassEncoder) -> None:
        """Draw the depth of the nearest blended surface at each pixel, into a target of `FRONT_FORMAT`."""
        encoder = DrawEncoder(self._pipelines, render, (Variant.FRONT_DEPTH,) * len(VARIANTS))
        render.set_vertex_buffer(0, self._sorted.items.buffer)
        for draw in self._sorted.of(_PEELED):
            encoder.draw(view, view.features(), draw)

    def encode(
        self,
        view: ViewResources,
        render: wgpu.GPURenderPassEncoder,
        outlines: OutlinePass | None,
        front_depths: wgpu.GPUTextureView | None,
    ) -> None:
        """Issue the draws. Outlines are drawn after everything except the `on_top` items."""
        encoder, whole = DrawEncoder(self._pipelines, render, VARIANTS), view.features(view.headlit)

        def issue(part: _Draws, variants: Container[int], peel: Peel = Peel.ALL) -> None:
            features = whole._replace(peel=peel)
            if draws := part.of(variants):
                render.set_vertex_buffer(0, part.items.buffer)
            for draw in draws:
                encoder.draw(view, features, draw)

        issue(self._opaque, [RenderPhase.OPAQUE, RenderPhase.MASKED])
        issue(self._sorted, [_SOLID])
        rest = Peel.ALL
        if self.is_peeled:
            encoder.view_group = view.bind(front_depths)
            issue(self._sorted, [_SOLID_LAYER])  # so that opaque layers are in order behind the front too
            issue(self._sorted, _PEELED, Peel.BEHIND)
            rest = Peel.FRONT | Peel.OVER
            if self._sorted.of([RenderPhase.LAYERED]):  # a label on a pane is over it, however the two are sorted
                issue(self._sorted, _TRANSPARENT, Peel.FRONT)
                rest = Peel.OVER
        issue(self._sorted, _PEELED, rest)
        if outlines:
            outlines.encode(render)
            encoder = DrawEncoder(self._pipelines, render, VARIANTS)  # the outlines have changed the pass's state
        issue(self._sorted, [RenderPhase.ON_TOP])
        view.scene.finishes.drop_outdated()


def _solids_seen_from_outside(view: ViewResources) -> Array:
    """The double-sided rows whose back faces can be culled all the same, which halves their cost.

    Exporters mark most materials as double-sided, whatever they cover.
    """
    table, viewpoint = view.table, view.viewpoint
    rows = np.flatnonzero((table.finish[: table.count] & WHOLLY_SEEN > 0) & (table.drawn_scope[: table.count] > 0))
    rows = rows[table.drawable_metadata(rows, "triangles") >= _WORTH_CULLING]
    rows = rows[table.sort_key.take(rows) >> PHASE_SHIFT == RenderPhase.MASKED]
    if not len(rows):
        return _NO_ROWS
    clip = viewpoint.clip_matrix()
    near, boxes = clip[3] - clip[2], table.aabbs(rows) - np.tile(viewpoint.eye, 2)
    is_beyond_near = np.minimum(boxes[:, :3] * near[:3], boxes[:, 3:] * near[:3]).sum(axis=1) + near[3] > 0
    is_bent = table.shader_metadata(rows, "displaces") | matrices.is_mirrored(table.world.take(rows, 0))
    rows = rows[is_beyond_near & ~is_bent]
    slots, places = np.unique(table.drawable.take(rows), return_inverse=True)
    solids: Array = rows[np.array([table.drawables[slot].is_solid for slot in slots.tolist()], bool).take(places)]
    return solids


def _visible_items(view: ViewResources, clipped: Array) -> tuple[Items, Items]:
    """The opaque items and the blended items of all that the view's camera may see, but for the `clipped` rows."""
    table = view.table
    seen = table.drawn_scope[: table.count] & view.viewpoint.scope
    seen[clipped] = 0
    row = np.flatnonzero(seen)
    drawable = table.drawables.metadata.take(table.drawable.take(row))
    blended = table.sort_key.take(row) >> PHASE_SHIFT >= RenderPhase.TRANSPARENT
    # Where one item can span all the elements, they need an item each only to be sorted.
    spanned = drawable["spans_elements"] & ~blended & ~table.mixed.take(row)
    copies = np.where(spanned, 1, drawable["count"])
    triangles = np.where(spanned, drawable["count"], 1) * drawable["triangles"]
    element = np.arange(copies.sum()) - np.repeat(copies.cumsum() - copies, copies)
    items = Items.of(0, row.repeat(copies), element, 0, triangles.repeat(copies))
    blended = sort_keys(table, items) >> PHASE_SHIFT >= RenderPhase.TRANSPARENT
    return items.where(~blended), items.where(blended)


def _upload(view: ViewResources, items: Items, buffer: GrowingBuffer, solids: Array = _NO_ROWS) -> list[Draw]:
    """Send sorted items to the GPU, and return their draws."""
    table = view.table
    phase = sort_keys(table, items) >> PHASE_SHIFT
    words, group = item_records(view, items), table.material_groups(items.row)
    first = use_indices(view, items, words, phase, is_whole=True)
    variant = phase.copy()
    if len(solids):
        variant[np.isin(items.row, solids)] = RenderPhase.OPAQUE

    twice = (phase >= RenderPhase.TRANSPARENT) & shows_both_sides(table, items.row)
    # An item's solid pixels are drawn first and write depth, so they need neither sorting nor that second draw.
    blended = np.flatnonzero(phase == RenderPhase.TRANSPARENT)
    may_be_solid = _may_be_solid(table, items.row.take(blended))
    solid = blended[may_be_solid]
    if len(solid):
        # Of items in one plane the later is on top, so it draws its solid pixels again, over the earlier one's rim.
        is_level = level_with_previous(table, view.viewpoint, items.take(blended))
        variant[blended[may_be_solid & ~is_level]] = _TRANSLUCENT
    layers = np.flatnonzero(phase == RenderPhase.LAYERED)
    solid = np.append(solid, layers[_may_be_solid(table, items.row.take(layers))])
    if len(solid) or twice.any():
        places = np.concatenate((solid, np.arange(len(items)).repeat(twice + 1)))
        items = items.take(places)
        words, variant, group, first = (column[places] for column in (words, variant, group, first))
        variant[: len(solid)] = np.where(phase[solid] == RenderPhase.LAYERED, _SOLID_LAYER, _SOLID)
        words[variant == _SOLID_LAYER, 3] |= DEPTH_ONLY
        pairs = len(solid) + np.flatnonzero(twice[places[len(solid) :]])
        words[pairs[0::2], 3] |= BACK_ONLY
        words[pairs[1::2], 3] |= FRONT_ONLY
    buffer.fill(words)
    breaks = None
    if table.has_finishes:
        # A draw of glass does all its tinting before it adds any light, so its items do not tint one another.
        is_glass = table.material_metadata(items.row, "is_glass")
        breaks = np.flatnonzero(is_glass & (variant != _SOLID))[-_GLASS_APART:]
        variant |= table.finish.take(items.row) << FINISH_SHIFT
    return batch(view, items, variant, group, first, breaks)


def _may_be_solid(table: RowTable, rows: Array) -> Array:
    """Whether each row is blended, but may be clear only by its texture, its vertices or its shader."""
    material = table.materials.metadata.take(table.material.take(rows))
    alphas = table.alpha.take(rows) * np.where(material["sets_color"], 1, material["color"][:, 3])
    is_blended = table.sort_key.take(rows) >> PHASE_SHIFT >= RenderPhase.TRANSPARENT
    is_solid: Array = is_blended & (alphas >= _SOLID_ALPHA)
    return is_solid
