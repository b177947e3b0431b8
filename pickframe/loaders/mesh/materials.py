"""Reads MTL materials, texture files and vertex colours for OBJ and PLY."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from pickframe.loaders.errors import UnusableError, dispensable, located, quoted
from pickframe.loaders.files import ModelFolder
from pickframe.loaders.images import CheckedImage, decode_image, open_image
from pickframe.loaders.limits import MAX_NODES, Budget
from pickframe.loaders.mesh.text import Text, normalize_nans, statement
from pickframe.loaders.nonfinite import finite_values
from pickframe.loaders.progress import Progress
from pickframe_common.types import Array
from pickframe_renderer import Material, Texture
from pickframe_renderer.limits import refuse_past
from pickframe_renderer.resources.colors import to_srgb

_FORMATS = ("PNG", "JPEG", "WebP", "BMP", "TGA", "TIFF")
_NO_MATERIAL = ("", "(null)", "none", "default")  # What exporters write after usemtl for faces that have none.
_OPTION = re.compile(r"-(\w+)((?:\s+(?:on|off|[-+.\d][-+.\deE]*|[rgbmlz])(?=\s)){1,3})\s+")
_XYZ_TO_RGB = np.array([(3.2406, -1.5372, -0.4986), (-0.9689, 1.8758, 0.0415), (0.0557, -0.2040, 1.0570)])
_Picture = tuple[bytes, str]  # a file's contents, and how the texture wraps


@dataclass(slots=True)
class MtlMaterial:
    """One material of an MTL file. `texture_file` is the file that map_Kd names, and `options` are its flags."""

    source: tuple[Text, str] | None = None
    """The text of the MTL file, and the folder that it lies in."""
    color: tuple[float, ...] = (1, 1, 1)
    alpha: float = 1
    emissive: tuple[float, ...] = (0, 0, 0)
    has_emissive_map: bool = False
    texture_file: str = ""
    options: dict[str, list[str]] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    """The lines that could not be read, which matter only if the material is used."""

    def set_map(self, text: str) -> None:
        self.options, at = {}, 0
        while option := _OPTION.match(text, at):
            self.options[option[1]], at = option[2].split(), option.end()
        self.texture_file = text[at:]

    def uvs(self, uvs: Array) -> Array:
        """Apply the scale and offset of map_Kd, and move the origin from the bottom left to the top left."""
        scale = [float(word) for word in [*self.options.get("s", ()), "1", "1"][:2]]
        offset = [float(word) for word in [*self.options.get("o", ()), "0", "0"][:2]]
        return finite_values(uvs * scale + offset) * (1, -1) + (0, 1)


class MtlLibrary:
    """Holds the materials and pictures that the text `model` names. What is absent or unreadable goes in `faults`."""

    def __init__(self, model: Text, folder: ModelFolder, budget: Budget, faults: list[str]) -> None:
        self._model, self._folder, self._budget, self._faults = model, folder, budget, faults
        self._definitions: dict[bytes, MtlMaterial] = {}
        self._by_reading: dict[str, MtlMaterial] = {}
        self._read: set[bytes] = set()
        self._count = 0

    def read(self, names: str) -> None:
        """Read the files that follow `mtllib`: several names, or one name with spaces in it."""
        several = not self._folder.holds(names) and all(name.lower().endswith(".mtl") for name in names.split())
        for name in names.split() if several else [names]:
            with dispensable(self._faults):
                path = self._locate(name, self._model)
                if (data := self._folder.read(path)) not in self._read:
                    self._read.add(data)
                    with located(quoted(name)):
                        self._read_mtl(Text(data), str(PureWindowsPath(path).parent))

    def definition(self, name: str) -> MtlMaterial:
        """Look a name up by its text or by its bytes, since each file's encoding is a guess of its own."""
        for spelling in self._model.spellings(name):
            if spelling in self._definitions:
                return self._definitions[spelling]
        if found := next(filter(None, map(self._by_reading.get, self._model.readings(name))), None):
            return found
        if self._read and name.lower() not in _NO_MATERIAL:
            self._faults.append(f"no MTL file defines the material {quoted(name)}, so it is white")
        return MtlMaterial()

    def materials(self, names: Iterable[str], progress: Progress) -> dict[str, Material]:
        """Make the named materials. They are double-sided, since these formats do not say which side is the front."""
        definitions = {name: self.definition(name) for name in names}
        # Every header is read before any pixel, so that too many large images are refused at once.
        keys: dict[str, _Picture] = {}
        opened: dict[_Picture, tuple[str, CheckedImage]] = {}
        seen: set[_Picture] = set()
        for name, mtl in definitions.items():
            self._faults += mtl.faults
            if mtl.source and mtl.texture_file:
                with located(f"material {quoted(name)}"), dispensable(self._faults):
                    data = self._folder.read(self._locate(mtl.texture_file, *mtl.source))
                    key = keys[name] = data, "clamp" if mtl.options.get("clamp") == ["on"] else "repeat"
                    if key not in seen:
                        seen.add(key)
                        opened[key] = mtl.texture_file, self._open(mtl.texture_file, data)
        textures = {key: self._decode(*opened[key], wrap=key[1]) for key in progress.over(opened)}
        materials = {}
        for name, mtl in definitions.items():
            texture = textures.get(keys[name]) if name in keys else None
            # Some exporters write black where the texture alone gives the colour.
            color = (1, 1, 1) if texture and not any(mtl.color) else mtl.color
            # Ke scales map_Ke, which is not read; without its map it would light the whole surface.
            emissive = (0, 0, 0) if mtl.has_emissive_map else mtl.emissive
            materials[name] = Material(
                np.clip((*color, mtl.alpha), 0, 1).tolist(),
                texture,
                double_sided=True,
                name=name or None,
                emissive=np.clip(emissive, 0, 1).tolist(),
            )
        return materials

    def texture(self, name: str) -> Texture | None:
        texture = None
        with dispensable(self._faults):
            data = self._folder.read(self._locate(name, self._model))
            texture = self._decode(name, self._open(name, data), "repeat")
        return texture

    def _locate(self, name: str, source: Text, base: str = "") -> str:
        """Return the path to read for a name written in `source`, which lies in the folder `base`."""
        folder, name = self._folder, name.strip('"')
        # In a wrong encoding, the second byte of a Shift-JIS or Big5 letter may read as a backslash.
        names = [each for each in source.readings(name) if each.count("\\") <= name.count("\\")]
        for each in names:
            # Programs disagree on whether a path starts at the MTL file or at the model.
            for path in (str(PureWindowsPath(base, each)), each, PureWindowsPath(each).name):
                if folder.holds(path):
                    return path
        if found := next(filter(None, map(folder.search, names)), None):
            self._faults.append(f"{quoted(found)} is used for {quoted(name)}")
            return found
        # Reading a file that is outside the root raises an error that says what to do.
        if outside := next(filter(folder.exists, (name, str(PureWindowsPath(base, name)))), None):
            return outside
        raise UnusableError(f"{quoted(name)}: it is not in the model's folder; copy it in")

    def _open(self, name: str, data: bytes) -> CheckedImage:
        with located(quoted(name)):
            return open_image(data, _FORMATS, self._budget)

    def _decode(self, name: str, image: CheckedImage, wrap: str) -> Texture | None:
        texture = None
        with dispensable(self._faults), located(quoted(name)):
            texture = Texture(decode_image(image), wrap=wrap)
        return texture

    def _read_mtl(self, text: Text, base: str) -> None:
        mtl, has_d = MtlMaterial(), False
        for line in text.string.split("\n"):
            key, rest = statement(line)
            if key.lower() == "newmtl":
                mtl, has_d = MtlMaterial((text, base)), False
                self._definitions |= dict.fromkeys(text.spellings(rest), mtl)
                self._by_reading |= {each: mtl for each in text.readings(rest) if "\ufffd" not in each}
                self._count += 1
                refuse_past(MAX_NODES, self._count, "materials")
            try:
                match key.lower():
                    case "kd":
                        mtl.color = _color(rest)
                    case "ke":
                        mtl.emissive = _color(rest)
                    case "map_ke":
                        mtl.has_emissive_map = True
                    case "d":
                        mtl.alpha, has_d = _numbers(rest.removeprefix("-halo"), (1,))[0], True
                    case "tr" if not has_d:
                        # Exporters disagree on whether Tr 1 is transparent or opaque, so it is read as opaque.
                        mtl.alpha = 1 - _numbers(rest, (1, 3))[0] or 1
                    case "map_kd":
                        mtl.set_map(rest)
            except ValueError:
                mtl.faults.append(f"the MTL line {quoted(line.strip())} gives no plain numbers, and is ignored")


def vertex_colors(values: Any) -> Array | None:
    """Scale colours to 0..1 from whichever of 0..1, 0..255 and 0..65535 they use. NaN becomes 1."""
    if values is None:
        return None
    colors = finite_values(values)
    top = colors.max(initial=0)
    full = 65535 if top > 255 else 255 if top > 1.5 or colors.dtype.kind in "iu" else 1
    scaled: Array = np.where(np.isnan(values), 1, np.clip(colors / full, 0, 1))
    # Scanners that have no alpha to give fill it with zero.
    return scaled if scaled[:, 3:].any() else scaled[:, :3]


def _color(text: str) -> tuple[float, ...]:
    """Parse a colour in RGB or, after "xyz", in CIE XYZ. One number stands for all three."""
    text = text.lower()
    color = (_numbers(text.removeprefix("xyz"), (1, 3, 4)) * 3)[:3]
    return tuple(to_srgb((_XYZ_TO_RGB @ color).clip(0, 1))) if text.startswith("xyz") else color


def _numbers(text: str, counts: tuple[int, ...]) -> tuple[float, ...]:
    numbers = tuple(map(float, normalize_nans(text).partition("#")[0].split()))
    if len(numbers) not in counts or not all(map(math.isfinite, numbers)):
        raise ValueError(text)
    return numbers
