"""The root of a tree that an app shows."""

from typing import Any

from pickframe_common.fields import Field, instance_of, optional
from pickframe_renderer.resources.colors import Rgba, rgba

from .cameras import Camera, PerspectiveCamera
from .facing import Eye
from .node import Node

as_camera = instance_of(Camera)  # type: ignore[type-abstract]


class Scene(Node):
    """Any number of apps can show one scene, and it outlives them.

    Its first camera stands at (0, 0, 5) and looks at the origin. A `background` of None lets whatever is
    beneath show through, which in a window of its own is a dark grey.
    """

    background = Field[Rgba | None](None, optional(rgba))
    _is_root = True

    def __init__(self, camera: Camera | None = None, **fields: Any) -> None:
        super().__init__(**fields)
        self._stand_in: Camera | None = None
        if camera is None:
            self._camera: Camera = self.add(PerspectiveCamera(translation=(0, 0, 5)))
            self._stand_in = self._camera
        else:
            self.camera = camera

    @property
    def camera(self) -> Camera:
        """Assigning a camera that has no parent adds it to the scene."""
        return self._camera

    @camera.setter
    def camera(self, camera: Camera) -> None:
        if as_camera("camera", camera).parent is None:
            self.add(camera)
        stand_in, self._camera = self._stand_in, camera
        if stand_in is not None and stand_in is not camera:
            self._stand_in = None
            if stand_in.parent is self and not stand_in._children:
                self.remove(stand_in)
        if self._tree:
            self._tree.stir()

    def _scene_eye(self) -> Eye:
        return self._camera._eye()
