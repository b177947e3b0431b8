"""From an input to its finished pixels, against a whole frame that is read in the same way, and beside two peers."""

from statistics import median

import numpy as np

import pickframe as pf
from benchmarks import scenes
from benchmarks.comparison import trial
from benchmarks.measure import Response, Timing
from benchmarks.peers.trial import timed
from benchmarks.peers.with_pickframe import add_tooltip, app_showing, drawing_all, field_app

PLACES = 40  # timed for each action, none of them visited before
WARM_UPS = 2  # places before those, which compile the shaders
LESSER = 2 / 3  # of the gain of a recolouring, which the other actions should reach
STRIDE = 8  # pixels that a dragged thing moves in a frame


class Nodes:
    """What a program does to the cube that it hits."""

    noun = "nodes"

    def __init__(self, count):
        self.app, self.outlined = field_app(*scenes.field(count)), pf.Node()
        self.materials = {color: pf.Material(color) for color in ("white", "orange", "teal")}

    def recolour(self, hit, color):
        hit.node.material = self.materials[color]

    def outline(self, hit):
        self.outlined.outline = None
        self.outlined = hit.node
        self.outlined.outline = "red"

    def make_draggable(self, at):
        self.app.pick(*at, self.app.touch_radius).node.attach(pf.Manipulator())


class Points:
    """The same for one point of a cloud."""

    noun = "points"

    def __init__(self, count):
        self.positions, self.held = scenes.cloud(count), None
        self.cloud = pf.Points(self.positions, size=scenes.POINT_SIZE, colors=np.ones((count, 3)))
        self.app = app_showing([self.cloud])
        self.cloud.on("pointer_move").filter(lambda event: event.device == "touch").subscribe(self.follow)

    def recolour(self, hit, color):
        self.cloud.update(hit.instance, colors=color)

    def outline(self, hit):
        self.cloud.outlined, self.cloud.outline = [hit.instance], "red"

    def make_draggable(self, at):
        self.held = self.app.pick(*at, self.app.touch_radius).instance
        self.cloud.update(self.held, colors="orange")  # a white point would not be seen to move among white ones

    def follow(self, event):
        origin, direction = map(np.array, self.app.ray(*event.position))
        along = (self.positions[self.held, 2] - origin[2]) / direction[2]
        self.cloud.update(self.held, positions=origin + along * direction)


def touch(phase, x, y):
    return pf.PointerInput(phase, x, y, 0, "touch")


def frame_after(app, *inputs):
    app.input.push(*inputs)
    app.step()
    return app.snapshot()


def answered(app, *inputs):
    """The seconds from the inputs to the picture, and whether it has changed."""
    before = app.snapshot()
    seconds, after = timed(frame_after, app, *inputs)
    return seconds, not np.array_equal(before, after)


def taps(app, places, handle):
    with app.scene.on("click").subscribe(lambda event: handle(event.hit)):
        return [answered(app, touch("down", *at), touch("up", *at)) for at in places]


def recolour(things, places):
    return taps(things.app, places, lambda hit: things.recolour(hit, "orange"))


def outline(things, places):
    """Each tap also takes the outline off the thing before."""
    return taps(things.app, places, things.outline)


def drag(things, places):
    """One move of each drag is timed, after the one that starts it."""
    app, answers = things.app, []
    for x, y in places:
        things.make_draggable((x, y))
        stride = STRIDE if x < scenes.SIZE[0] / 2 else -STRIDE
        frame_after(app, touch("down", x, y), touch("move", x + 3 * stride, y))
        answers.append(answered(app, touch("move", x + 4 * stride, y)))
        frame_after(app, touch("up", x + 4 * stride, y))
    return answers


def hover(things, places):
    """The highlight goes from one thing to the next, and a tooltip in an overlay follows the mouse."""
    app, tip, lit = things.app, add_tooltip(things.app), []

    def follow(event):
        if lit:
            things.recolour(lit.pop(), "white")
        if event.hit:
            things.recolour(event.hit, "teal")
            lit.append(event.hit)
        tip.translation = event.position[0] + 60, -event.position[1] - 20, 0

    with app.scene.on("pointer_move").subscribe(follow):
        return [answered(app, pf.PointerInput("move", *at)) for at in places]


ACTIONS = {recolour: 1, drag: LESSER, outline: LESSER, hover: LESSER}


def whole_frames(app):
    """The seconds of as many as fit in half a second, and at least one."""
    taken = []
    while sum(taken) < 0.5:
        with drawing_all(app):
            taken.append(timed(frame_after, app)[0])
    return taken


def responses(kind, count, gain):
    things, scene, each = kind(count), f"{count:,} {kind.noun}", WARM_UPS + PLACES
    places, wholes, taken = scenes.over_things(scenes.cloud(count), each * len(ACTIONS)), [], {}
    with things.app as app:
        frame_after(app)
        for number, action in enumerate(ACTIONS):
            if action in (recolour, drag, outline):  # while the scene has no outline and no overlay
                wholes += whole_frames(app)
            answers = action(things, places[number * each : (number + 1) * each])[WARM_UPS:]
            # A thing may be hidden where it moves to. Such a frame is not counted.
            taken[action] = [seconds for seconds, has_changed in answers if has_changed]
            assert len(taken[action]) > 0.75 * PLACES, f"{action.__name__} changed only {len(taken[action])} pictures"
    for action, share in ACTIONS.items():
        yield Response(scene, action.__name__, median(taken[action]), max(taken[action]), median(wholes), gain * share)


SCENES = (Nodes, 10_000, 6), (Nodes, 100_000, 20), (Points, 1_000_000, 25)


def response():
    for scene in SCENES:
        yield from responses(*scene)


def peers_response():
    for kind, count, _ in SCENES:
        for library in "pygfx", "vtk":
            for way, run in trial(library, f"tap_{kind.noun}", count).items():
                yield Timing(f"tap, {count:,} {kind.noun}", way, run["seconds"], all(run["hits"]))
