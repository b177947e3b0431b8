"""Keeping Ctrl-C through a call into a toolkit that calls back by ctypes."""

import sys
from collections.abc import Callable
from typing import Any


def interruptibly(function: Callable[..., object], *arguments: object) -> None:
    """Call the function. A Ctrl-C or an exit that lands in a callback, where ctypes drops it, is raised afterwards."""
    previous, interrupts = sys.unraisablehook, []

    def keep(lost: Any) -> None:
        if isinstance(lost.exc_value, KeyboardInterrupt | SystemExit):
            interrupts.append(lost.exc_value)
        else:
            previous(lost)

    sys.unraisablehook = keep
    try:
        function(*arguments)
    finally:
        sys.unraisablehook = previous
    if interrupts:
        raise interrupts[0]
