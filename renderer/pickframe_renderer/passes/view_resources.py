"""One view of a scene, as the GPU holds it."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import wgpu

from pickframe_renderer import limits, matrices
from pickframe_renderer.resources.buffers import MirroredBuffer
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.lights import Lamp, lamp_records
from pickframe_renderer.spatial.viewpoint import Viewpoint

from .records import LOOK_BYTES, POSE_BYTES, looks, poses
from .scene_resources import Assets

_HEADER_WORDS = 32  # of `View` in scene.wgsl, before its lamps


class Stage:
    """Each view has its own copy of the rows, because billboards turn to each view's camera."""

    viewpoint: Viewpoint
    headlit: bool

    def __init__(self, gpu: Gpu, assets: Assets) -> None:
        self.assets = assets
        self.rows = assets.rows
        self.indexed_rows = 0
        self._gpu = gpu
        self._shown: tuple[object, ...] = ()
        self._uniform = gpu.buffer(4 * _HEADER_WORDS + 64 * limits.LIGHTS, wgpu.BufferUsage.UNIFORM)
        self._poses, self._looks = MirroredBuffer(gpu), MirroredBuffer(gpu)
        self.group = self._bind()

    def show(self, viewpoint: Viewpoint, lamps: Sequence[Lamp] | None) -> None:
        """Bring the GPU's copy up to date. Without `lamps` the scene is lit from the camera."""
        self.assets.sync()
        rows = self.rows
        new_poses = self._poses.follow(rows.moved, rows.count, POSE_BYTES, partial(poses, rows))
        if self._looks.follow(rows.restyled, rows.count, LOOK_BYTES, partial(looks, rows)) or new_poses:
            self.group = self._bind()
        if self._shown == (viewpoint, lamps):
            return
        records = lamp_records(lamps or (), viewpoint.eye)
        high, low = matrices.split(np.array(viewpoint.eye))
        header = np.empty(_HEADER_WORDS, np.float32)
        header[:16] = viewpoint.clip_matrix().T.ravel()
        header[16:24] = *high, viewpoint.pixel_ratio, *low, viewpoint.perspective
        header[24:32] = (
            *viewpoint.axes[2],
            len(records),
            viewpoint.width,
            viewpoint.height,
            *viewpoint.depth_terms(),
        )
        self._gpu.write(self._uniform, 0, np.concatenate((header, records.ravel())))
        self._shown = viewpoint, lamps
        self.viewpoint, self.headlit = viewpoint, lamps is None

    def _bind(self) -> wgpu.GPUBindGroup:
        return self._gpu.pipelines.group(
            self._gpu.pipelines.view_layout, self._uniform, self._poses.buffer, self._looks.buffer
        )
