"""Wrapping a pygfx shader so that each fragment which writes to the pick texture writes its own depth beside it.

pygfx's depth texture will not do. A blended object is not in it, an object without `pick_write` is, and a program may
clear it between two scenes.
"""

import re

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_ENTRY = re.compile(r"fn\s+fs_main\s*\(([^{]*)\)\s*->\s*(\w+)\s*\{")
_ATTRIBUTE = re.compile(r"@\w+(\s*\([^)]*\))?")
_NAME = re.compile(r"(\w+)\s*:")
_BUILTIN = r"@builtin\(\s*%s\s*\)[^:]*?(\w+)\s*:"
_WRAPPER = """
fn fs_main({parameters}) -> PickDepthOutput {{
    let own_out = own_fs_main({arguments});
    return PickDepthOutput(max(bitcast<u32>(saturate(1.0 - ({depth}))), 1u), {values});
}}
struct PickDepthOutput {{ @location({location}) pick_depth: u32, {fields} }}
fn own_fs_main({own_parameters}) -> {output} {{"""


def with_pick_depth(code: str, location: int, bias: float | None) -> str:
    """Give finished WGSL one more output: the bits of a depth that is 1 when near, and just above 0 when far.

    A shader with a `bias` moves its vertices by that much, and sets `frag_depth` only to win ties.
    """
    code = _COMMENT.sub(" ", code)
    if not (entry := _ENTRY.search(code)):  # it returns a bare colour, and cannot be picked
        return code
    own_parameters, output = entry.groups()
    parameters, fields = own_parameters, _fields_of(output, code)
    if not (position := _position_in(parameters, code)):
        position, parameters = "pick_position", f"@builtin(position) pick_position: vec4f, {parameters}"
    own_depth = re.search(_BUILTIN % "frag_depth", fields)
    wrapper = _WRAPPER.format(
        parameters=parameters,
        arguments=", ".join(_NAME.findall(own_parameters)),
        depth=f"own_out.{own_depth[1]}" if own_depth and bias is None else f"{position}.z - {bias or 0.0}",
        values=", ".join(f"own_out.{name}" for name in _NAME.findall(fields)),
        location=location,
        fields=fields,
        own_parameters=_ATTRIBUTE.sub("", own_parameters),
        output=output,
    )
    return code.replace(entry[0], wrapper)


def _fields_of(kind: str, code: str) -> str:
    return found[1] if (found := re.search(rf"struct\s+{kind}\s*\{{([^}}]*)", code)) else ""


def _position_in(parameters: str, code: str) -> str | None:
    """The parameter, or the field of one, that holds the fragment's position. An entry point may have only one."""
    for name, kind in re.findall(r"(\w+)\s*:\s*(\w+)", parameters):
        if field := re.search(_BUILTIN % "position", _fields_of(kind, code)):
            return f"{name}.{field[1]}"
    return own[1] if (own := re.search(_BUILTIN % "position", parameters)) else None
