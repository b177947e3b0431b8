"""Putting a model in front of a camera that the user can orbit."""

import itertools
import math
from pathlib import Path

import numpy as np

import pickframe as pf

from ._hud import INK

GEARBOX = Path(__file__).with_name("gearbox.glb")
Y_UP = (0, 1, 0)
FIELD_OF_VIEW = 25  # in degrees
FROM_THE_FRONT, FROM_THE_END = (0.3, 1.1, 1), (-0.62, 1, 0.05)
SIDE_MARGIN, HUD_MARGIN = 8, 100  # in logical pixels


class Stage:
    """Adds a model to the app's scene as it is, with room to be seen whole from any side."""

    def __init__(self, app: pf.App, model: pf.Node, up: tuple[float, float, float] = Y_UP) -> None:
        self.app = app
        self.model = app.scene.add(model)
        self.camera = app.scene.camera
        self.camera.min_aspect = 1
        self.controls = app.scene.attach(pf.OrbitControls(target=self.camera.frame(model, up=up), up=up))

    def reset_view(self) -> None:
        self.controls.target = self.camera.frame(self.model)


class Workbench(Stage):
    """A stage with a lamp, seen from above, on which the model is as large as the window allows."""

    def __init__(self, app: pf.App, model: pf.Node) -> None:
        super().__init__(app, model)
        self.bounds = np.array(self.model.bounds or ((-1, -1, -1), (1, 1, 1)))
        self.centre = self.bounds.mean(axis=0)

        self.camera = app.scene.camera = pf.PerspectiveCamera(FIELD_OF_VIEW)
        self.camera.frame(model)  # for `near` and `far` to suit its size
        self.reset_view()
        app.resized.subscribe(lambda _: self.follow_window())

        app.scene.background = INK
        app.scene.add(pf.AmbientLight(intensity=0.2))
        self.camera.add(pf.DirectionalLight(rotation=pf.axis_angle((1, 1, 0), -0.8)))

    def follow_window(self) -> None:
        """A view that the user has chosen stays as it is."""
        if self.camera.translation == self.home:
            self.reset_view()

    def reset_view(self) -> None:
        """In an upright window, a wide model is seen from its end."""
        width, _, depth = np.ptp(self.bounds, axis=0)
        is_end_on = self.app.size[0] < self.app.size[1] and width > depth
        self.camera.translation = self.centre + self.offset_to_fit(FROM_THE_END if is_end_on else FROM_THE_FRONT)
        self.camera.look_at(self.centre)
        self.controls.target = self.centre
        self.home = self.camera.translation

    def offset_to_fit(self, direction: tuple[float, float, float]) -> np.ndarray:
        """Where the camera must be, from the model's centre, for each corner of its bounds to clear the margins."""
        eye = pf.Node(translation=direction)
        eye.look_at((0, 0, 0))
        axes = eye.matrix[:3, :3]
        corners = (list(itertools.product(*self.bounds.T)) - self.centre) @ axes

        size = np.maximum(self.app.size, 1)
        room = np.maximum(size - 2 * np.array((SIDE_MARGIN, HUD_MARGIN)), 0.7 * size)
        slopes = room / size[1] * math.tan(math.radians(FIELD_OF_VIEW) / 2)
        distance = (corners[:, 2:] + np.abs(corners[:, :2]) / slopes).max()
        return np.asarray(axes[:, 2] * (distance or 1))
