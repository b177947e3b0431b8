"""Loads model files as nodes. Files are untrusted, and `limits` says how much memory and time one may ask for."""

import os
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from pickframe.loaders.errors import ModelError
from pickframe.loaders.files import ModelFolder
from pickframe.loaders.formats import HEAD_BYTES, refuse_unread_format
from pickframe.loaders.gltf.nodes import read_gltf
from pickframe.loaders.limits import Budget
from pickframe.loaders.mesh.obj import read_obj
from pickframe.loaders.mesh.ply import read_ply
from pickframe.loaders.mesh.stl import is_binary_stl, read_stl
from pickframe.loaders.progress import CallbackError, Progress
from pickframe.scene import Node

__all__ = ["ModelError", "load"]

_MESH_READERS = {"obj": read_obj, "ply": read_ply, "stl": read_stl}
_FAULTS_SHOWN = 5


def load(
    path: str | os.PathLike[str],
    *,
    root: str | os.PathLike[str] | None = None,
    progress: Callable[[float], object] | None = None,
) -> Node:
    """Read a glTF, GLB, OBJ, STL or PLY file as an unnamed node. The last three need the extra `mesh`.

    `progress` is called with rising fractions, from 0 to 1; what it raises ends the load and comes through
    unchanged. Side files may come from in or below `root`, a folder that holds the model and is by default its
    own. Nothing is read from outside it, or from the network. A picture or MTL file that is absent, damaged or outside
    it is left out, and one warning gives the cure. NaN and infinity are harmless in normals, uvs and colours.

    OBJ gives a child for each object, holding a `Mesh` for each material if it has several; STL one for
    each solid; PLY a `Mesh`, `Lines` or, for a cloud, `Points`. A point's index is its row in the file: one
    that is NaN there has alpha 0. Gaussian splats are points of their base colour. An MTL file or picture that is
    not where the model says is looked for by its name in `root`, and the warning says which was taken.

    glTF gives the roots of its default scene, which keep their names and order. A node with one primitive
    is a `Mesh`, `Points` or `Lines`; one with several holds an unnamed one for each, ahead of its own
    children. EXT_mesh_gpu_instancing makes `Instances` of triangles, and repeats points and lines copy after
    copy. A segment has the mean colour of its ends. Triangles with a skin or morph targets are a
    `DeformedMesh`, and the node that is returned has the file's `animations`. One that is broken is a warning here,
    and raises `ModelError` when it is played.

    Materials have glTF's metal and roughness, with their names and textures. Specular-glossiness is converted, and
    other shading extensions give their nearest look. Textures that cannot be decoded, such as KTX2, leave plain
    colours and one warning. Draco and meshopt need the extra `mesh`.

    KHR_node_visibility sets `visible` and KHR_node_selectability `pickable`. A node that is marked selectable is hit
    where it is clear, and if hidden gets `pick_when_hidden`. The lights of KHR_lights_punctual shine on their model
    alone. They keep their ratios, and are scaled so that the best-lit surfaces show their own colour.

    Raises `ModelError`, naming the file and the cause, if it is unreadable, broken or past a limit.
    """
    file = Path(path)
    report = Progress(progress)
    try:
        report.reach(0)
        # Numbers that overflow become infinite, and are refused by name where they are used.
        with np.errstate(all="ignore"):
            model = _read(file, None if root is None else Path(root), report)
        report.reach(1)
    except CallbackError as error:
        raise error.raised from None
    except ValueError as error:
        raise ModelError(f"cannot load {file}: {error}") from error
    except MemoryError as error:
        raise ModelError(f"cannot load {file}: there is not enough memory for it") from error
    return model


def _read(file: Path, root: Path | None, progress: Progress) -> Node:
    kind, budget = file.suffix[1:].lower(), Budget()
    folder = ModelFolder(file, budget, root)
    # The title of a binary STL is free text, which may begin like another format's signature.
    if kind != "stl" or not is_binary_stl(folder.read_model()):
        refuse_unread_format(kind, folder.read_model(HEAD_BYTES))
    faults: list[str] = []  # those that leave the geometry sound
    if kind not in _MESH_READERS:
        model = read_gltf(folder, budget, progress, faults)
    elif find_spec("mapbox_earcut") is None or find_spec("charset_normalizer") is None:
        raise ValueError(
            f'{kind.upper()} files need the mesh extra; in pickframe\'s folder, run: pip install ".[mesh]"'
        )
    else:
        model = Node()
        for part in _MESH_READERS[kind](folder, budget, progress, faults):
            model.add(part)
    if faults := list(dict.fromkeys(faults)):
        more = f"; and {len(faults) - _FAULTS_SHOWN:,} more" if len(faults) > _FAULTS_SHOWN else ""
        warnings.warn(f"{file}: {'; '.join(faults[:_FAULTS_SHOWN])}{more}", stacklevel=3)
    return model
