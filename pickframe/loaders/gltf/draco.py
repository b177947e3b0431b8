"""Decodes the primitives that KHR_draco_mesh_compression has packed, all in one child process."""

import io
import math
import os
import pickle
import subprocess
import sys
from collections.abc import Hashable, Iterable
from importlib.util import find_spec

import numpy as np
from msgspec.structs import replace

from pickframe.loaders import limits
from pickframe.loaders.errors import located, quoted
from pickframe.loaders.gltf import draco_child
from pickframe.loaders.gltf.accessors import layout
from pickframe.loaders.gltf.container import Container, needs_extra
from pickframe.loaders.gltf.draco_child import Job, Wanted, most_rows
from pickframe.loaders.gltf.schema import Accessor, Draco, Primitive, item

_POINTS, _TRIANGLES, _STRIP = 0, 4, 5
_UINT32 = 5125


def decode_draco(container: Container, used: Iterable[int]) -> None:
    """Give the Draco primitives of the `used` meshes new accessors, with their rows in `container.decoded`.

    There are as many rows as the stream has, since exporters often count them before the encoder splits or drops some.
    """
    document = container.document
    meshes, plan = list(document.meshes), _Plan(container)
    for index in used:
        parts = enumerate(meshes[index].primitives)
        primitives = tuple(plan.add(part, f"mesh {index}, primitive {number}") for number, part in parts)
        meshes[index] = replace(meshes[index], primitives=primitives)
    if plan.jobs:
        container.decoded.update(enumerate(_run(plan.jobs), len(document.accessors)))
        container.document = replace(document, meshes=tuple(meshes), accessors=(*document.accessors, *plan.accessors))


class _Plan:
    """Checks and collects the streams to decode. Accessors are copied, since two streams may name the same one."""

    def __init__(self, container: Container) -> None:
        self.jobs: dict[str, Job] = {}  # by the first primitive that uses each
        self.accessors: list[Accessor] = []
        self._container = container
        self._fields: dict[Hashable, tuple[dict[str, int], int | None]] = {}
        self._can_decode = find_spec("DracoPy") is not None

    def add(self, primitive: Primitive, where: str) -> Primitive:
        """Return the primitive as it will be once its stream, if it has one, is decoded."""
        if (draco := primitive.extensions.draco) is None or "POSITION" not in primitive.attributes:
            return primitive
        ids = {name: draco.attributes[name] for name in primitive.attributes if name in draco.attributes}
        if not self._can_decode:
            named = [primitive.attributes[name] for name in ids] + [primitive.indices]
            if any(self._accessor(index).buffer_view is None for index in named if index is not None):
                raise needs_extra("Draco")
            return primitive
        sources = tuple((name, ids[name], primitive.attributes[name]) for name in ids)
        key = draco.buffer_view, sources, primitive.indices, primitive.mode
        if key not in self._fields:
            with located(where):
                self._fields[key] = self._add_job(primitive, draco, ids, where)
        attributes, indices = self._fields[key]
        mode = _POINTS if primitive.mode == _POINTS else _TRIANGLES  # A strip is decoded as a list too.
        return replace(primitive, attributes=primitive.attributes | attributes, indices=indices, mode=mode)

    def _add_job(
        self, primitive: Primitive, draco: Draco, ids: dict[str, int], where: str
    ) -> tuple[dict[str, int], int | None]:
        if primitive.mode not in (_POINTS, _TRIANGLES, _STRIP):
            raise ValueError(f"Draco holds triangles or points, not mode {primitive.mode}")
        stream, budget = self._container.view(draco.buffer_view), self._container.budget
        wanted: list[Wanted] = []

        def want(name: str, unique_id: int | None, accessor: Accessor) -> int:
            dtype, width = layout(accessor)
            budget.spend_numbers(accessor.count * width)
            wanted.append((name, unique_id, (accessor.count, width), dtype.str, accessor.normalized))
            self.accessors.append(accessor)
            return len(self._container.document.accessors) + len(self.accessors) - 1

        attributes = {name: want(quoted(name), ids[name], self._accessor(primitive.attributes[name])) for name in ids}
        vertices = self._accessor(primitive.attributes["POSITION"]).count
        corners = vertices if primitive.indices is None else self._accessor(primitive.indices).count
        indices = primitive.indices
        if primitive.mode != _POINTS:
            indices = want("indices", None, Accessor(_UINT32, corners, "SCALAR"))
        _check_header(stream, vertices, None if primitive.mode == _POINTS else corners)
        budget.spend_numbers(len(stream) // 4)  # Many primitives could name one long stream.
        self.jobs[where] = bytes(stream), wanted
        return attributes, indices

    def _accessor(self, index: int) -> Accessor:
        return item(self._container.document.accessors, index, "accessor")


def _check_header(stream: memoryview, vertices: int, corners: int | None) -> None:
    """Refuse a stream that claims far more than its accessors, before the decoder spends memory on that."""
    if len(stream) < 15 or bytes(stream[:5]) != b"DRACO":
        raise ValueError("its buffer view is not a Draco stream")
    major, minor, is_mesh, is_edgebreaker, _, has_metadata = stream[5:11]
    if has_metadata or (major, minor) < (2, 2):
        return  # The counts lie elsewhere, and are compared after decoding.
    rest = io.BytesIO(stream[11:32])
    if not is_mesh:
        points, faces = int.from_bytes(rest.read(4), "little"), 0
    elif is_edgebreaker:
        rest.read(1)  # the kind of traversal
        points, faces = _varint(rest), _varint(rest)  # Seams add more points later.
    else:
        faces, points = _varint(rest), _varint(rest)
    if points > most_rows(vertices):
        raise ValueError(f"its Draco stream claims {points:,} vertices, but its accessor has {vertices:,}")
    if corners is not None and 3 * faces > most_rows(corners):
        raise ValueError(f"its Draco stream claims {faces:,} triangles, but its accessor has {corners:,} indices")


def _varint(file: io.BytesIO) -> int:
    value = shift = 0
    while byte := file.read(1):
        value, shift = value | (byte[0] & 127) << shift, shift + 7
        if byte[0] < 128:
            break
    return value


def _run(jobs: dict[str, Job]) -> list[np.ndarray]:
    """Every array that the jobs want, in order."""
    if getattr(sys, "frozen", False):  # There, sys.executable would start the application again.
        raise ValueError("Draco is decoded by a second Python process, which a frozen application cannot start")
    numbers = [len(stream) + sum(math.prod(want[2]) for want in wanted) for stream, wanted in jobs.values()]
    memory = limits.DRACO_BYTES + limits.DRACO_BYTES_PER_NUMBER * max(numbers) + sum(numbers)
    seconds = limits.DRACO_SECONDS + sum(numbers) / limits.DRACO_NUMBERS_PER_SECOND
    # Each thread of numpy's linear algebra would take its buffers out of the cap.
    threads = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    try:
        child = subprocess.run(
            [sys.executable, "-P", draco_child.__file__],
            input=pickle.dumps((memory, list(jobs.values()))),
            capture_output=True,
            timeout=seconds,
            env=os.environ | threads | {"PYTHONPATH": os.pathsep.join(str(path) for path in sys.path if path)},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise ValueError(f"its Draco streams were not decoded in {seconds:.0f} seconds") from None
    except OSError as error:
        raise ValueError(f"the Draco decoder did not start: {error}") from error

    arrays, output = [], io.BytesIO(child.stdout)
    while output.readline() not in (draco_child.START, b""):
        pass
    for where, (_, wanted) in jobs.items():
        for _, _, (_, width), dtype, _ in wanted:
            size = int.from_bytes(start := output.read(8), "little")
            if len(start) < 8 or len(data := output.read(size)) < size:
                cause = quoted(child.stderr.decode(errors="replace").strip().rpartition("\n")[2])
                if child.returncode != draco_child.REFUSED:
                    cause = f"the decoder ended with status {child.returncode} and said {cause}"
                raise ValueError(f"{where}: its Draco stream cannot be decoded: {cause}")
            arrays.append(np.frombuffer(data, dtype).reshape(-1, width))
    return arrays
