"""The root of a tree that an app shows."""

import copy
import weakref
from dataclasses import replace
from typing import Any, Protocol

from pickframe.scene.core.ancestry import lineage
from pickframe.scene.core.decompose import transform_fields
from pickframe.scene.core.eye import Eye
from pickframe.scene.core.frames import world_matrix
from pickframe.scene.core.tree import editing
from pickframe_common import checks
from pickframe_common.fields import Affects, Field, instance_of, optional, set_fields
from pickframe_renderer.resources.colors import Rgba, affects_by_alpha, rgba
from pickframe_renderer.resources.environment import NEUTRAL, as_environment
from pickframe_renderer.spatial.viewpoint import Viewpoint

from .cameras import Camera, PerspectiveCamera, eye_of
from .node import Node

as_camera = instance_of(Camera)  # type: ignore[type-abstract]


class Scene(Node):
    """Any number of apps can show one scene, and it outlives them.

    Its first camera stands at (0, 0, 5) and looks at the origin. A `background` of None lets whatever is
    beneath show through, which in a window of its own is a dark grey.

    `environment` lights the materials that have glTF's BRDF, and is not drawn. "neutral" is a built-in studio, which
    gives way to any light that you add. An equirectangular picture (a path, a Pillow image or an array, in which
    floats are linear light of any brightness) stays beside your lights. None is no environment. `tone_mapping`
    applies Khronos's PBR Neutral curve to those same materials.
    """

    background = Field[Rgba | None](None, optional(rgba), affects_by_alpha)
    environment = Field[Any](NEUTRAL, as_environment, Affects.LOOKS)
    tone_mapping = Field(True, checks.flag, Affects.LOOKS)
    _is_root = True

    def __init__(self, camera: Camera | None = None, **fields: Any) -> None:
        super().__init__(**fields)
        self._default_camera: Camera | None = None
        if camera is None:
            self._camera: Camera = self.add(PerspectiveCamera(translation=(0, 0, 5)))
            self._default_camera = self._camera
        else:
            self.camera = camera

    @property
    def camera(self) -> Camera:
        """Assigning a camera that has no parent adds it to the scene."""
        return self._camera

    @camera.setter
    def camera(self, camera: Camera) -> None:
        with editing(self):
            if as_camera("camera", camera).parent is None:
                self.add(camera)
            default, self._camera = self._default_camera, camera
            if default is not None and default is not camera:
                self._default_camera = None
                if default.parent is self and not default.children:
                    self.remove(default)
            if self._tree:
                self._tree.invalidate(Affects.BOTH)

    def _unshare(self) -> None:
        if lineage(self._camera)[-1] is not self:  # the original looks through a camera of another tree
            shared, self._camera = self._camera, copy.copy(self._camera)
            if shared.parent is not None:
                set_fields(self._camera, transform_fields(world_matrix(shared, turned=False), shared.center))

    def _scene_eye(self) -> Eye:
        """Its camera's, with the viewpoint of the first view through that camera, or else of its first view."""
        viewer = first_viewer(self)
        return replace(eye_of(self._camera), viewpoint=viewer.current_viewpoint() if viewer else None)


class Viewer(Protocol):
    """A view of a scene."""

    @property
    def camera(self) -> Camera: ...
    def current_viewpoint(self) -> Viewpoint: ...


_VIEWERS: weakref.WeakKeyDictionary[Scene, list[weakref.ref[Viewer]]] = weakref.WeakKeyDictionary()


def first_viewer(scene: Scene) -> Viewer | None:
    """The first view through the scene's camera, or else its first view."""
    viewers = [viewer for ref in _VIEWERS.get(scene, ()) if (viewer := ref())]
    return min(viewers, key=lambda viewer: viewer.camera is not scene.camera, default=None)


def set_shown(scene: Scene, viewer: Viewer, is_shown: bool) -> None:
    others = [ref for ref in _VIEWERS.get(scene, ()) if ref() not in (None, viewer)]
    _VIEWERS[scene] = [*others, weakref.ref(viewer)] if is_shown else others
