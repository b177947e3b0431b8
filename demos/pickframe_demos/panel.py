"""A rocket's control panel: X3D's sensors, routes, and a text field."""

import math
from functools import partial

import numpy as np

import pickframe as pf

from ._hud import GOLD, INK, SLATE, TEXT_SIZE, Hud
from ._split import SIDEBAR_COLOR, sidebar_rect, stage_rect
from ._text_field import TextField

DARK, WHITE, CORAL, TEAL, BLUE = "#141a28", "#eef1fa", "#ef6f5a", "#3fb8a5", "#8f9dfa"
FACING = pf.axis_angle((1, 0, 0), math.pi / 2)  # turns Y, the axis of cylinders, towards the viewer
ARROWS = {17: (0, 0.2), 18: (0, -0.2), 19: (-0.2, 0), 20: (0.2, 0)}  # by X3D's numbers for Up, Down, Left and Right
ORBIT_RADIUS, CRAFT_RADIUS, LEAST_SKY = 1.25, 1.4, 3.6  # in the sky's units
CELL_WIDTH, CELL_HEIGHT = 2.4, 2.2  # the room for one control, in the console's units
FIELD_Y, ROOM_ABOVE, ROOM_BELOW = 82, 108, 80  # in logical pixels: the sky is between the field and the status line

Sensor = pf.TouchSensor | pf.PlaneSensor | pf.CylinderSensor | pf.SphereSensor


def build(app: pf.App) -> None:
    app.views[0].rect = stage_rect
    sky = Sky(app.scene)

    console = Console(app)
    add_button(console, sky.craft)
    add_slider(console, sky.craft)
    add_dial(console, sky.craft)
    add_trackball(console, sky.craft)

    # The field is near the top, where an on-screen keyboard does not cover it.
    overlay = app.add_view(pf.Scene(pf.ScreenCamera(), name="form")).scene
    field = overlay.add(TextField(app, "Name", "Kestrel"))

    hud = Hud(app, stage_rect)
    give_hints(hud, field)
    describe_sensors(app, hud, [sky.sensor, *console.sensors])

    def lay_out(size: tuple[float, float]) -> None:
        _, _, width, height = stage_rect(*size)
        field.translation = (width / 2, FIELD_Y, 0)
        sky.lay_out(width, height)
        console.lay_out(*sidebar_rect(*size)[2:])

    app.resized.start_with(app.size).subscribe(lay_out)


def give_hints(hud: Hud, field: TextField) -> None:
    def tell_how_to_fly(_: object = None) -> None:
        hud.say("Work the controls, or {tap} the name to edit it. Drag the rocket.", mouse="Arrow keys fly it too.")

    def tell_how_to_type(_: object) -> None:
        hud.say("Type a name, and then {tap} anywhere else.", mouse="Enter ends the edit too.")

    field.on("focus").subscribe(tell_how_to_type)
    field.on("blur").subscribe(tell_how_to_fly)
    tell_how_to_fly()


def describe_sensors(app: pf.App, hud: Hud, sensors: list[Sensor]) -> None:
    """The tooltip follows a mouse or a pen. A finger cannot hover, so it gets the description of what it holds."""
    held: list[Sensor] = []

    def describe() -> None:
        hud.report(held[-1].description if held else app.tooltip)

    def note(sensor: Sensor, is_active: bool) -> None:
        if is_active:
            held.append(sensor)
        else:
            held.remove(sensor)
        describe()

    app.tooltip_changed.subscribe(lambda _: describe())
    for sensor in sensors:
        sensor.is_active.subscribe(partial(note, sensor))


class Craft(pf.Node):
    """The rocket inside its ring of moons. The disc behind them makes all of it one large handle."""

    def __init__(self) -> None:
        super().__init__(name="craft")
        self.rocket = self.add(make_rocket())
        self.flame = self.rocket.add(make_flame())
        self.moons = self.add(make_moons())

        disc = pf.Mesh(pf.cylinder(ORBIT_RADIUS, 0.01, segments=64), pf.Material("#212a40", unlit=True), name="disc")
        disc.rotation = FACING
        disc.translation = (0, 0, -2)
        self.add(disc)


class Sky:
    """Where the craft flies, by a drag or by the arrow keys."""

    def __init__(self, scene: pf.Scene) -> None:
        scene.background = INK
        self.camera = scene.camera = pf.OrthographicCamera()
        add_lights(scene)

        hangar = scene.add(pf.Node(name="hangar"))
        self.craft = hangar.add(Craft())
        self.sensor = hangar.attach(pf.PlaneSensor(description="Drag to fly the rocket"))
        pf.route(self.sensor.translation_changed, self.craft, "translation")

        keys = scene.attach(pf.KeySensor())
        keys.action_key_press.filter(lambda key: key in ARROWS).subscribe(lambda key: self.nudge(ARROWS[key]))

    def nudge(self, step: tuple[float, float]) -> None:
        """Move within the sensor's limits, and tell the sensor, so that the next drag starts from there."""
        goal = np.add(self.craft.translation[:2], step)
        x, y = np.clip(goal, self.sensor.min_position, self.sensor.max_position)
        self.craft.translation = (x, y, 0)
        self.sensor.offset = (x, y, 0)

    def lay_out(self, width: float, height: float) -> None:
        room = np.maximum((width, height - ROOM_ABOVE - ROOM_BELOW), 1)
        units_per_pixel = LEAST_SKY / room.min()
        self.camera.height = max(height, 1) * units_per_pixel
        self.camera.translation = (0, (ROOM_ABOVE - ROOM_BELOW) / 2 * units_per_pixel, 10)

        reach = room / 2 * units_per_pixel - CRAFT_RADIUS
        self.sensor.min_position = -reach
        self.sensor.max_position = reach
        self.nudge((0, 0))  # a smaller sky may have left the craft outside


class Console:
    """The sidebar, with a cell for each control."""

    def __init__(self, app: pf.App) -> None:
        self.camera = pf.OrthographicCamera(translation=(0, 0, 10))
        self.scene = pf.Scene(self.camera, name="console", background=SIDEBAR_COLOR)
        self.cells: list[pf.Node] = []
        self.sensors: list[Sensor] = []
        add_lights(self.scene)
        app.add_view(self.scene, rect=sidebar_rect)

    def add_cell(self, title: str, sensor: Sensor) -> pf.Node:
        """The sensor is on the cell, whose frame stays still, and a route moves a child of the cell."""
        cell = self.scene.add(pf.Node(name=f"{title} cell"))
        cell.attach(sensor)
        self.cells.append(cell)
        self.sensors.append(sensor)

        # A pin's children are measured in pixels, so the caption is as large in a small window as in a large one.
        caption = cell.add(pf.Pin(translation=(0, -0.62, 0), pickable=False))
        caption.add(pf.Label(f"{title}\n{type(sensor).__name__}", size=TEXT_SIZE, color=WHITE, anchor=(0.5, 0)))
        return cell

    def lay_out(self, width: float, height: float) -> None:
        """The four controls stand in one row where there is room, and otherwise in two."""
        columns = 4 if width > 1.6 * height else 2
        rows = len(self.cells) // columns
        self.camera.height = rows * CELL_HEIGHT
        self.camera.min_aspect = columns * CELL_WIDTH / self.camera.height

        for number, cell in enumerate(self.cells):
            row, column = divmod(number, columns)
            x = (column - (columns - 1) / 2) * CELL_WIDTH
            y = ((rows - 1) / 2 - row) * CELL_HEIGHT
            cell.translation = (x, y + 0.25, 0)  # raised, to leave room for the caption


def add_button(console: Console, craft: Craft) -> None:
    sensor = pf.TouchSensor(description="Hold to fire the engine")
    button = console.add_cell("Engine", sensor).add(pf.Node())
    button.add(part(pf.cylinder(0.58, 0.1), DARK, rotation=FACING))
    button.add(part(pf.sphere(0.48), CORAL, name="button", scale=(1, 1, 0.6)))

    pf.route(sensor.is_active.map(lambda is_down: 0.9 if is_down else 1), button, "scale")
    pf.route(sensor.is_active, craft.flame, "visible")


def add_slider(console: Console, craft: Craft) -> None:
    sensor = pf.PlaneSensor(min_position=(-0.8, 0), max_position=(0.8, 0), description="Slide to resize the rocket")
    cell = console.add_cell("Size", sensor)
    cell.add(part(pf.box(2, 0.12, 0.1), DARK, name="rail"))
    thumb = cell.add(part(pf.cylinder(0.26, 0.8), GOLD, name="slider"))

    pf.route(sensor.translation_changed, thumb, "translation")
    pf.route(sensor.translation_changed.map(lambda at: 1 + at[0] / 2), craft.rocket, "scale")


def add_dial(console: Console, craft: Craft) -> None:
    sensor = pf.CylinderSensor(axis_rotation=FACING, description="Turn the moons")
    knob = console.add_cell("Moons", sensor).add(pf.Node())
    knob.add(part(pf.cylinder(0.58, 0.1), DARK, rotation=FACING))
    knob.add(part(pf.sphere(0.5), TEAL, name="dial", scale=(1, 1, 0.3)))
    knob.add(part(pf.box(0.08, 0.28, 0.1), WHITE, translation=(0, 0.3, 0.2)))

    pf.route(sensor.rotation_changed, knob, "rotation")
    pf.route(sensor.rotation_changed, craft.moons, "rotation")


def add_trackball(console: Console, craft: Craft) -> None:
    sensor = pf.SphereSensor(description="Roll to tumble the rocket")
    ball = console.add_cell("Tumble", sensor).add(part(pf.sphere(0.56), BLUE, name="trackball"))
    for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1)):
        ball.add(part(pf.cylinder(0.57, 0.04), WHITE, rotation=pf.axis_angle(axis, math.pi / 2)))

    pf.route(sensor.rotation_changed, ball, "rotation")
    pf.route(sensor.rotation_changed, craft.rocket, "rotation")


def make_rocket() -> pf.Node:
    rocket = pf.Node(name="rocket")
    rocket.add(part(pf.cylinder(0.26, 0.95), WHITE, name="hull"))
    rocket.add(part(pf.cone(0.26, 0.5), CORAL, name="nose", translation=(0, 0.725, 0)))
    rocket.add(part(pf.sphere(0.13), BLUE, name="porthole", translation=(0, 0.18, 0.2)))
    for flattened in ((1, 1, 0.12), (0.12, 1, 1)):
        rocket.add(part(pf.cone(0.56, 0.9), CORAL, name="fins", translation=(0, -0.1, 0), scale=flattened))
    return rocket


def make_flame() -> pf.Mesh:
    flame = pf.Mesh(pf.cone(0.2, 0.55), pf.Material(GOLD, unlit=True), name="flame", visible=False)
    flame.translation = (0, -0.83, 0)
    flame.rotation = pf.axis_angle((1, 0, 0), math.pi)
    return flame


def make_moons() -> pf.Node:
    moons = pf.Node(name="moons")
    dots = [on_orbit(step / 48) for step in range(48)]
    moons.add(pf.Points(dots, 4, SLATE, pickable=False))
    for turn, radius, color in ((0, 0.15, TEAL), (0.35, 0.1, GOLD), (0.69, 0.12, BLUE)):
        moons.add(part(pf.sphere(radius), color, translation=on_orbit(turn)))
    return moons


def on_orbit(turn: float) -> tuple[float, float, float]:
    """The place that is this share of a turn clockwise from the top."""
    return ORBIT_RADIUS * math.sin(math.tau * turn), ORBIT_RADIUS * math.cos(math.tau * turn), 0


def add_lights(scene: pf.Scene) -> None:
    scene.add(pf.AmbientLight(intensity=0.3))
    sun = scene.add(pf.DirectionalLight(intensity=0.85, translation=(-2, 3, 4)))
    sun.look_at((0, 0, 0))


def part(geometry: pf.Geometry, color: str, **fields: object) -> pf.Mesh:
    return pf.Mesh(geometry, pf.Material(color), **fields)
