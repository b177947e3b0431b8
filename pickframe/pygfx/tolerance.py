"""A finger's tolerance for pygfx's own handlers, which reaches the scenes that are not attached too."""

import numpy as np
import pygfx as gfx
import wgpu

from pickframe.scene.core.ancestry import lineage
from pickframe_common.types import Vec2

from .pygfx_adapter import HAVE_ELEMENTS, has_handlers, ids_of, object_of_id


def responds(world_object: gfx.WorldObject) -> bool:
    """Whether it, or an ancestor below the scene, has a handler of pygfx's for presses."""
    return any(has_handlers(each) for each in lineage(world_object) if not isinstance(each, gfx.Scene))


def objects_near(
    renderer: gfx.WgpuRenderer, pick: wgpu.GPUTexture | None, position: Vec2, radius: float
) -> dict[gfx.WorldObject, Vec2]:
    """The objects within a radius, each with its nearest position.

    Those that respond come first, and of those the lines and points. Then the nearest do.
    """
    if pick is None:
        return {}
    scale = np.divide(pick.size[:2], renderer.logical_size)
    own = np.floor(position * scale).astype(int)
    reach = (radius * scale).astype(int)
    first, last = np.maximum(own - reach, 0), np.minimum(own + reach + 1, pick.size[:2])
    width, height = (last - first).tolist()
    if min(width, height) <= 0:
        return {}
    source = {"texture": pick, "origin": (*first.tolist(), 0)}
    data = renderer.device.queue.read_texture(source, {"bytes_per_row": 8 * width}, (width, height, 1))
    ids = ids_of(np.frombuffer(data, np.uint64))
    offsets = (np.indices((height, width)).reshape(2, -1)[::-1].T + first - own) / scale
    distances = np.hypot(*offsets.T)
    order = distances.argsort(kind="stable")[: (distances <= radius).sum()]
    found: dict[gfx.WorldObject, Vec2] = {}
    for texel in order[np.sort(np.unique(ids[order], return_index=True)[1])]:
        if (world_object := object_of_id(ids.item(texel))) is not None:
            found.setdefault(world_object, tuple((position + offsets[texel]).tolist()))
    ranks = {each: responds(each) * (1 + isinstance(each, HAVE_ELEMENTS)) for each in found}
    return dict(sorted(found.items(), key=lambda pair: -ranks[pair[0]]))
