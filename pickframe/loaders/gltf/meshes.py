"""Meshes as the things that draw them, with geometry shared wherever the file shares it."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from pickframe.loaders.errors import located
from pickframe.loaders.gltf import schema
from pickframe.loaders.gltf.accessors import Accessors, Floats, Integers
from pickframe.loaders.gltf.container import Container
from pickframe.loaders.gltf.instancing import Copies
from pickframe.loaders.gltf.materials import VertexUse, read_surfaces
from pickframe.loaders.gltf.vertices import Vertices
from pickframe.loaders.progress import Progress
from pickframe.scene import Instances, Lines, Mesh, Node, Points
from pickframe_renderer import Geometry, Material

Maker = Callable[..., Node]
"""Makes a node of some kind from `Node`'s keywords."""

_POINTS, _LINES, _LOOP, _LINE_STRIP, _TRIANGLES, _STRIP, _FAN = range(7)
_INSTANCE_NUMBERS = 14  # a translation, a rotation, a scale and a colour


@dataclass(frozen=True)
class _Strokes:
    """Points, or segments with both ends in turn. `colors` has one row a point or segment."""

    kind: type[Points] | type[Lines]
    positions: Floats
    colors: Floats | None


_Shape = Geometry | _Strokes


class Meshes:
    """Reads the meshes of the `used` indices."""

    def __init__(self, container: Container, accessors: Accessors, used: Iterable[int], progress: Progress) -> None:
        self._container, self._accessors = container, accessors
        meshes = container.document.meshes
        materials = dict.fromkeys(part.material for index in used for part in meshes[index].primitives)
        self._surfaces = read_surfaces(container, materials, progress)
        self._shapes: dict[Hashable, _Shape | None] = {}
        self._parts: dict[Hashable, list[tuple[_Shape, Material]]] = {}

    def parts(
        self, index: int, weights: tuple[float, ...], joints: Floats | None, copies: Copies | None
    ) -> list[Maker]:
        """A maker for each primitive, posed by a node's own morph weights, joints and copies if it has any."""
        key = index, weights
        if joints is not None:
            parts = self._read(index, weights, joints)
        elif key in self._parts:
            parts = self._parts[key]
        else:
            parts = self._parts[key] = self._read(index, weights, None)
        return [self._maker(shape, material, copies) for shape, material in parts]

    def _maker(self, shape: _Shape, material: Material, copies: Copies | None) -> Maker:
        budget = self._container.budget
        count = 1 if copies is None else len(copies.translations)
        if isinstance(shape, Geometry):
            budget.spend_triangles(count * len(shape.indices))
            if copies is None:
                return partial(Mesh, shape, material=material)
            budget.spend_numbers(_INSTANCE_NUMBERS * count)
            return partial(Instances, shape, material, *copies)
        # Unlike a geometry, these are copied into every node that uses them.
        budget.spend_numbers(7 * count * len(shape.positions))
        positions, colors = shape.positions, shape.colors
        if copies is not None:
            positions, colors = copies.place(positions), None if colors is None else np.tile(colors, (count, 1))
        return partial(shape.kind, positions, colors=colors, material=material)

    def _read(self, index: int, weights: tuple[float, ...], joints: Floats | None) -> list[tuple[_Shape, Material]]:
        mesh = self._container.document.meshes[index]
        parts = []
        for number, primitive in enumerate(mesh.primitives):
            if "POSITION" not in primitive.attributes:
                continue
            surface = self._surfaces[primitive.material]
            with located(f"mesh {index}, primitive {number}"):
                shape = self._shared(primitive, surface.vertex_use, weights or mesh.weights, joints)
            if shape is not None:
                parts.append((shape, surface.material))
        return parts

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
        if primitive.mode < _TRIANGLES:
            self._container.budget.spend_numbers(14 * len(vertices.order))
            return _strokes(vertices.order, primitive.mode, vertices.shape(weights, joints)[0], vertices.colors(use))
        if len(vertices.order) < 3:
            return None
        if primitive.mode != _TRIANGLES:
            self._container.budget.spend_numbers(3 * len(vertices.order))
        triangles = _triangles(vertices.order, primitive.mode)
        positions, normals = vertices.shape(weights, joints)
        return Geometry(
            positions, indices=triangles, normals=normals, uvs=vertices.uvs(use), colors=vertices.colors(use)
        )


def _strokes(order: Integers, mode: int, positions: Floats, colors: Floats | None) -> _Strokes | None:
    if len(order) < (1 if mode == _POINTS else 2):
        return None
    if mode == _POINTS:
        return _Strokes(Points, positions[order], None if colors is None else colors[order])
    if mode == _LINES:
        ends = order[: len(order) // 2 * 2].reshape(-1, 2)
    else:
        ends = np.column_stack([order, np.roll(order, -1)])[: None if mode == _LOOP else -1]
    return _Strokes(Lines, positions[ends.ravel()], None if colors is None else colors[ends].mean(axis=1))


def _triangles(order: Integers, mode: int) -> Integers:
    """(n, 3) corners, numbered and wound as the specification says."""
    if mode == _TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3)
    if mode == _FAN:
        return np.column_stack([order[1:-1], order[2:], np.full_like(order[2:], order[0])])
    strip = np.column_stack([order[:-2], order[1:-1], order[2:]])
    strip[1::2] = strip[1::2, [0, 2, 1]]
    return strip
