"""Colours and pictures for formats that keep them in other files."""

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
from pickframe.loaders.limits import MAX_NODES, Budget
from pickframe.loaders.mesh.parsing import statement
from pickframe.loaders.pictures import decode_picture, open_picture
from pickframe_common.types import Array
from pickframe_renderer import Material, Texture
from pickframe_renderer.limits import refuse_past

_FORMATS = ("PNG", "JPEG", "WebP", "BMP", "TGA", "TIFF")
_OPTION = re.compile(r"-(\w+)((?:\s+(?:on|off|[-+.\d][-+.\deE]*|[rgbmlz])(?=\s)){1,3})\s+")


@dataclass(slots=True)
class Paint:
    """One entry of an MTL file. `picture` is the file that map_Kd names, after its `options`."""

    color: tuple[float, ...] = (1, 1, 1)
    alpha: float = 1
    picture: str = ""
    options: dict[str, list[str]] = field(default_factory=dict)

    def set_picture(self, text: str) -> None:
        self.options, at = {}, 0
        while option := _OPTION.match(text, at):
            self.options[option[1]], at = option[2].split(), option.end()
        self.picture = text[at:]

    def uvs(self, uvs: Array) -> Array:
        """Scaled and moved as the picture asks, with the origin taken from bottom left to top left."""
        scale = [float(word) for word in [*self.options.get("s", ()), "1", "1"][:2]]
        offset = [float(word) for word in [*self.options.get("o", ()), "0", "0"][:2]]
        moved: Array = (uvs * scale + offset) * (1, -1) + (0, 1)
        return moved


class Library:
    """Materials by name. Models often travel without their side files, so an absent one only warns."""

    def __init__(self, folder: ModelFolder, budget: Budget) -> None:
        self._folder, self._budget = folder, budget
        self._paints: dict[str, Paint] = {}
        self._read: set[bytes] = set()

    def read(self, names: str) -> None:
        """Take in what follows `mtllib`: several files, or one with spaces in its name."""
        several = not self._folder.holds(names) and all(name.lower().endswith(".mtl") for name in names.split())
        for name in names.split() if several else [names]:
            if (data := self._fetch(name)) is not None and data not in self._read:
                self._read.add(data)
                with located(quoted(name)):
                    self._read_mtl(str(data, "utf-8-sig", "replace"))

    def paint(self, name: str) -> Paint:
        return self._paints.get(name) or Paint()

    def materials(self, names: Iterable[str]) -> dict[str, Material]:
        """Double-sided, since these formats do not say which side shows."""
        paints = {name: self.paint(name) for name in names}
        # Every header is read before any pixel, so that too many large pictures are refused at once.
        keys: dict[str, tuple[bytes, str]] = {}
        opened: dict[tuple[bytes, str], Image.Image] = {}
        for name, paint in paints.items():
            with located(f"material {quoted(name)}"):
                if paint.picture and (data := self._fetch(paint.picture)) is not None:
                    key = keys[name] = data, "clamp" if paint.options.get("clamp") == ["on"] else "repeat"
                    if key not in opened:
                        opened[key] = self._open(paint.picture, data)
        textures: dict[tuple[bytes, str], Texture] = {}
        materials = {}
        for name, paint in paints.items():
            with located(f"material {quoted(name)}"):
                texture = None
                if name in keys:
                    if (key := keys[name]) in opened:
                        textures[key] = _decode(paint.picture, opened.pop(key), key[1])
                    texture = textures[key]
                # Some exporters write black where the picture alone gives the colour.
                color = (1, 1, 1) if texture and not any(paint.color) else paint.color
                materials[name] = Material(np.clip((*color, paint.alpha), 0, 1).tolist(), texture, double_sided=True)
        return materials

    def texture(self, name: str) -> Texture | None:
        data = self._fetch(name)
        return None if data is None else _decode(name, self._open(name, data), "repeat")

    def _open(self, name: str, data: bytes) -> Image.Image:
        with located(quoted(name)):
            return open_picture(data, _FORMATS, self._budget)

    def _fetch(self, name: str) -> bytes | None:
        path = PureWindowsPath(name.strip('"'))
        # Exporters write paths of the author's machine; the file itself travels beside the model.
        if (path.anchor or ".." in path.parts) and self._folder.holds(path.name):
            return self._folder.read(path.name)
        if path.anchor or ".." in path.parts or self._folder.holds(str(path)):
            return self._folder.read(name.strip('"'))
        warnings.warn(f"{quoted(name)} is not in the model's folder, so its colours are missing", stacklevel=2)
        return None

    def _read_mtl(self, text: str) -> None:
        paint, has_d = Paint(), False
        for number, line in enumerate(text.splitlines(), 1):
            key, rest = statement(line)
            with located(f"line {number}"):
                match key.lower():
                    case "newmtl":
                        paint = self._paints[rest] = Paint()
                        has_d = False
                        refuse_past(MAX_NODES, len(self._paints), "materials")
                    case "kd":
                        numbers = _numbers(rest, (1, 3, 4))
                        paint.color = (numbers * 3)[:3]
                    case "d":
                        paint.alpha, has_d = _numbers(rest.removeprefix("-halo"), (1,))[0], True
                    case "tr" if not has_d:
                        # Exporters disagree on which end is clear, and none means a part to be invisible.
                        paint.alpha = 1 - _numbers(rest, (1,))[0] or 1
                    case "map_kd":
                        paint.set_picture(rest)


def _decode(name: str, image: Image.Image, wrap: str) -> Texture:
    with located(quoted(name)):
        decode_picture(image)
        return Texture(image, wrap=wrap)


def vertex_colors(values: Any) -> Array | None:
    """As floats from 0 to 1, whether stored so, or from 0 to 255, or from 0 to 65535. NaN is 1."""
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
