"""Editing a pygfx shader so that each fragment which writes to the pick texture writes its own depth beside it.

pygfx's depth texture will not do. A blended object is not in it, an object without `pick_write` is, and a program may
clear it between two scenes.
"""

import re

_COMMENT = re.compile(r"//.*")
_PICK_FIELD = re.compile(r"@location\((\d)\) pick: vec4<u32>,")
_ENTRY = re.compile(r"fn\s+fs_main\s*\(([^{]*)\)\s*->\s*FragmentOutput\s*\{(.*?)(?=\bfn\s|\Z)", re.DOTALL)
_POSITION = r"@builtin\(position\)\s*(?:@invariant\s*)?(\w+)"
_WITH_DEPTH = """
fn with_pick_depth(given: FragmentOutput, position: vec4f) -> FragmentOutput {
    var out = given;
    out.pick_depth = bitcast<u32>(saturate(1.0 - %s));
    return out;
}
"""


def with_pick_depth(code: str, is_biased: bool) -> str:
    """Give finished WGSL one more output after `pick`: the bits of a depth that is 1 when near and 0 when far.

    If the shader `is_biased`, it sets `frag_depth` only to win ties, and so that is not where its fragments are.
    """
    if not _PICK_FIELD.search(code):  # it has outputs of its own, and cannot be picked
        return code
    code = _PICK_FIELD.sub(_add_field, _COMMENT.sub("", code))
    depth = "given.depth" if "@builtin(frag_depth) depth" in code and not is_biased else "position.z"
    return _ENTRY.sub(_edit_entry, code) + _WITH_DEPTH % depth


def _add_field(pick: re.Match[str]) -> str:
    return f"{pick[0]} @location({int(pick[1]) + 1}) pick_depth: u32,"


def _edit_entry(entry: re.Match[str]) -> str:
    parameters, body = entry.groups()
    if not (position := _position_in(parameters, entry.string)):
        position, parameters = "pick_position", f"@builtin(position) pick_position: vec4f, {parameters}"
    body = re.sub(r"\breturn\b([^;]+);", r"return with_pick_depth(\1, pick_place);", body)
    return f"fn fs_main({parameters}) -> FragmentOutput {{ let pick_place = {position};{body}"


def _position_in(parameters: str, code: str) -> str | None:
    """The parameter, or the field of one, that holds the fragment's position. An entry point may have only one."""
    for name, kind in re.findall(r"(\w+)\s*:\s*(\w+)", parameters):
        if field := re.search(rf"struct\s+{kind}\b[^}}]*{_POSITION}", code):
            return f"{name}.{field[1]}"
    return own[1] if (own := re.search(_POSITION, parameters)) else None
