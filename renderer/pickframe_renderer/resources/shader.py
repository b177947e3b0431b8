"""A user's own WGSL, with its uniforms."""

from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

import numpy as np

from pickframe_common import checks
from pickframe_common.attributes import Strict, hinting_keywords
from pickframe_common.fields import Field, instance_of, optional
from pickframe_common.types import Array
from pickframe_renderer import limits, shaders

from .tracking import Watched, editing_shared
from .user_code import checked_code

_TYPES = {(): "f32", (2,): "vec2f", (3,): "vec3f", (4,): "vec4f", (4, 4): "mat4x4f"}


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
        self._values = _checked_uniforms({} if uniforms is None else uniforms)
        self._code = checked_code(wgsl, "".join(_members(name, value) for name, value in self._values.items()))

    def __repr__(self) -> str:
        return f"<Shader with the uniforms {', '.join(self._values)}>" if self._values else "<Shader>"

    @property
    def wgsl(self) -> str:
        return self._wgsl

    @property
    def uniforms(self) -> "Uniforms":
        """The values by name. Assign to one to change it; the names and shapes stay as they were first given."""
        return Uniforms(self)

    def _set_uniform(self, name: str, value: Any) -> None:
        old, new = self._values[name], checks.floats(f"uniforms[{name!r}]", value)
        if new.shape != old.shape:
            raise ValueError(f"uniforms[{name!r}] is a {_type_of(old)}, and cannot take the shape {new.shape}")
        with editing_shared(self, self):
            if not np.array_equal(old, new):
                self._values = {**self._values, name: new}  # a new dict tells each GPU copy that it is stale
                self._changed()


class Uniforms(MutableMapping[str, Any]):
    """A shader's uniforms, as numbers, tuples and read-only arrays."""

    def __init__(self, shader: Shader) -> None:
        self._shader = shader

    def __getitem__(self, name: str) -> Any:
        if name not in (values := values_of(self._shader)):
            raise KeyError(f"the shader has no uniform {name!r}; it has {', '.join(values) or 'none'}")
        value = values[name]
        return checks.read_only(value) if value.ndim == 2 else tuple(value.tolist()) if value.ndim else value.item()

    def __setitem__(self, name: str, value: Any) -> None:
        self[name]
        self._shader._set_uniform(name, value)  # noqa: SLF001

    def __delitem__(self, name: str) -> None:
        raise TypeError("a uniform cannot be removed, since the shader's code reads it")

    def __iter__(self) -> Iterator[str]:
        return iter(values_of(self._shader))

    def __len__(self) -> int:
        return len(values_of(self._shader))

    def __repr__(self) -> str:
        return repr(dict(self))


def code_of(shader: Shader) -> shaders.UserCode:
    return shader._code  # noqa: SLF001


def reach_of(shader: Shader) -> float:
    """0 if it displaces nothing, and infinite if it does not say how far."""
    return 0.0 if not code_of(shader).displaces else np.inf if shader.reach is None else shader.reach


def values_of(shader: Shader) -> Mapping[str, Array]:
    """The uniforms. An edit replaces the mapping, and never changes it."""
    return shader._values  # noqa: SLF001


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
