"""Reads the vertex attributes of one primitive: as they are, or morphed and skinned to the rest pose."""

import itertools
from collections.abc import Callable
from functools import partial

import numpy as np

from pickframe.loaders.errors import located
from pickframe.loaders.gltf import schema
from pickframe.loaders.gltf.accessors import Accessors, Floats, Integers
from pickframe.loaders.gltf.materials import encode_srgb
from pickframe.loaders.gltf.uv_layout import VertexOptions, uv_matrix
from pickframe.loaders.limits import Budget
from pickframe.loaders.nonfinite import finite_normals, finite_values
from pickframe_renderer.matrices import cofactors

_MENDERS: dict[str, Callable[[Floats], Floats]] = {
    "NORMAL": finite_normals,
    "morph NORMAL": finite_normals,
    "TEXCOORD": finite_values,
    "COLOR": partial(finite_values, instead=1),
}
"""What replaces NaN and infinity in the attributes that only affect looks. In any other, they are refused."""


class Vertices:
    """Reads a primitive's attributes. `order` is its index buffer: the rows that it draws, in turn.

    Exporters often give hundreds of primitives one large set of attributes. So when a primitive has fewer
    indices than there are vertices, only the rows that it uses are kept.
    """

    def __init__(self, primitive: schema.Primitive, accessors: Accessors, budget: Budget) -> None:
        self._primitive, self._accessors, self._budget = primitive, accessors, budget
        with located("POSITION"):
            self._count = len(accessors.floats(primitive.attributes["POSITION"], "VEC3"))
        self._kept: Integers | slice = slice(None)
        self.order: Integers
        if primitive.indices is None:
            budget.spend_numbers(self._count)
            self.order = np.arange(self._count, dtype=np.uint32)
            return
        self.order = accessors.integers(primitive.indices, "SCALAR")[:, 0]
        budget.spend_numbers(len(self.order))
        if (self.order >= self._count).any():
            raise ValueError(f"index {self.order.max()} is past its {self._count:,} vertices")
        if len(self.order) < self._count:
            self._kept, self.order = np.unique(self.order, return_inverse=True)

    def shape(self, weights: tuple[float, ...], joints: Floats | None) -> tuple[Floats, Floats | None]:
        """Positions and normals, after morphing by `weights` and skinning to the (n, 4, 4) `joints`."""
        attributes = self._primitive.attributes
        positions = self._floats("POSITION", attributes["POSITION"], "VEC3")
        normals = self._attribute("NORMAL", "VEC3")
        for weight, target in zip(weights, self._primitive.targets, strict=False):
            if weight and target.position is not None:
                positions = positions + weight * self._floats("morph POSITION", target.position, "VEC3")
            if weight and target.normal is not None and normals is not None:
                normals = normals + weight * self._floats("morph NORMAL", target.normal, "VEC3")
        if joints is not None and "JOINTS_0" in attributes:
            matrices = self._blend(joints, len(positions))
            linear = matrices[:, :3, :3]
            positions = np.einsum("nij,nj->ni", linear, positions) + matrices[:, :3, 3]
            if normals is not None:
                mirrored = np.where(np.linalg.det(linear) < 0, -1, 1)
                normals = np.einsum("nij,nj,n->ni", cofactors(linear), normals, mirrored)
        if normals is not None:
            lengths = np.linalg.norm(normals, axis=1, keepdims=True)
            normals = normals / np.where(lengths > 0, lengths, 1)
        return positions, normals

    def uvs(self, options: VertexOptions) -> tuple[Floats | None, Floats | None]:
        """Return the first and the second uv set that the material's textures sample."""
        first, *second = (self._attribute(f"TEXCOORD_{number}", "VEC2") for number in options.sets)
        if first is not None and options.transform != schema.TextureTransform():
            matrix = uv_matrix(options.transform)
            first = first @ matrix[:2, :2].T + matrix[:2, 2]
        return first, second[0] if second else None

    def colors(self, options: VertexOptions) -> Floats | None:
        colors = self._attribute("COLOR_0", "VEC3", "VEC4")
        return None if colors is None else encode_srgb(colors if options.alpha else colors[:, :3])

    @property
    def count(self) -> int:
        """How many vertices are kept."""
        return self._count if isinstance(self._kept, slice) else len(self._kept)

    @property
    def skin_sets(self) -> int:
        """How many sets of four joints each vertex has."""
        return next(n for n in itertools.count() if f"JOINTS_{n}" not in self._primitive.attributes)

    def influences(self, joints: int) -> tuple[Integers, Floats]:
        """Each vertex's joints and their weights, for a skin of so many joints. A negative weight counts as none."""
        all_indices, all_weights = [], []
        for number in range(self.skin_sets):
            name = f"JOINTS_{number}"
            if (weights := self._attribute(f"WEIGHTS_{number}", "VEC4")) is None:
                raise ValueError(f"{name} has no WEIGHTS_{number}")
            with located(name):
                rows = self._accessors.integers(self._primitive.attributes[name], "VEC4")
                self._check(len(rows))
                indices = rows[self._kept] * (weights > 0)
                if (indices[weights > 0] >= joints).any():
                    raise ValueError(f"joint {indices.max()} is past the skin's {joints}")
            all_indices.append(indices)
            all_weights.append(np.maximum(weights, 0))
        return np.hstack(all_indices), np.hstack(all_weights)

    def morph_offsets(self) -> tuple[Floats, Floats | None]:
        """The (targets, vertices, 3) offsets of the positions, and those of the normals if there are any."""
        targets = self._primitive.targets
        self._budget.spend_numbers(8 * len(targets) * self.count)
        positions, normals = np.zeros((2, len(targets), self.count, 3), np.float32)
        for number, target in enumerate(targets):
            if target.position is not None:
                positions[number] = self._floats("morph POSITION", target.position, "VEC3")
            if target.normal is not None and "NORMAL" in self._primitive.attributes:
                normals[number] = self._floats("morph NORMAL", target.normal, "VEC3")
        return positions, normals if normals.any() else None

    def _blend(self, joints: Floats, count: int) -> Floats:
        """Each vertex's weighted mean of its joints' matrices; the identity for one with no weight."""
        self._budget.spend_numbers(16 * count)
        matrices = np.zeros((count, 4, 4))
        indices, weights = self.influences(len(joints))
        for joint, weight in zip(indices.T, weights.T, strict=True):
            moved = weight > 0
            matrices[moved] += weight[moved, None, None] * joints[joint[moved]]
        matrices[matrices[:, 3, 3] == 0] = np.eye(4)
        return matrices / matrices[:, 3:, 3:]

    def _attribute(self, name: str, *types: str) -> Floats | None:
        index = self._primitive.attributes.get(name)
        return None if index is None else self._floats(name, index, *types)

    def _floats(self, name: str, index: int, *types: str) -> Floats:
        with located(name):
            mend = _MENDERS.get(name.partition("_")[0])
            array = self._accessors.array(index, *types) if mend else self._accessors.floats(index, *types)
            self._check(len(array))
            array = array[self._kept]
            self._budget.spend_numbers(array.size)
        return mend(array.astype(np.float32, copy=False)) if mend else array

    def _check(self, count: int) -> None:
        if count != self._count:
            raise ValueError(f"it has {count:,} elements for {self._count:,} vertices")
