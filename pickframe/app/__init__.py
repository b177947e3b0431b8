"""The frame: joins input, picking, dispatch and drawing, with or without a window."""

from .app import App
from .screen import DisplayError

__all__ = ["App", "DisplayError"]
