"""The node that draws one geometry."""

from typing import Any

from pickframe_common.fields import instance_of
from pickframe_renderer import Geometry, Material

from .node import Node

as_geometry = instance_of(Geometry)
_as_material = instance_of(Material)


class Drawn(Node):
    """A node with a material. Without one it gets a plain white material of its own."""

    _material: Material

    def __init__(self, material: Material | None, fields: dict[str, Any]) -> None:
        self._material = Material() if material is None else _as_material("material", material)
        super().__init__(**fields)

    @property
    def material(self) -> Material:
        return self._material

    @material.setter
    def material(self, material: Material) -> None:
        self._material = _as_material("material", material)
        self._changed()


class Mesh(Drawn):
    """Draws a geometry. Meshes that share one cost little more than their transforms."""

    _shape: Geometry

    def __init__(self, geometry: Geometry, material: Material | None = None, **fields: Any) -> None:
        self._shape = as_geometry("geometry", geometry)
        super().__init__(material, fields)

    @property
    def geometry(self) -> Geometry:
        return self._shape

    @geometry.setter
    def geometry(self, geometry: Geometry) -> None:
        self._shape = as_geometry("geometry", geometry)
        self._changed()
