"""Lights as the shader wants them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from pickframe_common.types import Array, Vec3


class Spread(IntEnum):
    AMBIENT = 0
    DIRECTIONAL = 1
    POINT = 2


@dataclass(frozen=True, slots=True)
class Lamp:
    """A light in world space."""

    spread: Spread
    color: Vec3  # linear, times the intensity
    scope: int
    position: Vec3 = (0, 0, 0)
    back: Vec3 = (0, 0, 1)  # against the direction it shines in
    range: float | None = None
    cone: tuple[float, float] | None = None  # inner and outer half angles


def lamp_records(lamps: Sequence[Lamp], eye: Vec3) -> Array:
    """`Lamp` of scene.wgsl for each, with positions measured from the eye."""
    records = np.zeros((len(lamps), 16), np.float32)
    for record, lamp in zip(records, lamps, strict=True):
        inner, outer = (math.cos(angle) for angle in lamp.cone) if lamp.cone else (-1.0, -2.0)
        record[0:4] = *lamp.color, lamp.spread
        record[4:8] = *np.subtract(lamp.position, eye), 1 / lamp.range if lamp.range else 0
        record[8:14] = *lamp.back, 0, outer, 1 / max(inner - outer, 1e-3)
        record.view(np.uint32)[11] = lamp.scope
    return records
