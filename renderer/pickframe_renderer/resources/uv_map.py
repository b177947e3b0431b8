"""Where on a surface each of a material's textures lies."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pickframe_common import checks
from pickframe_common.fields import instance_of
from pickframe_common.types import Vec3

DETAIL_TEXTURES = (
    "metal_roughness_texture",
    "normal_texture",
    "occlusion_texture",
    "emissive_texture",
    "transmission_texture",
)
"""A material's textures other than that of its base colour, in the order of their bindings."""


@dataclass(frozen=True)
class UvMap:
    """A texture is sampled at `matrix` times (u, v, 1), from the geometry's `uvs` (`uv_set` 0) or `uvs2` (1)."""

    uv_set: int = 0
    matrix: tuple[Vec3, Vec3] = ((1, 0, 0), (0, 1, 0))

    def __post_init__(self) -> None:
        rows = checks.floats("matrix", self.matrix)
        if rows.shape != (2, 3):
            raise ValueError(f"matrix must have shape (2, 3), not {rows.shape}")
        object.__setattr__(self, "uv_set", checks.integer("uv_set", self.uv_set, 0, 1))
        object.__setattr__(self, "matrix", tuple(map(tuple, rows.tolist())))


class UvMaps(Mapping[str, UvMap]):
    """A mapping that cannot be edited in place, where no scene would hear of it."""

    def __init__(self, maps: Mapping[str, UvMap]) -> None:
        self._maps = dict(maps)

    def __getitem__(self, name: str) -> UvMap:
        return self._maps[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._maps)

    def __len__(self) -> int:
        return len(self._maps)

    def __repr__(self) -> str:
        return repr(self._maps)


NO_UV_MAPS = UvMaps({})


def as_uv_maps(field: str, value: Any) -> Mapping[str, UvMap]:
    if not isinstance(value, Mapping):
        raise TypeError(f"{field} must be a mapping from a texture's field to a UvMap, not {type(value).__name__}")
    for name, each in value.items():
        if name not in DETAIL_TEXTURES:
            raise ValueError(f"{field} can place {', '.join(DETAIL_TEXTURES)}, but not {name!r}")
        instance_of(UvMap)(f"{field}[{name!r}]", each)
    return UvMaps(value)
