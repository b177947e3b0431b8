"""Copying what is printed or logged, for a notebook's page that no longer hears the output of a widget's cell."""

import io
import logging
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

_log = logging.getLogger("pickframe")


class _Tee:
    """A stream that also writes to a copy."""

    def __init__(self, stream: TextIO, copy: TextIO) -> None:
        self._stream, self._copy = stream, copy

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._copy.write(text)
        return self._stream.write(text)


@contextmanager
def copying_output(copy: io.StringIO) -> Iterator[None]:
    """Whatever the block prints or logs goes where it would have gone, and to `copy`."""
    with redirect_stdout(_Tee(sys.stdout, copy)), redirect_stderr(_Tee(sys.stderr, copy)), ExitStack() as stack:
        if _log.hasHandlers():  # otherwise the log goes to `sys.stderr`
            _log.addHandler(handler := logging.StreamHandler(copy))
            stack.callback(_log.removeHandler, handler)
        yield
