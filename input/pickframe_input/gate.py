"""Asking a host which input an app may have."""

import logging
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from .values import Input

_log = logging.getLogger("pickframe")

Gate: TypeAlias = Callable[[Input], object]
"""A host's function that returns False for an input that the app must not have."""


def withholds(gate: Gate, item: Input) -> bool:
    """Only False withholds, so that neither an error nor a forgotten `return` leaves the app deaf."""
    try:
        answer = gate(item)
    except Exception:
        # The input is not named, since it may be a key of a password.
        _log.exception("app.input.gate raised an error, so the %s was let in", type(item).__name__)
        return False
    return answer is False or answer is np.False_
