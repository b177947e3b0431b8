"""Working out the joint matrices and bounds of all a tree's deformed meshes together."""

from typing import Any, cast

import numpy as np

from pickframe.scene.core.system import Changes, System
from pickframe.scene.core.tree import Tree
from pickframe.scene.core.tree_node import TreeNode, drawable_of
from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.drawables.deformed import DeformedDrawable
from pickframe_renderer.drawables.rig import Pose, Rig, morph_reach, skinned_boxes
from pickframe_renderer.spatial import aabb


class Skinning(System[Any]):
    """Its members have a `DeformedDrawable`, a `skin` and `morph_weights`. It keeps the table's `poses`.

    Its arrays have one entry for each joint of each mesh. A mesh without a skin has one entry that never moves.
    """

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._involved: set[TreeNode] = set()  # the meshes and their joints
        self._is_stale = True
        self._serial = -1
        tree.observers.add(self._on_nodes)

    def adopt(self, row: int, node: Any) -> None:
        super().adopt(row, node)
        self._is_stale = True

    def finish(self, changes: Changes) -> None:
        """Pose each mesh whose own row, or a joint's, has moved."""
        moved = changes.moved
        table = self.tree.table
        if self._serial != table.drawables.journal.serial and not self._is_stale:  # a geometry may have been edited
            self._is_stale = any(
                drawable_of(mesh) is not drawable or drawable.rig is not rig
                for mesh, drawable, rig in zip(self._meshes, self._drawables, self._rigs, strict=True)
            )
        self._serial = table.drawables.journal.serial
        if self._is_stale:
            self._lay_out()
            moved = self._rows
        if not self.members:
            return
        has_moved = np.zeros(table.count, bool)
        has_moved[moved] = True
        due = has_moved.take(self._rows) | np.logical_or.reduceat(has_moved.take(self._joint_rows), self._starts)
        if due.any():
            with np.errstate(all="ignore"):  # a mesh that is scaled to zero has no frame, and is not drawn
                self._pose(due)

    def _on_nodes(self, nodes: list[TreeNode]) -> None:
        self._is_stale |= not self._involved.isdisjoint(nodes)

    def _lay_out(self) -> None:
        table = self.tree.table
        self._meshes = meshes = list(self.members.values())
        self._involved, self._is_stale = set(meshes), False
        self._drawables = cast("list[DeformedDrawable]", list(map(drawable_of, meshes)))
        self._rigs = rigs = [drawable.rig for drawable in self._drawables]
        self._rows = np.array(list(self.members), np.intp)
        if not meshes:
            table.poses.resize(0)
            return
        counts = np.array([len(rig.joint_boxes) for rig in rigs])
        self._starts, self._mesh = counts.cumsum() - counts, np.arange(len(meshes)).repeat(counts)
        self._boxes = np.concatenate([rig.joint_boxes for rig in rigs])
        self._origins = np.array([rig.mesh.origin for rig in rigs]).take(self._mesh, 0)
        self._has_targets = np.array([rig.targets > 0 for rig in rigs])
        self._joints = np.tile(np.eye(3, 4), (len(self._mesh), 1, 1))
        self._inverse_binds, self._joint_rows = self._joints.copy(), self._rows.take(self._mesh)
        self._bounds = np.zeros((len(meshes), 6))
        for number, (mesh, drawable, start) in enumerate(zip(meshes, self._drawables, self._starts, strict=True)):
            drawable.pose = Pose(self._joints[start : start + drawable.rig.joints], np.zeros(drawable.rig.targets))
            drawable.bounds = self._bounds[number]
            self._bind(mesh, drawable.rig, start)

        # Texel 0 onwards takes the entries of meshes without a skin, which no shader reads.
        sizes = np.array([3 * rig.joints + rig.targets for rig in rigs])
        first = 3 + sizes.cumsum() - sizes
        self._weight_texels = first + [3 * rig.joints for rig in rigs]
        places = (first - 3 * self._starts).take(self._mesh) + 3 * np.arange(len(self._mesh))
        self._texels = (places * (self._weight_texels > first).take(self._mesh))[:, None] + np.arange(3)
        table.poses.resize(3 + int(sizes.sum()))
        table.first_pose_texel[self._rows] = first
        table.restyled.record(self._rows)

    def _bind(self, mesh: Any, rig: Rig, start: int) -> None:
        """Fill in the entries of the mesh's joints. One that is not in this tree stays as it was bound."""
        if (skin := mesh.skin) is None:
            return
        used = rig.deformation.used
        joints = {slot: skin.joints[joint] for slot, joint in enumerate(used.tolist()) if joint >= 0}
        self._involved.update(joints.values())
        slots = np.array([slot for slot, joint in joints.items() if self.tree.contains(joint)], np.intp)
        self._joint_rows[start + slots] = [self.tree.row_of(joints[slot]) for slot in slots.tolist()]
        self._inverse_binds[start + slots] = skin.inverse_binds[used.take(slots), :3]

    def _pose(self, due: Array) -> None:
        table, chosen, entries = self.tree.table, np.flatnonzero(due), np.flatnonzero(due.take(self._mesh))
        rows = self._rows.take(chosen)
        mesh = (due.cumsum() - 1).take(self._mesh.take(entries))  # each entry's place among the chosen
        frames, joint_rows = table.world.take(rows, 0), self._joint_rows.take(entries)
        cofactors = matrices.cofactors(frames[:, :, :3])
        inverses = cofactors.transpose(0, 2, 1) / matrices.dot(frames[:, 0, :3], cofactors[:, 0])[:, None, None]
        worlds = table.world.take(joint_rows, 0)
        worlds[:, :, 3] -= frames[:, :, 3].take(mesh, 0)
        relative = inverses.take(mesh, 0) @ worlds
        relative[(joint_rows == rows.take(mesh)) | ~np.isfinite(inverses).all(axis=(1, 2)).take(mesh)] = np.eye(3, 4)
        self._joints[entries] = joints = matrices.compose(relative, self._inverse_binds.take(entries, 0))

        boxes, texels = self._boxes.take(entries, 0), table.poses.texels
        if len(morphed := np.flatnonzero(self._has_targets.take(chosen))):
            reach = np.zeros((len(chosen), 6))
            for place, number in zip(morphed.tolist(), chosen.take(morphed).tolist(), strict=True):
                weights, first = self._drawables[number].pose.weights, self._weight_texels[number]
                weights[:] = texels[first : first + len(weights), 0] = self._meshes[number].morph_weights
                reach[place] = morph_reach(weights, self._rigs[number].offset_boxes)
            boxes += reach.take(mesh, 0)
        bounds = skinned_boxes(joints, boxes, mesh.searchsorted(np.arange(len(chosen))))
        self._bounds[chosen] = table.drawables.metadata["bounds"][table.drawable.take(rows)] = bounds
        table.mark_reposed(rows)

        if (origins := self._origins.take(entries, 0)).any():  # the GPU's positions are relative to these
            joints[:, :, 3] += matrices.apply(joints[:, :, :3], origins)
        joints[:, :, 3] -= self._posed_origins(chosen, bounds).take(mesh, 0)
        texels[self._texels.take(entries, 0)] = joints
        table.poses.version += 1

    def _posed_origins(self, chosen: Array, bounds: Array) -> Array:
        """What these meshes' skinned vertices are relative to. One follows its pose before float32 would blur that."""
        table, rows = self.tree.table, self._rows.take(chosen)
        metadata, slots = table.drawables.metadata, table.drawable.take(rows)
        for place in np.flatnonzero(aabb.are_far(bounds, metadata["origin"][slots])).tolist():
            if (drawable := self._drawables[chosen[place]]).rig.joints:
                slot, drawable.origin = slots[place], bounds[place].reshape(2, 3).mean(axis=0)
                metadata["origin"][slot] = metadata["vertex_origin"][slot] = drawable.origin
                table.drawables.journal.record(slots[[place]])
                table.moved.record(rows[[place]])
        origins: Array = metadata["origin"][slots]
        return origins
