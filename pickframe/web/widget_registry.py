"""Letting a widget be collected, which ipywidgets has no public way to do. Its private names are used only here."""

import weakref
from typing import Any

from ipywidgets.widgets.widget import _instances


def keep_alive(widget: Any, kept: bool) -> None:
    """Say whether the kernel's list of widgets, and the widget's comm, keep an open widget from being collected."""
    if widget.comm is not None:
        proxy = weakref.proxy(widget)
        _instances[widget.model_id] = widget if kept else proxy
        widget.comm.on_msg(lambda message: proxy._handle_msg(message))  # noqa: SLF001
