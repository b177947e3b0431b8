"""Seeded runs of rough input, after which the node must still be there to grab.

For a longer search, set PICKFRAME_FUZZ_SEEDS and PICKFRAME_FUZZ_ACTIONS.
"""

import itertools
import os

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import monkey
from support.fingers import pose, wheel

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


def treat_roughly(app, seed, check=lambda: None):
    """The monkey drags, throws, pinches and turns the wheel. Each glide has run out before the check."""

    def settle(_):
        for dt in (0.05, 0.2, 3):
            app.update(dt)
        check()

    monkey(app, seed=seed, steps=ACTIONS, actions=("drag", "pinch", "wheel"), check=settle)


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
    app, node, _ = staged(make_app, camera, shape)
    node.attach(pf.Manipulator(plane=plane, inertia=True))

    def check():
        assert len(places_of(app, node)), f"lost at {pose(node)}"

    treat_roughly(app, seed, check)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("shape", "size"), [("ball", 1e-3), ("box", 1e4)])
@pytest.mark.parametrize("kind", ["OrbitControls", "PanZoomControls"])
@pytest.mark.parametrize("camera", CAMERAS)
def test_zooming_out_always_finds_a_framed_model(make_app, camera, kind, shape, size, seed):
    app, node, centre = staged(make_app, camera, shape, size)
    fields = {"target": centre} if kind == "OrbitControls" else {}
    app.scene.attach(getattr(pf, kind)(inertia=True, **fields))
    treat_roughly(app, seed)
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
    app = make_app(scene, draw=False)

    def check():
        lit = np.argwhere(app.snapshot()[..., 0] > 0)
        corners = [app.project(corner) for corner in itertools.product(*zip(*box.bounds, strict=True))]
        is_whole = all(at and 0 <= at[0] <= SIZE[0] and 0 <= at[1] <= SIZE[1] for at in corners)
        assert len(lit), "lost"
        assert is_whole or np.ptp(lit, axis=0).max() + 1 >= 22, "only the tip of a corner may cover no sample"

    treat_roughly(app, 10_000 * seed + 100 * len(kind) + int(sides[0]), check)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("camera", CAMERAS)
def test_zooming_out_always_finds_a_tilted_map(make_app, camera, seed):
    app, node, _ = staged(make_app, camera, "card", direction=(0.3, -1, 1))
    app.scene.attach(pf.PanZoomControls(inertia=True))
    treat_roughly(app, seed)
    zoom_out_and_find(app, node)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("camera", CAMERAS)
def test_zooming_out_always_finds_a_node_that_was_manipulated_between_camera_moves(make_app, camera, seed):
    scene = pf.Scene(CAMERAS[camera](translation=(0, 0, 5)), background="black")
    node = scene.add(pf.Mesh(pf.box(), pf.Material("white", unlit=True)))
    app, manipulator = make_app(scene, draw=False), pf.Manipulator(inertia=True)
    node.attach(manipulator)
    scene.attach(pf.OrbitControls(inertia=True))
    treat_roughly(app, seed)
    manipulator.enabled = False
    zoom_out_and_find(app, node)
