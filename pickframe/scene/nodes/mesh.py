"""The nodes that draw something."""

from collections.abc import Iterable
from typing import Any

from pickframe.scene.core.tree import editing
from pickframe.scene.core.tree_node import drawable_of
from pickframe_common import checks
from pickframe_common.fields import Affects, instance_of
from pickframe_renderer import Geometry, Material
from pickframe_renderer.drawables.drawable import Drawable
from pickframe_renderer.drawables.geometry import mesh_of

from .node import NODE_HINTS, Node

_as_drawable = instance_of(Drawable)  # type: ignore[type-abstract]
_as_material = instance_of(Material)


def has_element(node: Node, element: int) -> bool:
    """Whether the node still has that instance, point or segment. If a backend draws it, only that could tell."""
    return (drawable := drawable_of(node)) is None or element < drawable.count


class DrawableNode(Node):
    """A node that shows a drawable with a material. Without a material it gets a plain white one of its own."""

    _material: Material
    _name_hints = NODE_HINTS._replace(parts={"material": Material})

    def __init__(self, drawable: Drawable, material: Material | None = None, **fields: Any) -> None:
        self.__dict__["_drawable"] = _as_drawable("drawable", drawable)
        self.__dict__["_material"] = Material() if material is None else _as_material("material", material)
        super().__init__(**fields)

    @property
    def material(self) -> Material:
        return self._material

    @material.setter
    def material(self, material: Material) -> None:
        self._set_field("_material", _as_material("material", material), Affects.BOTH)


class Mesh(DrawableNode):
    """Draws a geometry. Meshes that share one cost little more than their transforms."""

    _geometry: Geometry
    _morph_weights: tuple[float, ...] = ()
    _name_hints = NODE_HINTS._replace(parts={"geometry": Geometry, "material": Material})

    def __init__(self, geometry: Geometry, material: Material | None = None, **fields: Any) -> None:
        self.__dict__["_geometry"] = geometry
        super().__init__(mesh_of("geometry", geometry), material, **fields)

    @property
    def geometry(self) -> Geometry:
        return self._geometry

    @geometry.setter
    def geometry(self, geometry: Geometry) -> None:
        with editing(self):
            self._drawable, self._geometry = mesh_of("geometry", geometry), geometry
            self._changed()

    @property
    def morph_weights(self) -> tuple[float, ...]:
        """One for each morph target. Only a `DeformedMesh` has any."""
        return self._morph_weights

    @morph_weights.setter
    def morph_weights(self, weights: Iterable[float]) -> None:
        checked = checks.vector("morph_weights", weights, len(self._morph_weights))
        self._set_field("_morph_weights", checked, Affects.BOTH)
