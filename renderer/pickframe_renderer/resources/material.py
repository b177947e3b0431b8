"""How a surface looks, and which of its pixels can be hit."""

import copy
from typing import Any, Self

from pickframe_common import checks
from pickframe_common.attributes import Hints, Strict, hinting_keywords
from pickframe_common.fields import Affects, Field, instance_of, optional, set_fields

from .colors import WHITE, Color, affects_by_alpha, rgba
from .shader import Shader
from .texture import Picture, Texture, as_texture
from .tracking import Watched


class Material(Watched, Strict):
    """Any number of nodes can share one; a change to a field shows on all of them.

    - `color` (sRGB, with alpha) multiplies the `texture` and the vertex colours.
    - `unlit` shows that colour as it is.
    - `double_sided` draws and picks back faces too.
    - `layered` is for flat content, stacked in tree order with the later on top.
    - `pick_alpha` is the least drawn alpha at which a pixel can be hit.
    - `alpha_cutoff`, if set, makes each pixel solid from that alpha up, and clear below it.
    - `shader` displaces or paints a mesh or instances. Points and lines do not run it.
    """

    color = Field(WHITE, rgba, affects_by_alpha)
    texture = Field[Texture | None](None, as_texture)
    unlit = Field(False, checks.flag)
    double_sided = Field(False, checks.flag)
    layered = Field(False, checks.flag)
    pick_alpha = Field(0.05, checks.fraction, Affects.HITS)
    alpha_cutoff = Field[float | None](None, optional(checks.fraction))
    shader = Field[Shader | None](None, optional(instance_of(Shader)))

    _name_hints = Hints({"colour": "color", "opacity": "color", "alpha": "color", "map": "texture"})

    @hinting_keywords
    def __init__(
        self,
        color: Color = WHITE,
        texture: Texture | Picture | None = None,
        *,
        unlit: bool = False,
        double_sided: bool = False,
        layered: bool = False,
        pick_alpha: float = 0.05,
        alpha_cutoff: float | None = None,
        shader: Shader | None = None,
    ) -> None:
        self.color = color
        self.texture = texture
        self.unlit = unlit
        self.double_sided = double_sided
        self.layered = layered
        self.pick_alpha = pick_alpha
        self.alpha_cutoff = alpha_cutoff
        self.shader = shader

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of color ({', '.join(f'{part:.3g}' for part in self.color)})>"

    def copy(self, **fields: Any) -> Self:
        """A material of its own with these fields changed, as in `copy(color="gold")`. It shares the texture."""
        twin = copy.copy(self)
        set_fields(twin, fields)
        return twin


class WholeQuadMaterial(Material):
    """A material that is hit on its texture's clear texels too, as a label is between its letters."""
