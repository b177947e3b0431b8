"""The GPU's copy of each view, which the ID pass and the colour pass share."""

from dataclasses import dataclass

from pickframe.scene import Scene
from pickframe.scene.view import View
from pickframe.scene.views import Viewport
from pickframe_renderer.passes.scene_resources import SceneResources
from pickframe_renderer.passes.view_resources import ViewResources
from pickframe_renderer.resources.device import Gpu


@dataclass(slots=True)
class Stats:
    """How much GPU work an app has done."""

    pick_passes: int = 0
    readbacks: int = 0
    draws: int = 0
    """Colour passes."""


class GpuViews:
    """Makes each view's resources when they are first needed, and keeps them up to date."""

    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self._resources: dict[View, ViewResources] = {}
        self._synced: dict[View, object] = {}

    def sync(self, view: Viewport) -> ViewResources:
        """Prepare the view for a pass, and send the GPU whatever has changed."""
        state = view.prepare(), view.tree.table.moved.serial
        if view not in self._resources:
            scene = self._shared(view.scene) or SceneResources(self.gpu, view.tree.table)
            self._resources[view] = ViewResources(self.gpu, scene)
        resources = self._resources[view]
        if state != self._synced.get(view):
            resources.sync(view.viewpoint, view.tree.lights())
            self._synced[view] = state
        return resources

    def release(self, view: View) -> None:
        self._resources.pop(view, None)
        self._synced.pop(view, None)

    def _shared(self, scene: Scene) -> SceneResources | None:
        return next((resources.scene for view, resources in self._resources.items() if view.scene is scene), None)
