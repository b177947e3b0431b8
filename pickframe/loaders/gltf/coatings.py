"""Folds sheen into the base colour and a clear coat into the roughness, texel by texel where there are textures."""

from functools import cache

import numpy as np

from pickframe.loaders.gltf.accessors import Floats
from pickframe.loaders.gltf.metal_roughness import SHEEN, Surface
from pickframe.loaders.gltf.texels import BAND, mean, resized
from pickframe.loaders.gltf.uv_layout import UV_SETS
from pickframe.loaders.limits import Budget
from pickframe_renderer import Texture
from pickframe_renderer.resources.colors import LINEAR, to_srgb


class Coatings:
    """Converts one model's materials. Those with the same factors and textures share the textures that are made."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._baked_sheen, self._baked_coat = cache(self._bake_sheen), cache(self._bake_coat)
        self._luminance = cache(_luminance)

    def add_sheen(self, surface: Surface, textures: dict[str, Texture]) -> None:
        """Add the sheen to the base colour, since velvet is often black but for its sheen."""
        base_map, sheen_map = textures.get("texture"), textures.pop(SHEEN, None)
        if not any(surface.sheen):
            return
        sheen = np.array(surface.sheen)
        if sheen_map:
            has_room = len({each.uv_set for each in surface.textures.values()}) <= UV_SETS
            use = surface.textures.pop(SHEEN)
            if not has_room or surface.textures.setdefault("texture", use).placement != use.placement:
                # Its texels do not correspond to the base colour's.
                sheen, sheen_map = sheen * LINEAR[mean(sheen_map).pixels[0, 0, :3]], None
        # A factor keeps the picture shared, but cannot lighten one that is darker than the sheen.
        if sheen_map or (base_map and self._luminance(base_map) < sheen.max()):
            textures["texture"] = self._baked_sheen(base_map, sheen_map, tuple(surface.color), tuple(sheen))
            surface.color = np.ones(3)
        else:
            surface.color = _with_sheen(surface.color, sheen)

    def add_coat(self, surface: Surface, textures: dict[str, Texture]) -> None:
        """Give the surface the smoothness of its coat. A metal outshines its coat, so it keeps its own."""
        factors = surface.roughness, surface.metalness, surface.coat, surface.coat_roughness
        if not surface.coat or surface.roughness <= surface.coat_roughness:
            return
        if texture := textures.get("metal_roughness_texture"):
            textures["metal_roughness_texture"], surface.roughness = self._baked_coat(texture, *factors), 1
        else:
            surface.roughness = float(_coated(*factors))

    def _bake_sheen(
        self, base_map: Texture | None, sheen_map: Texture | None, color: tuple[float, ...], sheen: tuple[float, ...]
    ) -> Texture:
        maps = [each for each in (base_map, sheen_map) if each]
        height, width, _ = max(maps, key=lambda each: each.pixels.size).pixels.shape
        self._budget.spend_image(width, height)
        texels, sheen_texels = resized(base_map, width, height).copy(), resized(sheen_map, width, height)
        for top in range(0, height, BAND):
            part = np.s_[top : top + BAND, :, :3]
            linear = _with_sheen(LINEAR[texels[part]] * color, LINEAR[sheen_texels[part]] * sheen)
            texels[part] = np.rint(255 * to_srgb(linear))
        return Texture(texels, wrap=maps[0].wrap, smooth=maps[0].smooth)

    def _bake_coat(self, texture: Texture, roughness: float, metalness: float, coat: float, smoothed: float) -> Texture:
        texels = texture.pixels.copy()
        self._budget.spend_image(texels.shape[1], texels.shape[0])
        levels = np.arange(256) / 255
        by_green_and_blue = np.rint(255 * _coated(roughness * levels[:, None], metalness * levels, coat, smoothed))
        texels[..., 1] = by_green_and_blue.astype(np.uint8)[texels[..., 1], texels[..., 2]]
        return Texture(texels, wrap=texture.wrap, smooth=texture.smooth)


def _luminance(texture: Texture) -> float:
    return float(LINEAR[mean(texture).pixels[0, 0, :3]] @ (0.2126, 0.7152, 0.0722))


def _with_sheen(color: Floats, sheen: Floats) -> Floats:
    return color + sheen * (1 - color)


def _coated(roughness: Floats | float, metalness: Floats | float, coat: float, coat_roughness: float) -> Floats:
    coated: Floats = roughness - coat * (1 - metalness) * np.maximum(roughness - coat_roughness, 0)
    return coated
