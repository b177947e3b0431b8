"""The layouts of the four bind groups, from the least often changed to the pass's own.

Together they keep within WebGPU's default limits.
"""

from typing import Any

import wgpu

from pickframe_renderer import limits

_VERTEX, _FRAGMENT = wgpu.ShaderStage.VERTEX, wgpu.ShaderStage.FRAGMENT

STORAGE = _VERTEX, {"buffer": {"type": "read-only-storage"}}
UNIFORM = _VERTEX | _FRAGMENT, {"buffer": {"type": "uniform"}}
_FLOATS = {"texture": {"sample_type": "unfilterable-float"}}
_WORDS = _FRAGMENT, {"texture": {"sample_type": "uint"}}
VIEW = UNIFORM, STORAGE, STORAGE, (_VERTEX, _FLOATS), (_VERTEX | _FRAGMENT, _FLOATS), _WORDS, _WORDS
"""Group 0: the camera and lights, each row's transform and material data, poses, row data, and two peels' depths."""
MATERIAL = (_FRAGMENT, {"texture": {"sample_type": "float"}}), (_FRAGMENT, {"sampler": {"type": "filtering"}})
"""Group 2: the base colour texture, or an array of them. The uniforms of a user's shader come after it."""
_ARRAY_MATERIAL = (_FRAGMENT, {"texture": {"sample_type": "float", "view_dimension": "2d-array"}}), MATERIAL[1]
FINISH = *MATERIAL, UNIFORM, UNIFORM, *MATERIAL * 5
"""Group 3, in the colour pass: the environment and its harmonics, then a finish's numbers and its five textures."""
LASSO = (_VERTEX | _FRAGMENT, {"texture": {"sample_type": "uint"}}), (_FRAGMENT, {"buffer": {"type": "storage"}})
"""Group 3, in the lasso's pass: its mask, and a word of marks for each item."""
OUTLINE = _FRAGMENT, STORAGE[1]
"""Group 3, in the pass that draws outlines' masks: what each item writes there."""

DRAWABLE_BUFFERS = 6
"""Group 1 holds a drawable's own storage buffers: at most the vertex stage's eight, less the view's two."""
FIRST_STORAGE = _VERTEX | _FRAGMENT, STORAGE[1]
"""Fragments see only a drawable's first buffer. If the count varied, Mesa's software Vulkan would lose lasso marks."""


class Layouts:
    """One device's bind group layouts."""

    def __init__(self, device: wgpu.GPUDevice) -> None:
        self._device = device
        self.view, self.finish, self.lasso = (self.create(*entries) for entries in (VIEW, FINISH, LASSO))
        self.outline = self.create(OUTLINE)
        self.material = {
            (is_array, has_uniforms): self.create(
                *(_ARRAY_MATERIAL if is_array else MATERIAL), *[UNIFORM] * has_uniforms
            )
            for is_array in (False, True)
            for has_uniforms in (False, True)
        }
        self._drawables = [self.create(FIRST_STORAGE, *[STORAGE] * more) for more in range(DRAWABLE_BUFFERS)]

    def drawable(self, buffers: int) -> wgpu.GPUBindGroupLayout:
        limits.refuse_past(DRAWABLE_BUFFERS, buffers, "storage buffers in one drawable")
        return self._drawables[buffers - 1]

    def create(self, *bindings: tuple[int, Any]) -> wgpu.GPUBindGroupLayout:
        """A layout from the stages and the type of each binding, in order."""
        entries = [{"binding": n, "visibility": stages, **kind} for n, (stages, kind) in enumerate(bindings)]
        return self._device.create_bind_group_layout(entries=entries)

    def bind(self, layout: wgpu.GPUBindGroupLayout, *resources: Any) -> wgpu.GPUBindGroup:
        """Bind buffers, texture views and samplers in order."""
        entries: Any = [{"binding": number, "resource": resource} for number, resource in enumerate(resources)]
        return self._device.create_bind_group(layout=layout, entries=entries)
