"""The GPU's copy of each view, which the ID pass and the colour pass share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pickframe.scene import ScreenCamera
from pickframe.scene.nodes.lights import shining_lights
from pickframe.scene.view import View
from pickframe.scene.viewports import Viewport
from pickframe_renderer.drawables.table import RowTable
from pickframe_renderer.passes.scene_resources import SceneResources
from pickframe_renderer.passes.view_resources import ViewResources
from pickframe_renderer.resources.device import Gpu
from pickframe_renderer.resources.environment import NEUTRAL
from pickframe_renderer.resources.gpu_array import UnusableBufferError
from pickframe_renderer.resources.lights import Lighting
from pickframe_renderer.resources.texels import return_freed_memory


@dataclass(slots=True)
class Stats:
    """How much GPU work an app has done."""

    pick_passes: int = 0
    readbacks: int = 0
    draws: int = 0
    """Colour passes."""
    view_draws: int = 0
    """Views drawn in those passes. One that is taken from a kept picture does not count."""
    drawn_pixels: int = 0
    """The physical pixels that those passes have drawn again. The rest of each frame is kept from the one before."""


class GpuViews:
    """Makes each view's resources when they are first needed, and keeps them up to date."""

    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self._resources: dict[View, ViewResources] = {}
        self._synced: dict[View, object] = {}
        self._errors: list[BaseException] | None = None

    def sync(self, view: Viewport) -> ViewResources:
        """Prepare the view for a pass, and send the GPU whatever has changed."""
        versions, table = view.prepare(), view.tree.table
        state = versions, table.moved.serial
        if view in self._resources and self._resources[view].table is not table:  # the tree has shrunk
            self.release(view)
            return_freed_memory()
        if view not in self._resources:
            scene = self._shared(table) or SceneResources(self.gpu, table)
            self._resources[view] = ViewResources(self.gpu, scene)
        resources = self._resources[view]
        if state != self._synced.get(view):
            try:
                resources.sync(view.viewpoint, _lighting(view))
            except UnusableBufferError as error:  # each buffer raises once
                if self._errors is None:
                    raise
                self._errors.append(error)
                return self.sync(view)
            self._synced[view] = state
        return resources

    @contextmanager
    def going_on(self, errors: list[BaseException]) -> Iterator[None]:
        """A user's buffer that cannot be read is added to `errors`, so that it costs a frame none of its input."""
        self._errors = errors
        try:
            yield
        finally:
            self._errors = None

    def release(self, view: View) -> None:
        self._resources.pop(view, None)
        self._synced.pop(view, None)

    def _shared(self, table: RowTable) -> SceneResources | None:
        return next((resources.scene for resources in self._resources.values() if resources.table is table), None)


def _lighting(view: Viewport) -> Lighting:
    (lights, headlit), environment = shining_lights(view.tree), view.scene.environment
    is_neutral = environment == NEUTRAL
    is_y_down = isinstance(view.camera, ScreenCamera)
    return Lighting(
        lights, headlit, None if is_neutral else environment, is_neutral and headlit, view.scene.tone_mapping, is_y_down
    )
