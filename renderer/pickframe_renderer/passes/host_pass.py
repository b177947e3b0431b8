"""A pass into tiles that a host's code draws, and a record of its draw calls, so that parts can be drawn again."""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy as np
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


class CannotPeelError(NotImplementedError):
    """A host draws in a way that hides what lies behind."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"cannot see behind what draw_ids draws, because {cause}. pick_all and through=True always need to; "
            "other picks do not, if draw_ids skips each node that tile.admits refuses"
        )


Call: TypeAlias = tuple[str, tuple[Any, ...], dict[str, Any]]
"""A method of a render pass, with its arguments."""


@dataclass(frozen=True, slots=True)
class _Draw:
    """A draw call, with the calls that set the state that it needs."""

    state: dict[object, Call]
    method: str
    arguments: tuple[Any, ...]  # those that are not ranges


class Part(NamedTuple):
    """A range of one draw's instances, and of its vertices or indices. Parts sort into the order of drawing."""

    draw: int
    instance: int = 0
    start: int = 0
    instances: int = 0  # 0 for an indirect draw or a bundle, which cannot be divided
    length: int = 0


class HostDraws:
    """Stands in for a render pass, and keeps what is drawn in it. `parts` has one for each whole draw."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self._draws: list[_Draw] = []
        self._state: dict[object, Call] = {}

    def __getattr__(self, name: str) -> NoReturn:
        raise CannotPeelError(f"it uses render_pass.{name}")

    def set_pipeline(self, pipeline: Any) -> None:
        self._set("set_pipeline", None, pipeline)

    def set_bind_group(self, index: int, *args: Any, **kwargs: Any) -> None:
        self._set("set_bind_group", index, index, *args, **kwargs)

    def set_vertex_buffer(self, slot: int, *args: Any, **kwargs: Any) -> None:
        self._set("set_vertex_buffer", slot, slot, *args, **kwargs)

    def set_index_buffer(self, *args: Any, **kwargs: Any) -> None:
        self._set("set_index_buffer", None, *args, **kwargs)

    def draw(self, vertex_count: int, instance_count: int = 1, first_vertex: int = 0, first_instance: int = 0) -> None:
        if vertex_count and instance_count:
            self._add("draw", (), first_instance, first_vertex, instance_count, vertex_count)

    def draw_indexed(
        self,
        index_count: int,
        instance_count: int = 1,
        first_index: int = 0,
        base_vertex: int = 0,
        first_instance: int = 0,
    ) -> None:
        if index_count and instance_count:
            self._add("draw_indexed", (base_vertex,), first_instance, first_index, instance_count, index_count)

    def draw_indirect(self, indirect_buffer: Any, indirect_offset: int) -> None:
        self._add("draw_indirect", (indirect_buffer, indirect_offset))

    def draw_indexed_indirect(self, indirect_buffer: Any, indirect_offset: int) -> None:
        self._add("draw_indexed_indirect", (indirect_buffer, indirect_offset))

    def execute_bundles(self, bundles: Any) -> None:
        self._state = {}  # as in a real pass
        for bundle in bundles:
            self._add("execute_bundles", ([bundle],))

    def _ignore(self, *args: Any, **kwargs: Any) -> None:
        """These have no effect on a target of integers without a stencil."""

    push_debug_group = pop_debug_group = insert_debug_marker = set_blend_constant = set_stencil_reference = _ignore

    def method_of(self, part: Part) -> str:
        return self._draws[part.draw].method

    def pipeline_of(self, part: Part) -> Any:
        return self._draws[part.draw].state["set_pipeline", None][1][0]

    def replay(self, render: Any, part: Part, bound: dict[object, Call]) -> None:
        """Draw a part in a real pass. `bound` is the state that the pass has, and is kept up to date."""
        draw = self._draws[part.draw]
        for key, call in draw.state.items():
            if bound.get(key) is not call:
                bound[key] = method, args, kwargs = call
                getattr(render, method)(*args, **kwargs)
        if part.instances:
            getattr(render, draw.method)(part.length, part.instances, part.start, *draw.arguments, part.instance)
        else:
            getattr(render, draw.method)(*draw.arguments)
            bound.clear()  # a bundle resets the state

    def _set(self, method: str, place: int | None, /, *args: Any, **kwargs: Any) -> None:
        call = method, tuple(map(_kept, args)), {name: _kept(value) for name, value in kwargs.items()}
        self._state = self._state | {(method, place): call}

    def _add(self, method: str, arguments: tuple[Any, ...], *ranges: int) -> None:
        self.parts.append(Part(len(self._draws), *map(int, ranges)))
        self._draws.append(_Draw(self._state, method, arguments))


def _kept(value: Any) -> Any:
    """Copy a mutable argument, since a host may reuse one list of dynamic offsets for its next draw."""
    return copy.copy(value) if isinstance(value, list | np.ndarray) else value
