"""Bind group 3 of the colour pass: one app's GPU copies of a scene's environment and of its finishes' textures."""

import weakref
from typing import NamedTuple

import numpy as np
import wgpu

from pickframe_renderer.drawables.table import IN_MODEL, WHOLLY_SEEN, RowTable
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.environment import Environment, Prefiltered, neutral
from pickframe_renderer.resources.finish import Finish
from pickframe_renderer.resources.lights import Lighting
from pickframe_renderer.resources.mip_levels import Content
from pickframe_renderer.resources.texture import Texture
from pickframe_renderer.resources.uv_map import DETAIL_TEXTURES

from .material_groups import sampler_for
from .pipelines import Shading
from .texture_uploads import Upload, Uploader

_WHITE = Texture(np.ones((1, 1)))
_DARK = Prefiltered([np.zeros((1, 1, 4), np.float16)], np.zeros((9, 4), np.float32))


class FinishGroup(NamedTuple):
    """A bind group, with what a pipeline that uses it must know."""

    group: wgpu.GPUBindGroup
    shading: Shading
    finish: Finish
    copies: list[Upload]
    """Its textures on the GPU. Each lasts as long as some group holds it."""


class FinishGroups(dict[int, FinishGroup]):
    """Bind groups by `RowTable.finish`. Each one, and the environment, is uploaded when it is first drawn."""

    def __init__(self, gpu: Gpu, table: RowTable) -> None:
        self._gpu, self._table, self._uploader = gpu, table, Uploader(gpu)
        self._copies = weakref.WeakValueDictionary[tuple[Texture, Content], Upload]()
        self._lighting = Lighting()
        self._surroundings: dict[Environment | None, tuple[object, ...]] = {}
        self._outdated: list[FinishGroup] = []  # kept for one draw, so that their successors can take their textures
        self._serial = -1

    def __missing__(self, key: int) -> FinishGroup:
        slot = key // 4
        finish, lighting, layouts = self._table.finishes[slot] if slot else Finish(), self._lighting, self._gpu.layouts
        environment = None
        if finish.has_brdf:
            environment = lighting.environment or (neutral() if lighting.has_neutral_environment else None)
        uniform = self._gpu.buffer_with(finish.record(), wgpu.BufferUsage.UNIFORM)
        resources, copies = [*self._surrounding(environment), uniform], []
        for name, given in zip(DETAIL_TEXTURES, finish.textures, strict=True):
            texture, content = given or _WHITE, Content.COLOR if name == "emissive_texture" else Content.DATA
            if (upload := self._copies.get((texture, content))) is None:
                upload = self._copies[texture, content] = self._uploader.copy([texture], content)
            copies.append(upload)
            resources += upload.view, sampler_for(self._gpu, texture)
        shading = Shading(
            finish.has_brdf,
            finish.is_glass,
            tuple(texture is not None for texture in finish.textures),
            any(each.uv_set for each in finish.uv_maps),
            in_model=bool(key & IN_MODEL),
            is_wholly_seen=bool(key & WHOLLY_SEEN),
            has_environment=environment is not None,
            is_neutral=lighting.has_neutral_environment,
            is_tone_mapped=finish.has_brdf and lighting.tone_mapping,
        )
        self[key] = FinishGroup(layouts.bind(layouts.finish, *resources), shading, finish, copies)
        return self[key]

    def sync(self, lighting: Lighting) -> None:
        # Views share these groups, and keep the lights and the way up in their own uniforms.
        finishes, lighting = self._table.finishes, lighting._replace(lights=(), is_y_down=False)
        if lighting != self._lighting:
            if lighting.environment is not self._lighting.environment:
                self._surroundings.clear()
            self._outdated += self.values()
            self.clear()
        if self._serial != finishes.journal.serial:
            stale = [key for key, each in self.items() if key >= 4 and finishes.objects[key // 4] != each.finish]
            self._outdated += map(self.pop, stale)
            for (texture, content), upload in self._copies.items():
                self._uploader.catch_up(upload, 0, texture, content)
        self._lighting, self._serial = lighting, finishes.journal.serial

    def drop_outdated(self) -> None:
        self._outdated.clear()
        self._uploader.done()

    def _surrounding(self, environment: Environment | None) -> tuple[object, ...]:
        if environment not in self._surroundings:
            gpu, (levels, harmonics) = self._gpu, environment.prefiltered if environment else _DARK
            uniform = gpu.buffer_with(harmonics, wgpu.BufferUsage.UNIFORM)
            sampler = gpu.sampler("repeat", "clamp-to-edge", smooth=True)
            format = "r16float" if levels[0].shape[2] == 1 else "rgba16float"
            self._surroundings[environment] = self._uploader.levels(levels, format), sampler, uniform
        return self._surroundings[environment]
