"""A pass into tiles that someone else's code draws."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import wgpu

from pickframe_common.types import Array
from pickframe_renderer.resources.compute import Tally
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.spatial.viewpoint import Box, Viewpoint

from .pipelines import DEPTH_FORMAT, ID_FORMAT
from .tile_targets import TileTargets, cut_tiles, pack_shelves, set_tile, shifted_viewport


class HostPass:
    """Sets up each tile for a function to draw into, and reads all back at once."""

    def __init__(self, gpu: Gpu, targets: TileTargets, tally: Tally) -> None:
        self._gpu, self._targets, self._tally = gpu, targets, tally

    def run(
        self,
        viewpoint: Viewpoint,
        boxes: Sequence[Box],
        reversed_depth: bool,
        draw: Callable[[Any, int, tuple[int, int, int, int]], object],
    ) -> list[Array]:
        """The (h, w, 4) pixels of each box. `draw` gets the render pass, the box's number, and the viewport set."""
        corners, width, height = pack_shelves(boxes)
        with explaining_refusals(self._gpu):
            begun = self._targets.begin(self._targets.of(width, height, 1), far=1.0 - reversed_depth)
            for number, (box, corner) in enumerate(zip(boxes, corners, strict=True)):
                set_tile(begun.render, viewpoint, box, corner)
                draw(begun.render, number, shifted_viewport(viewpoint, box, corner))
            pixels = self._targets.read(begun, width, height)
        self._tally.pick_passes += 1
        self._tally.readbacks += 1
        return cut_tiles(pixels, boxes, corners)


@contextmanager
def explaining_refusals(gpu: Gpu) -> Iterator[None]:
    """Turn wgpu's validation error for a host's draws into a ValueError that lists what they must be like."""
    try:
        with gpu.working():
            yield
    except wgpu.GPUValidationError as error:
        raise ValueError(
            f"wgpu refused what draw_ids drew. Its pipelines must have one {ID_FORMAT} target, a {DEPTH_FORMAT} "
            f"depth buffer and one sample a pixel, and it must not end the pass. wgpu says: {error}"
        ) from error
