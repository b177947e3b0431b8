"""The error that a load raises, and helpers that make its message say where in the file the fault is."""

from collections.abc import Iterator
from contextlib import contextmanager


class ModelError(ValueError):
    """A model file cannot be loaded. The message names the file and the cause."""


@contextmanager
def located(where: str) -> Iterator[None]:
    """Put `where` in front of the message of any ValueError raised inside."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from error


def quoted(text: str) -> str:
    """Shorten and escape text from a file, so that it is safe to print on a terminal."""
    return repr(text if len(text) <= 120 else text[:120] + "...")
