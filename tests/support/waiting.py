"""The only two ways in which a test waits: for a condition, or because the time that passes is itself the input."""

import time

PATIENCE = 120
"""Seconds after which any wait fails. Only a failing test waits this long, however busy the machine is."""

_POLL = 0.005  # seconds between two looks at a condition


def until(condition, what="it never happened", meanwhile=lambda: None):
    """Wait for `condition()` to be true, and return its value. `meanwhile` is called between the looks."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, what
        time.sleep(_POLL)
        meanwhile()
    return result


def let_pass(seconds):
    """Let at least this much real time pass, as in a held press or an idle spell. More must do no harm.

    This is never a way to wait for something to happen.
    """
    time.sleep(seconds)
