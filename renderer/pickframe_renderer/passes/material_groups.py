"""Bind group 2: one app's GPU copies of a scene's textures, and of the uniforms of users' shaders."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer.drawables.table import SHADER_SHIFT, RowTable
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.shader import Shader, code_of, uniform_words, values_of
from pickframe_renderer.resources.texture import Texture, Wrap, mip_levels
from pickframe_renderer.shaders import UserCode

from .pipelines import FRAME_FORMAT

_ADDRESS_MODES = {Wrap.CLAMP: "clamp-to-edge", Wrap.REPEAT: "repeat", Wrap.MIRROR: "mirror-repeat"}


class MaterialGroup(NamedTuple):
    """A bind group, with what a pipeline that uses it must know."""

    group: wgpu.GPUBindGroup
    textured: bool
    user: UserCode | None


@dataclass(slots=True)
class _Uniforms:
    """A shader's uniform buffer, with the values last written to it."""

    shader: Shader
    buffer: wgpu.GPUBuffer
    written: Mapping[str, Array] | None = None


class MaterialGroups(dict[int, MaterialGroup]):
    """By a texture's slot, with a shader's above `SHADER_SHIFT`. Each is made when it is first asked for."""

    def __init__(self, gpu: Gpu, table: RowTable) -> None:
        self._gpu, self._table = gpu, table
        self._samplers: dict[tuple[object, ...], wgpu.GPUSampler] = {}
        self._textures = {0: self._upload(Texture(np.ones((1, 1))))}
        self._uniforms: dict[int, _Uniforms] = {}
        self._texture_serial = self._shader_serial = -1

    def __missing__(self, key: int) -> MaterialGroup:
        shader, texture = divmod(key, 1 << SHADER_SHIFT)
        layouts, (_, *picture), uniforms = self._gpu.layouts, self._textures[texture], self._uniforms.get(shader)
        if uniforms is None:
            self[key] = MaterialGroup(layouts.bind(layouts.material, *picture), texture > 0, None)
        else:
            group = layouts.bind(layouts.user_material, *picture, uniforms.buffer)
            self[key] = MaterialGroup(group, texture > 0, code_of(uniforms.shader))
        return self[key]

    def sync(self) -> None:
        textures, shaders = self._table.textures, self._table.shaders
        if self._texture_serial != textures.journal.serial:
            self._sync_textures()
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

    def _sync_textures(self) -> None:
        textures = self._table.textures
        for slot, texture in textures.changes_since(self._texture_serial):
            if slot in self._textures and self._textures[slot][0] is not texture:
                del self._textures[slot]
                self._forget([slot, *(slot | shader << SHADER_SHIFT for shader in self._uniforms)])
            if texture is not None and slot not in self._textures:
                self._textures[slot] = self._upload(texture)
        self._texture_serial = textures.journal.serial

    def _forget(self, keys: list[int]) -> None:
        for key in keys:
            self.pop(key, None)

    def _upload(self, texture: Texture) -> tuple[Texture, wgpu.GPUTextureView, wgpu.GPUSampler]:
        view = upload_levels(self._gpu, list(mip_levels(texture)), FRAME_FORMAT)
        return texture, view, sampler_for(self._gpu, texture, self._samplers)


def upload_levels(gpu: Gpu, levels: list[Array], format: str) -> wgpu.GPUTextureView:
    """A texture from its (h, w, channels) mip levels."""
    usage = wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_DST
    height, width = levels[0].shape[:2]
    copy = gpu.device.create_texture(size=(width, height, 1), format=format, usage=usage, mip_level_count=len(levels))
    for level, pixels in enumerate(levels):
        height, width = pixels.shape[:2]
        destination, layout = {"texture": copy, "mip_level": level}, {"bytes_per_row": pixels[0].nbytes}
        gpu.device.queue.write_texture(destination, pixels.view(np.uint8).data, layout, (width, height, 1))
    return copy.create_view()


def sampler_for(gpu: Gpu, texture: Texture, made: dict[tuple[object, ...], wgpu.GPUSampler]) -> wgpu.GPUSampler:
    key = *texture.wrap, texture.smooth
    if key not in made:
        made[key] = gpu.device.create_sampler(
            address_mode_u=_ADDRESS_MODES[texture.wrap[0]],
            address_mode_v=_ADDRESS_MODES[texture.wrap[1]],
            mag_filter="linear" if texture.smooth else "nearest",
            min_filter="linear",
            mipmap_filter="linear",
        )
    return made[key]
