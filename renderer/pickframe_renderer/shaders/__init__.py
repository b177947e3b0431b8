"""WGSL chunks, and how a pipeline's shader is composed from them.

A shader is the chunks that every pass shares, one drawable's code, and one pass's fragment code. The passes
therefore cannot disagree about where a drawable is or which of its pixels exist.
"""

import functools
from importlib import resources

_SHARED = "common", "transform", "vertex", "base_color"


@functools.cache
def chunks(*names: str) -> str:
    """The code of these files in this folder, without their `.wgsl`."""
    return "".join(resources.files(__name__).joinpath(f"{name}.wgsl").read_text("utf-8") for name in names)


def compose(drawable: str, pass_chunks: tuple[str, ...], **constants: bool) -> str:
    """A whole shader module from a drawable's code. The constants let the compiler drop what a variant never runs."""
    header = "".join(f"const {name} = {str(value).lower()};\n" for name, value in constants.items())
    return header + chunks(*_SHARED) + drawable + chunks(*pass_chunks)
