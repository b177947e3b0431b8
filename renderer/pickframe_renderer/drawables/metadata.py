"""Shapes and materials as numpy records, so that the facts of many rows are looked up in one step."""

import numpy as np

from pickframe_renderer.resources.material import Material

from .drawable import Kind, Shape
from .elements import InstanceSet

# The bits of `Look.style` in scene.wgsl.
_UNLIT, DOUBLE_SIDED, _BIASED = 1, 2, 4

SHAPE_FACTS = np.dtype(
    [
        ("bounds", "f8", 6),
        ("origin", "f8", 3),
        ("kind", "i8"),
        ("triangles", "i8"),
        ("count", "i8"),
        ("size", "f4"),
        ("tints", "i8"),
        ("has_alpha", "?"),  # in its geometry
        ("has_tints", "?"),  # some of its elements have alpha
        ("has_mirrored", "?"),
    ],
    align=True,
)
MATERIAL_FACTS = np.dtype(
    [
        ("color", "f4", 4),
        ("pick_alpha", "f4"),
        ("cutoff", "f4"),  # -1 for none
        ("style", "i4"),
        ("texture", "i4"),
        ("texture_has_alpha", "?"),
        ("texture_cuts", "?"),  # its clear parts cannot be hit
        ("layered", "?"),
    ],
    align=True,
)

_BLANK = Material()


def shape_facts(shape: Shape) -> tuple[object, ...]:
    """A record of `SHAPE_FACTS`."""
    geometry = shape.geometry if isinstance(shape, InstanceSet) else shape
    return (
        shape._bounds,
        shape._origin,
        shape._kind,
        shape._triangles,
        shape._count,
        shape._size,
        shape._tints,
        geometry._kind is Kind.MESH and geometry._has_alpha,
        shape._kind is not Kind.MESH and shape._has_alpha,
        shape._has_mirrored,
    )


def material_facts(material: Material | None) -> tuple[object, ...]:
    """A record of `MATERIAL_FACTS`, with the colour still sRGB and no texture slot yet. None is an empty slot."""
    material = material or _BLANK
    texture, cutoff, layered = material.texture, material.alpha_cutoff, material.layered
    has_alpha = texture is not None and texture._has_alpha
    return (
        material.color,
        material.pick_alpha,
        -1 if cutoff is None else cutoff,
        _UNLIT * material.unlit | DOUBLE_SIDED * material.double_sided | _BIASED * layered,
        0,
        has_alpha,
        has_alpha and not material._picks_clear_texels,
        layered,
    )
