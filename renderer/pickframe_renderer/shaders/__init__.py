"""WGSL chunks, and how a pipeline's shader is composed from them.

A shader is the chunks that every pass shares, one drawable's code, and one pass's fragment code, after any code of a
user's. The passes therefore cannot disagree about where a drawable is or which of its pixels exist.
"""

import functools
import re
from dataclasses import dataclass
from importlib import resources

_SHARED = "common", "row_data", "transform", "vertex", "base_color"
_NO_DISPLACE = "fn run_displace(item: Item, given: Vertex) -> Vertex { return given; }\n"
_NO_PAINT = "fn run_paint(in: Varyings, color: vec4f, normal: vec3f) -> vec4f { return color; }\n"

_DECLARED = re.compile(r"^(?:@.*\) )?(?:fn|struct|const|alias|var(?:<.*?>)?) (\w+)", re.MULTILINE)
_NAME = re.compile(r"(?<![@\w])\w+")


@dataclass(frozen=True, eq=False)
class UserCode:
    """A user's WGSL, followed by the declaration of its uniforms. Pipelines are kept for as long as this is."""

    wgsl: str
    declared: frozenset[str]
    """Its names at module scope."""
    displaces: bool
    paints: bool
    sets_color: bool
    """Whether it may change a colour, and so an alpha."""


@functools.cache
def chunks(*names: str) -> str:
    """The code of these files in this folder, without their `.wgsl`."""
    return "".join(resources.files(__name__).joinpath(f"{name}.wgsl").read_text("utf-8") for name in names)


def compose(drawable: str, pass_chunks: tuple[str, ...], user: UserCode | None, **constants: int) -> str:
    """A whole shader module from a drawable's code. The constants let the compiler drop what a variant never runs.

    A user's code comes first, so that the compiler's line numbers are theirs.
    """
    displaces, paints = (user.displaces, user.paints) if user else (False, False)
    constants = {"HAS_UVS2": False, **constants, "DISPLACES": displaces, "PAINTS": paints}
    constants["IDENTIFIES"] = "id_pass" in pass_chunks
    code = "".join(f"const {name} = {str(value).lower()};\n" for name, value in constants.items())
    code += chunks(*_SHARED) + drawable + chunks(*pass_chunks)
    code += (chunks("displace") if displaces else _NO_DISPLACE) + (chunks("paint") if paints else _NO_PAINT)
    if "finish" in pass_chunks:  # a constant cannot take a varying out of the other pipelines
        code = code.replace("// FINISHED: ", "")
    if constants["HAS_PLANES"] and not constants["IDENTIFIES"]:
        code = code.replace("// CUT: ", "")
    if "fn drawable_color(" in drawable:
        code = code.replace("// COLORED: ", "")
    if "fn face_color(" in drawable:
        code = code.replace("// FACE_COLORED: ", "")
    if user is None:
        return code
    own = set(_DECLARED.findall(code))
    renamed = _NAME.sub(
        lambda name: entry_point(name[0], user) if name[0] in own else name[0].removeprefix("user_"), code
    )
    # Their own `step` or `saturate` must not stand in for the built-in function that our code calls.
    hiding = user.declared.intersection(re.findall(r"(\w+)\(", code)) - own
    return (
        _NAME.sub(lambda name: "pickframe_user_" * (name[0] in hiding) + name[0], user.wgsl) + chunks("user") + renamed
    )


def entry_point(name: str, user: UserCode | None) -> str:
    """What one of our names is called in a module. Beside a user's code it has a prefix, so they may use any name."""
    return name if user is None else f"pickframe_{name}"
