"""The only place a loader touches the disk: a model, and the files in or below its root folder."""

import itertools
import os
import stat
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PureWindowsPath

from pickframe.loaders.errors import UnusableError, located, quoted
from pickframe.loaders.limits import MAX_SEARCHED, Budget


class ModelFolder:
    """Reads a model and its side files, each once, and counts them against the budget. It raises only ValueError.

    Side files are named relative to the model, and must lie in or below `root`, which is by default its own folder.
    """

    def __init__(self, model: Path, budget: Budget, root: Path | None = None) -> None:
        self._model = Path(os.path.realpath(model))
        self._root = self._model.parent if root is None else Path(os.path.realpath(root))
        self._budget = budget
        self._contents: dict[Path, bytes] = {}
        where = "the model's folder" if root is None else "the root folder"
        self._outside = f"it is outside {where}; copy it in, or give a folder that holds both as root= (--root)"
        if root is not None and not os.path.isdir(self._root):  # noqa: PTH112 (Path.is_dir may raise)
            raise ValueError(f"its root, {root}, is not a folder")
        if not self._model.is_relative_to(self._root):
            raise ValueError(f"its root, {root}, does not hold it; give the model's folder or one above it")

    def read_model(self, size: int | None = None) -> bytes:
        """Read the whole model, or only its first `size` bytes."""
        return self._read(self._model) if size is None else self._read_start(self._model, size)

    def holds(self, name: str) -> bool:
        """Whether there is a file at this path. Nothing outside the root is looked for."""
        return self._is_inside(name) and self.exists(name)

    def exists(self, name: str) -> bool:
        """Whether there is a file or link at this path, even outside the root. A network share is never looked up."""
        written = PureWindowsPath(name)
        if not written.parts or written.drive.startswith("\\"):
            return False
        return os.path.lexists(path := self._path(name)) and not os.path.isdir(path)  # noqa: PTH112

    def search(self, name: str) -> str | None:
        """Return the path of a file in the root that has the same last name in any case, or None.

        Of several, it is the one whose folders match best, and then the nearest to the model.
        """
        wanted = PureWindowsPath(name.casefold()).parts[::-1]

        def likeness(path: str) -> int:
            pairs = zip(wanted, Path(path.casefold()).parts[::-1], strict=False)
            return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)))

        found = max(self._by_name.get(wanted[0], ()), key=likeness, default=None) if wanted else None
        return found and os.path.relpath(found, self._model.parent)

    def read(self, name: str) -> bytes:
        """Read the file at a path relative to the model. The path may use either kind of slash."""
        with located(quoted(name)):
            # This comes before links are followed, since on Windows looking up //host/share already uses the network.
            if PureWindowsPath(name).anchor and not self._is_inside(name):
                raise UnusableError(self._outside)
            try:
                path = Path(os.path.realpath(self._path(name), strict=True))
            except OSError as error:
                raise UnusableError(f"{error.strerror}; put the file there") from error
            except RecursionError as error:
                raise UnusableError("there are too many links to follow") from error
            if not path.is_relative_to(self._root):
                raise UnusableError(self._outside)
            return self._read(path)

    def _path(self, name: str) -> Path:
        return self._model.parent / PureWindowsPath(name).as_posix()

    def _is_inside(self, name: str) -> bool:
        """Judge a path by its text alone. One with a drive is outside on a system that has no drives."""
        path = Path(os.path.normpath(self._path(name)))
        return path.is_relative_to(self._root) and bool(path.drive or not PureWindowsPath(name).drive)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for entry in itertools.islice(self._entries(), MAX_SEARCHED):
            if entry.is_file(follow_symlinks=False):
                files[entry.name.casefold()].append(entry.path)
        # A folder is listed in no fixed order, so the order among namesakes is fixed here.
        own = f"{self._model.parent}{os.sep}"
        for paths in files.values():
            paths.sort(key=lambda path: (not path.startswith(own), path.count(os.sep), path))
        return files

    def _entries(self) -> Iterator[os.DirEntry[str]]:
        """Walk the model's folder and then the rest of the root, breadth first, past links and hidden folders."""
        for top in dict.fromkeys((self._model.parent, self._root)):
            folders = deque([str(top)])
            while folders:
                with suppress(OSError), os.scandir(folders.popleft()) as entries:
                    for entry in entries:
                        yield entry
                        is_new = entry.path != str(self._model.parent)
                        if is_new and entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
                            folders.append(entry.path)

    def _read(self, path: Path) -> bytes:
        if path not in self._contents:
            self._budget.spend_bytes(size := _size(path))
            self._contents[path] = self._read_start(path, size)
        return self._contents[path]

    @staticmethod
    def _read_start(path: Path, size: int) -> bytes:
        size = min(size, _size(path))
        try:
            with path.open("rb") as file:
                return file.read(size)
        except OSError as error:
            raise UnusableError(error.strerror) from error


def _size(path: Path) -> int:
    try:
        status = path.stat()
    except OSError as error:
        raise UnusableError(error.strerror) from error
    # A pipe or a device may never end.
    if not stat.S_ISREG(status.st_mode):
        raise UnusableError("it is not a regular file")
    return status.st_size
