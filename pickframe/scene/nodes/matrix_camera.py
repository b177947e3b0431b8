"""A camera that a host's own matrices place."""

from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from pickframe.scene.core.decompose import TRANSFORM_FIELDS, transform_fields
from pickframe.scene.core.eye import Eye
from pickframe.scene.core.frames import ORIGIN
from pickframe.scene.core.tree import editing, tree_of
from pickframe.scene.systems.markers import host_layers
from pickframe_common import checks
from pickframe_common.camera_matrices import depth_terms, is_perspective, projection_matrix, view_matrix
from pickframe_common.fields import Field, optional
from pickframe_common.types import Array, Vector
from pickframe_renderer import quaternions
from pickframe_renderer.spatial.lens import Lens
from pickframe_renderer.spatial.viewpoint import Viewpoint

from .cameras import Camera
from .node import Node

_IDENTITY = checks.read_only(np.eye(4))
_FIXED = frozenset(f"_{name}" for name in (*TRANSFORM_FIELDS, "center", "min_aspect"))


class MatrixCamera(Camera):
    """Sees what a host's 4x4 matrices show: `projection @ view` takes a column vector from the world to clip space.

    Clip space is WebGPU's, with depth from 0 to 1. Axes may be unequal, flipped or sheared. A perspective matrix
    tells which end of its depth is near. An orthographic one cannot, so `reversed_depth` says whether 1 is; None
    means as a `HostLayer` in the same scene says, or else that 0 is.

    The matrices alone place it. Its own transform follows the inverse of `view`, and cannot be set.
    """

    reversed_depth = Field[bool | None](None, optional(checks.flag))

    _holds_transform = False
    _view = _projection = _IDENTITY
    _solved: tuple[bool, Lens] | None = None  # for a direction of depth, until a matrix is set

    def __init__(
        self,
        view: ArrayLike = _IDENTITY,
        projection: ArrayLike = _IDENTITY,
        reversed_depth: bool | None = None,
        **fields: Any,
    ) -> None:
        Node.__init__(self, reversed_depth=reversed_depth, **fields)
        self.view, self.projection = view, projection

    @property
    def view(self) -> Array:
        """From the world to the camera's frame. It is read-only, so set a new one."""
        return checks.read_only(self._view)

    @view.setter
    def view(self, view: ArrayLike) -> None:
        if _is_same(view, self._view):
            return
        matrix = view_matrix("view", view)
        fields = transform_fields(np.linalg.inv(np.vstack((matrix[:3], _IDENTITY[3]))), ORIGIN)
        self._store(_view=matrix, **{f"_{name}": value for name, value in fields.items()})

    @property
    def projection(self) -> Array:
        """From the camera's frame to clip space. It may be a whole view-projection, with `view` left as it is."""
        return checks.read_only(self._projection)

    @projection.setter
    def projection(self, projection: ArrayLike) -> None:
        if not _is_same(projection, self._projection):
            self._store(_projection=projection_matrix("projection", projection))

    def look_at(self, target: Vector, up: Vector | None = None) -> None:
        """Refused, as `frame` is: the host moves this camera."""
        self._refuse("call look_at on")

    def _store(self, **values: Any) -> None:
        with editing(self):
            vars(self).update(values, _solved=None)
            self._changed()

    def _refuse(self, action: str) -> NoReturn:
        raise TypeError(f"cannot {action} {self!r}, which its matrices alone place. Set its view or projection")

    def _set_field(self, name: str, value: Any, affects: int) -> None:
        if name in _FIXED:
            self._refuse(f"set the {name[1:]} of")
        super()._set_field(name, value, affects)

    def _range(self) -> tuple[float, float]:
        lens = self._lens()
        return lens.near, lens.far

    def _set_range(self, near: float, far: float) -> None:
        self._refuse("set near or far of")

    def _fit(self, radius: float) -> float:
        self._refuse("call frame on")

    def _half_height(self) -> float:
        return self._lens().half_height

    def _lens(self) -> Lens:
        is_reversed = bool(reverses_depth(self))
        if self._solved is None or self._solved[0] != is_reversed:
            self._solved = is_reversed, Lens.of(self._view, self._projection, is_reversed)
        return self._solved[1]

    def _eye(self) -> Eye:
        """Billboards only turn, so they get the rigid frame that is upright in the picture and faces the camera."""
        lens = self._lens()
        right, up, back = map(tuple, quaternions.look_basis(lens.rows[2], lens.axes[1]).T.tolist())
        return Eye(lens.eye, (right, up, back), ())

    def _viewpoint(self, width: int, height: int, pixel_ratio: float) -> Viewpoint:
        return self._lens().viewpoint(width, height, pixel_ratio, self.scope % 2**32)


def reverses_depth(camera: Camera) -> bool | None:
    """Whether the host's depth is 1 at the near plane, or None for a camera that has no host."""
    if not isinstance(camera, MatrixCamera):
        return None
    if is_perspective(projection := camera.projection):
        return depth_terms(projection)[0] > 0
    if camera.reversed_depth is not None:
        return camera.reversed_depth
    layers = host_layers(tree_of(camera))
    return bool(layers and getattr(layers[0], "reversed_depth", False))


def _is_same(value: ArrayLike, matrix: Array) -> bool:
    """Most frames of a host set what is there already, and need no checks."""
    try:
        return bool(np.asarray(value).tolist() == matrix.tolist())
    except (TypeError, ValueError):
        return False
