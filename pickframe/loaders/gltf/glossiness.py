"""Converts specular and glossiness to metal and roughness, by the method in the extension's own examples."""

from functools import cache

import numpy as np

from pickframe.loaders.gltf import schema
from pickframe.loaders.gltf.accessors import Floats
from pickframe.loaders.gltf.metal_roughness import SPECULAR_GLOSSINESS, Surface
from pickframe.loaders.gltf.texels import BAND, mean, resized
from pickframe.loaders.limits import Budget
from pickframe_renderer import Texture
from pickframe_renderer.resources.colors import LINEAR, to_srgb

_DIELECTRIC = 0.04  # the reflectance of what is not metal
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


class GlossinessConverter:
    """Converts one model's materials. Those with the same factors and textures share the textures that are made."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._baked = cache(self._bake)

    def convert(self, surface: Surface, glossy: schema.SpecularGlossiness, textures: dict[str, Texture]) -> None:
        """Change a surface, and its decoded `textures`, to metal and roughness."""
        specular = np.clip(glossy.specular_factor, 0, 1)
        glossiness = min(max(glossy.glossiness_factor, 0), 1)
        diffuse_map, specular_map = textures.get("texture"), textures.pop(SPECULAR_GLOSSINESS, None)
        if specular_map is None and (diffuse_map is None or _brightness(specular) <= _DIELECTRIC):
            surface.color, metalness = _solve(surface.color, specular)
            surface.metalness, surface.roughness = float(metalness), 1 - glossiness
            return
        diffuse_use = surface.textures.get("texture")
        specular_use = surface.textures.pop(SPECULAR_GLOSSINESS, None)
        factors = tuple(surface.color), tuple(specular), glossiness
        uses = [use for use in (diffuse_use, specular_use) if use]
        if diffuse_map and specular_map and uses[0].placement != uses[1].placement:
            # The texels of the two do not correspond, so each is converted against the other's mean.
            color, _ = self._baked(diffuse_map, mean(specular_map), *factors)
            _, metal = self._baked(mean(diffuse_map), specular_map, *factors)
        else:
            color, metal = self._baked(diffuse_map, specular_map, *factors)
        textures |= {"texture": color, "metal_roughness_texture": metal}
        surface.textures |= {"texture": uses[0], "metal_roughness_texture": uses[-1]}
        surface.color, surface.metalness, surface.roughness = np.ones(3), 1, 1

    def _bake(
        self,
        diffuse_map: Texture | None,
        specular_map: Texture | None,
        diffuse: tuple[float, ...],
        specular: tuple[float, ...],
        glossiness: float,
    ) -> tuple[Texture, Texture]:
        """Return the base colour texture and the metal and roughness texture, with the factors multiplied in."""
        maps = [each for each in (diffuse_map, specular_map) if each]
        largest = max(maps, key=lambda each: each.pixels.size)
        height, width, _ = largest.pixels.shape
        for _ in range(2):
            self._budget.spend_image(width, height)
        diffuse_texels, specular_texels = (resized(each, width, height) for each in (diffuse_map, specular_map))
        color, metal = diffuse_texels.copy(), np.full((height, width, 4), 255, np.uint8)
        for top in range(0, height, BAND):
            rows = slice(top, top + BAND)
            base, metalness = _solve(
                LINEAR[diffuse_texels[rows, :, :3]] * np.array(diffuse, np.float32),
                LINEAR[specular_texels[rows, :, :3]] * np.array(specular, np.float32),
            )
            color[rows, :, :3] = np.rint(255 * to_srgb(base))
            metal[rows, :, 1] = np.rint(255 - float(glossiness) * specular_texels[rows, :, 3])
            metal[rows, :, 2] = np.rint(255 * metalness)
        return (
            Texture(color, wrap=largest.wrap, smooth=largest.smooth),
            Texture(metal, wrap=largest.wrap, smooth=largest.smooth),
        )


def _solve(diffuse: Floats, specular: Floats) -> tuple[Floats, Floats]:
    """Return the base colour and the metalness that reflect most nearly as these linear colours do."""
    scattered = diffuse * (1 - specular.max(axis=-1, keepdims=True))
    shine = _brightness(specular)
    # Metalness is the root of a quadratic, which equates the diffuse and the specular brightness of the two models.
    b = _brightness(scattered) / (1 - _DIELECTRIC) + shine - 2 * _DIELECTRIC
    root = (np.sqrt(np.maximum(b * b - 4 * _DIELECTRIC * (_DIELECTRIC - shine), 0)) - b) / (2 * _DIELECTRIC)
    metalness = np.where(shine > _DIELECTRIC, np.clip(root, 0, 1), 0)
    metal = metalness[..., None]
    from_diffuse = scattered / (1 - _DIELECTRIC) / np.maximum(1 - metal, 1e-6)
    from_specular = (specular - _DIELECTRIC * (1 - metal)) / np.maximum(metal, 1e-6)
    return np.clip(from_diffuse + metal**2 * (from_specular - from_diffuse), 0, 1), metalness


def _brightness(color: Floats) -> Floats:
    brightness: Floats = np.sqrt(color**2 @ _LUMA)
    return brightness
