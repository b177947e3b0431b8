"""Fits the uv sets and transforms of a material's textures to a geometry's `uvs` and `uvs2`."""

import math
from dataclasses import dataclass

import numpy as np

from pickframe.loaders.gltf import schema
from pickframe.loaders.gltf.accessors import Floats
from pickframe_renderer import UvMap

UV_SETS = 2
"""How many uv sets a geometry holds."""


@dataclass(frozen=True)
class VertexOptions:
    """Says which TEXCOORD attributes become a material's `uvs` and `uvs2`, and whether vertex alpha counts.

    The base colour's texture always lies at `uvs`, so its `transform` is applied to them as they are read.
    """

    sets: tuple[int, ...]
    transform: schema.TextureTransform
    alpha: bool


def lay_out(textures: dict[str, schema.TextureInfo], alpha: bool) -> tuple[VertexOptions, dict[str, UvMap]]:
    """Return the options and the `uv_maps` for a material's textures, which sample at most two uv sets."""
    others = dict(textures)
    base = others.pop("texture", None)
    sets = tuple(dict.fromkeys(use.uv_set for use in (base, *others.values()) if use)) or (0,)
    baked = base.extensions.transform if base else schema.TextureTransform()
    if others and len(sets) == 1 and 0 in baked.scale:
        sets *= 2  # Such a transform cannot be undone, so the other textures get the set as it was.
    maps = {}
    for field, use in others.items():
        if base and use.placement == base.placement:
            continue
        slot = int(sets[1:] == (use.uv_set,))
        matrix = uv_matrix(use.extensions.transform)
        if slot == 0 and 0 not in baked.scale:
            matrix = matrix @ np.linalg.inv(uv_matrix(baked))
        if (uv_map := UvMap(slot, tuple(matrix[:2].tolist()))) != UvMap():
            maps[field] = uv_map
    return VertexOptions(sets, baked, alpha), maps


def uv_matrix(transform: schema.TextureTransform) -> Floats:
    """The (3, 3) matrix that multiplies (u, v, 1)."""
    (left, top), (across, down) = transform.offset, transform.scale
    cos, sin = math.cos(transform.rotation), math.sin(transform.rotation)
    return np.array([[across * cos, down * sin, left], [-across * sin, down * cos, top], [0, 0, 1]])
