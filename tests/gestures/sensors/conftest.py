"""Small rigs for the sensor tests."""

import pytest

import pickframe as pf

OUTPUTS = (
    "is_over is_active hit_point_changed hit_normal_changed hit_tex_coord_changed touch_time track_point_changed "
    "translation_changed rotation_changed offset_changed key_press key_release action_key_press action_key_release "
    "shift_key control_key alt_key entered_text final_text"
)


class Heard(list):
    """(name, value) for all that some sensors emit, in order."""

    def watch(self, sensor, prefix=""):
        for output in OUTPUTS.split():
            if hasattr(sensor, output):
                name = prefix + output.removesuffix("_changed")
                getattr(sensor, output).subscribe(lambda value, name=name: self.append((name, value)))
        return sensor

    def of(self, name):
        return [value for other, value in self if other == name]

    def last(self, name):
        return self.of(name)[-1]

    def told(self):
        """One line of names, with the values of switches. Empties the list."""
        line = ", ".join(f"{name} {value}" if isinstance(value, bool) else name for name, value in self)
        self.clear()
        return line


@pytest.fixture
def heard():
    return Heard()


@pytest.fixture
def rig(make_app, heard):
    """`rig(sensor, geometry, eye)` gives an app that looks at one watched mesh at the origin."""

    def make(sensor, geometry=None, eye=(0, 0, 10), up=(0, 1, 0), camera=None):
        scene = pf.Scene()
        scene.camera = camera or pf.PerspectiveCamera(fov=45)
        scene.camera.translation = eye
        scene.camera.look_at((0, 0, 0), up=up)
        scene.add(pf.Mesh(geometry or pf.box(2, 2, 2), name="thing")).attach(heard.watch(sensor))
        return make_app(scene)

    return make
