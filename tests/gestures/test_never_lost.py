"""Seeded runs of rough input, after which the node must still be there to grab.

For a longer search, set PICKFRAME_FUZZ_SEEDS and PICKFRAME_FUZZ_ACTIONS.
"""

import itertools
import math
import os

import numpy as np
import pytest

import pickframe as pf
from support.fingers import drag, pose, touch, wheel

SEEDS = range(int(os.environ.get("PICKFRAME_FUZZ_SEEDS", 1)))
ACTIONS = int(os.environ.get("PICKFRAME_FUZZ_ACTIONS", 15))
SIZE, MIDDLE = (320, 240), (160, 120)
CAMERAS = {"perspective": pf.PerspectiveCamera, "orthographic": pf.OrthographicCamera}
SHAPES = {"ball": lambda: pf.sphere(1, segments=16), "box": lambda: pf.box(2, 1, 1), "card": lambda: pf.plane(2, 1.5)}


def places_of(app, node):
    """The pixels at which the node can be hit, or none."""
    lines, columns = np.nonzero(app.snapshot()[..., 0] > 100)
    places = np.column_stack((columns, lines)) + 0.5
    chosen = np.random.default_rng(0).permutation(places)[:20]  # a pixel on an antialiased edge may not hit
    return places if any((hit := app.pick(*place)) and hit.node is node for place in chosen) else places[:0]


def act(app, rng, at):
    """One drag, fling, wheel or pinch that starts at a position. A mouse may leave the window."""
    kind, anywhere = rng.integers(6), rng.uniform((0, 0), SIZE)
    if kind == 0:
        keys = [(), (), "shift", "control"][rng.integers(4)]
        drag(app, at, rng.uniform((-400, -400), (720, 640)), steps=2, modifiers=keys)
    elif kind == 1:
        drag(app, at, anywhere, steps=2, device="touch")
    elif kind == 2:
        drag(app, at, anywhere, steps=2, button=["left", "right"][rng.integers(2)])
    elif kind in (3, 4):
        keys = "shift" if rng.random() < 0.2 else ()
        wheel(app, at, dy=rng.choice([-1, 1]) * rng.choice([100, 700, 2000, 5000]), modifiers=keys)
    else:
        places = np.clip([at, at + rng.normal(0, 25, 2)], 0, np.subtract(SIZE, 1))
        ends = places.mean(0) + (places - places.mean(0)) * math.exp(rng.uniform(-2, 2)) + rng.normal(0, 30, 2)
        touch(app, "down", *places)
        for share in (0.5, 1):
            touch(app, "move", *np.clip(places + (ends - places) * share, 0, SIZE))
        touch(app, "up", *np.clip(ends, 0, SIZE))
    for dt in (0.05, 0.2, 3):
        app.update(dt)


def staged(make_app, camera, shape, size=1, direction=(0.35, 0.35, 1), **material):
    scene = pf.Scene(CAMERAS[camera](), background="black")
    node = scene.add(pf.Mesh(SHAPES[shape](), pf.Material("white", unlit=True, **material), scale=size))
    centre = scene.camera.frame(node, direction)
    return make_app(scene, draw=False), node, centre


def zoom_out_and_find(app, node):
    """What a lost user does. The node must then show, and zooming in on it must bring it back."""
    for _ in range(5):
        wheel(app, MIDDLE, dy=5000)
    places = places_of(app, node)
    assert len(places) >= 4, "zooming out does not find it"
    for _ in range(2):
        wheel(app, places[np.abs(places - places.mean(0)).sum(1).argmin()], dy=-600)
        places = places_of(app, node)
    assert len(places) >= 80, "zooming in does not bring it back"


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("shape", "plane"), [("ball", None), ("box", (0, 1, 0)), ("card", None), ("card", (0, 1, 0))])
@pytest.mark.parametrize("camera", CAMERAS)
def test_a_manipulated_node_can_always_be_grabbed_again(make_app, camera, shape, plane, seed):
    rng, (app, node, _) = np.random.default_rng(seed), staged(make_app, camera, shape)
    node.attach(pf.Manipulator(plane=plane, inertia=True))
    for number in range(ACTIONS):
        places = places_of(app, node)
        assert len(places), f"lost after {number} actions, at {pose(node)}"
        act(app, rng, rng.choice(places))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("shape", "size"), [("ball", 1e-3), ("box", 1e4)])
@pytest.mark.parametrize("kind", ["OrbitControls", "PanZoomControls"])
@pytest.mark.parametrize("camera", CAMERAS)
def test_zooming_out_always_finds_a_framed_model(make_app, camera, kind, shape, size, seed):
    rng, (app, node, centre) = np.random.default_rng(seed), staged(make_app, camera, shape, size)
    fields = {"target": centre} if kind == "OrbitControls" else {}
    app.scene.attach(getattr(pf, kind)(inertia=True, **fields))
    for _ in range(ACTIONS):
        act(app, rng, rng.uniform((0, 0), SIZE) if rng.random() < 0.6 else rng.normal(MIDDLE, 10))
    zoom_out_and_find(app, node)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("sides", "far"), [((2, 1, 1), None), ((2e3, 100, 2e3), None), ((2e-3, 1e-3, 1e-3), 3)])
@pytest.mark.parametrize("kind", ["about the target", "about the pointer", "PanZoomControls"])
@pytest.mark.parametrize("camera", CAMERAS)
def test_every_move_leaves_24_pixels_of_a_box_in_the_picture_or_all_of_it(make_app, camera, kind, sides, far, seed):
    scene = pf.Scene(CAMERAS[camera](), background="black")
    box = scene.add(pf.Mesh(pf.box(*sides), pf.Material("white", unlit=True, double_sided=True)))
    scene.camera.frame(box, (0.35, 0.7, 1))
    if far:
        scene.camera.near, scene.camera.far = sides[0] / 4, sides[0] * far
    is_orbit = kind.startswith("about")
    scene.attach(pf.OrbitControls(pivot=kind.split()[-1]) if is_orbit else pf.PanZoomControls()).inertia = True
    rng, app = np.random.default_rng([seed, len(kind), int(sides[0])]), make_app(scene, draw=False)
    for number in range(ACTIONS):
        act(app, rng, rng.uniform((0, 0), SIZE))
        lit = np.argwhere(app.snapshot()[..., 0] > 0)
        corners = [app.project(corner) for corner in itertools.product(*zip(*box.bounds, strict=True))]
        is_whole = all(at and 0 <= at[0] <= SIZE[0] and 0 <= at[1] <= SIZE[1] for at in corners)
        assert len(lit), f"lost after {number + 1} actions"
        assert is_whole or np.ptp(lit, axis=0).max() + 1 >= 22, "only the tip of a corner may cover no sample"


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("camera", CAMERAS)
def test_zooming_out_always_finds_a_tilted_map(make_app, camera, seed):
    rng, (app, node, _) = np.random.default_rng(seed), staged(make_app, camera, "card", direction=(0.3, -1, 1))
    app.scene.attach(pf.PanZoomControls(inertia=True))
    for _ in range(ACTIONS):
        act(app, rng, rng.uniform((0, 0), SIZE))
    zoom_out_and_find(app, node)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("camera", CAMERAS)
def test_zooming_out_always_finds_a_node_that_was_manipulated_between_camera_moves(make_app, camera, seed):
    scene = pf.Scene(CAMERAS[camera](translation=(0, 0, 5)), background="black")
    node = scene.add(pf.Mesh(pf.box(), pf.Material("white", unlit=True)))
    rng, app, manipulator = np.random.default_rng(seed), make_app(scene, draw=False), pf.Manipulator(inertia=True)
    node.attach(manipulator)
    scene.attach(pf.OrbitControls(inertia=True))
    for _ in range(ACTIONS):
        places = places_of(app, node)
        act(app, rng, rng.choice(places) if len(places) and rng.random() < 0.6 else rng.uniform((0, 0), SIZE))
    manipulator.enabled = False
    zoom_out_and_find(app, node)
