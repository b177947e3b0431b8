"""The only module that uses pygfx's private names, or knows the layout of its pick texture."""

import inspect
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from operator import attrgetter
from typing import Any

import numpy as np
import pygfx as gfx
import wgpu
from pygfx.objects._base import id_provider

from pickframe_common.types import Array

_ID_BITS = 20
_INDEX_BITS = 26
_VOXEL_SHIFTS, _LAST_VOXEL = np.array((20, 34, 48), np.uint64), 2**14 - 1

object_of_id = id_provider.get_object_from_id

# The public properties cost three times as much, and every object is asked in every frame.
children_of, material_of = attrgetter("_children"), attrgetter("_material")


def ids_of(values: Array) -> Array:
    """The id in each 64-bit value of the pick texture. Each instance of an instanced mesh has its own."""
    return (values & (1 << _ID_BITS) - 1).astype(np.uint32)


def indices_of(values: Array) -> Array:
    """The vertex, glyph or triangle in each value, for the objects that have them."""
    return (values >> _ID_BITS & (1 << _INDEX_BITS) - 1).astype(np.uint32)


def instance_of_id(world_object: gfx.WorldObject, number: int) -> int | None:
    return getattr(world_object, "_idmap", {}).get(number)


def voxels_of(values: Array, volume: gfx.Volume) -> Array:
    """The point of a volume's own frame in each value."""
    shares = (values[:, None] >> _VOXEL_SHIFTS & _LAST_VOXEL) / _LAST_VOXEL
    points: Array = shares * volume.geometry.grid.size - 0.5
    return points


def drawn_matrices(world_object: gfx.WorldObject) -> tuple[Array, Array]:
    """Its world matrix and the inverse, as they were when it was last drawn."""
    world, drawn = world_object.world, world_object.uniform_buffer.data
    if world.matrix.T.astype(np.float32).tobytes() == drawn["world_transform"].tobytes():
        return world.matrix, world.inverse_matrix  # which are float64
    return drawn["world_transform"].T, drawn["world_transform_inv"].T


def pick_info(world_object: gfx.WorldObject, value: int) -> dict[str, Any]:
    """What `get_pick_info` says of a value, but for the colour."""
    return {"world_object": world_object, **_decode(type(world_object), world_object, value)}


def own_cell(world_object: gfx.Image | gfx.Volume, value: int) -> dict[str, Any]:
    """As `pick_info`, in the object's own texture. fastplotlib's tiles of a large image count in the whole image."""
    kind = gfx.Image if isinstance(world_object, gfx.Image) else gfx.Volume
    return _decode(kind, world_object, value)


def _decode(kind: type[gfx.WorldObject], world_object: gfx.WorldObject, value: int) -> dict[str, Any]:
    return dict(kind._wgpu_get_pick_info(world_object, value) or {})


def unproxied(world_object: gfx.WorldObject) -> gfx.WorldObject:
    """The object itself, of which fastplotlib hands out weak proxies."""
    return world_object._self()


def has_handlers(world_object: gfx.WorldObject) -> bool:
    """Whether it has a handler of pygfx's own for presses."""
    return any(_handlers(world_object, kind) for kind in ("pointer_down", "pointer_up", "click", "double_click"))


def controllers_of(renderer: gfx.WgpuRenderer) -> list[gfx.Controller]:
    """Those that have called `register_events`, which leaves with the renderer a function that closes over them."""
    functions = filter(inspect.isfunction, _handlers(renderer, "before_render"))
    registered = (each for each in functions if each.__module__ == gfx.Controller.__module__)
    cells = (cell.cell_contents for each in registered for cell in each.__closure__ or ())
    return list(dict.fromkeys(each for each in cells if isinstance(each, gfx.Controller)))


def goes_by_real_time(controller: gfx.Controller) -> bool:
    """Whether a held key is moving its cameras, or it has damping that only the program's own ticks can end."""
    is_held = any(action.mode == "repeat" for action in controller._actions.values())
    return is_held or (controller.damping > 0 and not controller.auto_update)


def _handlers(target: gfx.EventTarget, kind: str) -> Any:
    return target._event_handlers.get(kind, ())


class Targets:
    """The textures that a renderer draws into, before it flushes them to its canvas."""

    def __init__(self, renderer: gfx.WgpuRenderer) -> None:
        self._renderer, self._blender = renderer, renderer._blender
        self._spares: dict[str, wgpu.GPUTexture] = {}

    @property
    def pick(self) -> wgpu.GPUTexture | None:
        return self._blender.get_texture("pick")

    @property
    def depth(self) -> wgpu.GPUTexture | None:
        return self._blender.get_texture("depth")

    @property
    def is_between_frames(self) -> bool:
        return not self._renderer._renders_since_last_flush

    def will_clear(self, name: str) -> bool:
        """Whether the next render will clear the "pick" or the "depth" texture."""
        return self.is_between_frames or bool(self._blender.texture_info[name]["clear"])

    def replace_depth(self, spare: wgpu.GPUTexture | None) -> None:
        """Have the renderer use another depth texture from now on. With None, it makes one."""
        self._blender._textures["depth"] = spare

    @contextmanager
    def set_aside(self, left_out: Iterable[gfx.WorldObject]) -> Iterator[None]:
        """Within this, a render goes to cleared spare textures, and skips these objects but not their children."""
        renderer, blender = self._renderer, self._blender
        self._spares = {name: each for name, each in self._spares.items() if each.size[:2] == blender.size}
        changes = [
            (blender, "_textures", self._spares),
            (blender, "_texture_info", {name: info | {"clear": True} for name, info in blender.texture_info.items()}),
            (blender, "_weighted_resolve_pass_bind_group", None),
            (blender, "size", blender.size),
            (renderer, "_name_of_texture_with_effects", None),
            (renderer, "_renders_since_last_flush", 1),
            *((each, "_material", None) for each in left_out),
        ]
        with ExitStack() as stack:
            for owner, name, value in changes:
                stack.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, value)
            yield

    def abandon_frame(self) -> None:
        """End a frame without showing it, so that the next one starts by clearing."""
        self._renderer._renders_since_last_flush = 0


class FixedCamera(gfx.Camera):  # type: ignore[misc]
    """A pygfx camera with the matrices that it is given."""

    def __init__(self, view: Array, projection: Array) -> None:
        super().__init__()
        self._projection = projection
        self.local.state_basis = "matrix"
        self.local.matrix = np.linalg.inv(view)

    def _update_projection_matrix(self) -> Array:
        return self._projection
