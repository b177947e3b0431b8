"""What a value of pygfx's pick texture says about a place on a mesh, points, a line, text, an image or a volume."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pygfx as gfx

from pickframe.scene import Hit
from pickframe_common.types import Array, Vec2, Vec3
from pickframe_renderer.vectors import cross, dot, subtract, transform_point

from .pygfx_adapter import drawn_matrices, own_cell, pick_info


@dataclass(frozen=True, slots=True)
class PygfxHit(Hit):
    """A hit on a pygfx object.

    `instance` is the instance of an instanced mesh, the point, or a line's nearest vertex. `primitive` is the face,
    vertex or glyph, or the flat index of an image's pixel or a volume's voxel. Only a rigid mesh has a true `normal`;
    on anything else it faces the pointer.
    """

    info: dict[str, Any] = field(default_factory=dict, compare=False)
    """What `renderer.get_pick_info` gives there, but for the colour."""


def completed(hit: Hit, world_object: gfx.WorldObject, value: int) -> PygfxHit:
    """Add to a hit what its pixel's value tells."""
    try:
        info = pick_info(world_object, value)
    except AttributeError:  # its geometry or material has been taken away since the picture
        info = {"world_object": world_object}
    normal, uv, (world, inverse) = hit.normal, None, drawn_matrices(world_object)
    primitive = info.get("face_index", info.get("vertex_index", info.get("glyph_index", 0)))
    if "index" in info and isinstance(world_object, gfx.Image | gfx.Volume):
        size, cell = world_object.geometry.grid.size, own_cell(world_object, value)
        primitive = sum(place * math.prod(size[:axis]) for axis, place in enumerate(cell["index"]))
        if offset := cell.get("pixel_coord"):
            (column, line), (width, height, _) = cell["index"], size
            uv = (column + offset[0] + 0.5) / width, (line + offset[1] + 0.5) / height
        elif isinstance(world_object.material, gfx.VolumeIsoMaterial):  # whose depth lacks the object's translation
            place = np.add(cell["index"], cell["voxel_coord"]).tolist()
            hit = _level_with(transform_point(world[:3].tolist(), place), hit)
    elif "face_index" in info and (corners := _rows(world_object, "indices", primitive)) is not None:
        uv, face = _uv(world_object, corners, info["face_coord"]), _face(world_object, world, corners, hit.instance)
        normal = (face and _normal(face, hit)) or normal
    local = transform_point(inverse[:3].tolist(), hit.point)
    return PygfxHit(hit.node, hit.point, normal, local, uv, hit.distance, primitive, hit.instance, None, info)


def in_3d(positions: Array) -> Array:
    """Positions with three coordinates. pygfx also accepts two, which lie at z = 0."""
    flat = positions.shape[-1] == 2
    return np.concatenate((positions, np.zeros_like(positions[..., :1])), -1) if flat else positions[..., :3]


def _rows(world_object: gfx.WorldObject, name: str, rows: Any) -> Any:
    """None if the geometry has no such buffer, or keeps it on the GPU alone."""
    data = getattr(getattr(world_object.geometry, name, None), "data", None)
    return None if data is None or data.ndim != 2 else data.take(rows, 0, mode="clip").tolist()


def _face(mesh: gfx.Mesh, world: Array, corners: list[int], instance: int | None) -> list[Vec3] | None:
    """The world positions of a face's corners, or None if only the GPU can tell."""
    morphs = getattr(mesh.geometry, "morph_positions", None)
    is_rigid = not (isinstance(mesh, gfx.SkinnedMesh) or mesh.nonlinear_transform or morphs)
    if not is_rigid or (local := _rows(mesh, "positions", corners)) is None or len(local[0]) != 3:
        return None
    rows = (world if instance is None else world @ mesh.get_matrix_at(instance))[:3].tolist()
    return [transform_point(rows, point) for point in local]


def _normal(face: list[Vec3], hit: Hit) -> Vec3 | None:
    a, b, c, *_ = face
    x, y, z = normal = cross(subtract(b, a), subtract(c, a))
    length = math.copysign(math.hypot(*normal), dot(normal, hit.normal))
    return (x / length, y / length, z / length) if length else None


def _level_with(point: Vec3, hit: Hit) -> Hit:
    """Move a hit whose normal faces its ray along that ray, to where it is nearest to a point."""
    way, (x, y, z) = dot(subtract(hit.point, point), hit.normal), hit.normal
    return replace(hit, point=subtract(hit.point, (way * x, way * y, way * z)), distance=hit.distance + way)


def _uv(mesh: gfx.Mesh, corners: list[int], weights: tuple[float, ...]) -> Vec2 | None:
    rows = _rows(mesh, "texcoords", corners)
    if rows is None or len(rows[0]) != 2:
        return None
    u, v = (sum(weight * row[axis] for weight, row in zip(weights, rows, strict=False)) for axis in (0, 1))
    return u, v
