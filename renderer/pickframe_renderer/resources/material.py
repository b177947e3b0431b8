"""How a surface looks, and which of its pixels can be hit."""

import copy
from collections.abc import Mapping
from typing import Any, Self

from pickframe_common import checks
from pickframe_common.attributes import Hints, Strict, hinting_keywords
from pickframe_common.fields import Affects, Field, instance_of, optional, set_fields

from .colors import BLACK, WHITE, Color, affects_by_alpha, rgba
from .shader import Shader
from .texels import Picture
from .texture import Texture, as_texture
from .tracking import Watched
from .uv_map import NO_UV_MAPS, UvMap, as_uv_maps

# These are set even to their defaults, so that a subclass's property for one of them starts with a value.
_ALWAYS_SET = {"color", "texture", "unlit", "double_sided", "layered", "pick_alpha", "alpha_cutoff", "shader"}


def _ior(field: str, value: Any) -> float:
    return checks.number(field, value, 1)


class Material(Watched, Strict):
    """Any number of nodes can share one; a change to a field shows on all of them.

    - `color` (sRGB, with alpha) multiplies the `texture` and the vertex colours.
    - `unlit` shows that colour as it is.
    - `double_sided` draws and picks back faces too.
    - `layered` is for flat content. Where layers lie on one another, the later in the tree is on top. Where they are
      farther apart along the view than 1/200 of its height there, the nearer is.
    - `on_top` draws and picks it over all else in its view, at any depth. Such things stack in tree order, and
      a double-sided one has its front faces over its back faces.
    - `pick_alpha` is the least drawn alpha at which a pixel can be hit.
    - `alpha_cutoff`, if set, makes each pixel solid from that alpha up, and clear below it.
    - `shader` displaces or paints a mesh or instances. Points and lines do not run it.

    The rest is glTF's model, for lit meshes and instances. With a `metalness`, a `roughness`, a `transmission`, or a
    metal-roughness or normal texture, a material has glTF's BRDF. An unset metalness is then 0, and a roughness 0.5.

    - `metal_roughness_texture` multiplies the roughness by its green, and the metalness by its blue.
    - `normal_texture` is in tangent space, with green up the picture. `normal_scale` scales its tilt.
    - `transmission`, times the red of `transmission_texture`, makes glass. It is hit as if it were opaque.
    - `ior` is the index of refraction. It sets how much a non-metal reflects, and bends nothing.
    - `emissive` (sRGB) times `emissive_strength` and `emissive_texture` is added to the lit colour, on any material.
    - `occlusion_texture` dims ambient and environment light by its red, as far as `occlusion_strength` says.
    - `uv_maps` gives a `UvMap` for any of those five textures, by its field's name. `texture` takes none: it always
      lies at the geometry's `uvs`.
    """

    color = Field(WHITE, rgba, affects_by_alpha)
    texture = Field[Texture | None](None, as_texture)
    unlit = Field(False, checks.flag)
    double_sided = Field(False, checks.flag)
    layered = Field(False, checks.flag)
    on_top = Field(False, checks.flag)
    pick_alpha = Field(0.05, checks.fraction, Affects.HITS)
    alpha_cutoff = Field[float | None](None, optional(checks.fraction))
    shader = Field[Shader | None](None, optional(instance_of(Shader)))
    name = Field[str | None](None, optional(checks.text), Affects.NEITHER)
    metalness = Field[float | None](None, optional(checks.fraction), Affects.LOOKS)
    roughness = Field[float | None](None, optional(checks.fraction), Affects.LOOKS)
    emissive = Field(BLACK, rgba, Affects.LOOKS)
    emissive_strength = Field(1.0, checks.not_negative, Affects.LOOKS)
    transmission = Field(0.0, checks.fraction)
    ior = Field(1.5, _ior, Affects.LOOKS)
    metal_roughness_texture = Field[Texture | None](None, as_texture, Affects.LOOKS)
    normal_texture = Field[Texture | None](None, as_texture, Affects.LOOKS)
    normal_scale = Field(1.0, checks.number, Affects.LOOKS)
    occlusion_texture = Field[Texture | None](None, as_texture, Affects.LOOKS)
    occlusion_strength = Field(1.0, checks.fraction, Affects.LOOKS)
    emissive_texture = Field[Texture | None](None, as_texture, Affects.LOOKS)
    transmission_texture = Field[Texture | None](None, as_texture, Affects.LOOKS)
    uv_maps = Field[Mapping[str, UvMap]](NO_UV_MAPS, as_uv_maps, Affects.LOOKS)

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
        on_top: bool = False,
        pick_alpha: float = 0.05,
        alpha_cutoff: float | None = None,
        shader: Shader | None = None,
        name: str | None = None,
        metalness: float | None = None,
        roughness: float | None = None,
        emissive: Color = BLACK,
        emissive_strength: float = 1.0,
        transmission: float = 0.0,
        ior: float = 1.5,
        metal_roughness_texture: Texture | Picture | None = None,
        normal_texture: Texture | Picture | None = None,
        normal_scale: float = 1.0,
        occlusion_texture: Texture | Picture | None = None,
        occlusion_strength: float = 1.0,
        emissive_texture: Texture | Picture | None = None,
        transmission_texture: Texture | Picture | None = None,
        uv_maps: Mapping[str, UvMap] = NO_UV_MAPS,
    ) -> None:
        for field, value in list(locals().items()):
            # Setting every field to its default would double what it costs to make a plain material.
            if value is not self and (field in _ALWAYS_SET or value is not getattr(Material, field).default):
                setattr(self, field, value)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of color ({', '.join(f'{part:.3g}' for part in self.color)})>"

    def copy(self, **fields: Any) -> Self:
        """A material of its own with these fields changed, as in `copy(color="gold")`. It shares the texture."""
        twin = copy.copy(self)
        set_fields(twin, fields)
        return twin
