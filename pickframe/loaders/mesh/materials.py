"""Colours and pictures for formats that keep them in other files."""

import re
import warnings
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from pickframe.loaders.errors import located, quoted
from pickframe.loaders.files import ModelFolder
from pickframe.loaders.limits import MAX_NODES, Budget
from pickframe.loaders.pictures import decode_picture, open_picture
from pickframe_renderer import Material, Texture
from pickframe_renderer.checks import Array
from pickframe_renderer.limits import refuse_past

_FORMATS = ("PNG", "JPEG", "WebP", "BMP", "TGA", "TIFF")
_OPTION = re.compile(r"-(\w+)((?:\s+(?:on|off|[-+.\d][-+.\deE]*|[rgbmlz])(?=\s)){1,3})\s+")


@dataclass(slots=True)
class Paint:
    """One entry of an MTL file. `picture` is the text after map_Kd: options, then a file's name."""

    color: tuple[float, ...] = (1, 1, 1)
    alpha: float = 1
    picture: str = ""

    def options(self) -> tuple[dict[str, list[str]], str]:
        options, at = {}, 0
        while option := _OPTION.match(self.picture, at):
            options[option[1]], at = option[2].split(), option.end()
        return options, self.picture[at:]

    def uvs(self, uvs: Array) -> Array:
        """Scaled and moved as the picture asks, with the origin taken from bottom left to top left."""
        options, _ = self.options()
        scale = [float(word) for word in [*options.get("s", ()), "1", "1"][:2]]
        offset = [float(word) for word in [*options.get("o", ()), "0", "0"][:2]]
        moved: Array = (uvs * scale + offset) * (1, -1) + (0, 1)
        return moved


class Library:
    """Materials by name. Models often travel without their side files, so an absent one only warns."""

    def __init__(self, folder: ModelFolder, budget: Budget) -> None:
        self._folder, self._budget = folder, budget
        self._paints: dict[str, Paint] = {}
        self._materials: dict[str, Material] = {}
        self._textures: dict[tuple[bytes, str], Texture] = {}

    def read(self, names: str) -> None:
        """Take in what follows `mtllib`: several files, or one with spaces in its name."""
        several = not self._folder.holds(names) and all(name.lower().endswith(".mtl") for name in names.split())
        for name in names.split() if several else [names]:
            if (data := self._fetch(name)) is not None:
                self._budget.spend_numbers(len(data))
                with located(quoted(name)):
                    self._read_mtl(str(data, "utf-8-sig", "replace"))

    def paint(self, name: str) -> Paint:
        return self._paints.get(name) or Paint()

    def material(self, name: str) -> Material:
        """Double-sided, since these formats do not say which side shows."""
        if name not in self._materials:
            paint = self.paint(name)
            options, picture = paint.options()
            with located(f"material {quoted(name)}"):
                wrap = "clamp" if options.get("clamp") == ["on"] else "repeat"
                texture = self.texture(picture, wrap) if picture else None
                # Some exporters write black where the picture alone gives the colour.
                color = (1, 1, 1) if texture and not any(paint.color) else paint.color
                rgba = np.clip((*color, paint.alpha), 0, 1).tolist()
                self._materials[name] = Material(rgba, texture, double_sided=True)
        return self._materials[name]

    def texture(self, name: str, wrap: str = "repeat") -> Texture | None:
        if (data := self._fetch(name)) is None:
            return None
        if (data, wrap) not in self._textures:
            with located(quoted(name)):
                image = open_picture(data, _FORMATS, self._budget)
                decode_picture(image)
                self._textures[data, wrap] = Texture(image, wrap=wrap)
        return self._textures[data, wrap]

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
                        paint.picture = rest


def statement(line: str) -> tuple[str, str]:
    """A line's keyword and the rest of it; empty where there is none."""
    words = [*line.split(None, 1), "", ""]
    return words[0], words[1].rstrip()


def vertex_colors(values: Any) -> Array | None:
    """As floats from 0 to 1, whether stored so, or from 0 to 255, or from 0 to 65535."""
    if values is None:
        return None
    colors = np.nan_to_num(values, posinf=0, neginf=0)
    top = colors.max(initial=0)
    full = 65535 if top > 255 else 255 if top > 1.5 or colors.dtype.kind in "iu" else 1
    scaled: Array = np.clip(colors / full, 0, 1)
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
