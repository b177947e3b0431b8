"""Copies textures to the GPU with their mip levels, in little more memory than the copies take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import wgpu

from pickframe_common.types import Array
from pickframe_renderer.resources.device import Gpu, row_aligned
from pickframe_renderer.resources.mip_levels import Content, MipChain, mip_levels
from pickframe_renderer.resources.texels import EditedTexels, return_freed_memory
from pickframe_renderer.resources.texture import Texture, texels_in

from .pipelines import FRAME_FORMAT

_BAND_BYTES = 2**20
_STAGED_BYTES = 2**21  # Writes wait in staging memory until a submit, and wgpu keeps as much as was ever needed.


@dataclass(eq=False)
class Upload:
    """A GPU texture or array, and how far each of its layers has followed its picture's updates."""

    view: wgpu.GPUTextureView
    serials: list[int]
    chains: dict[int, MipChain]  # of the layers that have been updated


class Uploader:
    """Makes GPU textures. It waits for the queue every few megabytes, so that the same staging memory serves again."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._staged = 0
        self._has_freed_much = False

    def copy(self, textures: Sequence[Texture], content: Content) -> Upload:
        """A 2D texture from one picture, or a 2D array from several of one size. Call `done` after the last.

        It starts at the largest mip level that the device can hold.
        """
        serials = [texels_in(each).serial for each in textures]
        pictures = np.stack([each.pixels for each in textures]) if len(textures) > 1 else textures[0].pixels[None]
        format = "rgba8unorm" if content is Content.DATA else FRAME_FORMAT
        first = self._first_level(pictures[0])
        height, width = (max(side >> first, 1) for side in pictures.shape[1:3])
        levels = islice(mip_levels(pictures, content), first, None)
        view = self._fill(levels, (len(pictures), height, width, 4), max(height, width).bit_length(), format)
        self._has_freed_much |= len(textures) > 1
        for texture in textures:
            self._has_freed_much |= texels_in(texture).release()
        return Upload(view, serials, {})

    def catch_up(self, upload: Upload, layer: int, texture: Texture, content: Content) -> None:
        """Send the parts of a texture that have been updated since it was copied into this layer."""
        texels, serial = texels_in(texture), upload.serials[layer]
        if isinstance(texels, EditedTexels) and texels.serial != serial:
            upload.serials[layer], picture = texels.serial, texels.read()
            if layer not in upload.chains:
                upload.chains[layer] = MipChain(picture, content)
            first = self._first_level(picture)
            for level, region, part in upload.chains[layer].follow(picture, content, texels.regions_since(serial)):
                if level >= first:
                    origin = region.left, region.top, layer
                    self._write(upload.view.texture, level - first, origin, np.ascontiguousarray(part))

    def levels(self, levels: Sequence[Array], format: str) -> wgpu.GPUTextureView:
        """A texture from its (h, w, channels) mip levels."""
        return self._fill((level[None] for level in levels), (1, *levels[0].shape), len(levels), format)

    def done(self) -> None:
        """Give back the memory of the pixels that were let go, and of the work on arrays."""
        if self._has_freed_much:
            return_freed_memory()
        self._staged, self._has_freed_much = 0, False

    def _first_level(self, picture: Array) -> int:
        """How many times an (h, w, 4) picture must be halved to fit the device."""
        return int(max(picture.shape[:2]) // (self._gpu.texture_side + 1)).bit_length()

    def _fill(self, levels: Iterable[Array], shape: tuple[int, ...], count: int, format: str) -> wgpu.GPUTextureView:
        layers, height, width, _ = shape
        texture = self._gpu.device.create_texture(
            size=(width, height, layers + (layers % 6 == 0)),  # OpenGL would take a multiple of six for cube maps
            format=format,
            usage=wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_DST,
            mip_level_count=count,
        )
        for number, level in enumerate(levels):
            rows = _BAND_BYTES // level[0, 0].nbytes if layers == 1 else height
            for top in range(0, level.shape[1], rows):
                self._write(texture, number, (0, top, 0), level[:, top : top + rows])
        return texture.create_view(dimension="2d-array" if layers > 1 else "2d")

    def _write(self, texture: wgpu.GPUTexture, level: int, origin: tuple[int, int, int], band: Array) -> None:
        if self._staged >= _STAGED_BYTES:
            self._gpu.finish()
            self._staged = 0
        (layers, height, width, _), row_bytes = band.shape, band[0, 0].nbytes
        self._gpu.queue.write_texture(
            {"texture": texture, "mip_level": level, "origin": origin},
            band.view(np.uint8).data,
            {"bytes_per_row": row_bytes},
            (width, height, layers),
        )
        self._staged += layers * height * row_aligned(row_bytes)
