"""Bind group 2: one app's GPU copies of a scene's textures, and of the uniforms of users' shaders."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import wgpu

from pickframe_common.types import Array
from pickframe_renderer.drawables.table import SHADER_SHIFT, RowTable
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.shader import Shader, code_of, uniform_words, values_of
from pickframe_renderer.shaders import UserCode

from .base_textures import FIRST_ARRAY, BaseTextures
from .pipelines import Texturing

_TEXTURE_BITS = (1 << SHADER_SHIFT) - 1


class MaterialGroup(NamedTuple):
    """A bind group, with what a pipeline that uses it must know."""

    group: wgpu.GPUBindGroup
    texturing: Texturing
    user: UserCode | None


@dataclass(slots=True)
class _Uniforms:
    """A shader's uniform buffer, with the values last written to it."""

    shader: Shader
    buffer: wgpu.GPUBuffer
    written: Mapping[str, Array] | None = None


class MaterialGroups(dict[int, MaterialGroup]):
    """By a texture copy's key, with a shader's slot above `SHADER_SHIFT`. Each is made when it is first asked for."""

    def __init__(self, gpu: Gpu, table: RowTable) -> None:
        self._gpu, self._table = gpu, table
        self.textures = BaseTextures(gpu, table.textures)
        self._uniforms: dict[int, _Uniforms] = {}
        self._shader_serial = -1

    def __missing__(self, key: int) -> MaterialGroup:
        shader, texture = divmod(key, 1 << SHADER_SHIFT)
        layouts, copy, uniforms = self._gpu.layouts, self.textures.copies[texture], self._uniforms.get(shader)
        texturing = Texturing.ARRAY if texture >= FIRST_ARRAY else Texturing.SINGLE if texture else Texturing.NONE
        layout = layouts.material[texturing is Texturing.ARRAY, uniforms is not None]
        group = layouts.bind(layout, copy.view, copy.sampler, *([uniforms.buffer] if uniforms else []))
        self[key] = MaterialGroup(group, texturing, code_of(uniforms.shader) if uniforms else None)
        return self[key]

    def keys_of(self, groups: Array) -> Array:
        """The keys for values of `RowTable.material_groups`, in which every texture is apart."""
        if not self.textures.has_arrays:
            return groups
        keys: Array = groups & ~_TEXTURE_BITS | self.textures.keys.take(groups & _TEXTURE_BITS)
        return keys

    def sync(self) -> None:
        shaders = self._table.shaders
        for key in self.textures.sync():
            self._forget([key, *(key | shader << SHADER_SHIFT for shader in self._uniforms)])
        if self._shader_serial != shaders.journal.serial:
            for slot, shader in shaders.changes_since(self._shader_serial):
                self._uniforms.pop(slot, None)
                if shader is not None:
                    buffer = self._gpu.buffer(uniform_words(values_of(shader)).nbytes, wgpu.BufferUsage.UNIFORM)
                    self._uniforms[slot] = _Uniforms(shader, buffer)
            self._shader_serial = shaders.journal.serial
            self._forget([key for key in self if key >> SHADER_SHIFT])
        for uniforms in self._uniforms.values():
            if (values := values_of(uniforms.shader)) is not uniforms.written:
                self._gpu.write(uniforms.buffer, 0, uniform_words(values))
                uniforms.written = values

    def _forget(self, keys: list[int]) -> None:
        for key in keys:
            self.pop(key, None)
