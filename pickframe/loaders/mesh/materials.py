"""Reads MTL materials, texture files and vertex colours for OBJ and PLY."""

import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
from PIL import Image

from pickframe.loaders.errors import located, quoted
from pickframe.loaders.files import ModelFolder
from pickframe.loaders.images import decode_image, open_image
from pickframe.loaders.limits import MAX_NODES, Budget
from pickframe.loaders.mesh.parsing import statement
from pickframe_common.types import Array
from pickframe_renderer import Material, Texture
from pickframe_renderer.limits import refuse_past

_FORMATS = ("PNG", "JPEG", "WebP", "BMP", "TGA", "TIFF")
_OPTION = re.compile(r"-(\w+)((?:\s+(?:on|off|[-+.\d][-+.\deE]*|[rgbmlz])(?=\s)){1,3})\s+")


@dataclass(slots=True)
class MtlMaterial:
    """One material of an MTL file. `texture_file` is the file that map_Kd names, and `options` are its flags."""

    color: tuple[float, ...] = (1, 1, 1)
    alpha: float = 1
    texture_file: str = ""
    options: dict[str, list[str]] = field(default_factory=dict)

    def set_map(self, text: str) -> None:
        self.options, at = {}, 0
        while option := _OPTION.match(text, at):
            self.options[option[1]], at = option[2].split(), option.end()
        self.texture_file = text[at:]

    def uvs(self, uvs: Array) -> Array:
        """Apply the scale and offset of map_Kd, and move the origin from the bottom left to the top left."""
        scale = [float(word) for word in [*self.options.get("s", ()), "1", "1"][:2]]
        offset = [float(word) for word in [*self.options.get("o", ()), "0", "0"][:2]]
        moved: Array = (uvs * scale + offset) * (1, -1) + (0, 1)
        return moved


class MtlLibrary:
    """Holds a model's materials by name. Models often come without their side files, so an absent one only warns."""

    def __init__(self, folder: ModelFolder, budget: Budget) -> None:
        self._folder, self._budget = folder, budget
        self._definitions: dict[str, MtlMaterial] = {}
        self._read: set[bytes] = set()

    def read(self, names: str) -> None:
        """Read the files that follow `mtllib`: several names, or one name with spaces in it."""
        several = not self._folder.holds(names) and all(name.lower().endswith(".mtl") for name in names.split())
        for name in names.split() if several else [names]:
            if (data := self._fetch(name)) is not None and data not in self._read:
                self._read.add(data)
                with located(quoted(name)):
                    self._read_mtl(str(data, "utf-8-sig", "replace"))

    def definition(self, name: str) -> MtlMaterial:
        return self._definitions.get(name) or MtlMaterial()

    def materials(self, names: Iterable[str]) -> dict[str, Material]:
        """Make the named materials. They are double-sided, since these formats do not say which side is the front."""
        definitions = {name: self.definition(name) for name in names}
        # Every header is read before any pixel, so that too many large images are refused at once.
        keys: dict[str, tuple[bytes, str]] = {}
        opened: dict[tuple[bytes, str], Image.Image] = {}
        for name, mtl in definitions.items():
            with located(f"material {quoted(name)}"):
                if mtl.texture_file and (data := self._fetch(mtl.texture_file)) is not None:
                    key = keys[name] = data, "clamp" if mtl.options.get("clamp") == ["on"] else "repeat"
                    if key not in opened:
                        opened[key] = self._open(mtl.texture_file, data)
        textures: dict[tuple[bytes, str], Texture] = {}
        materials = {}
        for name, mtl in definitions.items():
            with located(f"material {quoted(name)}"):
                texture = None
                if name in keys:
                    if (key := keys[name]) in opened:
                        textures[key] = _decode(mtl.texture_file, opened.pop(key), key[1])
                    texture = textures[key]
                # Some exporters write black where the texture alone gives the colour.
                color = (1, 1, 1) if texture and not any(mtl.color) else mtl.color
                materials[name] = Material(np.clip((*color, mtl.alpha), 0, 1).tolist(), texture, double_sided=True)
        return materials

    def texture(self, name: str) -> Texture | None:
        data = self._fetch(name)
        return None if data is None else _decode(name, self._open(name, data), "repeat")

    def _open(self, name: str, data: bytes) -> Image.Image:
        with located(quoted(name)):
            return open_image(data, _FORMATS, self._budget)

    def _fetch(self, name: str) -> bytes | None:
        path = PureWindowsPath(name.strip('"'))
        # Exporters write paths of the author's machine; the file itself is usually beside the model.
        if (path.anchor or ".." in path.parts) and self._folder.holds(path.name):
            return self._folder.read(path.name)
        if path.anchor or ".." in path.parts or self._folder.holds(str(path)):
            return self._folder.read(name.strip('"'))
        warnings.warn(f"{quoted(name)} is not in the model's folder, so its colours are missing", stacklevel=2)
        return None

    def _read_mtl(self, text: str) -> None:
        mtl, has_d = MtlMaterial(), False
        for number, line in enumerate(text.splitlines(), 1):
            key, rest = statement(line)
            with located(f"line {number}"):
                match key.lower():
                    case "newmtl":
                        mtl = self._definitions[rest] = MtlMaterial()
                        has_d = False
                        refuse_past(MAX_NODES, len(self._definitions), "materials")
                    case "kd":
                        numbers = _numbers(rest, (1, 3, 4))
                        mtl.color = (numbers * 3)[:3]
                    case "d":
                        mtl.alpha, has_d = _numbers(rest.removeprefix("-halo"), (1,))[0], True
                    case "tr" if not has_d:
                        # Exporters disagree on whether Tr 1 is transparent or opaque, so it is read as opaque.
                        mtl.alpha = 1 - _numbers(rest, (1,))[0] or 1
                    case "map_kd":
                        mtl.set_map(rest)


def _decode(name: str, image: Image.Image, wrap: str) -> Texture:
    with located(quoted(name)):
        decode_image(image)
        return Texture(image, wrap=wrap)


def vertex_colors(values: Any) -> Array | None:
    """Scale colours to 0..1 from whichever of 0..1, 0..255 and 0..65535 they use. NaN becomes 1."""
    if values is None:
        return None
    colors = np.nan_to_num(values, posinf=0, neginf=0)
    top = colors.max(initial=0)
    full = 65535 if top > 255 else 255 if top > 1.5 or colors.dtype.kind in "iu" else 1
    scaled: Array = np.where(np.isnan(values), 1, np.clip(colors / full, 0, 1))
    # Scanners that have no alpha to give fill it with zero.
    return scaled if scaled[:, 3:].any() else scaled[:, :3]


def _numbers(text: str, counts: tuple[int, ...]) -> tuple[float, ...]:
    try:
        numbers = tuple(map(float, text.partition("#")[0].split()))
    except ValueError:
        numbers = ()
    if len(numbers) not in counts:
        raise ValueError(f"{quoted(text)} is not a colour or an alpha in numbers")
    return numbers
