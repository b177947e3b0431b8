"""Reads the textures that materials refer to. Each picture is decoded once, and every header before any pixel."""

import re
from dataclasses import dataclass
from typing import Any

from pickframe.loaders.errors import UnusableError, dispensable, located
from pickframe.loaders.gltf import schema
from pickframe.loaders.gltf.container import Container
from pickframe.loaders.gltf.schema import item
from pickframe.loaders.images import CheckedImage, decode_image, open_image
from pickframe.loaders.progress import Progress
from pickframe_renderer import Texture

_WRAPS: dict[int, Any] = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
_NEAREST = 9728
_FORMATS = ("PNG", "JPEG", "WebP")
_UNREAD_EXTENSIONS = {"KHR_texture_basisu": "KTX2", "EXT_texture_avif": "AVIF", "MSFT_texture_dds": "DDS"}
_UNREAD_FORMAT = re.compile(
    rb"(?P<KTX2>\xabKTX 20)|(?P<KTX>\xabKTX 11)|(?P<Basis>sB\x13\0)|(?P<DDS>DDS )|(?P<AVIF>....ftypavi[fs])"
    rb"|(?P<GIF>GIF8)|(?P<BMP>BM....\0\0\0\0)|(?P<TIFF>II\*\0|MM\0\*)|(?P<HDR>#\?RADIANCE)|(?P<EXR>v/1\x01)",
    re.DOTALL,
)
"""The first bytes of pictures that are sound but are not decoded. Any other data counts as damaged."""


@dataclass(frozen=True)
class TextureKey:
    """Identifies a texture, so that materials with the same image and sampling share one."""

    image: int
    wrap: tuple[Any, Any]
    smooth: bool
    alpha: bool


class Textures:
    """Collects the textures that are asked for with `request`, and then decodes them all with `read`."""

    def __init__(self, container: Container, faults: list[str]) -> None:
        self._container, self._faults = container, faults
        self._opened: dict[int, CheckedImage | None] = {}
        self._keys: dict[int, list[TextureKey]] = {}
        self._unread: set[str] = set()

    def request(self, use: schema.TextureInfo, *, alpha: bool) -> TextureKey | None:
        """Return the key of a texture, or None if it has no picture that can be decoded.

        Without `alpha`, the texture is opaque whatever its picture holds.
        """
        document = self._container.document
        texture = item(document.textures, use.index, "texture")
        sources = {name: each.source for name, each in texture.extensions.items() if each.source is not None}
        if (index := sources.get("EXT_texture_webp", texture.source)) is None:
            self._unread.update(_UNREAD_EXTENSIONS.get(name, "an unknown format") for name in sources)
            return None
        if index not in self._opened:
            source = item(document.images, index, "image")
            self._opened[index] = None
            with dispensable(self._faults), located(f"image {index}"):
                self._opened[index] = self._open(source)
        if (image := self._opened[index]) is None:
            return None
        sampler = schema.Sampler() if texture.sampler is None else item(document.samplers, texture.sampler, "sampler")
        wrap = _WRAPS[sampler.wrap_s], _WRAPS[sampler.wrap_t]
        key = TextureKey(index, wrap, sampler.mag_filter != _NEAREST, alpha and image.may_have_alpha)
        if key not in (keys := self._keys.setdefault(index, [])):
            if keys:  # Each texture has its own copy on the GPU.
                self._container.budget.spend_image(*image.size)
            keys.append(key)
        return key

    def read(self, progress: Progress) -> dict[TextureKey, Texture]:
        """Decode all that was requested. A picture that proves damaged has no texture."""
        if self._unread:
            self._faults.append(
                f"textures in {' and '.join(sorted(self._unread))} are not read, so plain colours are shown in their"
                " place; export the model again with PNG, JPEG or WebP textures"
            )
        textures: dict[TextureKey, Texture] = {}
        opened = {index: image for index, image in self._opened.items() if image is not None}
        for index, image in progress.over(opened.items(), 0.1, 0.6):
            with dispensable(self._faults), located(f"image {index}"):
                decoded, keys = decode_image(image), self._keys[index]
                texels = {alpha: decoded if alpha else decoded.opaque() for alpha in {key.alpha for key in keys}}
                textures |= {key: Texture(texels[key.alpha], wrap=key.wrap, smooth=key.smooth) for key in keys}
        return textures

    def _open(self, source: schema.Image) -> CheckedImage | None:
        data: bytes | memoryview
        if source.buffer_view is not None:
            data = self._container.view(source.buffer_view)
        elif source.uri:
            data = self._container.fetch(source.uri)
        else:
            raise UnusableError("it has neither a uri nor a buffer view; export the model again with its pictures")
        if unread := _UNREAD_FORMAT.match(data):
            self._unread.add(str(unread.lastgroup))
            return None
        return open_image(data, _FORMATS, self._container.budget)
