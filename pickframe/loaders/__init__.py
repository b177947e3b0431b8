"""Model files as nodes. Files are untrusted: `limits` says how much one may ask for."""

import os
from pathlib import Path

import numpy as np

from pickframe.loaders.errors import ModelError
from pickframe.loaders.gltf.nodes import read_gltf
from pickframe.scene import Node

__all__ = ["ModelError", "load"]


def load(path: str | os.PathLike[str]) -> Node:
    """Read a .gltf or .glb file as an unnamed node whose children are the roots of its default scene.

    Nodes keep their names and order. A node with one primitive is a `Mesh`; one with several holds an
    unnamed `Mesh` for each, ahead of its own children. Skins and morphs are fixed in their rest pose.
    Nothing is read from outside the model's folder, or from the network.

    KHR_node_visibility sets `visible` and KHR_node_selectability `pickable`; a hidden node that is marked
    selectable gets `pick_when_hidden`. The lights of KHR_lights_punctual keep their ratios, and are scaled
    so that the best-lit surfaces show their own colour. A model with lights has as its last child an
    `AmbientLight` named "fill light". Emissive colour counts on materials with no base colour texture.

    Raises `ModelError`, naming the file and the cause, if it is unreadable, broken or past a limit.
    """
    file = Path(path)
    try:
        # Numbers that overflow become infinite, and are refused by name where they are used.
        with np.errstate(all="ignore"):
            return read_gltf(file)
    except ValueError as error:
        raise ModelError(f"cannot load {file}: {error}") from error
    except MemoryError as error:
        raise ModelError(f"cannot load {file}: there is not enough memory for it") from error
