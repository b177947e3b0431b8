"""The joint matrices and morph weights of all a scene's deformed meshes, as the texels of a float texture."""

import numpy as np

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
