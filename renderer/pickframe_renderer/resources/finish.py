"""What a material adds to plain diffuse shading: glTF's BRDF, glow, glass, and the textures for them."""

from dataclasses import dataclass

import numpy as np

from pickframe_common.fields import Affects
from pickframe_common.threads import ThreadGuard
from pickframe_common.types import Array

from .colors import BLACK, to_linear
from .material import Material
from .texture import Texture
from .tracking import Watched, Watcher, guards_of, watch
from .uv_map import DETAIL_TEXTURES, UvMap

BRIGHTEST = 6e4
"""The most light of a glow or an environment. It fits a 16-bit float."""

NO_FACTORS = 0, 0, 0, 0
_AS_GIVEN = UvMap()


@dataclass(unsafe_hash=True)
class Finish(Watched):
    """The material settings that need a pipeline or a bind group. Materials with equal finishes can share a draw."""

    has_brdf: bool = False
    is_glass: bool = False
    textures: tuple[Texture | None, ...] = (None,) * len(DETAIL_TEXTURES)
    uv_maps: tuple[UvMap, ...] = (_AS_GIVEN,) * len(DETAIL_TEXTURES)
    normal_scale: float = 1
    occlusion_strength: float = 1

    def record(self) -> Array:
        """`Finish` of finish.wgsl."""
        rows = [(*row, each.uv_set) for each in self.uv_maps for row in each.matrix]
        return np.array([*rows, (self.normal_scale, self.occlusion_strength, 0, 0)], np.float32)

    def notice(self, changed: Watched, affects: int) -> None:
        self._changed(Affects.LOOKS)

    def guards(self, subject: Watched) -> list[ThreadGuard]:
        return guards_of(self)

    def _set_watcher(self, watcher: Watcher, watching: bool) -> None:
        """Of many equal finishes, only the one that a table keeps needs to watch its textures."""
        super()._set_watcher(watcher, watching)
        for texture in filter(None, self.textures):
            watch(texture, self)


def finish_of(material: Material) -> Finish | None:
    """None for a material that is drawn by the plain pipelines."""
    is_glass = material.transmission > 0
    has_brdf = material.metalness is not None or material.roughness is not None or is_glass
    has_brdf = has_brdf or bool(material.metal_roughness_texture or material.normal_texture)
    if material.unlit or not (has_brdf or material.occlusion_texture or material.emissive != BLACK):
        return None
    textures = tuple(getattr(material, name) for name in DETAIL_TEXTURES)
    uv_maps = tuple(material.uv_maps.get(name, _AS_GIVEN) for name in DETAIL_TEXTURES)
    return Finish(has_brdf, is_glass, textures, uv_maps, material.normal_scale, material.occlusion_strength)


def factor_words(material: Material) -> Array:
    """The shading factors that each row carries, packed as `factors` in common.wgsl."""
    roughness = 0.5 if material.roughness is None else material.roughness
    reflectance = ((material.ior - 1) / (material.ior + 1)) ** 2
    shares = np.array((material.metalness or 0, roughness, material.transmission, reflectance))
    glow = np.minimum(to_linear(np.array(material.emissive)) * material.emissive_strength, BRIGHTEST)
    top_halves = (glow.astype(np.float32).view(np.uint32) + 0x8000) >> 16  # not every device can unpack a float16
    return np.concatenate((np.rint(shares * 65535), top_halves)).astype(np.uint16).view(np.uint32)
