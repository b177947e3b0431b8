"""Makes a `Material` of each glTF material, from its surface, its textures, its alpha mode and its sidedness."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pickframe.loaders.errors import located
from pickframe.loaders.gltf import schema
from pickframe.loaders.gltf.accessors import Floats
from pickframe.loaders.gltf.container import Container
from pickframe.loaders.gltf.metal_roughness import SHEEN, SPECULAR_GLOSSINESS, Converter, Surface, read_surface
from pickframe.loaders.gltf.schema import item
from pickframe.loaders.gltf.textures import TextureKey, Textures
from pickframe.loaders.gltf.uv_layout import UV_SETS, VertexOptions, lay_out
from pickframe.loaders.progress import Progress
from pickframe_renderer import Material, Texture
from pickframe_renderer.resources.colors import to_srgb

_FACTORS = "metalness", "roughness", "emissive_strength", "transmission", "ior", "normal_scale", "occlusion_strength"


@dataclass(frozen=True)
class LoadedMaterial:
    """A material for triangles, a `flat` one for points and lines, and the options for reading their vertices."""

    material: Material
    flat: Material
    vertex_options: VertexOptions


def read_materials(
    container: Container, used: Iterable[int | None], progress: Progress, faults: list[str]
) -> dict[int | None, LoadedMaterial]:
    """The materials of these indices, None being glTF's default. Textures are shared between them."""
    textures, plans = Textures(container, faults), {}
    for index in used:
        source = schema.Material() if index is None else item(container.document.materials, index, "material")
        with located(f"material {index}"):
            surface = read_surface(source)
            plans[index] = source, surface, _request_textures(source, surface, textures, faults.append)
    decoded, converter = textures.read(progress), Converter(container.budget)
    loaded = {}
    for index, (source, surface, keys) in progress.over(plans.items(), 0.6, 0.65):
        own = {field: decoded[key] for field, key in keys.items() if key in decoded}
        for field in keys.keys() - own.keys():
            surface.drop(field)
        with located(f"material {index}"):
            if surface.glossy is not None:
                converter.convert(surface, surface.glossy, own)
            flat_color = surface.color  # Points and lines have no texture to bake a colour into.
            converter.add_sheen(surface, own)
            converter.add_coat(surface, own)
            loaded[index] = _load_material(source, surface, own, flat_color)
    return loaded


def encode_srgb(linear: Floats) -> Floats:
    """Convert glTF's linear colours, (..., 3 or 4), to pickframe's sRGB. Alpha is linear in both."""
    colors: Floats = np.clip(linear, 0, 1)
    colors[..., :3] = to_srgb(colors[..., :3])
    return colors


def _request_textures(
    source: schema.Material, surface: Surface, textures: Textures, warn: Callable[[str], None]
) -> dict[str, TextureKey]:
    """Ask for each of the surface's textures, and drop those that cannot be drawn."""
    keys, uv_sets = {}, set[int]()
    for field, use in list(surface.textures.items()):
        alpha = field == SPECULAR_GLOSSINESS or (field == "texture" and source.alpha_mode != "OPAQUE")
        if len(uv_sets | {use.uv_set}) > UV_SETS and field != SHEEN:  # A sheen's mean needs no uvs.
            warn(f"a material's {field} is left out, since only {UV_SETS} uv sets are read for each material")
            surface.drop(field)
        elif key := textures.request(use, alpha=alpha):
            keys[field] = key
            uv_sets.add(use.uv_set)
        else:
            surface.drop(field)
    return keys


def _load_material(
    source: schema.Material, surface: Surface, textures: dict[str, Texture], flat_color: Floats
) -> LoadedMaterial:
    opaque, masked = source.alpha_mode == "OPAQUE", source.alpha_mode == "MASK"
    alpha = 1 if opaque else surface.alpha
    if masked and source.alpha_cutoff > 1:
        alpha = 0  # no alpha reaches such a cutoff
    unlit = source.extensions.unlit is not None
    options, uv_maps = lay_out(surface.textures, alpha=not opaque)
    common: dict[str, Any] = {
        "name": source.name,
        "unlit": unlit,
        "double_sided": source.double_sided,
        "alpha_cutoff": min(source.alpha_cutoff, 1) if masked else None,
    }
    shading: dict[str, Any] = dict(textures)
    if not unlit:
        shading |= {name: getattr(surface, name) for name in _FACTORS}
        shading["emissive"] = _color(surface.emissive, 1)
    material = Material(_color(surface.color, alpha), uv_maps=uv_maps, **common, **shading)
    # The specification draws points and lines unlit, in the sum of their base and emissive colours.
    glow = 0 if unlit or "emissive_texture" in textures else surface.emissive * surface.emissive_strength
    flat = Material(_color(flat_color + glow, alpha), **common)
    return LoadedMaterial(material, flat, options)


def _color(linear: Floats, alpha: float) -> tuple[float, ...]:
    return (*encode_srgb(linear).tolist(), alpha)
