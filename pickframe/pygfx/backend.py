"""The pick backend that answers from the last picture that pygfx drew."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NoReturn, cast

import numpy as np
import pygfx as gfx
import wgpu

from pickframe.picking.backend import DEPTH, ELEMENT, NO_ELEMENT, OBJECT, Estimate, PickBackend, Query, Tile
from pickframe.picking.gpu_views import Stats
from pickframe.picking.pick_point import Accept, DescendantsOf
from pickframe.scene import Node
from pickframe.scene.viewports import Viewport
from pickframe_common.types import Array, Vec2
from pickframe_renderer.columns import distinct
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.spatial.discs import Discs, are_buried, is_flat
from pickframe_renderer.spatial.viewpoint import Box, Viewpoint

from . import pygfx_adapter as adapter
from .controllers import controller_of
from .hits import in_3d
from .last_frame import Part, Picture
from .mirror import ObjectNode
from .pygfx_adapter import HAVE_ELEMENTS
from .readback import Grid, Readback

_VALUE = slice(4, 6)  # the further channels of a tile, which hold the pick texture's value
_IS_OTHERS = 6  # the channel that marks what another view of the scene has drawn
_LAYERS = 32  # of elements that are left out in turn, at the cost of a drawing each


class PygfxBackend(PickBackend):
    """Answers for one pygfx scene, from the pick texture of the renderer's last frame, and its depths."""

    def __init__(self, picture: Picture, nodes: Mapping[gfx.WorldObject, ObjectNode], gpu: Gpu, stats: Stats) -> None:
        self._picture, self._nodes, self._gpu, self._stats = picture, nodes, gpu, stats
        with gpu.working():
            self._readback = Readback(gpu)

    def tiles(self, queries: Sequence[Query]) -> list[list[Tile]]:
        self._picture.bring_up_to_date()
        return list(map(self._tiles, queries))

    def estimate(self, query: Query) -> Estimate:
        """There is nothing to draw. The highest priority lets a finger that is right on an object skip its search."""
        table, count = query.view.tree.table, len(query.boxes)
        return Estimate(np.zeros(count), np.full(count, table.priority[: table.count].max()))

    def all_at(self, query: Query) -> Tile:
        _refuse("pick_all")

    def all_inside(self, query: Query, inside: Array) -> Tile:
        _refuse("through=True")

    def strokes_inside(self, query: Query, inside: Array, surfaces: Tile) -> Tile:
        part = self._picture.part_in(query.view)

        @cache
        def surface_depths() -> Array:
            assert part is not None
            strokes = [each for each in part.mirror.objects if isinstance(each, HAVE_ELEMENTS)]
            return self._read(query, *self._picture.draw_without(part, strokes, {}))[0].pixels[..., DEPTH]

        shown = part.mirror.shown_points() if part else []
        nodes = {each: self._nodes[each] for each in shown if each in self._nodes}
        return _covered_points(nodes, query, inside, surfaces, surface_depths)

    def refuse_faces(self, node: Node) -> None:
        if isinstance(node, ObjectNode) and isinstance(node.world_object, gfx.Mesh):
            raise NotImplementedError(f"pygfx's last picture lacks the small faces of {node!r}, which faces=True needs")

    def camera_freedom(self, view: Viewport) -> tuple[Node | None, bool, bool]:
        """For an audit: the node of pygfx's camera, and whether a controller can move it, and can turn it."""
        if (part := self._picture.part_in(view)) is None:
            return view.camera, False, False
        controller = controller_of(self._picture.targets.renderer, part)
        can_move = bool(controller and controller.enabled)
        can_turn = can_move and isinstance(controller, gfx.OrbitController | gfx.FlyController)
        return self._nodes.get(part.camera), can_move, can_turn

    def _tiles(self, query: Query) -> list[Tile]:
        part, pick, overdraw = self._picture.part_in(query.view), self._picture.targets.pick, self._picture.overdraw
        query.view.prepare()
        if part is None or part.is_empty or pick is None:
            return list(map(Tile.empty, query.boxes))
        tiles, accept = self._read(query, pick, *overdraw.depths_of(part.view)), query.accept
        if isinstance(accept, DescendantsOf):
            for tile in tiles:
                for key in _refused(tile, accept):
                    tile.pixels[(tile.pixels[..., :2] == key).all(axis=-1)] = 0
        elif accept and self._may_be_blocked(query, part, accept, tiles):
            return self._look_behind(query, part, accept, tiles)
        for tile in tiles if overdraw.has_layers else ():  # only now, since what is refused may be another view's
            tile.pixels[tile.pixels[..., _IS_OTHERS] > 0] = 0
        return tiles

    def _may_be_blocked(self, query: Query, part: Part, accept: Accept, tiles: list[Tile]) -> bool:
        """Whether a refused thing may be in the way. One without `pick_write`, or of another scene, leaves a hole.

        A pointer asks in each frame, and so does not look behind other scenes.
        """
        if any(_refused(tile, accept) for tile in tiles):
            return True
        if all(tile.pixels[..., OBJECT].all() for tile in tiles):
            return False
        suspects = filter(_only_hides, part.mirror.objects) if query.pointers else part.mirror.objects
        return not all(accept(self._nodes[each], None) for each in suspects)

    def _look_behind(self, query: Query, part: Part, accept: Accept, tiles: list[Tile]) -> list[Tile]:
        """Draw again without what is refused. Elements are too many to ask about, so they go as they are seen."""
        left_out = [each for each in part.mirror.objects if not accept(self._nodes[each], None)]
        elements: dict[gfx.WorldObject, set[int]] = {}
        for _ in range(_LAYERS):
            for tile in tiles:
                for number, element in _refused(tile, accept):
                    elements.setdefault(cast(ObjectNode, tile.node(number)).world_object, set()).add(element)
            tiles = self._read(query, *self._picture.draw_without(part, left_out, elements))
            if not any(_refused(tile, accept) for tile in tiles):
                return tiles
        _refuse(f"leaving out elements that lie more than {_LAYERS} deep")

    def _read(self, query: Query, pick: wgpu.GPUTexture, *depths: wgpu.GPUTexture) -> list[Tile]:
        pointers = query.pointers or [(0.5, 0.5)] * len(query.boxes)
        grids = [_grid(query.view, pick.size, *each) for each in zip(query.boxes, pointers, strict=True)]
        with self._gpu.working():
            answers = self._readback.read(pick, depths, grids)
        self._stats.readbacks += 1
        return [self._tile(query, grid, *answer) for grid, answer in zip(grids, answers, strict=True)]

    def _tile(self, query: Query, grid: Grid, values: Array, depths: Array, *later_depths: Array) -> Tile:
        overdraw, ids = self._picture.overdraw, adapter.ids_of(values)
        overdraw.erase_covered(query.view, grid, ids)
        present = distinct(ids.ravel())
        numbers: dict[Node | None, int] = {None: 0}
        rows = []
        for number in present.tolist():
            world_object = adapter.object_of_id(number)
            node = world_object and self._nodes.get(world_object)
            if not (node and query.view.tree.contains(node)):  # it is of another scene, or has left since
                rows.append((0, NO_ELEMENT, False))
                continue
            instance = adapter.instance_of_id(world_object, number)
            place = numbers.setdefault(node, len(numbers))
            rows.append((place, NO_ELEMENT if instance is None else instance, isinstance(world_object, HAVE_ELEMENTS)))
        found = np.array(rows, np.uint32).take(present.searchsorted(ids), 0)
        pixels = np.zeros((*ids.shape, 8), np.uint32)
        pixels[..., OBJECT] = found[..., 0]
        pixels[..., ELEMENT] = np.where(found[..., 2], adapter.indices_of(values), found[..., 1])
        pixels[..., DEPTH] = depths * (found[..., 0] > 0)  # elsewhere it may be another scene's
        pixels[..., _VALUE] = values.view(np.uint32).reshape(*ids.shape, 2)
        if overdraw.has_layers:
            pixels[..., _IS_OTHERS] = np.any((depths == 0, *later_depths), axis=0)
        return Tile(pixels, list(numbers), has_underlay=True)


def _grid(view: Viewport, size: tuple[int, ...], box: Box, pointer: Vec2) -> Grid:
    """The texel for each pixel of a box. Texels are often finer, so each pixel is sampled at the pointer's offset."""
    sides = []
    for axis in (0, 1):
        places = np.arange(box[axis], box[axis + 2]) + (view.box[axis] + pointer[axis] % 1)
        texels = places * (size[axis] / (view.window.size[axis] * view.pixel_ratio))
        sides.append(np.minimum(texels.astype(np.uint32), size[axis] - 1))
    return sides[0], sides[1]


def _only_hides(world_object: gfx.WorldObject) -> bool:
    return (material := world_object.material) is not None and not material.pick_write and material.depth_write


def _refused(tile: Tile, accept: Accept) -> list[tuple[int, int]]:
    """The objects and elements in a tile that do not count."""
    keys = np.unique(tile.pixels[..., :2].view(np.uint64)).view(np.uint32).reshape(-1, 2).tolist()
    return [(n, at) for n, at in keys if n and not accept(tile.node(n), None if at == NO_ELEMENT else at)]


def _refuse(what: str) -> NoReturn:
    raise NotImplementedError(f"pygfx's last picture does not show what lies behind, which {what} needs")


def _covered_points(
    nodes: Mapping[gfx.Points, Node], query: Query, inside: Array, seen: Tile, surface_depths: Callable[[], Array]
) -> Tile:
    """The points in a lasso that other points cover: those whose centre lies at a pixel that shows any point.

    A surface could lie between the two. Finding out costs a drawing, which is made if one seen in the box is nearer.
    """
    shows_points = np.array([isinstance(getattr(node, "world_object", None), gfx.Points) for node in seen.nodes])
    objects, viewpoint, (left, top, right, bottom) = seen.pixels[..., OBJECT], query.view.viewpoint, query.boxes[0]
    on_point = shows_points.take(objects)
    nearest_surface = seen.pixels[(objects > 0) & ~on_point, DEPTH].max(initial=0)
    found: list[Node | None] = [None]
    parts = [np.zeros((0, 2), np.uint32)]
    for points in nodes if on_point.any() else ():
        if (placed := _placed(points)) is None:
            continue
        indices, positions = placed
        x, y, depth = viewpoint.project(positions)
        kept = (
            (x >= left) & (x < right) & (y >= top) & (y < bottom) & (depth >= viewpoint.near) & (depth <= viewpoint.far)
        )
        at = y[kept].astype(np.intp) - top, x[kept].astype(np.intp) - left
        is_taken = inside[at] & on_point[at]
        if (viewpoint.depth_bits(depth[kept][is_taken]) < nearest_surface).any():
            is_taken &= viewpoint.depth_bits(viewpoint.behind_stack(depth[kept], -1)) >= surface_depths()[at]
        indices = indices[kept][is_taken]
        indices = indices[~np.isin(indices, _buried(points, *placed, viewpoint, query.boxes[0], inside))]
        parts.append(np.column_stack((np.full(len(indices), len(found)), indices)))
        found.append(nodes[points])
    numbers, elements = np.concatenate(parts).T
    return Tile.of(found, numbers, 0, elements)


def _buried(
    points: gfx.Points, indices: Array, positions: Array, viewpoint: Viewpoint, box: Box, inside: Array
) -> Array:
    """The indices that the object's own opaque discs cover from well in front. Sprites and markers hide nothing."""
    material, geometry = points.material, points.geometry
    x, y, depth = viewpoint.project(positions)
    is_own = material.size_mode == "vertex"
    sizes = geometry.sizes.data.ravel().take(indices, mode="clip") if is_own else np.full(len(x), material.size)
    if material.size_space != "screen":
        scale = np.abs(points.world.scale).mean() if material.size_space == "model" else 1
        sizes = sizes * scale / (viewpoint.pixel_size(depth) * viewpoint.pixel_ratio)
    alphas = np.full(len(x), material.opacity * (material.color.a if material.color_mode in ("auto", "uniform") else 1))
    if material.color_mode == "vertex" and geometry.colors.data.shape[-1] == 4:
        alphas *= geometry.colors.data[:, 3].take(indices, mode="clip")
    near = ((depth >= viewpoint.near) & (depth <= viewpoint.far)).nonzero()[0]
    discs = Discs.drawn(viewpoint, box, x[near], y[near], sizes[near])
    if type(material) is not gfx.PointsMaterial or not len(near) or is_flat(viewpoint, discs, depth[near], positions):
        return indices[:0]
    buried: Array = indices[near][are_buried(viewpoint, discs, depth[near], alphas[near] >= 1, inside)]
    return buried


def _placed(points: gfx.Points) -> tuple[Array, Array] | None:
    """The indices and world positions of the points that are drawn, or None if only the GPU can tell."""
    material, geometry = points.material, points.geometry
    if material is None or geometry is None or not (material.pick_write and material.opacity):
        return None
    if geometry.positions.data is None or points.nonlinear_transform:
        return None
    start, count = geometry.positions.draw_range
    indices, world = np.arange(start, start + count), points.world.matrix
    positions = in_3d(geometry.positions.data[start : start + count]) @ world[:3, :3].T + world[:3, 3]
    drawn = np.ones(count, bool)
    if material.size_mode == "vertex":
        drawn &= geometry.sizes.data.ravel().take(indices, mode="clip") > 0
    if material.color_mode == "vertex" and geometry.colors.data.shape[-1] == 4:
        drawn &= geometry.colors.data[:, 3].take(indices, mode="clip") > 0
    if len(planes := np.array(material.clipping_planes).reshape(-1, 4)):
        is_cut = positions @ planes[:, :3].T < planes[:, 3]
        drawn &= ~(is_cut.any(axis=1) if material.clipping_mode.upper() == "ANY" else is_cut.all(axis=1))
    return indices[drawn], positions[drawn]
