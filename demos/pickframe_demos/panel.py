"""Work the four controls, fly the rocket with the arrow keys, and type to rename it."""

import math
from typing import TypeVar

import pickframe as pf

from ._ripple import ripple

INK, STEEL, WHITE = "#141a28", "#39435c", "#eef1fa"
CORAL, GOLD, TEAL, BLUE = "#ef6f5a", "#f4b942", "#3fb8a5", "#8f9dfa"
FACING = pf.axis_angle((1, 0, 0), math.pi / 2)  # turns Y, the axis of cylinders, towards the viewer
ARROWS = {17: (0, 0.2), 18: (0, -0.2), 19: (-0.2, 0), 20: (0.2, 0)}  # by X3D's numbers for action keys
S = TypeVar("S", pf.TouchSensor, pf.PlaneSensor, pf.CylinderSensor, pf.SphereSensor)


def build(app: pf.App) -> None:
    scene = app.scene
    scene.background = "#1b2233"
    scene.on("pointer_down").subscribe(ripple(app))
    scene.camera = pf.OrthographicCamera(6, translation=(0, 0, 10), min_aspect=1.6)
    scene.add(pf.AmbientLight(intensity=0.3))
    scene.add(pf.DirectionalLight(intensity=0.85, translation=(-2, 3, 4))).look_at((0, 0, 0))
    craft = scene.add(pf.Node(name="craft", translation=(0, 1.4, -3)))
    rocket, flame, moons = add_rocket(craft)
    name = craft.add(pf.Label("Kestrel", size=0.28, name="name", anchor=(0, 0.5), translation=(1.45, 0, 0)))
    scene.add(pf.Mesh(pf.plane(40, 20), pf.Material("#283046", unlit=True), translation=(0, -10.3, -1)))
    tip = scene.add(pf.Label("", size=0.19, color=GOLD, name="tip", translation=(0, -0.55, 0)))
    pf.route(app.tooltip_changed, tip, "text")

    def control(x: float, title: str, sensor: S) -> tuple[pf.Node, S]:
        """Gives a node for the moving part. The sensor is on its parent, so that its frame stays still."""
        place = scene.add(pf.Node(translation=(x, -1.42, 0)))
        place.add(pf.Label(title, size=0.19, color=WHITE, translation=(0, -0.88, 0), pickable=False))
        # The tooltip follows a mouse or a pen. A finger gets the description while it works the control.
        pf.route(sensor.is_active.map(lambda active: sensor.description if active else app.tooltip), tip, "text")
        place.attach(sensor)
        return place.add(pf.Node()), sensor

    button, touch = control(-3.5, "TouchSensor", pf.TouchSensor(description="Hold to fire the engine"))
    button.add(part(pf.cylinder(0.58, 0.1), INK, rotation=FACING))
    button.add(part(pf.sphere(0.48), CORAL, name="button", scale=(1, 1, 0.6)))
    pf.route(touch.is_active, flame, "visible")
    pf.route(touch.is_active.map(lambda down: 0.9 if down else 1), button, "scale")

    rail = pf.PlaneSensor(min_position=(-0.9, 0), max_position=(0.9, 0), description="Slide to resize the rocket")
    thumb, slider = control(-1.2, "PlaneSensor", rail)
    scene.add(part(pf.box(2, 0.12, 0.1), INK, translation=(-1.2, -1.42, 0)))
    thumb.add(part(pf.cylinder(0.17, 0.7), GOLD, name="slider"))
    pf.route(slider.translation_changed, thumb, "translation")
    pf.route(slider.translation_changed.map(lambda at: 1 + at[0] / 2), rocket, "scale")

    knob, dial = control(1.3, "CylinderSensor", pf.CylinderSensor(axis_rotation=FACING, description="Turn the moons"))
    knob.add(part(pf.cylinder(0.58, 0.1), INK, rotation=FACING))
    knob.add(part(pf.sphere(0.5), TEAL, name="dial", scale=(1, 1, 0.3)))
    knob.add(part(pf.box(0.08, 0.28, 0.1), WHITE, translation=(0, 0.3, 0.2)))
    pf.route(dial.rotation_changed, knob, "rotation")
    pf.route(dial.rotation_changed, moons, "rotation")

    ball, trackball = control(3.5, "SphereSensor", pf.SphereSensor(description="Roll to tumble the rocket"))
    ball.add(part(pf.sphere(0.56), BLUE, name="trackball"))
    for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1)):
        ball.add(part(pf.cylinder(0.57, 0.04), WHITE, rotation=pf.axis_angle(axis, math.pi / 2)))
    pf.route(trackball.rotation_changed, ball, "rotation")
    pf.route(trackball.rotation_changed, rocket, "rotation")

    def fly(key: int) -> tuple[float, float, float]:
        (x, y, z), (right, up) = craft.translation, ARROWS.get(key, (0, 0))
        return min(max(x + right, -3), 3), min(max(y + up, 0.6), 2.2), z

    pf.route(scene.attach(pf.KeySensor()).action_key_press.map(fly), craft, "translation")
    pf.route(scene.attach(pf.StringSensor()).entered_text.map(lambda text: text[-24:]), name, "text")


def add_rocket(craft: pf.Node) -> tuple[pf.Node, pf.Node, pf.Node]:
    """Gives the rocket, its flame and its moons."""
    rocket = craft.add(pf.Node(name="rocket"))
    rocket.add(part(pf.cylinder(0.26, 0.95), WHITE))
    rocket.add(part(pf.cone(0.26, 0.5), CORAL, translation=(0, 0.725, 0)))
    rocket.add(part(pf.sphere(0.13), BLUE, translation=(0, 0.18, 0.2)))
    for scale in ((1, 1, 0.12), (0.12, 1, 1)):
        rocket.add(part(pf.cone(0.56, 0.9), CORAL, translation=(0, -0.1, 0), scale=scale))
    flame = rocket.add(pf.Mesh(pf.cone(0.2, 0.55), pf.Material(GOLD, unlit=True), name="flame", visible=False))
    flame.translation, flame.rotation = (0, -0.83, 0), pf.axis_angle((1, 0, 0), math.pi)
    moons = craft.add(pf.Node(name="moons"))
    for step in range(48):
        x, y = 1.25 * math.sin(math.tau * step / 48), 1.25 * math.cos(math.tau * step / 48)
        radius, color = {0: (0.16, TEAL), 17: (0.1, GOLD), 33: (0.12, BLUE)}.get(step, (0.02, STEEL))
        moons.add(part(pf.sphere(radius, segments=24), color, translation=(x, y, 0)))
    return rocket, flame, moons


def part(geometry: pf.Geometry, color: str, **fields: object) -> pf.Mesh:
    return pf.Mesh(geometry, pf.Material(color), **fields)
