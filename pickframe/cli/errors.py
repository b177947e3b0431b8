"""Mistakes on the command line."""


class UsageError(Exception):
    """Shown as one line, with no traceback."""
