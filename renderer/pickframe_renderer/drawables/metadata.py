"""Drawables and materials as numpy records, so that the metadata of many rows is looked up in one step."""

import numpy as np

from pickframe_common.types import Array
from pickframe_renderer.resources.finish import NO_FACTORS, Finish, factor_words
from pickframe_renderer.resources.material import Material
from pickframe_renderer.resources.shader import program_of, reach_of
from pickframe_renderer.resources.texture import texels_in
from pickframe_renderer.shaders import UserCode

from .drawable import Drawable

ALLOWANCE = 1e-5
"""Taken off every threshold, so that rounding in interpolation cuts no holes where alpha equals it."""

NO_CUTOFF = -1.0
_NEVER = 2.0
# The bits of `MaterialData.flags` in common.wgsl.
_UNLIT, DOUBLE_SIDED, _DEPTH_BIASED = 1, 2, 4
MODEL_SHIFT = 8

_DRAWABLE_FIELDS = {
    "origin": "3f8",
    "vertex_origin": "3f8",
    "largest_scale": "f8",
    "triangles": "i8",
    "count": "i8",
    "has_loose_bounds": "?",
    "screen_size": "f4",
    "element_alpha_version": "i8",
    "has_faces": "?",
    **dict.fromkeys(("has_elements", "spans_elements", "is_masked", "has_vertex_alpha", "has_element_alpha"), "?"),
    **dict.fromkeys(("is_on_gpu_only", "is_shaded", "hides_outlines", "lasso_sees_through"), "?"),
}
DRAWABLE_METADATA = np.dtype([("bounds", "6f8"), ("is_unbounded", "?"), *_DRAWABLE_FIELDS.items()], align=True)
MATERIAL_METADATA = np.dtype(
    [
        ("color", "4f4"),
        ("pick_alpha", "f4"),
        ("cutoff", "f4"),
        ("flags", "i4"),
        ("texture", "i4"),
        ("shader", "i4"),
        ("reach", "f8"),  # 0 if nothing is displaced, and infinite if it is not known how far
        ("displaces", "?"),
        ("sets_color", "?"),
        ("texture_has_alpha", "?"),
        ("texture_masks_hits", "?"),  # its clear parts cannot be hit
        ("layered", "?"),  # stacked in tree order with the layers that it lies on; `on_top` implies this
        ("on_top", "?"),
        ("is_glass", "?"),
        ("is_lit", "?"),
        ("finish", "i4"),
        ("factors", "4u4"),
    ],
    align=True,
)

_BLANK = Material()
_NO_CODE = UserCode("", frozenset(), False, False, False)
_NO_BOUNDS = np.full(6, np.nan)


def hit_thresholds(material: Array, node_alpha: Array) -> Array:
    """The least alpha of the base colour that can be hit, for rows with these records of `MATERIAL_METADATA`.

    A pixel can be hit when its drawn alpha is at least the material's `pick_alpha`. The drawn alpha is the base
    colour's (material, vertex and texture), made 0 or 1 by any cutoff, times the node's. Here the rule is solved for
    the base colour's alpha, so the ID pass and the CPU each only compare with one number.
    """
    needed, cutoff = (material["pick_alpha"] - ALLOWANCE) / np.maximum(node_alpha, 1e-30), material["cutoff"]
    return np.where((cutoff == NO_CUTOFF) | (needed <= 0), needed, np.where(needed <= 1, cutoff, _NEVER))


def drawable_record(drawable: Drawable) -> tuple[object, ...]:
    """A record of `DRAWABLE_METADATA`."""
    bounds = drawable.bounds
    return _NO_BOUNDS if bounds is None else bounds, bounds is None, *(getattr(drawable, x) for x in _DRAWABLE_FIELDS)


def material_record(material: Material | None, finish: Finish | None) -> tuple[object, ...]:
    """A record of `MATERIAL_METADATA`, with the colour still sRGB and no slots yet. None is an empty slot."""
    material = material or _BLANK
    texture, cutoff, layered = material.texture, material.alpha_cutoff, material.layered
    translucent = texture is not None and texels_in(texture).has_alpha
    shader = material.shader
    code = program_of(shader).code if shader else _NO_CODE
    return (
        material.color,
        material.pick_alpha,
        NO_CUTOFF if cutoff is None else max(cutoff - ALLOWANCE, 0),
        _UNLIT * material.unlit | DOUBLE_SIDED * material.double_sided | _DEPTH_BIASED * layered,
        0,
        0,
        reach_of(shader) if shader else 0,
        code.displaces,
        code.sets_color,
        translucent,
        code.paints or translucent,
        layered or material.on_top,
        material.on_top,
        finish is not None and finish.is_glass,
        not material.unlit,
        0,
        factor_words(material) if finish else NO_FACTORS,
    )
