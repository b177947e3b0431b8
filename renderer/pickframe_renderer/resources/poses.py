"""The joint matrices and morph weights of all a scene's deformed meshes, and the float texture that follows them."""

import numpy as np
import wgpu

from pickframe_renderer import limits

from .device import Gpu

WIDTH = 2048
"""Texels in a line, as `POSE_WIDTH` in common.wgsl."""


class Poses:
    """The texels that deform.wgsl reads. Whoever writes them raises `version`."""

    def __init__(self) -> None:
        self.version = 0
        self.resize(0)

    def resize(self, count: int) -> None:
        """Start afresh with at least this many texels, in whole lines."""
        self.texels = np.zeros((-(-count // WIDTH) * WIDTH, 4), np.float32)


class PoseTexture:
    """One view's copy of the poses, which it brings up to date in a single upload."""

    def __init__(self, gpu: Gpu) -> None:
        self._device = gpu.device
        self._version = 0
        self._create(1, 1)

    def sync(self, poses: Poses) -> bool:
        """Says whether `view` is a new one."""
        if self._version == poses.version or not len(poses.texels):
            return False
        self._version, lines = poses.version, len(poses.texels) // WIDTH
        limits.refuse_past(WIDTH * limits.TEXTURE_SIDE, len(poses.texels), "texels of joints and morph weights")
        replaced = len(poses.texels) > self._texture.width * self._texture.height
        if replaced:
            self._create(WIDTH, lines)
        layout = {"bytes_per_row": 16 * WIDTH}
        self._device.queue.write_texture({"texture": self._texture}, poses.texels.data, layout, (WIDTH, lines, 1))
        return bool(replaced)

    def _create(self, width: int, height: int) -> None:
        usage = wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_DST
        self._texture = self._device.create_texture(size=(width, height, 1), format="rgba32float", usage=usage)
        self.view = self._texture.create_view()
