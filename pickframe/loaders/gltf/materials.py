"""Reads materials and their textures: base colour, emissive colour, alpha mode and sidedness."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from pickframe.loaders.errors import located
from pickframe.loaders.gltf import schema
from pickframe.loaders.gltf.accessors import Floats
from pickframe.loaders.gltf.container import Container
from pickframe.loaders.gltf.schema import item
from pickframe.loaders.images import decode_image, open_image
from pickframe.loaders.progress import Progress
from pickframe_renderer import Material, Texture
from pickframe_renderer.resources.colors import to_srgb

_WRAPS: dict[int, Any] = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
_NEAREST = 9728
_EMISSIVE_BASE_SHARE = 0.25  # The share of the base colour that is kept in an emissive material drawn unlit.
_FORMATS = ("PNG", "JPEG", "WebP")


@dataclass(frozen=True)
class VertexOptions:
    """Says which uv set and uv transform a material needs, and whether vertex alpha counts."""

    uv_set: int
    uv_transform: schema.TextureTransform
    alpha: bool


@dataclass(frozen=True)
class LoadedMaterial:
    """A pickframe material, with the options for reading the vertices that are drawn with it."""

    material: Material
    vertex_options: VertexOptions


@dataclass(frozen=True)
class _TextureKey:
    """Identifies a texture, so that materials with the same image and sampling share one."""

    image: int
    wrap: tuple[Any, Any]
    smooth: bool
    alpha: bool


def read_materials(
    container: Container, used: Iterable[int | None], progress: Progress
) -> dict[int | None, LoadedMaterial]:
    """The materials of these indices, None being glTF's default. Textures are shared between them."""
    document = container.document
    plans: dict[int | None, tuple[schema.Material, _TextureKey | None]] = {}
    for index in used:
        source = schema.Material() if index is None else item(document.materials, index, "material")
        with located(f"material {index}"):
            plans[index] = source, _texture_key(document, source)
    textures = _read_textures(container, dict.fromkeys(key for _, key in plans.values() if key), progress)
    loaded = {}
    for index, (source, key) in plans.items():
        with located(f"material {index}"):
            loaded[index] = _load_material(source, textures[key] if key else None)
    return loaded


def encode_srgb(linear: Floats) -> Floats:
    """Convert glTF's linear colours, (..., 3 or 4), to pickframe's sRGB. Alpha is linear in both."""
    colors: Floats = np.clip(linear, 0, 1)
    colors[..., :3] = to_srgb(colors[..., :3])
    return colors


class _BaseColor(NamedTuple):
    """The linear colour and the texture that a material is drawn with, and whether it is unlit."""

    factor: schema.Vec4
    texture: schema.TextureInfo | None
    unlit: bool


def _base_color(source: schema.Material) -> _BaseColor:
    """Fold the emissive colour into the base colour where possible, since a material has one colour and one texture."""
    base = source.extensions.glossy or source.pbr_metallic_roughness
    plain = _BaseColor(base.factor, base.texture, source.extensions.unlit is not None)
    emissive, (red, green, blue, alpha) = source.emissive_factor, base.factor
    if plain.unlit or base.texture or not any(emissive):
        return plain
    outshines = max(emissive) >= max(red, green, blue)
    if source.emissive_texture is not None:
        black = not any((red, green, blue)) and source.alpha_mode == "OPAQUE"
        return _BaseColor((*emissive, alpha), source.emissive_texture, unlit=True) if black else plain
    share = _EMISSIVE_BASE_SHARE if outshines else 1
    color = emissive[0] + share * red, emissive[1] + share * green, emissive[2] + share * blue, alpha
    return _BaseColor(color, None, unlit=outshines)


def _load_material(source: schema.Material, texture: Texture | None) -> LoadedMaterial:
    base = _base_color(source)
    color = encode_srgb(np.array(base.factor, np.float64))
    opaque, masked = source.alpha_mode == "OPAQUE", source.alpha_mode == "MASK"
    if opaque:
        color[3] = 1
    elif masked and source.alpha_cutoff > 1:
        color[3] = 0  # no alpha reaches such a cutoff
    material = Material(
        color=tuple(color.tolist()),
        texture=texture,
        unlit=base.unlit,
        double_sided=source.double_sided,
        alpha_cutoff=min(source.alpha_cutoff, 1) if masked else None,
    )
    use = base.texture or schema.TextureInfo(0)
    transform = use.extensions.transform
    uv_set = use.tex_coord if transform.tex_coord is None else transform.tex_coord
    return LoadedMaterial(material, VertexOptions(uv_set, transform, alpha=not opaque))


def _texture_key(document: schema.Document, source: schema.Material) -> _TextureKey | None:
    if (use := _base_color(source).texture) is None:
        return None
    texture = item(document.textures, use.index, "texture")
    image = texture.source if (webp := texture.extensions.webp.source) is None else webp
    if image is None:  # it comes only from an optional extension
        return None
    sampler = schema.Sampler()
    if texture.sampler is not None:
        sampler = item(document.samplers, texture.sampler, "sampler")
    wrap = _WRAPS[sampler.wrap_s], _WRAPS[sampler.wrap_t]
    return _TextureKey(image, wrap, sampler.mag_filter != _NEAREST, source.alpha_mode != "OPAQUE")


def _read_textures(container: Container, keys: Iterable[_TextureKey], progress: Progress) -> dict[_TextureKey, Texture]:
    # Every header is read before any pixel, so that too many large images are refused at once.
    opened = {}
    for key in keys:
        source = item(container.document.images, key.image, "image")
        with located(f"image {key.image}"):
            opened[key] = _open(container, source)
    textures = {}
    for key, image in progress.over(opened.items(), 0.1, 0.4):
        with located(f"image {key.image}"):
            textures[key] = _decode(image, key)
        image.close()
    return textures


def _open(container: Container, source: schema.Image) -> Image.Image:
    data: bytes | memoryview
    if source.buffer_view is not None:
        data = container.view(source.buffer_view)
    elif source.uri is not None:
        data = container.fetch(source.uri)
    else:
        raise ValueError("it has neither a uri nor a buffer view")
    return open_image(data, _FORMATS, container.budget)


def _decode(image: Image.Image, key: _TextureKey) -> Texture:
    decode_image(image)
    if not key.alpha:
        image.info.pop("transparency", None)
        if "A" in image.getbands():
            image.putalpha(255)
    return Texture(image, wrap=key.wrap, smooth=key.smooth)
