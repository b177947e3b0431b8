"""The texture of row_data.wgsl: what only a few rows of a view need."""

import numpy as np

from pickframe_common.types import Array, Vec3
from pickframe_renderer.resources.buffers import FloatTexture
from pickframe_renderer.resources.device import Gpu

from .scene_resources import SceneResources

_WIDTH = 1024  # texels


class RowData(FloatTexture):
    """Holds a zero texel, each set of clipping planes, and for users' shaders a texel for each drawable."""

    def __init__(self, gpu: Gpu, scene: SceneResources) -> None:
        super().__init__(gpu, _WIDTH, "clipping planes in one scene")
        self._scene, self._table = scene, scene.table
        self._starts: dict[int, int] = {}  # by key of `RowTable.clip_planes`
        self._first_origin = 1
        self._planes: object = None
        self._state: object = None

    def sync(self, eye: Vec3) -> bool:
        """Bring it up to date. Says whether things have changed places, or `view` is a new one."""
        table, scene = self._table, self._scene
        state = eye if table.clip_planes else None, table.displaces and (table.drawables.journal.serial, scene.version)
        if table.clip_planes is self._planes and state == self._state:
            return False
        self._planes, self._state, before = table.clip_planes, state, (self._starts, self._first_origin)
        parts, self._starts, self._first_origin = [np.zeros((1, 4))], {}, 1
        for key, planes in table.clip_planes.items():
            parts += np.array([(len(planes), 0, 0, 0)]), np.column_stack((planes[:, :3], planes @ (*eye, 1)))
            self._starts[key] = self._first_origin
            self._first_origin += 1 + len(planes)
        if table.displaces:
            origins = table.drawables.metadata["vertex_origin"]
            parts.append(np.column_stack((origins, scene.first_vertex[: len(origins)])))
        return self.fill(np.concatenate(parts)) or before != (self._starts, self._first_origin)

    def places(self, span: slice) -> tuple[Array | int, Array]:
        """Where these rows' planes are, and their drawables' origins."""
        origins = self._table.drawable[span] + self._first_origin
        if not self._starts:
            return 0, origins
        keys, inverse = np.unique(self._table.clipper[span], return_inverse=True)
        return np.array([self._starts.get(key, 0) for key in keys.tolist()]).take(inverse), origins
