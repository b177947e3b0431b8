"""How a mesh's vertices follow joints and morph targets, and the boxes that bound a pose without skinning it.

A skinned vertex is a weighted mean of where each of its joints would take it. It therefore lies in the box round
those joints' transformed rest boxes, both for the whole mesh and for each cluster of triangles.
"""

import weakref
from functools import cached_property
from typing import NamedTuple

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer import limits, matrices
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.mesh_pool import Allocation
from pickframe_renderer.spatial import aabb

from .items import CLUSTER
from .mesh import MeshDrawable

UNBOUND = -1
"""Stands in `Deformation.used` for the mesh's own frame, which holds the vertices that have no weight."""

_NONE: Array = np.zeros((0, 0))


def require_room(vertices: int, influences: int, targets: int) -> None:
    """Raise if a mesh with this many joints for each vertex, and morph targets, is past a limit."""
    limits.refuse_past(limits.INFLUENCES, influences, "joints for one vertex")
    limits.refuse_past(limits.MORPH_TARGETS, targets, "morph targets")
    size = 32 * (1 + vertices * (-(-influences // 4) + targets))
    limits.refuse_past(limits.BUFFER_BYTES, size, "bytes of skin weights and morph targets in one mesh")


class Deformation:
    """The checked arrays of a skin and of morph targets. They never change, and clones share them."""

    def __init__(
        self, indices: Array = _NONE, weights: Array = _NONE, offsets: Array = _NONE, normals: Array | None = None
    ) -> None:
        """`indices` and `weights` are (vertices, k), and the morph `offsets` and `normals` (targets, vertices, 3)."""
        self.vertices = len(weights) or offsets.shape[1]
        self.offsets, self.normals = offsets, normals
        self.weights, self.slots, self.used = _NONE, _NONE, np.zeros(0, np.intp)
        if weights.size:
            padding = (0, 0), (0, -weights.shape[1] % 4)
            joints, shares = np.pad(indices.astype(np.intp), padding), np.pad(weights.astype(float), padding)
            loose = ~shares.any(axis=1)
            joints[loose, 0], shares[loose, 0] = UNBOUND, 1
            self.weights = shares / shares.sum(axis=1, keepdims=True)
            # A part of a character is often moved by a few of its joints, so only those are posed.
            self.used = np.flatnonzero(np.bincount(joints[shares > 0] + 1)) - 1
            self.slots = self.used.searchsorted(joints) * (shares > 0)
        self._rigs: weakref.WeakKeyDictionary[MeshDrawable, weakref.ref[Rig]] = weakref.WeakKeyDictionary()

    def rig(self, mesh: MeshDrawable) -> "Rig":
        """The rig for the mesh as it now is."""
        rig = ref() if (ref := self._rigs.get(mesh)) else None
        if rig is None or rig.data is not mesh.data:
            rig = Rig(mesh, self)
            self._rigs[mesh] = weakref.ref(rig)
        return rig


class Pose(NamedTuple):
    """The state of one deformed mesh."""

    joints: Array
    """(joints, 3, 4) transforms from the bind pose to the present one, in the mesh's frame."""
    weights: Array
    """One for each morph target."""


class _ClusterBoxes(NamedTuple):
    """A rest box for each pair of a cluster and a joint that moves it, sorted by cluster."""

    cluster: Array
    slot: Array
    boxes: Array
    starts: Array  # each cluster's first pair
    offsets: Array  # (targets, clusters, 6): the boxes round the morph offsets


class Rig:
    """A deformation together with one state of a mesh."""

    def __init__(self, mesh: MeshDrawable, deformation: Deformation) -> None:
        self.mesh, self.data, self.deformation = mesh, mesh.data, deformation
        self.joints, self.targets = len(deformation.used), len(deformation.offsets)
        self.sets = deformation.weights.shape[1] // 4  # of four joints, for each vertex
        self.offset_boxes = np.array([aabb.enclosing(each) for each in deformation.offsets], float).reshape(-1, 6)
        self.joint_boxes = mesh.bounds[None]  # without a skin, one box that no joint moves
        if self.joints:
            vertex, column = deformation.weights.nonzero()
            _, self.joint_boxes = _boxes_by(deformation.slots[vertex, column], self.data.positions.take(vertex, 0))
        self._buffers: weakref.WeakKeyDictionary[Allocation, wgpu.GPUBuffer] = weakref.WeakKeyDictionary()

    def buffer(self, gpu: Gpu, allocation: Allocation) -> wgpu.GPUBuffer:
        """The `rig` buffer of deform.wgsl, for the mesh at this place in a pool."""
        if allocation not in self._buffers:
            source, vertices, sets = self.deformation, len(self.data.positions), self.sets
            words = np.zeros((1 + vertices * (sets + self.targets), 2, 4), np.float32)
            words[0, 0], words[0, 1, 0] = (vertices, sets, self.joints, self.targets), allocation.first_vertex
            skin, morphs = np.split(words[1:], [vertices * sets])
            skin[:, 0], skin[:, 1] = source.slots.reshape(-1, 4), source.weights.reshape(-1, 4)
            morphs[:, 0, :3] = source.offsets.reshape(-1, 3)
            if source.normals is not None:
                morphs[:, 1, :3] = source.normals.reshape(-1, 3)
            self._buffers[allocation] = gpu.buffer_with(words)
        return self._buffers[allocation]

    def deform(self, pose: Pose, vertices: Array, normals: bool = False) -> Array:
        """The positions of these vertices in a pose, or else their `normals`, of any length."""
        source = self.deformation
        if normals:
            assert self.data.normals is not None
            values, offsets = matrices.unit(self.data.normals.take(vertices, 0).astype(float)), source.normals
        else:
            values, offsets = self.data.positions.take(vertices, 0), source.offsets
        if offsets is not None and self.targets:
            for target in pose.weights.nonzero()[0].tolist():
                values = values + pose.weights[target] * offsets[target].take(vertices, 0)
        if not self.joints:
            return values
        each = pose.joints.reshape(-1, 12).take(source.slots.take(vertices, 0), 0)
        blend = (source.weights.take(vertices, 0)[:, None] @ each).reshape(-1, 3, 4)
        if normals:
            return matrices.unit(matrices.apply(matrices.cofactors(blend[:, :, :3]), values))
        moved: Array = matrices.apply(blend[:, :, :3], values) + blend[:, :, 3]
        return moved

    def cluster_boxes(self, pose: Pose) -> Array:
        """An AABB round each cluster in a pose, with shape (clusters, 6)."""
        cluster, slot, boxes, starts, offsets = self._clusters
        if self.targets:
            boxes = boxes + morph_reach(pose.weights, offsets).take(cluster, 0)
        return skinned_boxes(pose.joints.take(slot, 0), boxes, starts) if self.joints else boxes

    @cached_property
    def _clusters(self) -> _ClusterBoxes:
        source, corners = self.deformation, self.data.indices.take(self.mesh.cluster_order(), 0).ravel()
        firsts, joints = np.arange(0, len(corners), 3 * CLUSTER), max(self.joints, 1)
        corner: Array = np.arange(len(corners))
        slot = corner * 0
        if self.joints:
            corner, column = source.weights.take(corners, 0).nonzero()
            slot = source.slots[corners.take(corner), column]
        pairs, boxes = _boxes_by(corner // (3 * CLUSTER) * joints + slot, self.data.positions[corners.take(corner)])
        offsets = np.array([_reduced(each.take(corners, 0), firsts) for each in source.offsets])
        cluster = pairs // joints
        return _ClusterBoxes(cluster, pairs % joints, boxes, cluster.searchsorted(np.arange(len(firsts))), offsets)


def morph_reach(weights: Array, offset_boxes: Array) -> Array:
    """What morphing adds to a box's six sides, given the (targets, ..., 6) boxes round the targets' offsets."""
    flat = offset_boxes.reshape(len(weights), -1)
    forward, backward = (np.array((np.maximum(weights, 0), np.minimum(weights, 0))) @ flat).reshape(2, -1, 6)
    reach: Array = forward + backward[:, [3, 4, 5, 0, 1, 2]]
    return reach


def skinned_boxes(joints: Array, boxes: Array, starts: Array) -> Array:
    """Move each box by its own joint's transform, and give the AABB round each run that begins at one of `starts`."""
    return _reduced(aabb.transformed(joints[:, :, :3], joints[:, :, 3], boxes), starts)


def _reduced(boxes: Array, starts: Array) -> Array:
    """The AABB round each run of (n, 3) points or (n, 6) boxes."""
    return np.concatenate((np.minimum.reduceat(boxes[:, :3], starts), np.maximum.reduceat(boxes[:, -3:], starts)), 1)


def _boxes_by(keys: Array, points: Array) -> tuple[Array, Array]:
    """The distinct keys in order, and the AABB round the points of each."""
    order = keys.argsort(kind="stable")
    ordered = keys.take(order)
    starts = np.flatnonzero(np.diff(ordered, prepend=-1))
    return ordered.take(starts), _reduced(points.take(order, 0), starts)
