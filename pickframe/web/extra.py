"""The message for a missing extra."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needing(package: str) -> Iterator[None]:
    """Give the cure if the block cannot import `package`."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"pickframe.web needs {package}, which could not be loaded ({error}). "
            'In pickframe\'s folder: pip install ".[web]"'
        ) from error
