"""A user's own WGSL, with its uniforms. The code is checked as it is given, so that no frame can fail on it."""

import re
import weakref
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from typing import Any, NamedTuple

import numpy as np
import wgpu

from pickframe_common import checks
from pickframe_common.attributes import Strict, hinting_keywords
from pickframe_common.fields import Field, instance_of, optional
from pickframe_common.types import Array
from pickframe_renderer import limits, shaders

from .device import any_gpu, quietly
from .tracking import Watched, editing_shared

_TYPES = {(): "f32", (2,): "vec2f", (3,): "vec3f", (4,): "vec4f", (4, 4): "mat4x4f"}
_OURS_TO_DECLARE = re.compile(
    r"@\s*(group|vertex|fragment|compute)\b|\boverride\b|\bvar\s*<(?!\s*(private|function))\s*\w+"
)
_DECLARATION = re.compile(r"[{}]|\b(?:fn|struct|const|alias|var\s*<.*?>|var)\s*\b(\w+)")
_SIGNATURES = "fn displace(v: Vertex) -> Vertex, fn paint(s: Surface) -> vec4f, or both"
_MESH = "fn local_vertex(item: Item, corner: u32) -> Vertex { return Vertex(); }\n"
_FLAGS = (
    "HAS_ELEMENTS",
    "BY_CLUSTERS",
    "SHADED",
    "TEXTURED",
    "HEADLIT",
    "HAS_PLANES",
    "DRAWS_FRONT",
    "IS_PEELED",
    "DRAWS_OVER",
    "DRAWS_SOLID",
    "DRAWS_TRANSLUCENT",
    "WRITES_DEPTH",
)

_CHECKED: weakref.WeakValueDictionary[str, shaders.UserCode] = weakref.WeakValueDictionary()


class Program(NamedTuple):
    """A shader's checked code and its uniforms. An edit replaces the whole, so that GPU copies can tell by identity."""

    code: shaders.UserCode
    values: Mapping[str, Array]


class Shader(Watched, Strict):
    """WGSL that displaces or paints the meshes and instances of any material that has it. Picks see what it draws.

    It defines `fn displace(v: Vertex) -> Vertex`, `fn paint(s: Surface) -> vec4f`, or both, and reads each of the
    `uniforms` as `u.NAME`. `reach` is the farthest that a vertex moves, in the geometry's units. Without it, nothing
    that the shader displaces is culled, which is slower. Code that does not compile raises ValueError here.
    """

    reach = Field[float | None](None, optional(checks.not_negative))

    @hinting_keywords
    def __init__(self, wgsl: str, uniforms: Mapping[str, Any] | None = None, reach: float | None = None) -> None:
        self._wgsl = instance_of(str)("wgsl", wgsl)
        limits.refuse_past(limits.SHADER_LENGTH, len(wgsl), "characters in a shader")
        self.reach = reach
        values = _checked_uniforms({} if uniforms is None else uniforms)
        members = "".join(_members(name, value) for name, value in values.items())
        self._program = Program(checked_code(wgsl, members), values)

    def __repr__(self) -> str:
        return f"<Shader with the uniforms {', '.join(self.uniforms)}>" if self.uniforms else "<Shader>"

    @property
    def wgsl(self) -> str:
        return self._wgsl

    @property
    def uniforms(self) -> "Uniforms":
        """The values by name. Assign to one to change it; the names and shapes stay as they were first given."""
        return Uniforms(self, self._set_uniform)

    def _set_uniform(self, name: str, value: Any) -> None:
        old, new = self._program.values[name], checks.floats(f"uniforms[{name!r}]", value)
        if new.shape != old.shape:
            raise ValueError(f"uniforms[{name!r}] is a {_type_of(old)}, and cannot take the shape {new.shape}")
        with editing_shared(self, self):
            if not np.array_equal(old, new):
                self._program = self._program._replace(values={**self._program.values, name: new})
                self._changed()


class Uniforms(MutableMapping[str, Any]):
    """A shader's uniforms, as numbers, tuples and read-only arrays."""

    def __init__(self, shader: Shader, set_uniform: Callable[[str, Any], None]) -> None:
        self._shader, self._set = shader, set_uniform

    def __getitem__(self, name: str) -> Any:
        if name not in (values := program_of(self._shader).values):
            raise KeyError(f"the shader has no uniform {name!r}; it has {', '.join(values) or 'none'}")
        value = values[name]
        return checks.read_only(value) if value.ndim == 2 else tuple(value.tolist()) if value.ndim else value.item()

    def __setitem__(self, name: str, value: Any) -> None:
        self[name]
        self._set(name, value)

    def __delitem__(self, name: str) -> None:
        raise TypeError("a uniform cannot be removed, since the shader's code reads it")

    def __iter__(self) -> Iterator[str]:
        return iter(program_of(self._shader).values)

    def __len__(self) -> int:
        return len(program_of(self._shader).values)

    def __repr__(self) -> str:
        return repr(dict(self))


def program_of(shader: Shader) -> Program:
    return shader._program  # noqa: SLF001


def reach_of(shader: Shader) -> float:
    """0 if it displaces nothing, and infinite if it does not say how far."""
    return 0.0 if not program_of(shader).code.displaces else np.inf if shader.reach is None else shader.reach


def uniform_words(values: Mapping[str, Array]) -> Array:
    """The uniform buffer's float32 contents. Each member starts on a multiple of 16 bytes."""
    members = [(value.T if value.shape == (4, 4) else value).ravel() for value in values.values()] or [np.zeros(1)]
    return np.concatenate([np.pad(member, (0, -len(member) % 4)) for member in members]).astype(np.float32)


def _checked_uniforms(uniforms: Any) -> dict[str, Array]:
    if not isinstance(uniforms, Mapping):
        raise TypeError(f"uniforms must be a dict of names and values, not {type(uniforms).__name__}")
    values = {}
    for name, value in uniforms.items():
        if not (isinstance(name, str) and name.isidentifier()):
            raise ValueError(f"uniforms must have names that WGSL can read as u.NAME, not {name!r}")
        array = values[name] = checks.floats(f"uniforms[{name!r}]", value)
        if array.shape not in _TYPES and not (array.shape[1:] == (4,) and array.size):
            raise ValueError(f"uniforms[{name!r}] must be a number, 2 to 4 numbers, or (n, 4), not {array.shape}")
    limits.refuse_past(limits.UNIFORM_BYTES, uniform_words(values).nbytes, "bytes of uniforms")
    return values


def _type_of(value: Array) -> str:
    return _TYPES.get(value.shape) or f"array<vec4f, {len(value)}>"


def _members(name: str, value: Array) -> str:
    """A uniform, padded to 16 bytes. OpenGL ignores `@align`."""
    padding = "".join(f"pickframe_{number}_{name}: f32, " for number in range(-value.size % 4))
    return f"{name}: {_type_of(value)}, {padding}"


def checked_code(wgsl: str, members: str) -> shaders.UserCode:
    """The code with uniforms of these members. Shaders of the same text get the same object, and share pipelines."""
    text = wgsl.removeprefix("\ufeff") + f"\nstruct PickframeUniforms {{ {members or 'none: f32'} }}\n"
    if code := _CHECKED.get(text):
        return code
    bare = _without_comments(wgsl)
    if found := _OURS_TO_DECLARE.search(bare):
        line = bare.count("\n", 0, found.start()) + 1
        raise ValueError(f"wgsl, line {line}: a Shader cannot use {found[0]}; give it values as uniforms")
    declared = _declared(bare)
    sets_color = "paint" in declared or bool(re.search(r"\bcolor\b|\bVertex\s*\(", bare))
    code = shaders.UserCode(text, declared, "displace" in declared, "paint" in declared, sets_color)
    _compile(code, wgsl.count("\n") + 1)
    if not (code.displaces or code.paints):
        raise ValueError(f"wgsl must define {_SIGNATURES}")
    _CHECKED[text] = code
    return code


def _without_comments(wgsl: str) -> str:
    """It keeps its lines. WGSL's block comments nest."""
    kept, depth, in_line = [], 0, False
    for part in re.split(r"(//|/\*|\*/|\n)", wgsl):
        in_line = (in_line or (part == "//" and not depth)) and part != "\n"
        depth += part == "/*" and not in_line
        kept.append(part if part == "\n" or not (depth or in_line) else " ")
        depth -= part == "*/" and depth > 0
    return "".join(kept)


def _declared(bare: str) -> frozenset[str]:
    names, depth = set(), 0
    for found in _DECLARATION.finditer(bare):
        depth += (found[0] == "{") - (found[0] == "}")
        if found[1] and not depth:
            names.add(found[1])
    return frozenset(names)


def _compile(code: shaders.UserCode, lines: int) -> None:
    """Have a device check the code in a mesh's shader for both passes. The user's own are the first `lines`."""
    passes = "base_texture", "lighting", "plain", "color_pass", "id_pass"
    module = shaders.compose(shaders.chunks("surface") + _MESH, passes, code, **dict.fromkeys(_FLAGS, True))
    try:
        with quietly(), any_gpu().working() as gpu:
            gpu.device.create_shader_module(code=module)
    except wgpu.GPUValidationError as error:
        report = str(error).partition("wgpuDeviceCreateShaderModule")[2].strip() or str(error)
        # The last line that the compiler underlines is more exact than the one it names, which may be a function's.
        underlined = re.findall(r"(\d+) │.*\n[ │]*\^", report)
        places = [*underlined, *re.findall(r"┌─ \w*:(\d+):", report)]
        if own := [int(place) for place in places if int(place) <= lines]:
            raise ValueError(f"wgsl, line {max(own)}, does not compile. {report}") from None
        raise ValueError(
            f"wgsl does not compile with the code that calls it. It must define {_SIGNATURES}. Its braces must close, "
            f"displace cannot discard or take derivatives, and no uniform may have a keyword's name. {report}"
        ) from None
