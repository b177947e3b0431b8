"""Where a pin stands and how large its unit is in one view, for many pins at once."""

from __future__ import annotations

import weakref
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING, Protocol

import numpy as np

from pickframe.scene.core.eye import Eye
from pickframe_common.types import Array
from pickframe_renderer import matrices
from pickframe_renderer.spatial.viewpoint import Viewpoint

if TYPE_CHECKING:
    from pickframe.scene.nodes.node import Node

_FLAT = 1e-9  # the volume of three unit axes below which they are no frame


class PinAxes(StrEnum):
    """The values of `Pin.axes`."""

    SCREEN = "screen"
    WORLD = "world"
    TARGET = "target"


class Pinned:
    """A `Pin`, as the modules that `Node` is built on know it."""

    if TYPE_CHECKING:

        @property
        def parent(self) -> Node | None: ...
        @property
        def target(self) -> Node | None: ...
        @property
        def axes(self) -> PinAxes: ...


class Viewer(Protocol):
    """A view, which gives pins their pixels."""

    def eye(self) -> Eye: ...
    def current_viewpoint(self) -> Viewpoint: ...


_VIEWERS: weakref.WeakKeyDictionary[Node, list[weakref.ref[Viewer]]] = weakref.WeakKeyDictionary()


def set_shown(scene: Node, viewer: Viewer, is_shown: bool) -> None:
    others = [ref for ref in _VIEWERS.get(scene, ()) if ref() not in (None, viewer)]
    _VIEWERS[scene] = [*others, weakref.ref(viewer)] if is_shown else others


def viewpoint_for(root: Node, eye: Eye | None) -> Viewpoint | None:
    """That of the first view of a scene through this eye, or else of its first view. None if no app shows it."""
    viewers = [viewer for ref in _VIEWERS.get(root, ()) if (viewer := ref())]
    chosen = [viewer for viewer in viewers if replace(viewer.eye(), viewpoint=None) == eye] or viewers
    return chosen[0].current_viewpoint() if chosen else None


def pinned_worlds(
    bases: Array, centres: Array, local: Array, axes: Array, eye: Eye, viewpoint: Viewpoint | None
) -> Array:
    """The (n, 3, 4) world matrices of pins. Without a viewpoint, a pixel is one unit of the world.

    `bases` are the world matrices of their targets, with those `centres`, or of their parents, with zeros.
    """
    places = matrices.apply(bases[:, :, :3], centres + local[:, :, 3]) + bases[:, :, 3]
    frames = np.tile(np.eye(3), (len(places), 1, 1))
    frames[axes == PinAxes.SCREEN] = np.transpose(eye.axes)
    if (follows := axes == PinAxes.TARGET).any():
        frames[follows] = _unit_frames(bases[follows, :, :3])
    if viewpoint:
        frames /= np.linalg.norm(np.array(viewpoint.rows) @ frames, axis=1, keepdims=True)  # a host's may be unequal
        frames *= 2 * viewpoint.half_height * viewpoint.pixel_ratio / max(viewpoint.height, 1)
        if viewpoint.perspective:
            frames *= np.maximum(viewpoint.depths(places), viewpoint.near)[:, None, None]
    return matrices.affine(frames @ local[:, :, :3], places)


def _unit_frames(linear: Array) -> Array:
    """Each axis at unit length. A frame that is flat gives way to the nearest square one."""
    linear = np.nan_to_num(linear, posinf=0, neginf=0)
    frames: Array = linear / np.maximum(np.linalg.norm(linear, axis=1, keepdims=True), 1e-300)
    if (flat := np.abs(np.linalg.det(frames)) < _FLAT).any():
        left, _, right = np.linalg.svd(frames[flat] + _FLAT * np.eye(3))
        frames[flat] = left @ right
    return frames
