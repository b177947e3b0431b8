"""Counting work, for the tests that say how it grows. A count, unlike a time, is the same on every machine."""

import sys


def lines_run(work):
    """How many lines of Python this thread runs in `work()`."""
    count, before = 0, sys.gettrace()

    def trace(frame, event, argument):
        nonlocal count
        count += event == "line"
        return trace

    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(before)
    return count
