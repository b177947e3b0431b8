"""Shaders and pipelines, each compiled when first needed."""

from enum import IntEnum, auto
from importlib import resources
from typing import Any

import wgpu

from pickframe_renderer.drawables.drawable import Kind

FRAME_FORMAT = "rgba8unorm-srgb"
ID_FORMAT = "rgba32uint"
DEPTH_FORMAT = "depth32float"
SAMPLES = 4

_OVER = {"src_factor": "one", "dst_factor": "one-minus-src-alpha", "operation": "add"}
_BLEND = {"color": _OVER, "alpha": _OVER}


class Job(IntEnum):
    """What a scene pipeline is for."""

    PLAIN = auto()  # colour, for `Phase.PLAIN`
    SOLID = auto()  # colour, for `Phase.SOLID`
    BLENDED = auto()  # colour, for glass and layers
    IDS = auto()
    LAYER_IDS = auto()  # writes no depth, so that the later layer wins
    MARKS = auto()  # for a lasso that selects through things


_COLORED = Job.PLAIN, Job.SOLID, Job.BLENDED


def _wgsl(name: str) -> str:
    return resources.files("pickframe_renderer").joinpath(f"shaders/{name}.wgsl").read_text("utf-8")


def _instance_buffer(format: str) -> list[Any]:
    attribute = {"format": format, "offset": 0, "shader_location": 0}
    return [{"array_stride": 16, "step_mode": "instance", "attributes": [attribute]}]


class Pipelines:
    def __init__(self, device: wgpu.GPUDevice, writes_depth: bool) -> None:
        """`writes_depth` has the shaders work out depth themselves, which OpenGL needs: see `depth_of`."""
        self._device = device
        self._writes_depth = writes_depth
        self._compiled: dict[tuple[object, ...], wgpu.GPURenderPipeline] = {}
        self.warm: set[Kind] = set()  # the kinds whose ID pipelines have drawn something

        vertex, fragment = wgpu.ShaderStage.VERTEX, wgpu.ShaderStage.FRAGMENT
        storage = vertex, {"buffer": {"type": "read-only-storage"}}
        self.view_layout = self._layout((vertex | fragment, {"buffer": {"type": "uniform"}}), storage, storage)
        self.shape_layout = self._layout(*[storage] * 5)
        self.texture_layout = self._layout(
            (fragment, {"texture": {"sample_type": "float"}}), (fragment, {"sampler": {"type": "filtering"}})
        )
        self.lasso_layout = self._layout(
            (fragment, {"texture": {"sample_type": "uint"}}), (fragment, {"buffer": {"type": "storage"}})
        )

    def group(self, layout: wgpu.GPUBindGroupLayout, *things: Any) -> wgpu.GPUBindGroup:
        """Bind buffers, texture views and samplers in order."""
        entries: Any = [{"binding": number, "resource": thing} for number, thing in enumerate(things)]
        return self._device.create_bind_group(layout=layout, entries=entries)

    def scene(self, job: Job, kind: int, textured: bool, headlit: bool) -> wgpu.GPURenderPipeline:
        """Leaving out the texture and the lamps nearly halves the cost of a pixel on a software GPU."""
        # The ID pass keeps to one variant, which `IdPass.warm` has ready before the first touch.
        key = (job, kind, textured, headlit) if job in _COLORED else (job, kind, True, False)
        found = self._compiled.get(key)
        if found is None:
            found = self._compiled[key] = self._compile_scene(*key)
        return found

    def fill(self, blend: bool) -> wgpu.GPURenderPipeline:
        """Puts one colour, an instance attribute, into or over a viewport of the colour pass."""
        if ("fill", blend) not in self._compiled:
            self._compiled["fill", blend] = self._compile_screen(
                ("colored", "fill"),
                FRAME_FORMAT,
                blend,
                _instance_buffer("float32x4"),
                depth_stencil={
                    "format": DEPTH_FORMAT,
                    "depth_write_enabled": False,
                    "depth_compare": "always",
                },
                multisample={"count": SAMPLES},
            )
        return self._compiled["fill", blend]

    def copy(self, format: str, blend: bool) -> wgpu.GPURenderPipeline:
        """Puts the finished frame into, or over, a target of any colour format."""
        if (format, blend) not in self._compiled:
            entry = "encode" if format.endswith("unorm") else "copy"
            self._compiled[format, blend] = self._compile_screen(("cover", entry), format, blend, [])
        return self._compiled[format, blend]

    def _layout(self, *bindings: tuple[int, Any]) -> wgpu.GPUBindGroupLayout:
        entries = [{"binding": n, "visibility": stages, **kind} for n, (stages, kind) in enumerate(bindings)]
        return self._device.create_bind_group_layout(entries=entries)

    def _compile_screen(
        self, entries: tuple[str, str], format: str, blend: bool, buffers: list[Any], **state: Any
    ) -> wgpu.GPURenderPipeline:
        module = self._device.create_shader_module(code=_wgsl("screen"))
        target = {"format": format, "blend": _BLEND if blend else None}
        return self._device.create_render_pipeline(
            layout="auto",
            vertex={"module": module, "entry_point": entries[0], "buffers": buffers},
            fragment={"module": module, "entry_point": entries[1], "targets": [target]},
            **state,
        )

    def _compile_scene(self, job: Job, kind: int, textured: bool, headlit: bool) -> wgpu.GPURenderPipeline:
        colored = job in _COLORED
        values = {
            "KIND": f"{kind:d}u",
            "SHADED": colored,
            "TEXTURED": textured,
            "HEADLIT": headlit,
            "WRITES_DEPTH": self._writes_depth,
        }
        constants = "".join(f"const {name} = {str(value).lower()};\n" for name, value in values.items())
        code = constants + _wgsl("scene") + _wgsl("color" if colored else "ids")
        module = self._device.create_shader_module(code=code)
        layouts = [self.view_layout, self.shape_layout, self.texture_layout]
        if colored and self._writes_depth:
            entry = "with_depth"
        elif colored:
            entry = "plain" if job is Job.PLAIN else "trimmed"
        elif job is Job.MARKS:
            entry = "mark"
            layouts.append(self.lasso_layout)
        else:
            entry = "ids"
        target = {
            "format": FRAME_FORMAT if colored else ID_FORMAT,
            "blend": _BLEND if job is Job.BLENDED else None,
        }
        return self._device.create_render_pipeline(
            layout=self._device.create_pipeline_layout(bind_group_layouts=layouts),
            vertex={"module": module, "entry_point": "vertex", "buffers": _instance_buffer("uint32x4")},
            primitive={"cull_mode": "back" if job is Job.PLAIN else "none"},
            depth_stencil={
                "format": DEPTH_FORMAT,
                "depth_write_enabled": job in (Job.PLAIN, Job.SOLID, Job.IDS),
                "depth_compare": "greater-equal",  # reversed depth; of two that tie, the later wins
            },
            multisample={"count": SAMPLES if colored else 1},
            fragment={"module": module, "entry_point": entry, "targets": [target]},
        )
