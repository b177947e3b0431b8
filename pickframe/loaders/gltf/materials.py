"""Materials and their textures: base colour, glow, alpha mode and sidedness."""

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
from pickframe.loaders.pictures import decode_picture, open_picture
from pickframe.loaders.progress import Progress
from pickframe_renderer import Material, Texture
from pickframe_renderer.resources.colors import to_srgb

_WRAPS: dict[int, Any] = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
_NEAREST = 9728
_GLOWING_BASE = 0.25  # the light taken to fall on a surface that glows, and so is drawn unlit
_FORMATS = ("PNG", "JPEG", "WebP")


@dataclass(frozen=True)
class VertexUse:
    """What a material asks of the vertices drawn with it."""

    uv_set: int
    uv_transform: schema.TextureTransform
    alpha: bool


@dataclass(frozen=True)
class Surface:
    material: Material
    vertex_use: VertexUse


@dataclass(frozen=True)
class _TextureKey:
    image: int
    wrap: tuple[Any, Any]
    smooth: bool
    alpha: bool


def read_surfaces(container: Container, used: Iterable[int | None], progress: Progress) -> dict[int | None, Surface]:
    """The materials of these indices, None being glTF's default. Textures are shared between them."""
    document = container.document
    plans: dict[int | None, tuple[schema.Material, _TextureKey | None]] = {}
    for index in used:
        source = schema.Material() if index is None else item(document.materials, index, "material")
        with located(f"material {index}"):
            plans[index] = source, _texture_key(document, source)
    textures = _read_textures(container, dict.fromkeys(key for _, key in plans.values() if key), progress)
    surfaces = {}
    for index, (source, key) in plans.items():
        with located(f"material {index}"):
            surfaces[index] = _surface(source, textures[key] if key else None)
    return surfaces


def encode_srgb(linear: Floats) -> Floats:
    """glTF's linear colours, (..., 3 or 4), as pickframe's sRGB. Alpha is linear in both."""
    colors: Floats = np.clip(linear, 0, 1)
    colors[..., :3] = to_srgb(colors[..., :3])
    return colors


class _Paint(NamedTuple):
    factor: schema.Vec4
    texture: schema.TextureUse | None
    unlit: bool


def _base(source: schema.Material) -> _Paint:
    """A material has one colour and one texture, so a glow counts only where it can share them."""
    base = source.extensions.glossy or source.pbr_metallic_roughness
    plain = _Paint(base.factor, base.texture, source.extensions.unlit is not None)
    glow, (red, green, blue, alpha) = source.emissive_factor, base.factor
    if plain.unlit or base.texture or not any(glow):
        return plain
    outshines = max(glow) >= max(red, green, blue)
    if source.emissive_texture is not None:
        black = not any((red, green, blue)) and source.alpha_mode == "OPAQUE"
        return _Paint((*glow, alpha), source.emissive_texture, unlit=True) if black else plain
    share = _GLOWING_BASE if outshines else 1
    return _Paint((glow[0] + share * red, glow[1] + share * green, glow[2] + share * blue, alpha), None, outshines)


def _surface(source: schema.Material, texture: Texture | None) -> Surface:
    base = _base(source)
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
    use = base.texture or schema.TextureUse(0)
    transform = use.extensions.transform
    uv_set = use.tex_coord if transform.tex_coord is None else transform.tex_coord
    return Surface(material, VertexUse(uv_set, transform, alpha=not opaque))


def _texture_key(document: schema.Document, source: schema.Material) -> _TextureKey | None:
    if (use := _base(source).texture) is None:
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
    return open_picture(data, _FORMATS, container.budget)


def _decode(image: Image.Image, key: _TextureKey) -> Texture:
    decode_picture(image)
    if not key.alpha:
        image.info.pop("transparency", None)
        if "A" in image.getbands():
            image.putalpha(255)
    return Texture(image, wrap=key.wrap, smooth=key.smooth)
