"""Reduces a glTF material to metal and roughness. An extension that is not drawn gives the look nearest to its own."""

import math
from dataclasses import dataclass

import numpy as np

from pickframe.loaders.gltf import schema
from pickframe.loaders.gltf.accessors import Floats

SPECULAR_GLOSSINESS = "specular_glossiness_texture"
SHEEN = "sheen_texture"
"""These two textures are no fields of a `Material`. They are converted once they have been decoded."""

_SHEEN_ALBEDO = 0.35  # the share of light that a sheen of middling roughness returns, over all directions
_MAX_IOR = 100.0  # stands for infinity, and reflects 96%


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
