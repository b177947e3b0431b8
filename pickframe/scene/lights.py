"""Lights. A scene that holds none is lit from the camera."""

import math
from abc import ABC, abstractmethod
from typing import Any

from pickframe_common import checks
from pickframe_common.fields import Field, optional
from pickframe_common.types import Array, Vec2, Vec3
from pickframe_renderer.resources.colors import WHITE, Color, premultiplied, rgba
from pickframe_renderer.resources.lights import Lamp, Spread

from .node import Node


def _cone(field: str, value: Any) -> Vec2:
    inner, outer = checks.vec2(field, value)
    if not 0 <= inner <= outer <= math.pi:
        raise ValueError(f"{field} must be an inner and an outer angle from 0 to pi, not {(inner, outer)}")
    return inner, outer


class Light(Node, ABC):
    """Shines while it is visible, on the nodes that share a bit of its `scope`.

    At `intensity` 1, white light shows a surface that faces it in that surface's exact colour.
    """

    color = Field(WHITE, rgba)
    intensity = Field(1.0, checks.not_negative)
    _is_light = True
    _is_fill = False  # each loaded model brings a fill light, and a scene needs only one

    def __init__(self, color: Color = WHITE, intensity: float = 1, **fields: Any) -> None:
        super().__init__(color=color, intensity=intensity, **fields)

    @abstractmethod
    def _lamp(self, world: Array) -> Lamp:
        """This light, given its (3, 4) world transform."""

    def _glow(self) -> tuple[Vec3, int]:
        red, green, blue, _ = (part * self.intensity for part in premultiplied(self.color))
        return (red, green, blue), self.scope % 2**32


class AmbientLight(Light):
    """Lights every surface alike."""

    def _lamp(self, world: Array) -> Lamp:
        return Lamp(Spread.AMBIENT, *self._glow())


class DirectionalLight(Light):
    """Shines along its own -Z from infinitely far away. Aim it with `look_at`."""

    def _lamp(self, world: Array) -> Lamp:
        return Lamp(Spread.DIRECTIONAL, *self._glow(), back=_back(world))


class PointLight(Light):
    """Shines from its origin. `intensity` holds one unit away, and falls with the square of the distance.

    It fades to nothing at `range`, if that is set. A `cone` of (inner, outer) angles from its own -Z makes
    it a spotlight that fades between the two.
    """

    range = Field[float | None](None, optional(checks.positive))
    cone = Field[Vec2 | None](None, optional(_cone))

    def _lamp(self, world: Array) -> Lamp:
        x, y, z = world[:, 3].tolist()
        return Lamp(Spread.POINT, *self._glow(), (x, y, z), _back(world), self.range, self.cone)


def _back(world: Array) -> Vec3:
    x, y, z = world[:, 2].tolist()
    length = math.hypot(x, y, z) or 1
    return x / length, y / length, z / length
