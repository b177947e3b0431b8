"""Mistakes on the command line."""


class UsageError(Exception):
    """A command was used wrongly. The message is shown as one line, with no traceback."""
