"""Reads the instance transforms of EXT_mesh_gpu_instancing."""

from typing import NamedTuple

import numpy as np

from pickframe.loaders.errors import located
from pickframe.loaders.gltf import schema
from pickframe.loaders.gltf.accessors import Accessors, Floats
from pickframe_renderer import quaternions
from pickframe_renderer.limits import INSTANCES, refuse_past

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
