"""The nodes that draw something."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike

from pickframe.scene.core.tree import editing
from pickframe.scene.core.tree_node import drawable_of
from pickframe.scene.systems.face_colors import FACE_COLORS
from pickframe_common import checks
from pickframe_common.fields import Affects, instance_of
from pickframe_renderer import Geometry, Material
from pickframe_renderer.drawables.drawable import Drawable
from pickframe_renderer.drawables.elements import chosen_of
from pickframe_renderer.drawables.geometry import mesh_of
from pickframe_renderer.drawables.patches import owned
from pickframe_renderer.resources.colors import Color
from pickframe_renderer.resources.face_colors import FaceColors, checked_colors

from .node import NODE_HINTS, Node

_as_drawable = instance_of(Drawable)  # type: ignore[type-abstract]
_as_material = instance_of(Material)


def has_element(node: Node, element: int) -> bool:
    """Whether the node still has that instance, point or segment. If a backend draws it, only that could tell."""
    return (drawable := drawable_of(node)) is None or element < drawable.count


class DrawableNode(Node):
    """A node that shows a drawable with a material. Without a material it gets a plain white one of its own."""

    _drawable: Drawable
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
    """Draws a geometry. Meshes that share one cost little more than their transforms.

    `face_colors` is None, or an opaque sRGB colour for each triangle, in the order that `hit.primitive` counts. It
    multiplies the colours of the material, its texture and the vertices. It is this node's own, not the geometry's.
    Assign (m, 3 or 4) to replace it, or one colour to give it to all; `update` rewrites a part. An array that you
    have read never changes. If the geometry gains triangles, they are white.
    """

    face_colors = FACE_COLORS

    _face_colors: FaceColors | None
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

    def update(self, indices: ArrayLike | slice, *, face_colors: ArrayLike | Color) -> None:
        """Recolour the triangles at an index, a sequence of them, a slice or a boolean mask, at the cost of those.

        If the mesh had no `face_colors`, the others are white.
        """
        with editing(self):
            count = self._drawable.triangles
            chosen = chosen_of("indices", indices, count)
            colors = checked_colors(face_colors, len(chosen))
            if self._face_colors is None:
                self.face_colors = "white"
            assert self._face_colors is not None
            self._face_colors.write(chosen, colors, count)
            if tree := self._tree:
                tree.table.patched.record(owned(self._drawable.patches_on(chosen), -tree.row_of(self)))
            affects = Affects.BOTH if self.material.shader else Affects.LOOKS  # a shader may cut by colour
            self._changed(affects | Affects.IN_PART)

    def _unshare(self) -> None:
        if self._face_colors:
            self._face_colors = FaceColors(self.face_colors)
