"""The only place a loader touches the disk: a model, and the files in or below its own folder."""

import os
import stat
from pathlib import Path, PureWindowsPath

from pickframe.loaders.errors import located, quoted
from pickframe.loaders.limits import Budget


class ModelFolder:
    """Reads a model and its side files, each once, and counts them against the budget. It raises only ValueError."""

    def __init__(self, model: Path, budget: Budget) -> None:
        self._model = Path(os.path.realpath(model))
        self._budget = budget
        self._contents: dict[Path, bytes] = {}

    def read_model(self) -> bytes:
        return self._read(self._model)

    def holds(self, name: str) -> bool:
        """Whether there is an entry of this name. Nothing outside the folder is looked for."""
        written = PureWindowsPath(name)
        inside = bool(written.parts) and not written.anchor and ".." not in written.parts
        return inside and os.path.lexists(self._model.parent.joinpath(*written.parts))

    def read(self, name: str) -> bytes:
        """Read the file at a path relative to the model. The path may use either kind of slash."""
        folder = self._model.parent
        written = PureWindowsPath(name)
        with located(quoted(name)):
            # This comes before links are followed, since on Windows looking up //host/share already uses the network.
            if written.anchor:
                raise ValueError("an absolute path is outside the model's folder")
            try:
                path = Path(os.path.realpath(folder.joinpath(*written.parts), strict=True))
            except OSError as error:
                raise ValueError(error.strerror) from error
            except RecursionError as error:
                raise ValueError("there are too many links to follow") from error
            if not path.is_relative_to(folder):
                raise ValueError("it is outside the model's folder; copy it in and name it there")
            return self._read(path)

    def _read(self, path: Path) -> bytes:
        if path not in self._contents:
            try:
                status = path.stat()
                # A pipe or a device may never end.
                if not stat.S_ISREG(status.st_mode):
                    raise ValueError("it is not a regular file")
                self._budget.spend_bytes(status.st_size)
                with path.open("rb") as file:
                    self._contents[path] = file.read(status.st_size)
            except OSError as error:
                raise ValueError(error.strerror) from error
        return self._contents[path]
