"""The joint matrices and morph weights of all a scene's deformed meshes, and the float texture that follows them."""

import numpy as np

from .buffers import FloatTexture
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


class PoseTexture(FloatTexture):
    """One view's copy of the poses, which it brings up to date in a single upload."""

    def __init__(self, gpu: Gpu) -> None:
        super().__init__(gpu, WIDTH, "texels of joints and morph weights")
        self._version = 0

    def sync(self, poses: Poses) -> bool:
        """Upload the poses if they have changed, and return whether `view` was replaced."""
        if self._version == poses.version or not len(poses.texels):
            return False
        self._version = poses.version
        return self.fill(poses.texels)
