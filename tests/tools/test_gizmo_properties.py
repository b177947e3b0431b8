"""Under any camera and parents, the grabbed point stays on its constraint, and as near the pointer as that allows."""

import math
import os

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.matrices import KINDS
from support.stage import collect

SEEDS = range(int(os.environ.get("GIZMO_SEEDS", "8")))
SIZE = 400, 320


def unit(vector):
    return vector / np.linalg.norm(vector)


class Trial:
    """A random camera, and a target with a centre below parents that stretch, shear and may mirror it."""

    def __init__(self, make_app, seed, mode):
        self.rng = rng = np.random.default_rng(seed)
        scene = node = pf.Scene(pf.PerspectiveCamera(rng.uniform(20, 90)) if seed % 2 else pf.OrthographicCamera(9))
        for _ in range(3):
            scale = rng.uniform(0.6, 1.6, 3) * rng.choice((-1, 1), 3)
            place = {"translation": rng.normal(size=3), "center": rng.normal(size=3)}
            node = node.add(pf.Node(rotation=unit(rng.normal(size=4)), scale=scale, **place))
        self.target, self.start = node, node.world_matrix
        self.pivot = np.array(node.local_to_world(node.center))
        scene.camera.translation = self.pivot + unit(rng.normal(size=3)) * 8
        scene.camera.look_at(self.pivot + rng.uniform(-0.2, 0.2, 3), up=rng.normal(size=3))
        self.gizmo = scene.add(pf.Gizmo(node, mode, space="local" if seed % 4 > 1 else "world"))
        is_local = mode == "scale" or self.gizmo.space == "local"
        self.axes = np.array([unit(axis) for axis in self.start[:3, :3].T]) if is_local else np.eye(3)
        self.app = make_app(scene, size=SIZE)
        self.driver, self.device = Driver(self.app), rng.choice(["mouse", "touch"])
        self.sight = np.array(self.app.ray(*self.app.project(self.pivot))[1])

    def normal(self, name):
        """Of a plane handle, or of the ring round an axis."""
        return unit(np.cross(*(self.axes[n] for n in range(3) if ("xyz"[n] in name) == (len(name) == 2))))

    def grab(self, name):
        self.driver.down(name, device=self.device)
        press = next(event for event in reversed(self.driver.events) if event.type == "pointer_down")
        self.point = np.array(press.hit.point)
        self.miss = np.subtract(press.position, self.app.project(self.point))
        self._local = self.target.world_to_local(self.point)

    def pull(self, aim):
        """Move the pointer so as to take the grabbed point to a position. Returns where that point then is."""
        self.driver.move(aim + self.miss)
        return np.array(self.target.local_to_world(self._local))

    def seen(self, point):
        return np.array(self.app.project(point))

    def assert_nearest(self, point, aim, others):
        assert math.dist(self.seen(point), aim) <= min(math.dist(self.seen(other), aim) for other in others) + 1e-4

    def let_go(self):
        self.driver.press("Escape")
        self.driver.up()
        assert self.target.world_matrix == pytest.approx(self.start)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_translation_slides_the_point_along_its_line_or_plane(make_app, seed):
    trial = Trial(make_app, seed, "translate")
    number = np.abs(trial.axes @ trial.sight).argmin()
    trial.grab("xyz"[number])
    for aim in trial.seen(trial.point) + trial.rng.uniform(-60, 60, (3, 2)):
        point = trial.pull(aim)
        assert np.cross(point - trial.point, trial.axes[number]) == pytest.approx(0, abs=1e-9)
        trial.assert_nearest(point, aim, point + np.outer((-1, -0.01, 0.01, 1), trial.axes[number]))
        assert trial.target.world_matrix[:3, :3] == pytest.approx(trial.start[:3, :3])
    trial.let_go()
    plane = max(("xy", "xz", "yz"), key=lambda name: abs(trial.normal(name) @ trial.sight))
    for name, normal in ((plane, trial.normal(plane)), ("view", trial.app.scene.camera.matrix[:3, 2])):
        trial.grab(name)
        aim = trial.seen(trial.point) + trial.rng.uniform(-40, 40, 2)
        point = trial.pull(aim)
        assert (point - trial.point) @ normal == pytest.approx(0, abs=1e-9)
        assert trial.seen(point) == pytest.approx(aim, abs=1e-5)
        trial.let_go()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_rotation_takes_the_point_round_its_circle_and_does_not_distort(make_app, seed):
    trial = Trial(make_app, seed, "rotate")
    name = max("xyz", key=lambda name: abs(trial.normal(name) @ trial.sight))
    trial.grab(name)
    normal, arm = trial.normal(name), trial.point - trial.pivot

    def on_circle(angle):
        return trial.pivot + arm * math.cos(angle) + np.cross(normal, arm) * math.sin(angle)

    for angle in np.cumsum(trial.rng.uniform(0.3, 0.9, 6)) * trial.rng.choice((-1, 1)):
        aim = trial.seen(on_circle(angle)) + trial.rng.uniform(-8, 8, 2)
        point = trial.pull(aim)
        turn = (trial.target.world_matrix @ np.linalg.inv(trial.start))[:3, :3]
        assert turn @ turn.T == pytest.approx(np.eye(3), abs=1e-5)
        assert turn @ normal == pytest.approx(normal, abs=1e-5)
        assert trial.target.local_to_world(trial.target.center) == pytest.approx(trial.pivot)
        reached = math.atan2((point - trial.pivot) @ np.cross(normal, arm), (point - trial.pivot) @ arm)
        trial.assert_nearest(point, aim, map(on_circle, reached + np.array([-0.01, 0.01, *np.arange(0.5, 6, 0.5)])))
    trial.let_go()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_scaling_slides_the_point_along_its_axis_and_leaves_the_others(make_app, seed):
    trial = Trial(make_app, seed, "scale")
    if seed % 3 == 0:
        trial.target.scale_orientation = unit(trial.rng.normal(size=4))
        trial.start = trial.target.world_matrix
        trial.axes = np.array([unit(axis) for axis in trial.start[:3, :3].T])
    number = np.abs(trial.axes @ trial.sight).argmin()
    trial.grab("xyz"[number])
    for pull in (0.5, 2):
        aim = trial.seen(trial.pivot + (trial.point - trial.pivot) * pull) + trial.rng.uniform(-5, 5, 2)
        point = trial.pull(aim)
        assert np.cross(point - trial.point, trial.axes[number]) == pytest.approx(0, abs=1e-5)
        trial.assert_nearest(point, aim, point + np.outer((-0.01, 0.01), trial.axes[number]))
        kept = [other for other in range(3) if other != number]
        assert trial.target.world_matrix[:3, kept] == pytest.approx(trial.start[:3, kept], abs=1e-5)
        assert trial.target.local_to_world(trial.target.center) == pytest.approx(trial.pivot)
    trial.let_go()


def tilted(make_app, camera, mode, tilt):
    """A target at the origin, seen from 5 away and `tilt` radians above the floor, and a little from the side."""
    scene = pf.Scene(camera(translation=5 * unit(np.array((tilt / 2, tilt, 1)))))
    scene.camera.look_at((0, 0, 0))
    target = scene.add(pf.Node())
    scene.add(pf.Gizmo(target, mode))
    return target, Driver(make_app(scene, size=SIZE))


@pytest.mark.parametrize("camera", [pf.PerspectiveCamera, pf.OrthographicCamera])
@pytest.mark.parametrize(
    ("mode", "name", "tilt", "press"),
    [
        ("translate", "z", 0.01, (-9, 9)),  # the pad of an arrow's tip reaches out from under the middle dot
        ("translate", "z", 0.04, (-9, 9)),
        ("translate", "xz", 0.04, None),
        ("scale", "z", 0.01, (-9, 9)),
        ("scale", "z", 0.04, (-9, 9)),
        ("rotate", "y", 0, (-70, 0)),
        ("rotate", "y", 0.04, (-76, 2)),
        ("rotate", "y", 0.22, (-68, 10)),
    ],
)
def test_a_handle_that_is_edge_on_causes_no_jump(make_app, camera, mode, name, tilt, press):
    """A pixel moves a handle's end by 1 / 0.15 pixels at most, or by 8 on a ring. Rings are worst near their ends."""
    target, driver = tilted(make_app, camera, mode, tilt)
    finished = collect(target.parent.children[-1].finished)
    driver.down(name if press is None else np.add(press, np.divide(SIZE, 2)))
    changes = []
    for step in [(1, 0)] * 4 + [(0, -3)] * 10 + [(0, 3)] * 10:
        before = target.matrix
        driver.move(by=step)
        pixel = 1 / math.dist(*(driver.app.project(np.add(target.translation, (x, 0, 0))) for x in (0, 1)))
        change = np.abs(target.matrix - before) / math.hypot(*step)
        changes.append(max(change[:3, 3].max() / pixel, change[:3, :3].max() * 80))  # in pixels at a handle's end
    driver.up()
    assert [change.handle for change in finished] == [name]
    assert 0 < max(changes) < 10


def test_a_ring_that_is_edge_on_turns_evenly_past_its_end(make_app):
    target, driver = tilted(make_app, pf.OrthographicCamera, "rotate", 0)
    driver.drag(np.add((40, 0), np.divide(SIZE, 2)), by=(120, 0), steps=4)
    assert np.abs(target.rotation) == pytest.approx(pf.axis_angle((0, 1, 0), 120 / 80), abs=0.01)


@pytest.mark.parametrize("name", ["z", "xz"])
def test_a_pointer_that_crosses_the_horizon_leaves_the_target_far_off_and_brings_it_back(make_app, name):
    target, driver = tilted(make_app, pf.PerspectiveCamera, "translate", 0.3)
    driver.down(name)
    depths, places = [], []
    for step in [-20] * 14 + [20] * 14:
        driver.move(by=(0, step))
        depths.append(-target.translation[2])
        places.append(driver.app.project(target.translation))
    driver.up()
    assert (np.diff(depths[:14]) > -1e-6).all()
    assert 30 < depths[11] == pytest.approx(depths[13], rel=0.01)
    assert np.linalg.norm(np.diff(places, axis=0), axis=1).max() < 25
    assert target.translation == pytest.approx((0, 0, 0), abs=1e-6)


@pytest.mark.parametrize("name", ["long plot", "tall flipped plot", "off-centre perspective", "left-handed", "oblique"])
def test_it_keeps_its_size_and_follows_the_pointer_under_a_hosts_matrices(make_app, name):
    scene = pf.Scene(KINDS[name].camera())
    target = scene.add(pf.Node(matrix=KINDS[name].content)).add(pf.Node())
    scene.add(pf.Gizmo(target))
    driver = Driver(make_app(scene, size=SIZE))
    start = np.array(driver.app.project(target.world_matrix[:3, 3]))
    assert 30 < math.dist(driver.locate("x"), start) < 110
    driver.drag("view", by=(30, -20), steps=1)
    assert driver.app.project(target.world_matrix[:3, 3]) == pytest.approx(np.add(start, (30, -20)))
