"""Reads the skins and morph targets that the GPU applies."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np

from pickframe.loaders.gltf import schema
from pickframe.loaders.gltf.accessors import Accessors
from pickframe.loaders.gltf.container import Container
from pickframe.loaders.gltf.hierarchy import Hierarchy
from pickframe.loaders.gltf.vertices import Vertices
from pickframe.loaders.limits import MAX_POSED
from pickframe.scene import DeformedMesh, Node, Skin
from pickframe.scene.nodes.deformed import assembled, give_skin
from pickframe_common.checks import read_only
from pickframe_common.types import Array
from pickframe_renderer import Geometry, Material, limits
from pickframe_renderer.drawables.rig import Deformation, require_room

_Arrays = tuple[Deformation, Array, Array]
"""A primitive's deformation, with the skin's indices and weights as the file has them."""


class Deformer:
    """Makes the deformed meshes of one file. Their joints are named last, once all the nodes exist."""

    def __init__(
        self, container: Container, accessors: Accessors, hierarchy: Hierarchy, report: Callable[[str], None]
    ) -> None:
        self.morphed: dict[int, list[Node]] = {}  # by the index of their node
        self._container, self._accessors, self._hierarchy, self._report = container, accessors, hierarchy, report
        self._arrays: dict[Hashable, _Arrays] = {}
        self._in_scene = frozenset(hierarchy.order)
        self._skinned: list[tuple[DeformedMesh, int, _Arrays]] = []
        self._posed = 0

    def maker(self, index: int, primitive: schema.Primitive, weights: tuple[float, ...]) -> Callable[..., Node] | None:
        """A factory of a node's primitive, from its geometry and material. None if it stays in its rest pose."""
        skin = self._container.document.nodes[index].skin if "JOINTS_0" in primitive.attributes else None
        if skin is None and not primitive.targets:
            return None
        try:
            with self._container.budget.for_motion():
                arrays = self._read(primitive, skin)
        except ValueError as error:
            self._report(f"node {index} stays in its rest pose: {error}")
            return None
        count = len(primitive.targets)

        def make(geometry: Geometry, material: Material, **fields: Any) -> Node:
            mesh = assembled(geometry, material, arrays[0], (*weights, *[0] * count)[:count], **fields)
            if count:
                self.morphed.setdefault(index, []).append(mesh)
            if skin is not None:
                self._skinned.append((mesh, skin, arrays))
            return mesh

        return make

    def give_skins(self, nodes: Mapping[int, Node]) -> None:
        skins: dict[int, tuple[tuple[Node, ...], Array]] = {}
        for mesh, index, (_, indices, weights) in self._skinned:
            if index not in skins:
                source = self._container.document.skins[index]
                binds = read_only(self._hierarchy.inverse_binds(source).astype(float))
                skins[index] = tuple(nodes[joint] for joint in source.joints), binds
            give_skin(mesh, Skin(skins[index][0], indices, weights, skins[index][1]))

    def _read(self, primitive: schema.Primitive, skin: int | None) -> _Arrays:
        joints = () if skin is None else self._container.document.skins[skin].joints
        limits.refuse_past(limits.JOINTS, len(joints), "joints in one skin")
        self._posed += len(joints) + len(primitive.targets)
        limits.refuse_past(MAX_POSED, self._posed, "joints and morph targets in all meshes")
        if not self._in_scene.issuperset(joints):
            raise ValueError(f"skin {skin} has a joint that is not in the scene")
        key = frozenset(primitive.attributes.items()), primitive.indices, primitive.targets, skin is None, len(joints)
        if key not in self._arrays:
            vertices = Vertices(primitive, self._accessors, self._container.budget)
            require_room(vertices.count, 0 if skin is None else 4 * vertices.skin_sets, len(primitive.targets))
            indices, weights = (np.zeros((0, 0)),) * 2 if skin is None else vertices.influences(len(joints))
            deformation = Deformation(indices, weights, *vertices.morph_offsets())
            self._arrays[key] = deformation, read_only(indices), read_only(weights)
        return self._arrays[key]
