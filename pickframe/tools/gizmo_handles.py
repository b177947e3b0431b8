"""What a gizmo looks like. Lengths are logical pixels."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from pickframe.scene import Lines, Mesh, Node, Pin, Points
from pickframe.scene.view import View
from pickframe_common.types import Array
from pickframe_renderer import Geometry, Material, box, cone

_COLORS = {"x": "#f5475b", "y": "#7fd62f", "z": "#3d8eff"}
_NEUTRAL, _LIT, _RIM = "#e9edf2", "#ffd52e", "#16181d"
_PRIORITY = 2**20  # so that a finger beside a handle takes it, and not the surface that it is exactly on
_WIDTH, _RIM_WIDTH, _PAD_WIDTH = 3.0, 1.0, 14.0
_SHAFT, _TIP = (18, 80), 89
_SQUARE = 28, 50
_RING, _OUTER_RING = 80, {"view": 100, "xyz": 112}


class Mode(StrEnum):
    """What a gizmo changes."""

    TRANSLATE = "translate"
    ROTATE = "rotate"
    SCALE = "scale"


class Part(NamedTuple):
    """A node of a handle, with its material at rest and highlighted. Materials are never edited: clones share them."""

    handle: str
    plain: Material
    lit: Material


class Handles(Node):
    """One mode's handles, pinned to a target."""

    target: Node | None = None

    def __init__(self, mode: Mode, target: Node, axes: str) -> None:
        super().__init__()
        self.target = target
        self._parts: dict[Node, Part] = {}
        # A pad is a wide, invisible shape that makes a handle easier to hit. Later pins are on top, so pads come first.
        pins = [self.add(Pin(target, each)) for each in ("screen", axes, "screen", axes, "screen")]
        self._outer_pads, self._pads, self._outer, self._frame, self._middle = pins
        {Mode.TRANSLATE: self._arrows, Mode.ROTATE: self._rings, Mode.SCALE: self._knobs}[mode]()

    def directions(self, view: View) -> Array:
        """The unit directions of X, Y and Z in the world, as columns."""
        linear = view.world_matrix(self._frame)[:3, :3]
        directions: Array = linear / np.linalg.norm(linear, axis=0)
        return directions

    def handle_of(self, node: Node) -> str | None:
        return part.handle if (part := self._parts.get(node)) else None

    def highlight(self, handles: set[str | None]) -> None:
        for node, part in self._parts.items():
            assert isinstance(node, Mesh | Lines | Points)
            node.material = part.lit if part.handle in handles else part.plain

    def _arrows(self) -> None:
        self._squares()
        self._axes(cone(7, 22, segments=24), cone(8.4, 26.5, segments=24), rim_shift=1.2)
        self._rimmed(self._middle, self._middle, "view", np.zeros((1, 3)), 13)

    def _knobs(self) -> None:
        self._rimmed(self._outer, self._outer_pads, "xyz", _circle(_OUTER_RING["xyz"]), 2)
        self._squares()
        self._axes(box(13, 13, 13), box(15, 15, 15), rim_shift=0)
        self._rimmed(self._middle, self._middle, "xyz", np.zeros((1, 3)), 13).name = None  # the ring has the name

    def _rings(self) -> None:
        self._rimmed(self._outer, self._outer_pads, "view", _circle(_OUTER_RING["view"]), 2)
        for number, name in enumerate("xyz"):
            self._rimmed(self._frame, self._pads, name, np.roll(_circle(_RING), number + 1, axis=-1), _WIDTH)

    def _axes(self, tip: Geometry, rim: Geometry, rim_shift: float) -> None:
        for number, name in enumerate("xyz"):
            along = np.eye(3)[number]
            self._add(self._frame, name, Mesh(_tip(rim, number, _TIP + rim_shift)), _RIM, _RIM)
            self._add(self._pads, name, Points([along * _TIP], 2 * _PAD_WIDTH), None, None)
            shaft = self._rimmed(self._frame, self._pads, name, np.outer(_SHAFT, along)[None], _WIDTH)
            self._add(shaft, name, Mesh(_tip(tip, number, _TIP)), _COLORS[name], _LIT)

    def _squares(self) -> None:
        low, high = _SQUARE
        corners = np.array([(low, low, 0), (high, low, 0), (high, high, 0), (low, high, 0)], float)
        for number, name in enumerate(("yz", "xz", "xy")):
            placed, color = np.roll(corners, number + 1, axis=1), _COLORS["xyz"[number]]
            fill = Mesh(Geometry(placed, [(0, 1, 2), (0, 2, 3)]), name=name)
            self._add(self._frame, name, fill, color + "66", _LIT + "aa", double_sided=True)
            self._add(fill, name, Lines(_loop(placed), 1.5 + 2 * _RIM_WIDTH), _RIM, _RIM)
            self._add(fill, name, Lines(_loop(placed), 1.5), color, _LIT)

    def _rimmed(self, parent: Node, pads: Node, name: str, positions: Array, width: float) -> Node:
        """Add a handle's named lines or dot, over a dark rim that shows on any colour, and over a pad."""
        kind = Lines if positions.ndim == 3 else Points
        self._add(pads, name, kind(positions, _PAD_WIDTH if kind is Lines else width + _PAD_WIDTH / 2), None, None)
        self._add(parent, name, kind(positions, width + 2 * _RIM_WIDTH), _RIM, _RIM)
        return self._add(parent, name, kind(positions, width, name=name), _COLORS.get(name, _NEUTRAL), _LIT)

    def _add(
        self,
        parent: Node,
        handle: str,
        node: Mesh | Lines | Points,
        color: str | None,
        lit: str | None,
        double_sided: bool = False,
    ) -> Node:
        """A colour of None is not drawn, and is hit all the same."""
        plain, bright = (
            Material(each or (0, 0, 0, 0), unlit=True, on_top=True, double_sided=double_sided, pick_alpha=0)
            for each in (color, lit)
        )
        node.material, node.pick_priority = plain, _PRIORITY
        self._parts[node] = Part(handle, plain, bright)
        return parent.add(node)


def _loop(corners: Array) -> Array:
    return np.stack((corners, np.roll(corners, -1, axis=0)), axis=1)


def _circle(radius: float) -> Array:
    """Segments round Z."""
    angles = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    return _loop(radius * np.column_stack((np.cos(angles), np.sin(angles), 0 * angles)))


def _tip(shape: Geometry, axis: int, distance: float) -> Geometry:
    """A shape that was built along Y, out along an axis. Its shading is painted on, so that no light changes it."""
    assert shape.normals is not None
    positions, normals = (np.roll(each, axis - 1, axis=1) for each in (shape.positions, shape.normals))
    positions[:, axis] += distance
    shades = 0.6 + 0.4 * np.abs(normals) @ (0.45, 0.99, 0.75) / np.abs(normals).sum(axis=1)
    return Geometry(positions, shape.indices, colors=np.repeat(shades[:, None], 3, axis=1))
