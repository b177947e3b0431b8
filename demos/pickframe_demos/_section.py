"""The editor's section: the plane at which it cuts a model open."""

import math

import numpy as np

import pickframe as pf

from ._hud import INK, SKY

MARGIN = 0.06  # between the model and the rim, as a share of the model's diagonal


class Section(pf.Node):
    """A rim that shows the plane, and a knob that slides it. `bounds` are the model's."""

    def __init__(self, bounds: np.ndarray) -> None:
        super().__init__(name="cut", visible=False, translation=bounds.mean(axis=0))
        self.extent = np.ptp(bounds, axis=0) + MARGIN * math.dist(*bounds)
        self.rim = self.add(pf.Lines([], 3, SKY, name="rim", pickable=False))

        self.pin = self.add(pf.Pin())
        knob = self.pin.add(pf.Label("Slide", size=20, width=72, color=INK, background=SKY, name="knob"))
        knob.material.on_top = True

        # Equal limits on Y make the sensor a slider along its X, which is turned to lie along this node's Z.
        onto_z = pf.axis_angle((0, 1, 0), -math.pi / 2)
        slider = self.attach(pf.PlaneSensor(axis_rotation=onto_z, max_position=(-1, 0), auto_offset=False))
        self.slides = pf.ChangeTracker(self)
        slider.translation_changed.subscribe(self.slide)
        slider.is_active.filter(lambda is_held: not is_held).subscribe(lambda _: self.slides.finish())

    def face(self, eye: tuple[float, float, float]) -> None:
        """Stand square to the model's X or Z, whichever opens it more towards the eye."""
        x, _, z = np.subtract(eye, self.translation)
        quarter_turns = round(math.atan2(x, z) / (math.pi / 2))
        self.rotation = pf.axis_angle((0, 1, 0), quarter_turns * math.pi / 2)

        width = self.extent[2] if quarter_turns % 2 else self.extent[0]
        height = self.extent[1]
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (width / 2, height / 2)
        self.rim.positions = np.stack((corners, np.roll(corners, 1, axis=0)), axis=1)
        self.pin.translation = (0.3 * width, height / 2, 0)

    def slide(self, offset: tuple[float, float, float]) -> None:
        """`offset` counts from the press, in this node's frame. The tracker makes one undoable change of a drag."""
        start = self.slides.open(self, "knob").before["translation"]
        with self.slides.editing(self, "knob"):
            self.translation = start + self.matrix[:3, :3] @ offset
