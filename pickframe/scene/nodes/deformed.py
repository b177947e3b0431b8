"""Meshes that joints bend and morph targets reshape."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pickframe.scene.core.ancestry import descent_test, lineage
from pickframe.scene.core.frames import inverse, world_matrix
from pickframe.scene.core.tree import editing, flushed_tree, reading
from pickframe.scene.core.tree_node import drawable_of
from pickframe.scene.systems.skinning import Skinning
from pickframe_common import checks
from pickframe_common.fields import instance_of
from pickframe_common.types import Array
from pickframe_renderer import Geometry, Material, limits, matrices
from pickframe_renderer.drawables.deformed import DeformedDrawable
from pickframe_renderer.drawables.drawable import Surface
from pickframe_renderer.drawables.geometry import mesh_of
from pickframe_renderer.drawables.mesh import MeshDrawable
from pickframe_renderer.drawables.rig import Deformation, require_room

from .mesh import Mesh
from .node import Node
from .pin import Pin
from .scene import Scene


class Skin(NamedTuple):
    """Which joints move each vertex of a `DeformedMesh`, which checks it and keeps a copy.

    `joints` are nodes. `indices` and `weights` are (vertices, k): places in `joints`, and their shares, which are
    scaled to add up to 1. `inverse_binds` is (joints, 4, 4), from the geometry's frame to each joint's. By default
    the geometry is bound as it lies in the world, to the joints as they stand when the mesh is made.
    """

    joints: Sequence[Node]
    indices: Any
    weights: Any
    inverse_binds: Any = None


class DeformedMesh(Mesh):
    """A mesh that the GPU morphs and then skins, in the picture and in every pick. `geometry` is its bind pose.

    `morph_targets` is (targets, vertices, 3): the offsets that each target adds to the positions at a weight of 1.
    `morph_normals` does the same for the normals. A skin goes where its joints are, wherever its own node is,
    so a `Manipulator` or a `Gizmo` moves `carrier_of(mesh)` instead.
    """

    _drawable: DeformedDrawable
    _joints: tuple[Node, ...] = ()
    _with_joints: Callable[[Sequence[Node]], Skin] | None = None  # holds the skin's arrays, so that clones share them
    _member_of = (Skinning,)

    def __init__(
        self,
        geometry: Geometry,
        material: Material | None = None,
        skin: Skin | None = None,
        morph_targets: ArrayLike | None = None,
        morph_normals: ArrayLike | None = None,
        morph_weights: Iterable[float] | None = None,
        **fields: Any,
    ) -> None:
        vertices = len(_deformable(geometry).data.positions)
        influences = 0 if skin is None else checks.length(instance_of(Skin)("skin", skin).weights, 1)
        require_room(vertices, influences, checks.length(morph_targets))
        offsets = _offsets("morph_targets", morph_targets, checks.length(morph_targets), vertices)
        normals = None if morph_normals is None else _offsets("morph_normals", morph_normals, len(offsets), vertices)
        if skin is None:
            deformation = Deformation(offsets=offsets, normals=normals)
        else:
            skin = _checked(skin, vertices)
            deformation = Deformation(skin.indices, skin.weights, offsets, normals)
        self._assemble(geometry, material, skin, deformation, morph_weights, fields)

    @property
    def skin(self) -> Skin | None:
        return self._with_joints(self._joints) if self._with_joints else None

    @property
    def geometry(self) -> Geometry:
        return self._geometry

    @geometry.setter
    def geometry(self, geometry: Geometry) -> None:
        mesh, deformation = _deformable(geometry), self._drawable.deformation
        if (count := len(mesh.data.positions)) != deformation.vertices:
            raise ValueError(
                f"geometry has {count:,} vertices, but the mesh deforms {deformation.vertices:,}: "
                "make a new DeformedMesh, with a skin and targets to fit"
            )
        with editing(self):
            self._drawable, self._geometry = DeformedDrawable(mesh, deformation), geometry
            self._changed()

    def posed_geometry(self) -> Geometry:
        """A new geometry with the present pose, in this node's frame. It is worked out on the CPU."""
        with reading(self):
            flushed_tree(self)
            rig, pose, source = self._drawable.rig, self._drawable.pose, self._geometry
            vertices = np.arange(len(source.positions))
            normals = None if source.normals is None else matrices.unit(rig.deform(pose, vertices, normals=True))
            return Geometry(rig.deform(pose, vertices), source.indices, normals, source.uvs, source.colors, source.uvs2)

    def _assemble(
        self,
        geometry: Geometry,
        material: Material | None,
        skin: Skin | None,
        deformation: Deformation,
        weights: Iterable[float] | None,
        fields: dict[str, Any],
    ) -> None:
        super().__init__(geometry, material, **fields)
        self._morph_weights = (0.0,) * len(deformation.offsets)
        if weights is not None:
            self.morph_weights = weights
        self._drawable = DeformedDrawable(mesh_of("geometry", geometry), deformation)  # this fixes the vertex count
        if skin is not None:
            give_skin(self, skin)

    def _joint_at(self, surface: Surface) -> Node | None:
        place = self._drawable.joint_at(surface)
        return None if place is None else self._joints[place]

    def _unshare(self) -> None:
        super()._unshare()
        self._drawable = DeformedDrawable(self._drawable.mesh, self._drawable.deformation)


def carrier_of(node: Node) -> Node:
    """The node to move so that this one is seen to move, which is usually itself.

    For a skinned mesh, or a group of only those, it is the nearest node that holds the joints too. If that is the
    scene, or draws more than this skeleton's skins and what hangs from joints or pins, this raises a `ValueError`.
    """
    skins = [node] if drawable_of(instance_of(Node)("node", node)) else filter(drawable_of, node.walk())
    above, joints = lineage(node), set[Node]()
    for skin in skins:
        own = list(filter(descent_test(above[-1:]), _joints_of(skin)))  # those of another tree place nothing
        if not own or any(map(descent_test([node]), own)):
            return node
        joints.update(own)
    if not (lines := [lineage(joint) for joint in joints]):
        return node
    shared = set(above).intersection(*lines)
    carrier = next(each for each in above if each in shared)
    pins = [each for each in carrier.walk() if isinstance(each, Pin)]
    belongs = descent_test({node, *joints} | (set(pins).union(*lines) - shared))
    parts = filter(drawable_of, carrier.walk())
    if isinstance(carrier, Scene) or not all(any(map(belongs, (part, *_joints_of(part)))) for part in parts):
        raise ValueError(
            f"{node!r} goes where its joints are, and {carrier!r}, which holds both, holds other things too: "
            "add the mesh and its topmost joints to a node of their own, and move that"
        )
    return carrier


def assembled(
    geometry: Geometry, material: Material, deformation: Deformation, weights: Sequence[float], **fields: Any
) -> DeformedMesh:
    """A mesh from parts that a loader has checked, and that many meshes may share. `give_skin` completes it."""
    mesh = object.__new__(DeformedMesh)
    mesh._assemble(geometry, material, None, deformation, weights, fields)
    return mesh


def give_skin(mesh: DeformedMesh, skin: Skin) -> None:
    """Name the joints of an `assembled` mesh, once their nodes exist and before it is in a tree."""
    arrays = skin[1:]
    vars(mesh).update(_joints=skin.joints, _with_joints=lambda joints: Skin(joints, *arrays))


def _joints_of(node: Node) -> Sequence[Node]:
    return node.skin.joints if isinstance(node, DeformedMesh) and node.skin else ()


def _deformable(geometry: Geometry) -> MeshDrawable:
    if (mesh := mesh_of("geometry", geometry)).is_on_gpu_only:
        raise ValueError("geometry cannot be skinned or morphed, because its positions are in a GpuArray")
    return mesh


def _offsets(field: str, value: ArrayLike | None, targets: int, vertices: int) -> Array:
    array = checks.floats(field, () if value is None else value)
    if array.shape != (targets, vertices, 3) and (targets or array.shape != (0,)):
        raise ValueError(f"{field} must have shape ({targets}, {vertices}, 3), not {array.shape}")
    return array.reshape(targets, vertices, 3).astype(np.float32)


def _checked(skin: Skin, vertices: int) -> Skin:
    limits.refuse_past(limits.JOINTS, checks.length(skin.joints), "joints in one skin")
    joints = tuple(instance_of(Node)("each of the skin's joints", joint) for joint in skin.joints)
    weights = checks.floats("the skin's weights", skin.weights)
    indices = checks.indices("the skin's indices", skin.indices, len(joints)).copy()
    if weights.ndim != 2 or len(weights) != vertices or indices.shape != weights.shape:
        raise ValueError(
            f"the skin's indices and weights must both have shape ({vertices}, k), "
            f"not {indices.shape} and {weights.shape}"
        )
    if (weights < 0).any():
        raise ValueError(f"the skin's weights must not be negative, but one is {weights.min():g}")
    if skin.inverse_binds is None:
        binds = np.array([inverse(world_matrix(joint), lineage(joint)) for joint in joints]).reshape(-1, 4, 4)
    elif (binds := checks.floats("the skin's inverse_binds", skin.inverse_binds)).shape != (len(joints), 4, 4):
        raise ValueError(f"the skin's inverse_binds must have shape ({len(joints)}, 4, 4), not {binds.shape}")
    return Skin(joints, *map(checks.read_only, (indices, weights, binds)))
