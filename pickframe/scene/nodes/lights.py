"""Lights. A scene that holds none of the user's is lit from the camera."""

import math
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any

from pickframe.scene.core.tree import Tree
from pickframe.scene.systems.lighting import Lights
from pickframe_common import checks
from pickframe_common.fields import Affects, Field, optional
from pickframe_common.types import Array, Vec2, Vec3
from pickframe_renderer.resources.colors import WHITE, Color, premultiplied, rgba
from pickframe_renderer.resources.lights import LightData, LightKind

from .node import Node


def _cone(field: str, value: Any) -> Vec2:
    inner, outer = checks.vec2(field, value)
    if not 0 <= inner <= outer <= math.pi:
        raise ValueError(f"{field} must be an inner and an outer angle from 0 to pi, not {(inner, outer)}")
    return inner, outer


class Light(Node, ABC):
    """Shines while it is visible, on the nodes that share a bit of its `scope`.

    At `intensity` 1, white light shows a surface that faces it in that surface's exact colour.
    A light that came with a model shines on that model alone, or on the part of it that it is moved or cloned with.
    """

    color = Field(WHITE, rgba, Affects.LOOKS)
    intensity = Field(1.0, checks.not_negative, Affects.LOOKS)
    _member_of = (Lights,)

    def __init__(self, color: Color = WHITE, intensity: float = 1, **fields: Any) -> None:
        super().__init__(color=color, intensity=intensity, **fields)

    @abstractmethod
    def _light_data(self, world: Array) -> LightData:
        """This light, given its (3, 4) world transform."""

    def _color_and_scope(self) -> tuple[Vec3, int]:
        red, green, blue, _ = (part * self.intensity for part in premultiplied(self.color))
        return (red, green, blue), self.scope % 2**32


class AmbientLight(Light):
    """Lights every surface alike."""

    def _light_data(self, world: Array) -> LightData:
        return LightData(LightKind.AMBIENT, *self._color_and_scope())


class DirectionalLight(Light):
    """Shines along its own -Z from infinitely far away. Aim it with `look_at`."""

    def _light_data(self, world: Array) -> LightData:
        return LightData(LightKind.DIRECTIONAL, *self._color_and_scope(), to_light=_z_axis(world))


class PointLight(Light):
    """Shines from its origin. `intensity` holds one unit away, and falls with the square of the distance.

    It fades to nothing at `range`, if that is set. A `cone` of (inner, outer) angles from its own -Z makes
    it a spotlight that fades between the two.
    """

    range = Field[float | None](None, optional(checks.positive), Affects.LOOKS)
    cone = Field[Vec2 | None](None, optional(_cone), Affects.LOOKS)

    def _light_data(self, world: Array) -> LightData:
        x, y, z = world[:, 3].tolist()
        return LightData(LightKind.POINT, *self._color_and_scope(), (x, y, z), _z_axis(world), self.range, self.cone)


def light_data(light: Light, world: Array) -> LightData:
    """The light as the renderer takes it, given its (3, 4) world transform."""
    return light._light_data(world)  # noqa: SLF001


def shining_lights(tree: Tree) -> tuple[list[LightData], bool]:
    """The lights that shine in a flushed tree, with models' own last; and whether it holds none of the user's."""
    table, shining, headlit = tree.table, [], True
    for row, light in sorted(tree.members(Lights).items()):
        model = table.model.item(row)
        headlit &= model > 0
        if table.visible[row]:
            data = light_data(light, table.world[row])
            shining.append(replace(data, model=model) if model else data)
    return sorted(shining, key=lambda data: data.model), headlit


def _z_axis(world: Array) -> Vec3:
    x, y, z = world[:, 2].tolist()
    length = math.hypot(x, y, z) or 1
    return x / length, y / length, z / length
