"""From a pointer that holds a handle to the fields of the gizmo's target."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from pickframe.gestures.recognizer import Contact
from pickframe.scene import Node, Pin, axis_angle, quat_mul
from pickframe.scene.core.ancestry import lineage
from pickframe_common.types import Array

from .gizmo_constraints import Circle, Projection, slide
from .gizmo_handles import Mode

State: TypeAlias = Mapping[str, tuple[float, ...]]

# A pygfx object refuses a `scale_orientation`. That comes first, so that such a refusal changes nothing.
_LINEAR_FIELDS = "scale_orientation", "rotation", "scale"
_LEAST_FACTOR = 0.01  # of one drag, which never flattens or mirrors
_MIDDLE = 8.0  # pixels from the pivot within which a point is too near it to scale by
_MIDDLE_ARM = 50.0, -50.0  # pixels; from there, a drag this far right and up doubles the size
_RIGID = 1e-6  # a matrix that is this nearly a rotation counts as one; files hold float32


class Grab:
    """One press on a handle. Each state is worked out from the one at the press, so no error builds up."""

    def __init__(self, contact: Contact, target: Node, mode: Mode, handle: str, directions: Array) -> None:
        """`directions` are the gizmo's axes, as columns. Raises LinAlgError if an ancestor is scaled to zero."""
        assert contact.hit is not None
        assert target.parent is not None
        self.contact, self.target, self.handle = contact, target, handle
        self._mode, self._directions, self._amount = mode, directions, np.zeros(())
        self.restart()
        self._chosen = np.array([name in handle or handle == "view" for name in "xyz"])
        world_of = contact.view.world_matrix
        self._parent = shifted_in = world_of(target.parent)[:3, :3]
        if isinstance(target, Pin):  # it moves in its own target's frame, and turns within its `axes`
            shifted_in = world_of(target.target or target.parent)[:3, :3]
            self._parent = world_of(target)[:3, :3] @ np.linalg.inv(self._linear)
        self._to_parent, self._to_translation = np.linalg.inv(self._parent), np.linalg.inv(shifted_in)
        self._point = np.array(contact.hit.point)
        self._pivot = world_of(target)[:3] @ (*target.center, 1)
        self._projection = projection = Projection(contact.view, self._point)
        self._carries_camera = target in lineage(contact.view.camera)
        # A press may be some pixels beside its handle, and stays that far from it.
        self._aim, self._miss = projection.position, contact.start - projection.position
        self._normal = projection.normal
        if mode is Mode.ROTATE:
            if handle != "view":
                normal = np.cross(*directions.T[~self._chosen])
                self._normal = normal / np.linalg.norm(normal)
            self._circle = Circle(self._pivot, self._normal, self._point)

    def restart(self) -> None:
        """Go on from the target as it is now, and count the pointer's way from here."""
        self.before: State = {name: getattr(self.target, name) for name in (*_LINEAR_FIELDS, "translation")}
        self._linear, self._zero = self.target.matrix[:3, :3], self._amount

    def follow(self, step: float | None) -> State:
        """The fields to give the target for where the pointer now is, changed by a whole number of any `step`."""
        # The camera may have moved. But if this drag moves it, following it would feed each move into the next.
        projection = self._projection if self._carries_camera else Projection(self.contact.view, self._point)
        before, self._aim = self._aim, self.contact.position - self._miss
        if self._mode is Mode.ROTATE:
            self._circle.follow(projection, before, self._aim)
            return self._turned(float(self._snapped(self._circle.angle, step)))
        return self._moved(projection, step) if self._mode is Mode.TRANSLATE else self._scaled(projection, step)

    def _moved(self, projection: Projection, step: float | None) -> State:
        free = self._directions[:, self._chosen]
        if self.handle == "view":
            free = np.linalg.svd(self._normal[None])[2][1:].T
        amounts = np.linalg.solve(self._directions, slide(projection, free, self._aim)) * self._chosen
        offset = self._to_translation @ self._directions @ self._snapped(amounts, step)
        return {"translation": tuple((self.before["translation"] + offset).tolist())}

    def _turned(self, angle: float) -> State:
        """A rigid turn in the world. In the frame of a stretched parent that is no rotation, but a shear."""
        if not angle:
            return {}
        turn = self._to_parent @ Node(rotation=axis_angle(self._normal, angle)).matrix[:3, :3] @ self._parent
        if np.abs(turn.T @ turn - np.eye(3)).max() > _RIGID:
            return _fields_of(turn @ self._linear)
        axis = self._to_parent @ self._normal * np.sign(np.linalg.det(self._parent))
        return {"rotation": quat_mul(axis_angle(axis, angle), self.before["rotation"])}

    def _scaled(self, projection: Projection, step: float | None) -> State:
        arm = self._directions @ (np.linalg.solve(self._directions, self._point - self._pivot) * self._chosen)
        if self._chosen.all() and np.hypot(*projection.jacobian @ arm) < _MIDDLE:
            arm = np.linalg.pinv(projection.jacobian) @ _MIDDLE_ARM
        growth = float(self._snapped(slide(projection, arm[:, None], self._aim) @ arm / (arm @ arm), step))
        least = _LEAST_FACTOR - 1 if step is None else np.ceil((_LEAST_FACTOR - 1) / step) * step
        factors = 1 + max(growth, least) * self._chosen
        if (factors == 1).all():
            return {}
        if self._chosen.all() or not any(self.before["scale_orientation"][:3]):
            return {"scale": tuple((self.before["scale"] * factors).tolist())}
        return _fields_of(self._linear * factors)

    def _snapped(self, amount: Array | float, step: float | None) -> Array:
        """The part of an amount since the press that has come since `restart`, in whole steps."""
        part = np.asarray(amount - self._zero if step is None else np.round((amount - self._zero) / step) * step)
        self._amount = self._zero + part
        return part


def _fields_of(linear: Array) -> State:
    """The fields that give a node this linear part. It acts about the node's `center`, so `translation` stays."""
    matrix = np.eye(4)
    matrix[:3, :3] = linear
    node = Node(matrix=matrix)
    return {name: getattr(node, name) for name in _LINEAR_FIELDS}
