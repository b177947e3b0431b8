"""Bind group 2: one app's GPU copies of a scene's base colour textures, and of the uniforms of users' shaders.

Small textures share texture arrays, and so draw calls.
"""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer.columns import grown
from pickframe_renderer.drawables.table import SHADER_SHIFT, RowTable
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.mip_levels import Content
from pickframe_renderer.resources.registry import Registry
from pickframe_renderer.resources.shader import Shader, program_of, uniform_words
from pickframe_renderer.resources.texture import Texture, Wrap, texels_in
from pickframe_renderer.shaders import UserCode

from .pipelines import Texturing
from .texture_uploads import Upload, Uploader

_TEXTURE_BITS = (1 << SHADER_SHIFT) - 1
_ADDRESS_MODES = {Wrap.CLAMP: "clamp-to-edge", Wrap.REPEAT: "repeat", Wrap.MIRROR: "mirror-repeat"}
_MOST_LAYERS = 256  # WebGPU's default limit, and what an item has room for
_FEWEST_LAYERS = 16  # fewer are not worth the pipelines that an array needs
_ARRAY_TEXELS = 2**20

FIRST_ARRAY = 1 << 31
"""The keys of texture arrays start here. The key of any other copy is its texture's slot."""


@dataclass(slots=True)
class TextureCopy:
    """A GPU texture or texture array, with the textures that still use it, by slot."""

    upload: Upload
    sampler: wgpu.GPUSampler
    layers: int
    textures: dict[int, Texture]


class BaseTextures:
    """Textures of one size and sampling that arrive together become the layers of an array."""

    def __init__(self, gpu: Gpu, registry: Registry[Texture]) -> None:
        self.copies: dict[int, TextureCopy] = {}
        self.keys = np.zeros(1, np.int64)  # of each slot's copy
        self.layers = np.zeros(1, np.uint32)  # each slot's, in its copy
        self.has_arrays = False  # whether there ever has been one
        self.version = 0  # rises when textures move to another copy
        self._gpu, self._registry, self._uploader = gpu, registry, Uploader(gpu)
        self._array_keys = itertools.count(FIRST_ARRAY)
        self._serial = -1
        self._upload({0: Texture(np.ones((1, 1)))})

    def sync(self) -> list[int]:
        """Catch up with the registry, and return the keys of the copies that have gone."""
        registry = self._registry
        if self._serial == registry.journal.serial:
            return []
        if len(self.keys) < len(registry.metadata):
            self.keys, self.layers = (grown(column, len(registry.metadata)) for column in (self.keys, self.layers))
        new, thinned = {}, set()
        for slot, texture in registry.changes_since(self._serial):
            key = self.keys.item(slot)
            if self.copies[key].textures.get(slot) is texture:
                if texture is not None:
                    self._uploader.catch_up(self.copies[key].upload, self.layers.item(slot), texture, _content(texture))
                continue
            if key:
                del self.copies[key].textures[slot]
                thinned.add(key)
                self.keys[slot] = self.layers[slot] = 0
            if texture is not None:
                new[slot] = texture
        # What is left of a half-empty array is packed again, so that a few textures never hold much memory.
        gone = [key for key in thinned if 2 * len(self.copies[key].textures) <= self.copies[key].layers]
        for key in gone:
            left = self.copies.pop(key).textures
            self.keys[list(left)] = self.layers[list(left)] = 0
            self.version += bool(left)
            new |= left
        self._upload(new)
        self._serial = registry.journal.serial
        return gone

    def _upload(self, textures: dict[int, Texture]) -> None:
        kinds: dict[tuple[int, int, Content, wgpu.GPUSampler], list[int]] = {}
        for slot in sorted(textures):  # opaque things are drawn in the order of their slots
            texels, sampler = texels_in(textures[slot]), sampler_for(self._gpu, textures[slot])
            kinds.setdefault((texels.shape[0], texels.shape[1], _content(textures[slot]), sampler), []).append(slot)
        for (height, width, content, sampler), slots in kinds.items():
            for members in _split(slots, min(_ARRAY_TEXELS // (width * height), _MOST_LAYERS)):
                held = {slot: textures[slot] for slot in members}
                upload = self._uploader.copy(list(held.values()), content)
                key = next(self._array_keys) if len(members) > 1 else members[0]
                self.copies[key] = TextureCopy(upload, sampler, len(members), held)
                self.keys[members], self.layers[members] = key, range(len(members))
                self.has_arrays |= key >= FIRST_ARRAY
        self._uploader.done()


def _content(texture: Texture) -> Content:
    return Content.TRANSLUCENT if texels_in(texture).has_alpha else Content.COLOR


def _split(slots: list[int], most: int) -> list[list[int]]:
    """Split slots into texture arrays of up to `most` layers. Those too few for an array stay single."""
    parts, start = [], 0
    while start < len(slots):
        count = most if min(most, len(slots) - start) >= _FEWEST_LAYERS else 1
        parts.append(slots[start : start + count])
        start += count
    return parts


def sampler_for(gpu: Gpu, texture: Texture) -> wgpu.GPUSampler:
    return gpu.sampler(_ADDRESS_MODES[texture.wrap[0]], _ADDRESS_MODES[texture.wrap[1]], texture.smooth)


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
    """Bind groups, made on demand. A key is a texture copy's, with a shader's slot from bit `SHADER_SHIFT` up."""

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
        group = layouts.bind(layout, copy.upload.view, copy.sampler, *([uniforms.buffer] if uniforms else []))
        self[key] = MaterialGroup(group, texturing, program_of(uniforms.shader).code if uniforms else None)
        return self[key]

    def keys_of(self, groups: Array) -> Array:
        """Turn values of `RowTable.material_groups` into keys, so that the textures of one array share a key."""
        if not self.textures.has_arrays:
            return groups
        return groups & ~_TEXTURE_BITS | self.textures.keys.take(groups & _TEXTURE_BITS)

    def sync(self) -> None:
        shaders = self._table.shaders
        for key in self.textures.sync():
            for slot in (0, *self._uniforms):
                self.pop(key | slot << SHADER_SHIFT, None)
        if self._shader_serial != shaders.journal.serial:
            for slot, shader in shaders.changes_since(self._shader_serial):
                self._uniforms.pop(slot, None)
                if shader is not None:
                    buffer = self._gpu.buffer(uniform_words(program_of(shader).values).nbytes, wgpu.BufferUsage.UNIFORM)
                    self._uniforms[slot] = _Uniforms(shader, buffer)
            self._shader_serial = shaders.journal.serial
            for key in [key for key in self if key >> SHADER_SHIFT]:
                del self[key]
        for uniforms in self._uniforms.values():
            if (values := program_of(uniforms.shader).values) is not uniforms.written:
                self._gpu.write(uniforms.buffer, 0, uniform_words(values))
                uniforms.written = values
