"""The frame: joins input, picking, dispatch and drawing, with or without a window."""

from .app import App, engine_of, picker_of
from .screen import DisplayError

__all__ = ["App", "DisplayError", "engine_of", "picker_of"]
