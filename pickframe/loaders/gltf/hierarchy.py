"""Validates the node hierarchy, and works out the nodes' order, their transforms and their skins' joint matrices."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from pickframe.loaders.errors import located
from pickframe.loaders.gltf import schema
from pickframe.loaders.gltf.accessors import Accessors, Floats
from pickframe.loaders.gltf.container import Container
from pickframe.loaders.gltf.schema import item
from pickframe.loaders.limits import MAX_NODES
from pickframe.scene import Node
from pickframe.scene.core.decompose import decompose
from pickframe.scene.core.frames import local_matrices
from pickframe_renderer.limits import refuse_past


class Hierarchy:
    """The validated node trees. `roots` are the default scene's, and `order` adds their descendants, parents first."""

    def __init__(self, container: Container, accessors: Accessors) -> None:
        self._container, self._accessors = container, accessors
        document = container.document
        self._nodes = document.nodes
        refuse_past(MAX_NODES, len(self._nodes), "nodes")
        self._parents = _parents(self._nodes)
        tops = [index for index in range(len(self._nodes)) if index not in self._parents]
        self._everything = self._descend(tops)
        if len(self._everything) < len(self._nodes):
            stray = min(set(self._parents).difference(self._everything))
            raise ValueError(f"the nodes form a cycle at or above node {stray}")

        listed = item(document.scenes, document.scene, "scene").nodes if document.scenes else tops
        self.roots = list(dict.fromkeys(listed))
        for root in self.roots:
            item(self._nodes, root, "node")
            if root in self._parents:
                raise ValueError(f"node {root} is a root of the scene and a child of node {self._parents[root]}")
        self.order = self._descend(self.roots)
        self._skins: dict[int, Floats] = {}

    def joints(self, node: int) -> Floats | None:
        """Return a skinned node's joint matrices in the rest pose, or None for a node without a skin.

        glTF places a skin by its joints alone, so the matrices also undo the node's own transform.
        """
        if (skin := self._nodes[node].skin) is None:
            return None
        if skin not in self._skins:
            source = item(self._container.document.skins, skin, "skin")
            self._container.budget.spend_numbers(16 * len(source.joints))
            with located(f"skin {skin}"):
                self._skins[skin] = self._read_skin(source)
        self._container.budget.spend_numbers(self._skins[skin].size)
        world = self._world[node]
        # A node scaled to zero is not drawn, wherever its vertices are.
        return np.linalg.inv(world) @ self._skins[skin] if np.linalg.det(world) else self._skins[skin]

    def _read_skin(self, skin: schema.Skin) -> Floats:
        for joint in skin.joints:
            item(self._nodes, joint, "node")
        return self._world[list(skin.joints)] @ self.inverse_binds(skin)

    def inverse_binds(self, skin: schema.Skin) -> Floats:
        """The skin's (joints, 4, 4) inverse bind matrices."""
        count = len(skin.joints)
        if skin.inverse_bind_matrices is None:
            return np.tile(np.eye(4), (count, 1, 1))
        inverses = self._accessors.floats(skin.inverse_bind_matrices, "MAT4")
        if len(inverses) < count:
            raise ValueError(f"it has {len(inverses)} inverse bind matrices for {count} joints")
        return inverses[:count].reshape(-1, 4, 4).transpose(0, 2, 1)

    @cached_property
    def _world(self) -> Floats:
        frames = []
        for index, source in enumerate(self._nodes):
            with located(f"node {index}"):
                frames.append(Node(**transform(source)))
        world: Floats = np.tile(np.eye(4), (len(frames), 1, 1))
        world[:, :3] = local_matrices(frames)
        for index in self._everything:
            if index in self._parents:
                world[index] = world[self._parents[index]] @ world[index]
        return world

    def _descend(self, roots: Iterable[int]) -> list[int]:
        order = list(roots)
        for index in order:  # The list grows during the loop, which ends because no node has two parents.
            order.extend(self._nodes[index].children)
        return order


def transform(node: schema.Node) -> dict[str, Any]:
    """A glTF node's transform as `Node` keywords."""
    fields = {"translation": node.translation, "rotation": node.rotation, "scale": node.scale}
    given = {name: value for name, value in fields.items() if value is not None}
    if node.matrix is None:
        return given
    matrix = np.array(node.matrix).reshape(4, 4).T
    # Some exporters write an identity matrix beside the fields they mean.
    return given if (matrix == np.eye(4)).all() else decompose(matrix)


def _parents(nodes: tuple[schema.Node, ...]) -> dict[int, int]:
    parents: dict[int, int] = {}
    for parent, node in enumerate(nodes):
        for child in node.children:
            item(nodes, child, "node")
            # Copying a shared child would let 40 nodes expand to 2^40.
            if child in parents:
                raise ValueError(f"node {child} is a child twice, of nodes {parents[child]} and {parent}")
            parents[child] = parent
    return parents
