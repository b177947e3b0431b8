"""Turns glTF meshes into node factories, with geometry shared wherever the file shares it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from pickframe.loaders.errors import located
from pickframe.loaders.gltf import schema
from pickframe.loaders.gltf.accessors import Accessors, Floats, Integers
from pickframe.loaders.gltf.container import Container
from pickframe.loaders.gltf.deforming import Deformer
from pickframe.loaders.gltf.materials import LoadedMaterial
from pickframe.loaders.gltf.uv_layout import VertexOptions
from pickframe.loaders.gltf.vertices import Vertices
from pickframe.loaders.progress import Progress
from pickframe.scene import Instances, Lines, Mesh, Node, Points
from pickframe_renderer import Geometry, quaternions
from pickframe_renderer.limits import INSTANCES, refuse_past

Maker = Callable[..., Node]
"""A node factory, which takes `Node`'s keyword arguments."""

_POINTS, _LINES, _LOOP, _LINE_STRIP, _TRIANGLES, _STRIP, _FAN = range(7)
_INSTANCE_NUMBERS = 14  # a translation, a rotation, a scale and a colour
_ATTRIBUTES = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}


class InstanceTransforms(NamedTuple):
    """The transforms of a node's instances, one row each, in the node's local space."""

    translations: Floats
    rotations: Floats
    scales: Floats

    def place(self, points: Floats) -> Floats:
        """Transform the (n, 3) points by each instance in turn, and concatenate the results."""
        rotations = quaternions.to_matrices(self.rotations / np.linalg.norm(self.rotations, axis=1, keepdims=True))
        placed: Floats = points @ (rotations * self.scales[:, None]).transpose(0, 2, 1) + self.translations[:, None]
        return placed.reshape(-1, 3)


def read_instances(node: schema.Node, document: schema.Document, accessors: Accessors) -> InstanceTransforms | None:
    """Return the node's instance transforms, or None if it is not instanced."""
    if not (attributes := node.extensions.instancing.attributes):
        return None
    with located("its instances"):
        counts = {schema.item(document.accessors, index, "accessor").count for index in attributes.values()}
        if len(counts) > 1:
            raise ValueError(f"their attributes differ in length, from {min(counts):,} to {max(counts):,}")
        count = counts.pop()
        refuse_past(INSTANCES, count, "instances in one node")
        columns = [
            accessors.floats(attributes[name], f"VEC{len(default)}")
            if name in attributes
            else np.broadcast_to(np.array(default, np.float32), (count, len(default)))
            for name, default in _ATTRIBUTES.items()
        ]
    return InstanceTransforms(*columns)


@dataclass(frozen=True)
class _PointsOrLines:
    """A primitive of points or line segments. `positions` has two rows a segment, and `colors` has one."""

    kind: type[Points] | type[Lines]
    positions: Floats
    colors: Floats | None


_Shape = Geometry | _PointsOrLines
_Part = tuple[_Shape, LoadedMaterial, Maker | None]  # the last makes the node, if the GPU deforms it


class Meshes:
    """Reads the nodes' meshes, and caches their geometry."""

    def __init__(
        self,
        container: Container,
        accessors: Accessors,
        deformer: Deformer,
        materials: dict[int | None, LoadedMaterial],
    ) -> None:
        self._container, self._accessors, self._deformer, self._materials = container, accessors, deformer, materials
        self._shapes: dict[Hashable, _Shape | None] = {}
        self._parts: dict[Hashable, list[_Part]] = {}

    def parts(
        self, node: int, index: int, joints: Floats | None, instances: InstanceTransforms | None, progress: Progress
    ) -> list[Maker]:
        """Return a node factory for each primitive, with a node's morph weights, joints and instances applied.

        Without instances, its triangles are left for the GPU to morph and skin.
        """
        mesh, weights = self._container.document.meshes[index], self._container.document.nodes[node].weights
        if joints is not None or (instances is None and any(primitive.targets for primitive in mesh.primitives)):
            parts = self._read(index, weights, joints, node if instances is None else None, progress)
        elif (index, weights) in self._parts:
            parts = self._parts[index, weights]
        else:
            parts = self._parts[index, weights] = self._read(index, weights, None, None, progress)
        makers = []
        for shape, loaded, make in parts:
            fixed = self._maker(shape, loaded, instances)  # this also counts it against the budget
            makers.append(partial(make, shape, loaded.material) if make else fixed)
        return makers

    def _maker(self, shape: _Shape, loaded: LoadedMaterial, instances: InstanceTransforms | None) -> Maker:
        budget = self._container.budget
        count = 1 if instances is None else len(instances.translations)
        if isinstance(shape, Geometry):
            budget.spend_triangles(count * len(shape.indices))
            if instances is None:
                return partial(Mesh, shape, material=loaded.material)
            budget.spend_numbers(_INSTANCE_NUMBERS * count)
            return partial(Instances, shape, loaded.material, *instances)
        # Unlike a geometry, these are copied into every node that uses them.
        budget.spend_numbers(7 * count * len(shape.positions))
        positions, colors = shape.positions, shape.colors
        if instances is not None:
            positions, colors = instances.place(positions), None if colors is None else np.tile(colors, (count, 1))
        return partial(shape.kind, positions, colors=colors, material=loaded.flat)

    def _read(
        self, index: int, weights: tuple[float, ...], joints: Floats | None, node: int | None, progress: Progress
    ) -> list[_Part]:
        """Given a `node`, the triangles are left for the GPU to deform."""
        mesh = self._container.document.meshes[index]
        parts, weights = [], weights or mesh.weights
        for number, primitive in enumerate(progress.over(mesh.primitives)):
            if "POSITION" not in primitive.attributes:
                continue
            loaded, make = self._materials[primitive.material], None
            with located(f"mesh {index}, primitive {number}"):
                if node is not None and primitive.mode >= _TRIANGLES:
                    make = self._deformer.maker(node, primitive, weights)
                shape = self._shared(primitive, loaded.vertex_options, *(((), None) if make else (weights, joints)))
            if shape is not None:
                parts.append((shape, loaded, make))
        return parts

    def _shared(
        self, primitive: schema.Primitive, options: VertexOptions, weights: tuple[float, ...], joints: Floats | None
    ) -> _Shape | None:
        """Return one geometry for all primitives that differ only in colour, as recoloured copies do."""
        # Building the cache key counts against the budget, since every node with its own weights repeats it.
        self._container.budget.spend_numbers(8 * (len(primitive.attributes) + len(primitive.targets)))
        weights = weights[: len(primitive.targets)]
        if joints is not None:
            return self._shape(primitive, options, weights, joints)
        attributes = frozenset(primitive.attributes.items())
        key = attributes, primitive.indices, primitive.mode, primitive.targets, weights, options
        if key not in self._shapes:
            self._shapes[key] = self._shape(primitive, options, weights, None)
        return self._shapes[key]

    def _shape(
        self, primitive: schema.Primitive, options: VertexOptions, weights: tuple[float, ...], joints: Floats | None
    ) -> _Shape | None:
        vertices = Vertices(primitive, self._accessors, self._container.budget)
        if primitive.mode < _TRIANGLES:
            self._container.budget.spend_numbers(14 * len(vertices.order))
            positions, _ = vertices.shape(weights, joints)
            return _points_or_lines(vertices.order, primitive.mode, positions, vertices.colors(options))
        if len(vertices.order) < 3:
            return None
        if primitive.mode != _TRIANGLES:
            self._container.budget.spend_numbers(3 * len(vertices.order))
        triangles = _triangles(vertices.order, primitive.mode)
        positions, normals = vertices.shape(weights, joints)
        uvs, uvs2 = vertices.uvs(options)
        colors = vertices.colors(options)
        return Geometry(positions, indices=triangles, normals=normals, uvs=uvs, uvs2=uvs2, colors=colors)


def _points_or_lines(order: Integers, mode: int, positions: Floats, colors: Floats | None) -> _PointsOrLines | None:
    if len(order) < (1 if mode == _POINTS else 2):
        return None
    if mode == _POINTS:
        return _PointsOrLines(Points, positions[order], None if colors is None else colors[order])
    if mode == _LINES:
        ends = order[: len(order) // 2 * 2].reshape(-1, 2)
    else:
        ends = np.column_stack([order, np.roll(order, -1)])[: None if mode == _LOOP else -1]
    return _PointsOrLines(Lines, positions[ends.ravel()], None if colors is None else colors[ends].mean(axis=1))


def _triangles(order: Integers, mode: int) -> Integers:
    """Return (n, 3) indices for a triangle list, strip or fan, in the order and winding of the specification."""
    if mode == _TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3)
    if mode == _FAN:
        return np.column_stack([order[1:-1], order[2:], np.full_like(order[2:], order[0])])
    strip = np.column_stack([order[:-2], order[1:-1], order[2:]])
    strip[1::2] = strip[1::2, [0, 2, 1]]
    return strip
