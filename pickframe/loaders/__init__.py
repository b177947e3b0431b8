"""Loads model files as nodes. Files are untrusted, and `limits` says how much memory and time one may ask for."""

import os
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from pickframe.loaders.errors import ModelError
from pickframe.loaders.files import ModelFolder
from pickframe.loaders.gltf.nodes import read_gltf
from pickframe.loaders.limits import Budget
from pickframe.loaders.mesh.obj import read_obj
from pickframe.loaders.mesh.ply import read_ply
from pickframe.loaders.mesh.stl import read_stl
from pickframe.loaders.progress import CallbackError, Progress
from pickframe.scene import Node

__all__ = ["ModelError", "load"]

_MESH_READERS = {"obj": read_obj, "ply": read_ply, "stl": read_stl}


def load(path: str | os.PathLike[str], *, progress: Callable[[float], object] | None = None) -> Node:
    """Read a glTF, GLB, OBJ, STL or PLY file as an unnamed node. The last three need the extra `mesh`.

    `progress` is called with rising fractions, from 0 to 1; what it raises ends the load and comes through
    unchanged. Nothing is read from outside the model's folder, or from the network.

    OBJ gives a child for each object, holding a `Mesh` for each material if it has several; STL one for
    each solid; PLY a `Mesh`, `Lines` or, for a cloud, `Points`. A point's index is its row in the file: one
    that is NaN there has alpha 0. An absent MTL file or picture is a warning.

    glTF gives the roots of its default scene, which keep their names and order. A node with one primitive
    is a `Mesh`, `Points` or `Lines`; one with several holds an unnamed one for each, ahead of its own
    children. EXT_mesh_gpu_instancing makes `Instances` of triangles, and repeats points and lines copy after
    copy. A segment has the mean colour of its ends. Triangles with a skin or morph targets are a
    `DeformedMesh`, and the node that is returned has the file's `animations`. One that is broken is a warning here,
    and raises `ModelError` when it is played.

    KHR_node_visibility sets `visible` and KHR_node_selectability `pickable`; a hidden node that is marked
    selectable gets `pick_when_hidden`. The lights of KHR_lights_punctual keep their ratios, and are scaled
    so that the best-lit surfaces show their own colour. A model with lights has as its last child an
    `AmbientLight` named "fill light". Emissive colour counts on materials with no base colour texture.

    Raises `ModelError`, naming the file and the cause, if it is unreadable, broken or past a limit.
    """
    file = Path(path)
    report = Progress(progress)
    try:
        report.reach(0)
        # Numbers that overflow become infinite, and are refused by name where they are used.
        with np.errstate(all="ignore"):
            model = _read(file, report)
        report.reach(1)
    except CallbackError as error:
        raise error.raised from None
    except ValueError as error:
        raise ModelError(f"cannot load {file}: {error}") from error
    except MemoryError as error:
        raise ModelError(f"cannot load {file}: there is not enough memory for it") from error
    return model


def _read(file: Path, progress: Progress) -> Node:
    if (kind := file.suffix[1:].lower()) not in _MESH_READERS:
        return read_gltf(file, progress)
    if find_spec("mapbox_earcut") is None:
        raise ValueError(
            f'{kind.upper()} files need the mesh extra; in pickframe\'s folder, run: pip install ".[mesh]"'
        )
    budget, model = Budget(), Node()
    for part in _MESH_READERS[kind](ModelFolder(file, budget), budget, progress):
        model.add(part)
    return model
