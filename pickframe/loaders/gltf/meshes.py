"""Meshes as the things that draw them, with geometry shared wherever the file shares it."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from pickframe.loaders.errors import located
from pickframe.loaders.gltf import schema
from pickframe.loaders.gltf.accessors import Accessors, Floats, Integers
from pickframe.loaders.gltf.container import Container
from pickframe.loaders.gltf.materials import VertexUse, read_surfaces
from pickframe.loaders.gltf.vertices import Vertices
from pickframe.scene import Mesh, Node
from pickframe_renderer import Geometry

Maker = Callable[..., Node]
"""Makes a node of some kind from `Node`'s keywords."""

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


@dataclass(frozen=True)
class _Shape:
    geometry: Geometry
    triangles: int


class Meshes:
    """Reads the meshes of the `used` indices. Primitives made of points or lines are left out."""

    def __init__(self, container: Container, accessors: Accessors, used: Iterable[int]) -> None:
        self._container, self._accessors = container, accessors
        meshes = container.document.meshes
        materials = dict.fromkeys(part.material for index in used for part in meshes[index].primitives)
        self._surfaces = read_surfaces(container, materials)
        self._shapes: dict[Hashable, _Shape | None] = {}
        self._parts: dict[Hashable, tuple[list[Maker], int]] = {}

    def parts(self, index: int, weights: tuple[float, ...], joints: Floats | None) -> list[Maker]:
        """A maker for each primitive, posed by a node's own morph weights and joints if it has any."""
        key = index, weights
        if joints is not None:
            makers, triangles = self._read(index, weights, joints)
        elif key in self._parts:
            makers, triangles = self._parts[key]
        else:
            makers, triangles = self._parts[key] = self._read(index, weights, None)
        self._container.budget.spend_triangles(triangles)
        return makers

    def _read(self, index: int, weights: tuple[float, ...], joints: Floats | None) -> tuple[list[Maker], int]:
        mesh = self._container.document.meshes[index]
        makers: list[Maker] = []
        triangles = 0
        for number, primitive in enumerate(mesh.primitives):
            if "POSITION" not in primitive.attributes or primitive.mode not in (_TRIANGLES, _STRIP, _FAN):
                continue
            surface = self._surfaces[primitive.material]
            with located(f"mesh {index}, primitive {number}"):
                shape = self._shared(primitive, surface.vertex_use, weights or mesh.weights, joints)
            if shape is not None:
                makers.append(partial(Mesh, shape.geometry, material=surface.material))
                triangles += shape.triangles
        return makers, triangles

    def _shared(
        self, primitive: schema.Primitive, use: VertexUse, weights: tuple[float, ...], joints: Floats | None
    ) -> _Shape | None:
        """One geometry for all primitives that differ only in colour, as recoloured copies do."""
        # Making the key is work too, and a node's own weights have it made again for every node.
        self._container.budget.spend_numbers(8 * (len(primitive.attributes) + len(primitive.targets)))
        weights = weights[: len(primitive.targets)]
        if joints is not None:
            return self._shape(primitive, use, weights, joints)
        attributes = frozenset(primitive.attributes.items())
        key = attributes, primitive.indices, primitive.mode, primitive.targets, weights, use
        if key not in self._shapes:
            self._shapes[key] = self._shape(primitive, use, weights, None)
        return self._shapes[key]

    def _shape(
        self, primitive: schema.Primitive, use: VertexUse, weights: tuple[float, ...], joints: Floats | None
    ) -> _Shape | None:
        vertices = Vertices(primitive, self._accessors, self._container.budget)
        if len(vertices.order) < 3:
            return None
        if primitive.mode != _TRIANGLES:
            self._container.budget.spend_numbers(3 * len(vertices.order))
        triangles = _triangles(vertices.order, primitive.mode)
        positions, normals = vertices.shape(weights, joints)
        geometry = Geometry(
            positions, indices=triangles, normals=normals, uvs=vertices.uvs(use), colors=vertices.colors(use)
        )
        return _Shape(geometry, len(triangles))


def _triangles(order: Integers, mode: int) -> Integers:
    """(n, 3) corners, numbered and wound as the specification says."""
    if mode == _TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3)
    if mode == _FAN:
        return np.column_stack([order[1:-1], order[2:], np.full_like(order[2:], order[0])])
    strip = np.column_stack([order[:-2], order[1:-1], order[2:]])
    strip[1::2] = strip[1::2, [0, 2, 1]]
    return strip
