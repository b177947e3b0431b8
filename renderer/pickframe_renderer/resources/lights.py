"""Lights as the shader wants them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from pickframe_common.types import Array, Vec3

from .environment import Environment


class LightKind(IntEnum):
    """The values of `Light.kind` in the shaders. A spotlight is a point light with a cone."""

    AMBIENT = 0
    DIRECTIONAL = 1
    POINT = 2


@dataclass(frozen=True, slots=True)
class LightData:
    """A light in world space."""

    kind: LightKind
    color: Vec3  # linear, times the intensity
    scope: int
    position: Vec3 = (0, 0, 0)
    to_light: Vec3 = (0, 0, 1)  # the opposite of the direction it shines in
    range: float | None = None
    cone: tuple[float, float] | None = None  # inner and outer half angles
    model: int = 0  # the row of the model that it is confined to


class Lighting(NamedTuple):
    """All that lights a scene."""

    lights: Sequence[LightData] = ()
    """Those that a model confines come last."""
    headlit: bool = True
    environment: Environment | None = None
    has_neutral_environment: bool = False
    tone_mapping: bool = True
    is_y_down: bool = False
    """Whether the environment is turned over, for a view in which y runs down."""


def light_records(lights: Sequence[LightData], eye: Vec3) -> Array:
    """`Light` of common.wgsl for each, with positions relative to the eye."""
    records = np.zeros((len(lights), 16), np.float32)
    for record, light in zip(records, lights, strict=True):
        inner, outer = (math.cos(angle) for angle in light.cone) if light.cone else (-1.0, -2.0)
        record[0:4] = *light.color, light.kind
        record[4:8] = *np.subtract(light.position, eye), 1 / light.range if light.range else 0
        record[8:14] = *light.to_light, 0, outer, 1 / max(inner - outer, 1e-3)
        record.view(np.uint32)[[11, 14]] = light.scope, light.model
    return records
