"""Batching: from sorted items to the fewest draw calls."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.columns import distinct
from pickframe_renderer.drawables.items import CLUSTER, Items
from pickframe_renderer.drawables.metadata import DOUBLE_SIDED
from pickframe_renderer.drawables.table import PHASE_SHIFT, RenderPhase, RowTable
from pickframe_renderer.spatial.viewpoint import Box

from .pipelines import Features, Pipelines, Shading, Variant
from .sorting import are_one_stack
from .tile_targets import set_tile
from .view_resources import ViewResources

# Bits of `Item.count_and_flags` in common.wgsl.
DEPTH_ONLY, INDEXED, FRONT_ONLY, BACK_ONLY = 1 << 28, 1 << 29, 1 << 30, 1 << 31

_LAYER_SHIFT = 24  # as in vertex.wgsl

_SHARED = 32  # items of one mesh; this many are worth a draw of their own, however small it is
_UNINDEXED_UP_TO = 12  # triangles. Unindexed costs more vertices, but one draw then covers many meshes.
_FEW = 32  # items; plain Python compares so many sooner than numpy does

FINISH_SHIFT = 3
"""In the colour pass, a draw's `variant` holds its rows' `finish` from this bit up."""


class Draw(NamedTuple):
    """One instanced draw call: consecutive items that need the same state."""

    tile: int
    variant: int  # its place in the pass's list of pipeline variants
    material: int  # the key of its bind group
    drawable: int  # its key in `SceneResources.drawables`, which is not always a slot
    start: int
    end: int
    triangles: int
    first_triangle: int  # or -1, for a draw without the index buffer
    is_one_sided: bool = False  # whether it is known to show no back faces


def item_records(view: ViewResources, items: Items) -> Array:
    """The items as the vertex stage reads them: (n, 4) uint32."""
    words = items.columns[1:].T.astype(np.uint32, order="C")
    words[:, 2] += view.scene.first_triangle.take(view.table.drawable.take(items.row))
    if (textures := view.scene.materials.textures).has_arrays:
        slots = view.table.material_metadata(items.row, "texture")
        words[:, 0] |= textures.layers.take(slots) << _LAYER_SHIFT
    return words


def shows_both_sides(table: RowTable, rows: Array) -> Array:
    """Whether each row may show its far side through its near side. Blended, it is drawn twice: back faces first."""
    is_double_sided = table.material_metadata(rows, "flags") & DOUBLE_SIDED > 0
    return is_double_sided & (table.drawable_metadata(rows, "triangles") > 2)


def with_sides(table: RowTable, items: Items, draws: list[Draw]) -> list[Draw]:
    """The draws of these items, with `is_one_sided` set. Culling their back faces halves the cost of closed meshes."""
    rows, needs_backs = distinct(items.row), np.zeros(table.count, bool)
    needs_backs[rows] = table.material_metadata(rows, "flags") & DOUBLE_SIDED > 0
    needs_backs[rows] |= table.drawable_metadata(rows, "is_masked") | matrices.is_mirrored(table.world.take(rows, 0))
    in_draws = np.logical_or.reduceat(needs_backs.take(items.row), [draw.start for draw in draws]).tolist()
    return [draw._replace(is_one_sided=not has_backs) for draw, has_backs in zip(draws, in_draws, strict=True)]


def stack_layers(view: ViewResources, items: Items) -> tuple[Array, Array]:
    """The draws that make the right layer win each pixel of tiles: places in the sorted `items`, and records' flags.

    Each layer is first drawn `DEPTH_ONLY`, which hides those behind its stack. Then all are drawn in tree order.
    """
    table = view.table
    phase = np.maximum(table.sort_key.take(items.row) >> PHASE_SHIFT, RenderPhase.TRANSPARENT)
    hiding = np.flatnonzero(phase == RenderPhase.LAYERED)
    if len(hiding) and are_one_stack(table, view.viewpoint, items.row.take(hiding)):
        hiding = hiding[:0]
    is_twice = (phase > RenderPhase.TRANSPARENT) & shows_both_sides(table, items.row)
    backs = np.flatnonzero(is_twice)
    places = np.concatenate((hiding, backs, np.arange(len(items))))
    flags = np.append(np.repeat((DEPTH_ONLY, BACK_ONLY), (len(hiding), len(backs))), FRONT_ONLY * is_twice)
    if len(places) > len(items):
        element = np.diff((items.row, items.element), prepend=-1).any(axis=0).cumsum()
        order = np.lexsort((element[places], flags != DEPTH_ONLY, phase[places], items.tile[places]))
        places, flags = places[order], flags[order]
    return places, flags.astype(np.uint32)


def use_indices(view: ViewResources, items: Items, words: Array, phase: Array, large_too: bool) -> Array:
    """Flag the records of the whole meshes that are worth an indexed draw. Returns each item's `Draw.first_triangle`.

    Those are the unblended ones that many items share and, with `large_too`, the large ones.
    """
    slot = view.table.drawable.take(items.row)
    is_shared = (np.bincount(slot) >= _SHARED).take(slot) & (phase < RenderPhase.TRANSPARENT)
    wanted = is_shared | (large_too & (items.count > _UNINDEXED_UP_TO))
    is_whole = items.count == view.table.drawables.metadata["triangles"].take(slot)
    indexed = view.scene.is_pooled.take(slot) & wanted & is_whole
    if view.table.face_colors:  # only a draw without indices knows which triangle a vertex is of
        indexed &= ~view.table.has_face_colors.take(items.row)
    words[indexed, 3] |= INDEXED
    return np.where(indexed, view.scene.first_triangle.take(slot).astype(np.int64), -1)


def batch(
    view: ViewResources,
    items: Items,
    variant: Array,
    material: Array,
    first: Array | int = -1,
    breaks: Array | None = None,
) -> list[Draw]:
    """Group items into draws, without reordering them. A new draw starts at each of the places in `breaks`.

    The other arguments give each item's fields of `Draw`.
    """
    if not len(items):
        return []
    slot, numbers = view.scene.states_of(items.row)
    counts, keys = items.count, view.scene.materials.keys_of(material)
    if len(items) <= _FEW and breaks is None and isinstance(first, int):  # as in most picks: one draw serves
        states = set(zip(items.tile.tolist(), variant.tolist(), keys.tolist(), numbers.tolist(), strict=True))
        if len(states) == 1 and (longest := max(counts.tolist())) <= CLUSTER:
            return [Draw(*states.pop()[:3], slot.item(0), 0, len(items), longest, first)]
    state = np.empty((6, len(items)), np.int64)
    state[0], state[1], state[2], state[3], state[4], state[5] = items.tile, variant, keys, first, numbers, slot
    state[4] += (counts > CLUSTER) * counts << 32  # short items are padded to the longest in their draw
    differs = np.logical_or.reduce(state[:5, 1:] != state[:5, :-1])
    if breaks is not None:
        differs[breaks[breaks > 0] - 1] = True
    starts = [0, *(differs.nonzero()[0] + 1).tolist()]
    tiles, variants, materials, firsts, _, slots = state.take(starts, 1).tolist()
    longests = np.maximum.reduceat(counts, starts).tolist()
    return list(map(Draw, tiles, variants, materials, slots, starts, [*starts[1:], len(items)], longests, firsts))


class DrawEncoder:
    """Issues draws to a render pass, skipping state that is already set."""

    def __init__(self, pipelines: Pipelines, render: wgpu.GPURenderPassEncoder, variants: tuple[Variant, ...]) -> None:
        self.view_group: wgpu.GPUBindGroup | None = None
        """If set, it is bound in place of the view's own group."""
        self.glass_by_channel = False
        self._pipelines = pipelines
        self.render = render
        self._variants = variants
        self._pipeline: object = None
        self._indices: object = None
        self._groups: list[object] = [None, None, None, None]

    def draw_tiles(
        self,
        view: ViewResources,
        features: Features,
        draws: list[Draw],
        boxes: Sequence[Box],
        corners: Sequence[tuple[int, int]],
        offset: int = 0,
    ) -> None:
        """Issue draws that are sorted by tile. Each tile's box of the view lands at its corner of the target."""
        tile = -1
        for draw in draws:
            if draw.tile != tile:
                tile = draw.tile
                set_tile(self.render, view.viewpoint, boxes[tile], corners[tile])
            self.draw(view, features, draw, offset)

    def draw(self, view: ViewResources, features: Features, draw: Draw, offset: int = 0) -> None:
        """`offset` is where the items that `draw` counts from begin in the vertex buffer."""
        render, (_, binding, state) = self.render, view.scene.drawables[draw.drawable]
        material, texturing, user = view.scene.materials[draw.material]
        finish, number = divmod(draw.variant, 1 << FINISH_SHIFT)
        variant, groups = self._variants[number], [self.view_group or view.group, state.group, material]
        shadings: Sequence[Shading | None] = [None]
        if finish and variant is not Variant.FRONT_DEPTH:
            group, own, *_ = view.scene.finishes[finish]
            groups.append(group)
            shadings = own.of_glass(self.glass_by_channel) if own.is_glass and variant is not Variant.SOLID else [own]
        for number, group in enumerate(groups):
            if group is not self._groups[number]:
                render.set_bind_group(number, group)
                self._groups[number] = group
        vertices, instances, first_instance = 3 * draw.triangles, draw.end - draw.start, offset + draw.start
        for shading in shadings:
            pipeline = self._pipelines.scene(variant, state.shader, user, texturing, features, shading)
            if pipeline is not self._pipeline:
                render.set_pipeline(pipeline)
                self._pipeline = pipeline
            if draw.first_triangle < 0 or binding.allocation is None:
                render.draw(vertices, instances, 0, first_instance)
                continue
            if binding.allocation.page.indices is not self._indices:
                self._indices = binding.allocation.page.indices
                render.set_index_buffer(self._indices, "uint32")
            render.draw_indexed(vertices, instances, 3 * draw.first_triangle, 0, first_instance)
