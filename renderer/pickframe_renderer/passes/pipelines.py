"""Render pipelines, each compiled when first needed."""

import math
import weakref
from enum import Flag, IntEnum, auto
from typing import Any, NamedTuple

import wgpu

from pickframe_renderer import shaders
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.uv_map import DETAIL_TEXTURES
from pickframe_renderer.shaders import UserCode

FRAME_FORMAT = "rgba8unorm-srgb"
ID_FORMAT = "rgba32uint"
DEPTH_FORMAT = "depth32float"
FRONT_FORMAT = "r32uint"
MASK_FORMAT, NEAREST_FORMAT = "rg8unorm", "rgba8unorm"  # of outline.wgsl's two sources
SAMPLES = 4

_OVER = {"src_factor": "one", "dst_factor": "one-minus-src-alpha", "operation": "add"}
_BLEND = {"color": _OVER, "alpha": _OVER}
_TINT = {"color": _OVER | {"src_factor": "zero", "dst_factor": "src"}, "alpha": _OVER}
_ADD = {"color": _OVER | {"dst_factor": "one"}, "alpha": _OVER | {"src_factor": "zero", "dst_factor": "one"}}
_COVER = {"entry_point": "cover"}  # the vertex stage of screen.wgsl that covers the viewport
_IN_COLOR_PASS = {
    "depth_stencil": {"format": DEPTH_FORMAT, "depth_write_enabled": False, "depth_compare": "always"},
    "multisample": {"count": SAMPLES},
}


class Variant(IntEnum):
    """What a pipeline that draws drawables is for."""

    OPAQUE = auto()
    MASKED = auto()
    BLENDED = auto()  # transparent items and layers
    SOLID = auto()  # the solid pixels of a transparent item that may have some; they write depth
    TRANSLUCENT = auto()  # the rest of such an item
    SOLID_LAYER = auto()  # the solid pixels of a `DEPTH_ONLY` item, which write no colour
    ON_TOP = auto()  # blended, with no test of depth
    FRONT_DEPTH = auto()  # finds the nearest blended surface of each pixel
    IDS = auto()
    LAYER_IDS = auto()  # writes no depth, so that the later layer of a stack wins
    ON_TOP_IDS = auto()
    MARKS = auto()  # what has a pixel in a lasso
    THIN_MARKS = auto()  # a point for each triangle that may have none
    CORNERS = auto()  # a point for each corner of a triangle, which holds its place
    OUTLINE = auto()  # an outline's mask
    OPAQUE_OUTLINE = auto()
    LAYER_OUTLINE = auto()
    ON_TOP_OUTLINE = auto()
    STACK_OUTLINE = auto()  # for `DEPTH_ONLY` items


_SOLID = Variant.SOLID, Variant.SOLID_LAYER
_BLENDING = Variant.BLENDED, *_SOLID, Variant.TRANSLUCENT, Variant.ON_TOP
_ON_TOP = Variant.ON_TOP, Variant.ON_TOP_IDS, Variant.ON_TOP_OUTLINE
_COLORED = Variant.OPAQUE, Variant.MASKED, *_BLENDING
_HIDING_OUTLINE = Variant.OUTLINE, Variant.OPAQUE_OUTLINE, Variant.STACK_OUTLINE
_WRITING_DEPTH = Variant.OPAQUE, Variant.MASKED, *_SOLID, Variant.IDS, *_HIDING_OUTLINE, Variant.FRONT_DEPTH
_OUTLINING = *_HIDING_OUTLINE, Variant.LAYER_OUTLINE, Variant.ON_TOP_OUTLINE
_OPAQUE = Variant.OPAQUE, Variant.OPAQUE_OUTLINE
_MARKING = {Variant.MARKS: ("mark_vertex", "mark"), Variant.THIN_MARKS: ("thin_vertex", "mark_thin")}
_MULTISAMPLED = *_COLORED, *_OUTLINING
_FOR_PICTURE = *_MULTISAMPLED, Variant.FRONT_DEPTH


class Texturing(IntEnum):
    """Where a pipeline's base colour texture is."""

    NONE = 0
    SINGLE = 1
    ARRAY = 2


class DrawableShader(NamedTuple):
    """All that a pipeline takes from a drawable."""

    wgsl: str
    buffers: int
    has_elements: bool


class Peel(Flag):
    """Where a blended fragment is, relative to the surface that a peel found at its pixel. See color_pass.wgsl."""

    FRONT = auto()
    OVER = auto()
    BOTH = FRONT | OVER
    NONE = 0


class Features(NamedTuple):
    """What a pass needs of every pipeline that draws one view. Each costs nothing while it is False."""

    headlit: bool = False
    has_planes: bool = False
    has_surfaces: bool = False
    """Whether the ID pass has its second target."""
    is_mirrored: bool = False
    """Whether the picture is a mirror image, so that outward faces wind clockwise."""
    peel: Peel = Peel.NONE
    """Which blended fragments to draw, if they are peeled."""
    culls: bool = False
    """Whether the GPU may cull back faces, which the shader would drop."""


class Shading(NamedTuple):
    """The constants of finish.wgsl. Each costs nothing while it is False."""

    has_brdf: bool
    is_glass: bool
    has_textures: tuple[bool, ...]
    has_uvs2: bool
    in_model: bool
    is_wholly_seen: bool
    has_environment: bool
    is_neutral: bool
    is_tone_mapped: bool
    tints: bool = False
    channels: int = wgpu.ColorWrite.ALL

    def of_glass(self, by_channel: bool) -> list["Shading"]:
        """The draws that blend glass. Only by channel do the pieces in one draw tint each other's light."""
        if not by_channel:
            return [self._replace(tints=True), self]
        colors = wgpu.ColorWrite.RED, wgpu.ColorWrite.GREEN, wgpu.ColorWrite.BLUE
        alpha = self._replace(tints=True, channels=wgpu.ColorWrite.ALPHA)
        return [*(self._replace(channels=color) for color in colors), alpha]

    def constants(self) -> dict[str, int]:
        values = self._asdict()
        values.update(zip((f"has_{name}" for name in DETAIL_TEXTURES), values.pop("has_textures"), strict=True))
        return {name.upper(): value for name, value in values.items()}


class ScenePipelines(NamedTuple):
    """The pipelines that run one user's code, or none."""

    compiled: dict[object, wgpu.GPURenderPipeline]
    warm: set[object]  # the drawables' shaders, with the features, whose ID pipelines have drawn something


def _instance_buffer(format: str, count: int = 1) -> list[Any]:
    attributes = [{"format": format, "offset": 16 * n, "shader_location": n} for n in range(count)]
    return [{"array_stride": 16 * count, "step_mode": "instance", "attributes": attributes}]


class Pipelines:
    """The pipeline cache of one device."""

    def __init__(self, gpu: Gpu) -> None:
        self._device, self._layouts = gpu.device, gpu.layouts
        self._writes_depth = gpu.is_opengl  # see `fragment_depth` in transform.wgsl
        self._compiled: dict[tuple[object, ...], wgpu.GPURenderPipeline] = {}
        self._plain = ScenePipelines({}, set())
        self._by_user: weakref.WeakKeyDictionary[UserCode, ScenePipelines] = weakref.WeakKeyDictionary()

    def of(self, user: UserCode | None) -> ScenePipelines:
        """The pipelines that run a user's code, or none. They are freed with that code."""
        if user is None:
            return self._plain
        return self._by_user.get(user) or self._by_user.setdefault(user, ScenePipelines({}, set()))

    def scene(
        self,
        variant: Variant,
        shader: DrawableShader,
        user: UserCode | None,
        texturing: Texturing,
        features: Features,
        shading: Shading | None = None,
    ) -> wgpu.GPURenderPipeline:
        """A pipeline for drawables. It omits any unused texture and lights, which are slow on a software GPU."""
        # The ID pass always samples, so that `IdPass.warm` can have its pipelines ready before the first touch.
        texturing = texturing if texturing or variant in _FOR_PICTURE else Texturing.SINGLE
        key = variant, shader, texturing, features, shading
        compiled = self.of(user).compiled
        found = compiled.get(key)
        if found is None:
            found = compiled[key] = self._compile_scene(*key, user)
        return found

    def fill(self, blend: bool) -> wgpu.GPURenderPipeline:
        """The pipeline that puts one colour, an instance attribute, into or over a viewport of the colour pass."""
        vertex = {"entry_point": "colored", "buffers": _instance_buffer("float32x4")}
        return self._simple(shaders.chunks("screen"), vertex, "fill", FRAME_FORMAT, blend, **_IN_COLOR_PASS)

    def restore(self) -> wgpu.GPURenderPipeline:
        """The pipeline that puts a resolved picture back into the colour pass."""
        return self._simple(shaders.chunks("screen"), _COVER, "copy", FRAME_FORMAT, False, **_IN_COLOR_PASS)

    def resolve(self) -> wgpu.GPURenderPipeline:
        """The pipeline that averages the colour pass's samples into a picture."""
        return self._simple(shaders.chunks("screen"), _COVER, "resolve", FRAME_FORMAT, False)

    def copy(self, format: str, blend: bool) -> wgpu.GPURenderPipeline:
        """The pipeline that puts the finished frame into, or over, a target of any colour format."""
        entry = "encode" if format.endswith("unorm") else "copy"
        return self._simple(shaders.chunks("screen"), _COVER, entry, format, blend)

    def outline(self, entry: str, width: float) -> wgpu.GPURenderPipeline:
        """One step of outline.wgsl, for lines `width` physical pixels wide. The last step is in the colour pass."""
        code = f"const WIDTH = {width:f};\nconst REACH = {math.ceil(width)};\n" + shaders.chunks("outline")
        vertex, is_last = {"entry_point": "corner", "buffers": _instance_buffer("float32x4", 3)}, entry == "down"
        format = {"resolve": MASK_FORMAT, "across": NEAREST_FORMAT, "down": FRAME_FORMAT}[entry]
        state = {"primitive": {"topology": "triangle-strip"}, **(_IN_COLOR_PASS if is_last else {})}
        return self._simple(code, vertex, entry, format, is_last, **state)

    def host_mask(self) -> wgpu.GPURenderPipeline:
        """The pipeline that turns a host's picture of ids into its part of an outline's mask."""
        code, vertex = shaders.chunks("outline_host"), _COVER | {"code": shaders.chunks("screen")}
        depth = {"format": DEPTH_FORMAT, "depth_write_enabled": True, "depth_compare": "greater-equal"}
        state = {"depth_stencil": depth, "multisample": {"count": SAMPLES}}
        return self._simple(code, vertex, "host_mask", MASK_FORMAT, False, **state)

    def _simple(
        self, code: str, vertex: dict[str, Any], entry: str, format: str, blend: bool, **state: Any
    ) -> wgpu.GPURenderPipeline:
        """A pipeline that draws no drawable. The `vertex` stage is in the same `code`, unless it names its own."""
        key = code, entry, format, blend, *state
        if key not in self._compiled:
            stage, module = dict(vertex), self._device.create_shader_module(code=code)
            stage["module"] = self._device.create_shader_module(code=stage.pop("code")) if "code" in stage else module
            target = {"format": format, "blend": _BLEND if blend else None}
            fragment = {"module": module, "entry_point": entry, "targets": [target]}
            self._compiled[key] = self._device.create_render_pipeline(
                layout="auto", vertex=stage, fragment=fragment, **state
            )
        return self._compiled[key]

    def _compile_scene(
        self,
        variant: Variant,
        shader: DrawableShader,
        texturing: Texturing,
        features: Features,
        shading: Shading | None,
        user: UserCode | None,
    ) -> wgpu.GPURenderPipeline:
        finds_front = variant is Variant.FRONT_DEPTH
        colored, outlining = variant in _COLORED or finds_front, variant in _OUTLINING
        shade = ("brdf", "finish") if shading else ("plain",)
        is_array = texturing is Texturing.ARRAY
        base = "base_texture_array" if is_array else "base_texture"
        vertex, ids = "vertex", ("id_pass", "marks") if variant in _MARKING else ("id_pass", "corners")
        code = shaders.compose(
            shader.wgsl,
            (base, "lighting", *shade, "color_pass")
            if colored
            else (base, "outline_mask")
            if outlining
            else (base, *ids),
            user,
            HAS_ELEMENTS=shader.has_elements,
            BY_CLUSTERS=not colored,
            SHADED=colored or user is not None,
            TEXTURED=texturing is not Texturing.NONE,
            HEADLIT=features.headlit,
            HAS_PLANES=features.has_planes,
            DRAWS_SOLID=variant is not Variant.TRANSLUCENT,
            DRAWS_TRANSLUCENT=variant not in _SOLID,
            IS_PEELED=bool(features.peel),
            DRAWS_FRONT=Peel.FRONT in features.peel,
            DRAWS_OVER=Peel.OVER in features.peel,
            WRITES_DEPTH=self._writes_depth,
            **(shading.constants() if shading else {}),
        )
        module = self._device.create_shader_module(code=code)
        material = self._layouts.material[is_array, user is not None]
        layouts = [self._layouts.view, self._layouts.drawable(shader.buffers), material]
        blend = _BLEND if variant in _BLENDING or (outlining and variant not in _OPAQUE) else None
        channels = 0 if variant is Variant.SOLID_LAYER else shading.channels if shading else wgpu.ColorWrite.ALL
        if shading:
            layouts.append(self._layouts.finish)
            if shading.is_glass and variant is not Variant.SOLID and channels == wgpu.ColorWrite.ALL:
                blend = _TINT if shading.tints else _ADD
        sets_depth = self._writes_depth or variant in (Variant.SOLID_LAYER, Variant.STACK_OUTLINE)
        if finds_front:
            entry = "front_depth"
        elif colored and sets_depth:
            entry = "with_depth"
        elif variant is Variant.MASKED and shading and shading.is_wholly_seen:
            entry = "two_sided"
        elif colored:
            entry = "opaque" if variant is Variant.OPAQUE else "masked"
        elif outlining:
            entry = "mask_with_depth" if sets_depth else "opaque_mask" if variant in _OPAQUE else "mask"
            layouts.append(self._layouts.outline)
        elif variant in _MARKING:
            vertex, entry = _MARKING[variant]
            layouts.append(self._layouts.lasso)
        elif variant is Variant.CORNERS:
            vertex, entry = "corner_vertex", "corner_place"
        else:
            entry = "ids_and_surface" if features.has_surfaces else "ids"
        format = FRONT_FORMAT if finds_front else FRAME_FORMAT if colored else MASK_FORMAT if outlining else ID_FORMAT
        targets = [{"format": format, "blend": blend, "write_mask": channels}] * (1 + features.has_surfaces)
        return self._device.create_render_pipeline(
            layout=self._device.create_pipeline_layout(bind_group_layouts=layouts),
            vertex={
                "module": module,
                "entry_point": shaders.entry_point(vertex, user),
                "buffers": _instance_buffer("uint32x4"),
            },
            primitive={
                "topology": "point-list" if variant in (Variant.THIN_MARKS, Variant.CORNERS) else "triangle-list",
                "front_face": "cw" if features.is_mirrored else "ccw",
                "cull_mode": "back" if variant in _OPAQUE or features.culls else "none",
            },
            depth_stencil={
                "format": DEPTH_FORMAT,
                "depth_write_enabled": variant in _WRITING_DEPTH,
                # Depth is reversed, and of two that tie, the later wins.
                "depth_compare": "always" if variant in _ON_TOP else "greater-equal",
            },
            multisample={"count": SAMPLES if variant in _MULTISAMPLED else 1},
            fragment={"module": module, "entry_point": shaders.entry_point(entry, user), "targets": targets},
        )


_CACHES: weakref.WeakKeyDictionary[Gpu, Pipelines] = weakref.WeakKeyDictionary()


def pipelines_of(gpu: Gpu) -> Pipelines:
    """The cache that all passes on this device share."""
    return _CACHES.get(gpu) or _CACHES.setdefault(gpu, Pipelines(gpu))
