"""Finds the MTL files and pictures that an OBJ or PLY file names, often by a path on its author's machine."""

from pathlib import PureWindowsPath

from pickframe.loaders.errors import quoted
from pickframe.loaders.files import ModelFolder
from pickframe.loaders.mesh.text import Text


class SideFiles:
    """Fetches side files. Models often come without them, so an absent one is only added to `faults`."""

    def __init__(self, folder: ModelFolder, faults: list[str]) -> None:
        self._folder, self._faults = folder, faults
        self.guessed: set[str] = set()
        """The paths that only a search by name has found."""

    def locate(self, name: str, source: Text, base: str = "") -> str | None:
        """Return the path to read for a name written in `source`, which lies in the folder `base`, or None."""
        folder, name = self._folder, name.strip('"')
        # The second byte of a Shift-JIS or Big5 letter may be a backslash to a wrong reading.
        names = [each for each in source.readings(name) if each.count("\\") <= name.count("\\")]
        for each in names:
            # Programs disagree on whether a path starts at the MTL file or at the model.
            for path in (str(PureWindowsPath(base, each)), each, PureWindowsPath(each).name):
                if folder.holds(path):
                    return path
        if found := next(filter(None, map(folder.search, names)), None):
            self._faults.append(f"{quoted(found)} is used for {quoted(name)}")
            self.guessed.add(found)
            return found
        if folder.exists(name):
            return name  # It is outside the root, so reading it is refused, with the cure.
        self._faults.append(f"{quoted(name)} is not in the model's folder, so its colours are missing")
        return None
