"""Nodes' transform fields as matrices."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .eye import Eye
from pickframe_common.types import Array, Vec3
from pickframe_renderer import matrices, quaternions
from pickframe_renderer.quaternions import IDENTITY


from .ancestry import lineage

if TYPE_CHECKING:
    from pickframe.scene.nodes.node import Node

ORIGIN: Vec3 = (0.0, 0.0, 0.0)

_USUAL = attrgetter("_translation", "_rotation", "_scale")
_RARE = attrgetter("_center", "_scale_orientation")


class Transforms(NamedTuple):
    """Some nodes' transforms as arrays."""

    local: Array
    fields: Array  # (n, 10): the translation, rotation and scale
    rare: list[int]  # the places of the nodes that have a centre or a scale orientation too


def scene_eye(root: Node) -> Eye | None:
    """What the billboards below a root turn to when no view says otherwise."""
    return root._scene_eye()  # noqa: SLF001


def world_matrix(node: Node, eye: Eye | None = None, turned: bool = True) -> Array:
    """The 4x4 matrix, worked out from the nodes, so that it is right at once after an edit and costs no flush.

    Billboards are `turned` to `eye`, which by default is the scene's camera.
    """
    nodes = lineage(node)[::-1]
    if eye is None and turned and any(map(depends_on_view, nodes)):
        eye = scene_eye(nodes[0])
    return descend(np.eye(4), nodes, eye)


def local_matrices(nodes: Sequence[Node]) -> Array:
    """T · C · R · SR · S · SR⁻¹ · C⁻¹ of each node, with shape (n, 3, 4)."""
    return read_transforms(nodes).local


def read_transforms(nodes: Sequence[Node]) -> Transforms:
    fields = np.fromiter(chain.from_iterable(chain.from_iterable(map(_USUAL, nodes))), float).reshape(-1, 10)
    if len(fields) and math.isnan(fields.item(fields.argmax())):  # the quickest way to see that one is a `LiveValue`
        live = np.flatnonzero(np.isnan(fields.sum(axis=1))).tolist()
        fields[live] = [_resolved(nodes[place]) for place in live]
    translations, scales = fields[:, :3], fields[:, None, 7:]
    rotations = quaternions.to_matrices(fields[:, 3:7])
    linear = rotations * scales
    rare = [place for place, pair in enumerate(map(_RARE, nodes)) if pair != (ORIGIN, IDENTITY)]
    if rare:
        extras = np.array([sum(_RARE(nodes[place]), ()) for place in rare])
        centres, orientations = extras[:, :3], quaternions.to_matrices(extras[:, 3:])
        linear[rare] = rotations[rare] @ (orientations * scales[rare]) @ orientations.transpose(0, 2, 1)
        translations = translations.copy()
        translations[rare] += centres - matrices.apply(linear[rare], centres)
    return Transforms(matrices.affine(linear, translations), fields, rare)


def _resolved(node: Node) -> list[float]:
    return [number for value in _USUAL(node) for number in (value if type(value) is tuple else value.of(node))]


def descend(start: Array, nodes: Sequence[Node], eye: Eye | None) -> Array:
    """The 4x4 matrix reached from `start` down a chain of nodes. Billboards and pins follow `eye`, if any."""
    matrix = start.copy()
    for node, local in zip(nodes, local_matrices(nodes), strict=True):
        if eye and depends_on_view(node):
            matrix[:3] = node._world_in_view(matrix[:3], local, eye)  # noqa: SLF001
        else:
            matrix[:3] = matrices.compose(matrix[:3], local)
    return matrix


def depends_on_view(node: Node) -> bool:
    """Whether its own fields and its parent do not give its world matrix, as with a billboard or a pin."""
    return node._depends_on_view  # noqa: SLF001


def inverse(matrix: Array, nodes: Sequence[Node]) -> Array:
    """Undo the matrix of a chain of nodes."""
    flat = next((node for node in nodes if 0 in node.scale), None)
    if flat is None and np.isfinite(matrix).all():
        with suppress(np.linalg.LinAlgError):
            return np.linalg.inv(matrix)
    cause = f"{flat!r} is scaled to zero" if flat else "its scales multiply to more or less than a float can hold"
    raise ValueError(f"nothing can be mapped into that frame: {cause}")


def between(source: Node, target: Node) -> Array:
    """From one node's frame to another's, by way of their nearest common ancestor, which loses the fewest digits."""
    up, down = lineage(source), lineage(target)
    if up[-1] is not down[-1]:
        raise ValueError(f"there is no transform from {source!r} to {target!r}: they are in different trees")
    common = set(up) & set(down)
    eye = None
    if any(map(depends_on_view, {*up, *down} - common)):  # a billboard's turn depends on all that is above it
        common, eye = set(), scene_eye(up[-1])
    up, down = ([node for node in reversed(nodes) if node not in common] for nodes in (up, down))
    result: Array = inverse(descend(np.eye(4), down, eye), down) @ descend(np.eye(4), up, eye)
    return result
