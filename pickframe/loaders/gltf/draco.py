"""Decodes the primitives that KHR_draco_mesh_compression has packed, all in one child process."""

import math
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Hashable, Iterable
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from typing import IO, cast

import numpy as np
from msgspec.structs import replace

from pickframe.loaders import limits
from pickframe.loaders.errors import located, quoted
from pickframe.loaders.gltf import draco_child
from pickframe.loaders.gltf.accessors import layout
from pickframe.loaders.gltf.container import Container, needs_extra
from pickframe.loaders.gltf.draco_child import Job, Wanted
from pickframe.loaders.gltf.schema import Accessor, Draco, Primitive, item
from pickframe.loaders.progress import Progress

_POINTS, _TRIANGLES, _STRIP = 0, 4, 5
_UINT32 = 5125


def decode_draco(container: Container, used: Iterable[int], progress: Progress) -> None:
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
        container.decoded.update(enumerate(_run(plan.jobs, container.budget, progress), len(document.accessors)))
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
        indices = primitive.indices
        if primitive.mode != _POINTS:
            corners = self._accessor(primitive.attributes["POSITION"] if indices is None else indices).count
            indices = want("indices", None, Accessor(_UINT32, corners, "SCALAR"))
        budget.spend_numbers(len(stream) // 4)  # Many primitives could name one long stream.
        self.jobs[where] = bytes(stream), wanted
        return attributes, indices

    def _accessor(self, index: int) -> Accessor:
        return item(self._container.document.accessors, index, "accessor")


def _run(jobs: dict[str, Job], budget: limits.Budget, progress: Progress) -> list[np.ndarray]:
    """Every array that the jobs want, in order."""
    if getattr(sys, "frozen", False):  # There, sys.executable would start the application again.
        raise ValueError("Draco is decoded by a second Python process, which a frozen application cannot start")
    numbers = [len(stream) + sum(math.prod(want[2]) for want in wanted) for stream, wanted in jobs.values()]
    memory = limits.DRACO_BYTES + limits.DRACO_BYTES_PER_NUMBER * max(numbers) + sum(numbers)
    seconds = limits.DRACO_SECONDS + sum(numbers) / limits.DRACO_NUMBERS_PER_SECOND
    # Each thread of numpy's linear algebra would take its buffers out of the cap.
    threads = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    try:
        child = subprocess.Popen(
            [sys.executable, "-P", draco_child.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | threads | {"PYTHONPATH": os.pathsep.join(str(path) for path in sys.path if path)},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        raise ValueError(f"the Draco decoder did not start: {error}") from error
    source, output, errors = cast("list[IO[bytes]]", [child.stdin, child.stdout, child.stderr])
    arrays, deadline = [], time.monotonic() + seconds
    with child, ExitStack() as stack:
        stack.callback(child.kill)
        (timer := threading.Timer(seconds, child.kill)).start()
        stack.callback(timer.cancel)
        with suppress(OSError), source:  # A decoder that has ended already is reported below.
            pickle.dump((memory, list(jobs.values())), source)
        while output.readline() not in (draco_child.START, b""):
            pass
        try:
            for where, (_, wanted) in progress.over(jobs.items()):
                with located(where):
                    arrays += [_receive(output, each, budget) for each in wanted]
        except EOFError:
            cause = quoted(errors.read().decode(errors="replace").strip().rpartition("\n")[2])
            if time.monotonic() >= deadline:
                raise ValueError(f"its Draco streams were not decoded in {seconds:.0f} seconds") from None
            if child.wait() != draco_child.REFUSED:
                cause = f"the decoder ended with status {child.returncode} and said {cause}"
            raise ValueError(f"{where}: its Draco stream cannot be decoded: {cause}") from None
    return arrays


def _receive(output: IO[bytes], wanted: Wanted, budget: limits.Budget) -> np.ndarray:
    """Read one array from the decoder. Raises EOFError if the decoder has ended."""
    _, _, (expected, width), dtype, _ = wanted
    rows = int.from_bytes(count := output.read(8), "little")
    if rows > expected:
        budget.spend_numbers((rows - expected) * width)
    size = rows * width * np.dtype(dtype).itemsize
    if len(count) < 8 or len(data := output.read(size)) < size:
        raise EOFError
    return np.frombuffer(data, dtype).reshape(rows, width)
