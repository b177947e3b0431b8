"""Checking a user's WGSL as it is given, so that no frame can fail on it."""

import re
import weakref

import wgpu

from pickframe_renderer import shaders

from .device import any_gpu, quietly

_OURS_TO_DECLARE = re.compile(
    r"@\s*(group|vertex|fragment|compute)\b|\boverride\b|\bvar\s*<(?!\s*(private|function))\s*\w+"
)
_DECLARATION = re.compile(r"[{}]|\b(?:fn|struct|const|alias|var\s*<.*?>|var)\s*\b(\w+)")
_SIGNATURES = "fn displace(v: Vertex) -> Vertex, fn paint(s: Surface) -> vec4f, or both"
_MESH = "fn local_vertex(item: Item, corner: u32) -> Vertex { return Vertex(); }\n"
_FLAGS = (
    "HAS_ELEMENTS",
    "SHADED",
    "TEXTURED",
    "HEADLIT",
    "HAS_PLANES",
    "DRAWS_SOLID",
    "DRAWS_TRANSLUCENT",
    "WRITES_DEPTH",
)

_CHECKED: weakref.WeakValueDictionary[str, shaders.UserCode] = weakref.WeakValueDictionary()


def checked_code(wgsl: str, members: str) -> shaders.UserCode:
    """The code with uniforms of these members. Shaders of the same text get the same object, and share pipelines."""
    text = wgsl.removeprefix("\ufeff") + f"\nstruct PickframeUniforms {{ {members or 'none: f32'} }}\n"
    if code := _CHECKED.get(text):
        return code
    bare = _without_comments(wgsl)
    if found := _OURS_TO_DECLARE.search(bare):
        line = bare.count("\n", 0, found.start()) + 1
        raise ValueError(f"wgsl, line {line}: a Shader cannot use {found[0]}; give it values as uniforms")
    declared = _declared(bare)
    sets_color = "paint" in declared or bool(re.search(r"\bcolor\b|\bVertex\s*\(", bare))
    code = shaders.UserCode(text, declared, "displace" in declared, "paint" in declared, sets_color)
    _compile(code, wgsl.count("\n") + 1)
    if not (code.displaces or code.paints):
        raise ValueError(f"wgsl must define {_SIGNATURES}")
    _CHECKED[text] = code
    return code


def _without_comments(wgsl: str) -> str:
    """It keeps its lines. WGSL's block comments nest."""
    kept, depth, in_line = [], 0, False
    for part in re.split(r"(//|/\*|\*/|\n)", wgsl):
        in_line = (in_line or (part == "//" and not depth)) and part != "\n"
        depth += part == "/*" and not in_line
        kept.append(part if part == "\n" or not (depth or in_line) else " ")
        depth -= part == "*/" and depth > 0
    return "".join(kept)


def _declared(bare: str) -> frozenset[str]:
    names, depth = set(), 0
    for found in _DECLARATION.finditer(bare):
        depth += (found[0] == "{") - (found[0] == "}")
        if found[1] and not depth:
            names.add(found[1])
    return frozenset(names)


def _compile(code: shaders.UserCode, lines: int) -> None:
    """Have a device check the code in a mesh's shader for both passes. The user's own are the first `lines`."""
    passes = "base_texture", "lighting", "plain", "color_pass", "id_pass"
    module = shaders.compose(shaders.chunks("surface") + _MESH, passes, code, **dict.fromkeys(_FLAGS, True))
    try:
        with quietly(), any_gpu().working() as gpu:
            gpu.device.create_shader_module(code=module)
    except wgpu.GPUValidationError as error:
        report = str(error).partition("wgpuDeviceCreateShaderModule")[2].strip() or str(error)
        # The last line that the compiler underlines is more exact than the one it names, which may be a function's.
        underlined = re.findall(r"(\d+) │.*\n[ │]*\^", report)
        places = [*underlined, *re.findall(r"┌─ \w*:(\d+):", report)]
        if own := [int(place) for place in places if int(place) <= lines]:
            raise ValueError(f"wgsl, line {max(own)}, does not compile. {report}") from None
        raise ValueError(
            f"wgsl does not compile with the code that calls it. It must define {_SIGNATURES}. Its braces must close, "
            f"displace cannot discard or take derivatives, and no uniform may have a keyword's name. {report}"
        ) from None
