"""Reduces a glTF material to metal and roughness. An extension that is not drawn gives the look nearest to its own.

`read_surface` does what needs only the factors. `Converter` does the rest, once the textures have been decoded.
"""

import math
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from PIL import Image

from pickframe.loaders.gltf import schema
from pickframe.loaders.gltf.accessors import Floats
from pickframe.loaders.gltf.uv_layout import UV_SETS
from pickframe.loaders.limits import Budget
from pickframe_common.types import Array
from pickframe_renderer import Texture
from pickframe_renderer.resources.colors import LINEAR, to_srgb

SPECULAR_GLOSSINESS = "specular_glossiness_texture"
SHEEN = "sheen_texture"
"""These two textures are no fields of a `Material`. They are converted once they have been decoded."""

_SHEEN_ALBEDO = 0.35  # the share of light that a sheen of middling roughness returns, over all directions
_MAX_IOR = 100.0  # stands for infinity, and reflects 96%
_DIELECTRIC = 0.04  # the reflectance of what is not metal
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_WHITE = np.full((1, 1, 4), 255, np.uint8)
_BAND = 64  # rows converted at a time, so that a large picture needs little more memory than its result


@dataclass
class Surface:
    """The factors and textures of a material, named as `Material`'s fields. Colours are linear RGB.

    `textures` is in order of importance. While `glossy` is set, `color` is its diffuse colour, not yet converted.
    `sheen`, `coat` and `coat_roughness` are for `Converter`, which needs the decoded textures.
    """

    color: Floats
    alpha: float
    metalness: float
    roughness: float
    emissive: Floats
    emissive_strength: float
    transmission: float
    ior: float
    normal_scale: float
    occlusion_strength: float
    glossy: schema.SpecularGlossiness | None
    textures: dict[str, schema.TextureInfo]
    sheen: tuple[float, ...] = (0, 0, 0)
    coat: float = 0
    coat_roughness: float = 0

    def drop(self, texture: str) -> None:
        """Leave out a texture. If it masked the glow, the metalness or the transmission, that is set to zero."""
        del self.textures[texture]
        if texture == "emissive_texture":
            self.emissive = np.zeros(3)
        elif texture == "transmission_texture":
            self.transmission = 0
        elif texture == SHEEN:
            self.sheen = 0, 0, 0
        elif texture in ("metal_roughness_texture", SPECULAR_GLOSSINESS):
            self.metalness, self.glossy = 0, None


def read_surface(source: schema.Material) -> Surface:
    """Factors out of range are clamped, as other viewers do. A texture that would have no effect is left out."""
    extensions, core = source.extensions, source.pbr_metallic_roughness
    glossy = extensions.glossy
    color = _fractions(glossy.diffuse_factor if glossy else core.base_color_factor)
    emissive, transmission = _fractions(source.emissive_factor), _fraction(extensions.transmission.transmission_factor)
    textures = {"texture": glossy.diffuse_texture if glossy else core.base_color_texture}
    if extensions.unlit is None:
        textures |= {
            "emissive_texture": source.emissive_texture if emissive.any() else None,
            "metal_roughness_texture": None if glossy else core.metallic_roughness_texture,
            SPECULAR_GLOSSINESS: glossy.specular_glossiness_texture if glossy else None,
            "transmission_texture": extensions.transmission.transmission_texture if transmission else None,
            "normal_texture": source.normal_texture,
            "occlusion_texture": source.occlusion_texture,
        }
    surface = Surface(
        color=color[:3],
        alpha=float(color[3]),
        metalness=_fraction(core.metallic_factor),
        roughness=_fraction(core.roughness_factor),
        emissive=emissive,
        emissive_strength=max(extensions.emissive_strength.emissive_strength, 0),
        transmission=transmission,
        ior=min(max(extensions.ior.ior or math.inf, 1), _MAX_IOR),
        normal_scale=source.normal_texture.scale if source.normal_texture else 1,
        occlusion_strength=_fraction(source.occlusion_texture.strength) if source.occlusion_texture else 1,
        glossy=glossy if extensions.unlit is None else None,
        textures={field: use for field, use in textures.items() if use},
    )
    if extensions.unlit is None and glossy is None:
        for approximate in (_diffuse_transmission, _volume, _specular, _sheen, _clearcoat):
            approximate(surface, extensions)
    return surface


def _sheen(surface: Surface, extensions: schema.MaterialExtensions) -> None:
    sheen = extensions.sheen
    surface.sheen = tuple(_SHEEN_ALBEDO * _fractions(sheen.sheen_color_factor))
    if any(surface.sheen) and sheen.sheen_color_texture:
        surface.textures[SHEEN] = sheen.sheen_color_texture


def _clearcoat(surface: Surface, extensions: schema.MaterialExtensions) -> None:
    coat = extensions.clearcoat
    if coat.clearcoat_texture is None:
        surface.coat = _fraction(coat.clearcoat_factor)
        surface.coat_roughness = _fraction(coat.clearcoat_roughness_factor)


def _specular(surface: Surface, extensions: schema.MaterialExtensions) -> None:
    """Choose the index of refraction that reflects as much light, seen head on."""
    specular = extensions.specular
    tint = 1 if specular.specular_color_texture else max(sum(specular.specular_color_factor) / 3, 0)
    if (scale := tint * _fraction(specular.specular_factor)) != 1:
        amplitude = (surface.ior - 1) / (surface.ior + 1) * math.sqrt(scale)
        surface.ior = min((1 + amplitude) / (1 - amplitude), _MAX_IOR) if amplitude < 1 else _MAX_IOR


def _volume(surface: Surface, extensions: schema.MaterialExtensions) -> None:
    """Tint the glass with what its thickness absorbs."""
    volume = extensions.volume
    if volume.thickness_factor > 0 and volume.attenuation_distance > 0:
        # The thickness is that of the thickest part, so it is counted only up to the colour that the author chose.
        depth = min(volume.thickness_factor / volume.attenuation_distance, 1) * surface.transmission
        surface.color = surface.color * _fractions(volume.attenuation_color) ** depth


def _diffuse_transmission(surface: Surface, extensions: schema.MaterialExtensions) -> None:
    """Mix in the colour of the light that comes through, as it is with the same light on both sides."""
    thin = extensions.diffuse_transmission
    if not (thin.diffuse_transmission_texture or thin.diffuse_transmission_color_texture):
        share = _fraction(thin.diffuse_transmission_factor)
        surface.color = surface.color + share * (_fractions(thin.diffuse_transmission_color_factor) - surface.color)


def _fraction(value: float) -> float:
    return min(max(value, 0), 1)


def _fractions(values: tuple[float, ...]) -> Floats:
    return np.clip(np.array(values, np.float64), 0, 1)


class Converter:
    """Changes surfaces, and their decoded textures, to plain metal and roughness. Equal inputs share their textures."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._baked, self._luminance = cache(self._bake), cache(_luminance)
        self._baked_sheen, self._baked_coat = cache(self._bake_sheen), cache(self._bake_coat)

    def convert(self, surface: Surface, glossy: schema.SpecularGlossiness, textures: dict[str, Texture]) -> None:
        """Convert specular-glossiness, by the method in the extension's own examples."""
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
            color, _ = self._baked(diffuse_map, _mean(specular_map), *factors)
            _, metal = self._baked(_mean(diffuse_map), specular_map, *factors)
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
        diffuse_texels, specular_texels = (_resized(each, width, height) for each in (diffuse_map, specular_map))
        color, metal = diffuse_texels.copy(), np.full((height, width, 4), 255, np.uint8)
        for top in range(0, height, _BAND):
            rows = slice(top, top + _BAND)
            base, metalness = _solve(
                LINEAR[diffuse_texels[rows, :, :3]] * np.array(diffuse, np.float32),
                LINEAR[specular_texels[rows, :, :3]] * np.array(specular, np.float32),
            )
            color[rows, :, :3] = np.rint(255 * to_srgb(base))
            metal[rows, :, 1] = np.rint(255 - float(glossiness) * specular_texels[rows, :, 3])
            metal[rows, :, 2] = np.rint(255 * metalness)
        textured = partial(Texture, wrap=largest.wrap, smooth=largest.smooth)
        return textured(color), textured(metal)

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
                sheen, sheen_map = sheen * LINEAR[_mean(sheen_map).pixels[0, 0, :3]], None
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
        texels, sheen_texels = _resized(base_map, width, height).copy(), _resized(sheen_map, width, height)
        for top in range(0, height, _BAND):
            part = np.s_[top : top + _BAND, :, :3]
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
    return np.sqrt(color**2 @ _LUMA)


def _luminance(texture: Texture) -> float:
    return float(LINEAR[_mean(texture).pixels[0, 0, :3]] @ (0.2126, 0.7152, 0.0722))


def _with_sheen(color: Floats, sheen: Floats) -> Floats:
    return color + sheen * (1 - color)


def _coated(roughness: Floats | float, metalness: Floats | float, coat: float, coat_roughness: float) -> Floats:
    return roughness - coat * (1 - metalness) * np.maximum(roughness - coat_roughness, 0)


def _resized(texture: Texture | None, width: int, height: int) -> Array:
    pixels = _WHITE if texture is None else texture.pixels
    if pixels.shape[:2] in ((1, 1), (height, width)):
        return np.broadcast_to(pixels, (height, width, 4))
    # Each channel is resized alone, since Pillow would weigh the colours by what it takes for alpha.
    channels = (each.resize((width, height), Image.Resampling.BILINEAR) for each in Image.fromarray(pixels).split())
    return np.dstack([np.asarray(channel) for channel in channels])


def _mean(texture: Texture) -> Texture:
    return Texture(np.rint(texture.pixels.mean(axis=(0, 1), keepdims=True)).astype(np.uint8))
