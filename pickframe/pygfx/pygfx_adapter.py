"""The only module that uses pygfx's private names, or knows the layout of its pick texture."""

import copy
import inspect
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import pairwise
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

import numpy as np
import pygfx as gfx
import wgpu
from pygfx.objects._base import id_provider
from pygfx.renderers.wgpu.engine import pipeline
from pygfx.renderers.wgpu.engine.blender import Blender
from pygfx.renderers.wgpu.engine.pipeline import PIPELINE_CONTAINER_GROUPS, RenderPipelineContainer
from pygfx.renderers.wgpu.shaders.meshshader import MeshSliceShader
from pygfx.renderers.wgpu.shaders.textshader import TextShader

from pickframe_common.types import Array
from pickframe_renderer.spatial.viewpoint import Box

from .pick_depth import with_pick_depth

_ID_BITS = 20
_INDEX_BITS = 26
_CORNERS = 6  # the vertices that pygfx draws for each point, and for each vertex of a line
_PICK_DEPTH = {"name": "pick_depth", "format": "r32uint"}
_DEPTH_BIASES = {TextShader: 0.0, MeshSliceShader: -0.0001}  # see `with_pick_depth`

HAVE_ELEMENTS = gfx.Points, gfx.Line
"""The kinds whose vertices are elements, as the instances of an instanced mesh are."""

Elements = Mapping[gfx.WorldObject, Collection[int]]
"""Some instances, points or vertices of each of some objects."""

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


def own_scene(*world_objects: gfx.WorldObject) -> gfx.Scene:
    """A scene that takes no numbers from the renderer's count of objects, which seeds the dither of the program's."""
    scene = gfx.Scene().add(*world_objects)
    scene.traverse(lambda each: each._assign_renderer_id(1))
    return scene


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


class _PickDepthBlender(Blender):  # type: ignore[misc]
    """Has a target of depths after the pick texture, which is cleared and written whenever that is."""

    def get_color_descriptors(self, material_pick_write: bool, alpha_config: Any) -> list[Any]:
        *others, pick = super().get_color_descriptors(material_pick_write, alpha_config)
        return [*others, pick, pick | {"format": _PICK_DEPTH["format"]}]

    def get_color_attachments(self, pass_type: str) -> list[Any]:
        *others, pick = super().get_color_attachments(pass_type)
        view = self._get_texture_view_for_rendering("pick_depth")
        return [*others, pick, {**pick, "view": view}]

    def get_shader_kwargs(self, material_pick_write: bool, alpha_config: Any) -> dict[str, Any]:
        variables: dict[str, Any] = super().get_shader_kwargs(material_pick_write, alpha_config)
        location = len(super().get_color_descriptors(material_pick_write, alpha_config))
        return variables | {"pick_depth_location": location} if material_pick_write else variables


def _shader_module(device: wgpu.GPUDevice, shader: Any, variables: dict[str, Any]) -> Any:
    """pygfx has no hook for finished WGSL. This changes only the shaders that a `_PickDepthBlender` asks for."""
    if "pick_depth_location" not in variables:
        return _own_shader_module(device, shader, variables)

    def generate_wgsl(pick_depth_location: int, **others: Any) -> str:
        bias = next((bias for kind, bias in _DEPTH_BIASES.items() if isinstance(shader, kind)), None)
        return with_pick_depth(shader.generate_wgsl(**others), pick_depth_location, bias)

    return _own_shader_module(device, SimpleNamespace(hash=shader.hash, generate_wgsl=generate_wgsl), variables)


_own_shader_module, pipeline.get_cached_shader_module = pipeline.get_cached_shader_module, _shader_module


def _draw_round(elements: Collection[int], are_vertices: bool, draw: RenderPipelineContainer, *arguments: Any) -> None:
    """Split one draw call into those of the runs between some elements. They keep their order, and their numbers."""
    run, (axis, step) = copy.copy(draw), (0, _CORNERS) if are_vertices else (1, 1)
    indices = list(draw.render_info["indices"])  # how many vertices and instances, and then the first of each
    first, end = indices[axis + 2] // step, (indices[axis + 2] + indices[axis]) // step
    for before, after in pairwise((first - 1, *sorted(each for each in elements if first <= each < end), end)):
        indices[axis], indices[axis + 2] = (after - before - 1) * step, (before + 1) * step
        run.render_info = {"indices": indices}
        RenderPipelineContainer.draw(run, *arguments)


class Targets:
    """The textures that a renderer draws into, before it flushes them to its canvas."""

    def __init__(self, renderer: gfx.WgpuRenderer) -> None:
        self.renderer, self._blender = renderer, renderer._blender
        self._spares: dict[str, wgpu.GPUTexture] = {}
        self._blender.__class__ = _PickDepthBlender
        self._blender.texture_info["pick_depth"] = self._blender.texture_info["pick"] | _PICK_DEPTH

    def close(self) -> None:
        """Have the renderer draw as it did before. It keeps its pipelines by the names of its targets."""
        self._blender.__class__ = Blender
        self._blender.texture_info.pop("pick_depth", None)
        self.take_pick_depth()

    @property
    def pick(self) -> wgpu.GPUTexture | None:
        return self._blender.get_texture("pick")

    @property
    def pick_depth(self) -> Any:
        """The depth of the fragment at each texel of `pick`, as a tile has it. It is None until the first render."""
        return self._blender.get_texture("pick_depth")

    def take_pick_depth(self) -> Any:
        """Take the target of depths away, so that the next render makes an empty one."""
        return self._blender._textures.pop("pick_depth", None)

    def box_of(self, rect: tuple[float, ...] | None) -> Box:
        """The texels that a render into a rect draws to, as pygfx rounds them."""
        size, logical_size = self.renderer.physical_size, self.renderer.logical_size
        ratio = size[1] / (logical_size[1] or 1)
        x, y, width, height = (int(side * ratio + 0.4999) for side in rect) if rect else (0, 0, *size)
        return x, y, x + width, y + height

    @property
    def is_between_frames(self) -> bool:
        return not self.renderer._renders_since_last_flush

    def will_clear(self, name: str) -> bool:
        """Whether the next render will clear the "pick" or the "depth" texture."""
        return self.is_between_frames or bool(self._blender.texture_info[name]["clear"])

    @contextmanager
    def set_aside(self, left_out: Iterable[gfx.WorldObject], elements: Elements) -> Iterator[None]:
        """Within this, a render goes to cleared spare textures, and skips these objects and elements.

        It does not skip the objects' children.
        """
        renderer, blender = self.renderer, self._blender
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
        for owner, skipped in elements.items():
            draws = (x for group in PIPELINE_CONTAINER_GROUPS.get_associated(owner) for x in group.render_containers)
            changes += [(x, "draw", partial(_draw_round, skipped, isinstance(owner, HAVE_ELEMENTS), x)) for x in draws]
        with ExitStack() as stack:
            for owner, name, value in changes:
                stack.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, value)
            yield

    def abandon_frame(self) -> None:
        """End a frame without showing it, so that the next one starts by clearing."""
        self.renderer._renders_since_last_flush = 0


class FixedCamera(gfx.Camera):  # type: ignore[misc]
    """A pygfx camera with the matrices that it is given."""

    def __init__(self, view: Array, projection: Array) -> None:
        super().__init__()
        self._projection = projection
        self.local.state_basis = "matrix"
        self.local.matrix = np.linalg.inv(view)

    def _update_projection_matrix(self) -> Array:
        return self._projection
