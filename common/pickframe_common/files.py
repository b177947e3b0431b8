"""Files that hold what a user typed."""

import os
import stat
from pathlib import Path
from typing import BinaryIO

_OWNER_ONLY = 0o600


def open_private(path: Path, overwrite: bool) -> BinaryIO:
    """Open a file for writing that only its owner can read. One that exists raises unless `overwrite` is true.

    A file that exists is emptied only once it is private. The mode of a pipe or a device is left alone.
    """

    def opener(name: str, flags: int) -> int:
        descriptor = os.open(name, flags & ~os.O_TRUNC, _OWNER_ONLY)
        try:
            status = os.fstat(descriptor)
            if stat.S_ISREG(status.st_mode):
                if os.name == "posix" and stat.S_IMODE(status.st_mode) != _OWNER_ONLY:
                    _make_private(descriptor, path)
                os.ftruncate(descriptor, 0)
        except BaseException:
            os.close(descriptor)
            raise
        return descriptor

    return open(path, "wb" if overwrite else "xb", opener=opener)


def _make_private(descriptor: int, path: Path) -> None:
    try:
        os.fchmod(descriptor, _OWNER_ONLY)
    except PermissionError:
        raise PermissionError(
            f"{path} cannot be made private, because it is another user's or its disk keeps no permissions: "
            "choose another place"
        ) from None
