"""The program that runs Draco's decoder, apart from the application and with a cap on its memory.

The decoder allocates by counts that lie deep in the stream, where they cannot be checked first. This program reads
pickled jobs and writes each one's arrays: its size in eight bytes, and then its plain bytes. It imports nothing of
pickframe, so that it starts quickly.
"""

import pickle
import sys
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

Wanted = tuple[str, int | None, tuple[int, int], str, bool]
"""An array's name, its id in the stream (None for indices), its accessor's shape and dtype, and if it is normalised."""

Job = tuple[bytes, list[Wanted]]
"""A stream and the arrays to take from it."""

START = b"arrays\n"
"""The line that parts the arrays from any text that Python prints when it starts."""

REFUSED = 3
"""The exit status after a fault whose cause is the last line on stderr."""


def most_rows(count: int) -> int:
    """How many rows a stream may hold where its accessor says `count`. Only the `count` is in the load's budget."""
    return 2 * count + 256


def _array(mesh: Any, wanted: Wanted) -> NDArray[Any]:
    name, unique_id, shape, dtype, normalized = wanted
    if unique_id is None:
        if not hasattr(mesh, "faces"):
            raise ValueError("it holds points, and not triangles")
        found = np.reshape(mesh.faces, (-1, 1))
    elif (attribute := mesh.get_attribute_by_unique_id(unique_id)) is not None:
        found = np.asarray(attribute["data"])
    else:
        raise ValueError(f"it has no attribute {unique_id} for {name}")
    if found.shape[1:] != shape[1:] or len(found) > most_rows(shape[0]):
        raise ValueError(f"it holds {name} of shape {found.shape}, but the accessor's is {shape}")
    if np.dtype(dtype).kind == "f":
        return found.astype(dtype)
    if normalized and found.dtype.kind == "f" and (np.abs(found) <= 1).all():
        found = np.rint(found * np.iinfo(dtype).max)  # These come back as fractions already.
    if not np.array_equal(array := found.astype(dtype), found):
        raise ValueError(f"it holds {name} whose values do not fit the accessor's component type")
    return array


def _main() -> None:
    import DracoPy

    memory, jobs = pickle.load(sys.stdin.buffer)
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    sys.stdout.flush()
    sys.stdout.buffer.write(b"\n" + START)
    try:
        for stream, arrays in jobs:
            mesh = DracoPy.decode(stream)
            for array in [_array(mesh, wanted) for wanted in arrays]:
                sys.stdout.buffer.writelines([array.nbytes.to_bytes(8, "little"), array.tobytes()])
            sys.stdout.buffer.flush()  # The parent tells by the bytes written which stream failed.
    except Exception as error:
        causes = {
            MemoryError: "it asks for more memory than its accessors need",
            DracoPy.FileTypeException: "it is damaged or cut short",
        }
        sys.stderr.write(f"\n{causes.get(type(error), error)}")
        sys.exit(REFUSED)


if __name__ == "__main__":
    _main()
