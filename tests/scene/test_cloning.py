"""Clones of nodes, and copies of what nodes share."""

import copy
import random
import threading

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver

RED, LIME, BLUE = [255, 0, 0], [0, 255, 0], [0, 0, 255]
COPIERS = pytest.mark.parametrize("copier", [pf.Node.clone, copy.copy, copy.deepcopy])
FIELDS = "name translation rotation scale center visible alpha pick_priority data size width count text color fov"


def left_and_right(app):
    return app.snapshot()[50, [25, 75], :3].tolist()


def card(x, material=None):
    return pf.Mesh(pf.plane(1.5, 1.5), material or pf.Material("red", unlit=True), translation=(x, 0, 0))


@COPIERS
def test_a_copy_of_a_shown_node_is_shown_beside_it_and_has_no_subscribers(make_app, copier):
    scene, clicks = pf.Scene(), []
    original = scene.add(card(-1))
    original.on("click").subscribe(lambda event: clicks.append(event.target))
    app = make_app(scene, size=(100, 100))
    app.step()
    twin = copier(original)
    assert twin.parent is None
    assert (twin.geometry, twin.material) == (original.geometry, original.material)
    scene.add(twin).translation = (1, 0, 0)
    assert left_and_right(app) == [RED, RED]
    assert (app.pick(25, 50).node, app.pick(75, 50).node) == (original, twin)
    for node in (twin, original):
        Driver(app).click(node)
    assert clicks == [original]


def test_random_trees_are_cloned_whole_and_apart():
    pick, numbers = random.Random(5), np.random.default_rng(5)
    kinds = [
        pf.Node,
        pf.Billboard,
        pf.PointLight,
        pf.PerspectiveCamera,
        lambda **fields: pf.Mesh(pf.box(), **fields),
        lambda **fields: pf.Points(numbers.random((pick.randrange(5), 3)), size=7, colors="gold", **fields),
        lambda **fields: pf.Lines(numbers.random((2 * pick.randrange(5), 3)), width=3, **fields),
        lambda **fields: pf.Instances(pf.box(), None, numbers.random((3, 3)), numbers.random((3, 4)), 2, **fields),
    ]

    def described(top):
        nodes = list(top.walk())
        arrays = "positions", "colors", "translations", "rotations", "scales", "world_matrix"
        return [
            (
                type(node),
                [nodes.index(child) for child in node.children],
                [copy.copy(getattr(node, name, None)) for name in FIELDS.split()],
                [np.asarray(getattr(node, name, ())).tolist() for name in arrays],
                np.round(node.bounds or (), 9).tolist(),
            )
            for node in nodes
        ]

    for _ in range(15):
        nodes = [pf.Scene()]
        for number in range(12):
            fields = {name: numbers.normal(size=3) for name in ("translation", "scale", "center")}
            node = pick.choice(kinds)(name=str(number), visible=pick.random() < 0.8, data={"n": number}, **fields)
            nodes.append(pick.choice(nodes).add(node))
        before, twin = described(nodes[0]), nodes[0].clone()
        assert described(twin) == before
        for node in list(twin.walk()):
            node.translation, node.data["n"] = (0, 0, 0), None
            if hasattr(node, "count"):
                node.update(slice(None), colors="blue")
            if node.parent:
                node.parent.remove(node)
        assert described(nodes[0]) == before


def test_a_clone_pads_its_arrays_as_the_original_does_and_its_instances_follow_their_geometry():
    cloud, cubes = pf.Points([(0, 0, 0)], colors="red").clone(), pf.Instances(pf.box(), translations=[(0, 0, 0)])
    cloud.positions = [(0, 0, 0), (1, 1, 1)]
    assert cloud.colors.tolist() == [[1, 0, 0, 1]] * 2
    twin = cubes.clone()
    cubes.geometry.positions = cubes.geometry.positions * 4
    assert twin.bounds == ((-2, -2, -2), (2, 2, 2))


def test_data_is_copied_and_points_into_the_clone():
    node, other = pf.Node(), object()
    node.data = {"tags": [], "sensor": node.attach(pf.TouchSensor()), "other": other}
    twin = node.clone()
    twin.data["tags"].append("new")
    assert node.data["tags"] == []
    assert twin.data == {"tags": ["new"], "sensor": twin.attached(pf.TouchSensor)[0], "other": other}
    assert (twin.data["sensor"].node, twin.attached(pf.Drag)) == (twin, [])


def test_a_behavior_is_cloned_as_it_is_now_whatever_became_of_its_arguments():
    class Taps(pf.Recognizer):
        def __init__(self, count):
            super().__init__()
            self._count = count

    class Posed(pf.Node):
        def __init__(self):
            super().__init__()
            self._pose = "sitting"

    node, buttons = Posed(), ["left"]
    node.attach(pf.Drag(buttons=buttons))
    taps = node.attach(Taps(2))
    taps._count, taps.callback = 5, print
    buttons.clear()
    twin = node.clone()
    drag, taps = twin.attached(pf.Recognizer)
    assert (twin._pose, drag.buttons, taps._count, taps.callback) == ("sitting", ("left",), 5, print)


def test_editing_a_cloned_label_leaves_the_original(make_app):
    label = pf.Label("one", color="red", layered=False)
    bounds, twin, scenes = label.bounds, label.clone(), (pf.Scene(), pf.Scene())
    scenes[0].add(label), scenes[1].add(twin)
    app, twins_app = map(make_app, scenes)
    pixels = app.snapshot().copy()
    assert np.array_equal(twins_app.snapshot(), pixels)
    twin.text = "a longer one"
    assert (label.text, label.bounds, twin.color, twin.material.layered) == ("one", bounds, (1, 0, 0, 1), False)
    twin.material.color = "gray"
    assert np.array_equal(app.snapshot(), pixels)
    assert not np.array_equal(twins_app.snapshot(), pixels)
    assert twin.bounds[1][0] > bounds[1][0]


def test_alignment_follows_the_clone_within_the_subtree_and_stays_outside_it():
    scene = pf.Scene()
    rig = scene.add(pf.Node())
    arrow, goal = rig.add(pf.Node(name="arrow")), rig.add(pf.Node(name="goal"))
    arrow.set_alignment(z=(goal, "origin"), y=(scene.camera, "y_axis"))
    twin = scene.add(rig.clone())
    assert twin.find("arrow").alignment == ((twin.find("goal"), "origin"), (scene.camera, "y_axis"))
    twin.find("goal").translation = (3, 0, 0)
    twin.align()
    assert twin.find("arrow").world_matrix[:3, 2] == pytest.approx((1, 0, 0))


def test_a_cloned_scene_has_its_own_camera(make_app):
    scene = pf.Scene(background="blue")
    scene.add(card(-1))
    picture, twin = make_app(scene).snapshot(), scene.clone()
    assert twin.camera.parent is twin
    assert np.array_equal(make_app(twin).snapshot(), picture)
    first, twin.camera = twin.camera, pf.OrthographicCamera()
    assert first.parent is None
    assert scene.camera.parent is scene


def test_it_has_its_own_even_if_the_original_borrows_another_trees():
    borrowed = pf.Node(translation=(1, 0, 0)).add(pf.PerspectiveCamera(30, translation=(0, 0, 5)))
    twin = pf.Scene(borrowed).clone()
    assert twin.camera is not borrowed
    assert (twin.camera.fov, twin.camera.local_to_world((0, 0, 0))) == (30, (1, 0, 5))


@COPIERS
def test_a_chain_of_any_depth_is_cloned(copier):
    top = node = pf.Node()
    for _ in range(5000):
        node = node.add(pf.Node())
    assert len(list(copier(top).walk())) == 5001


def test_a_deep_copy_of_a_container_keeps_its_nodes_related():
    parent = pf.Node()
    twin, child = copy.deepcopy([parent, parent.add(pf.Node())])
    assert child.parent is twin is not parent


def test_a_subclass_keeps_its_attributes_which_point_into_the_clone():
    class Dial(pf.Node):
        __slots__ = ("turns",)

        def __init__(self, owner):
            super().__init__()
            self.owner, self.lock, self.turns, self.speed = owner, threading.Lock(), 3, np.zeros(3)
            self.knob = self.add(card(0))
            self.sensor = self.knob.attach(pf.CylinderSensor(offset=1))
            self.parts, self.reset = {"all": [self.knob, owner]}, self.knob.look_at

    dial = Dial(pf.Node())
    twin = dial.clone()
    twin.speed += 1
    assert (type(twin), twin.owner, twin.lock, twin.turns) == (Dial, dial.owner, dial.lock, 3)
    assert twin.children == (twin.knob,) == (twin.sensor.node,) == (twin.reset.__self__,)
    assert twin.parts == {"all": [twin.knob, dial.owner]}
    assert (twin.sensor.offset, dial.sensor.node, dial.speed.tolist()) == (1, dial.knob, [0, 0, 0])


def test_behaviors_are_cloned_with_their_present_fields_and_work(make_app):
    scene, heard = pf.Scene(), []
    original = scene.add(card(-1))
    original.attach(pf.TouchSensor()).touch_time.subscribe(heard.append)
    locked = scene.add(pf.Node()).add(card(0))
    mover = locked.attach(pf.Manipulator(translate=False, rotate=False))
    mover.translate = True
    app = make_app(scene)
    button, movable = scene.add(original.clone()), scene.add(locked.clone())
    button.translation, movable.translation = (1.6, 0, 0), (0, 1.6, 0)
    Driver(app).click(button)
    Driver(app).drag(movable, by=(40, 0))
    assert heard == []
    assert movable.translation[0] > 0.5
    assert locked.translation == (0, 0, 0)


def test_a_clone_made_during_a_press_is_idle(make_app):
    class Button(pf.Mesh):
        pass

    scene, states = pf.Scene(), []
    button = scene.add(Button(pf.plane(), translation=(-1, 0, 0)))
    button.sensor = button.attach(pf.TouchSensor())
    app = make_app(scene)
    app.input.push(pf.PointerInput("down", *app.project((-1, 0, 0)), device="touch"))
    app.step()
    twin = scene.add(button.clone())
    twin.translation = (1, 0, 0)
    twin.sensor.is_active.subscribe(states.append)
    Driver(app).click(twin)
    assert states == [True, False]


def test_a_behavior_with_a_constructor_of_its_own_is_made_again_by_it():
    class Snap(pf.Manipulator):
        def __init__(self, guide, log, step=1):
            super().__init__(inertia=True)
            self.guide, self.log, self.step, self.presses = guide, log, step, []

    class Rig(pf.Node):
        pass

    rig, log = Rig(), []
    rig.snap = snap = rig.attach(Snap(rig.add(pf.Node()), log))
    snap.step, snap.max_scale, snap.min_scale, snap.enabled = 5, 3e9, 2e9, False
    snap.presses.append(1)
    twin = rig.clone()
    made = twin.snap
    assert (type(made), made.node, made.guide, made.step, made.presses) == (Snap, twin, twin.children[0], 5, [])
    assert (made.inertia, made.min_scale, made.max_scale, made.enabled) == (True, 2e9, 3e9, False)
    assert made.log is log
    assert (copy.copy(snap).node, copy.deepcopy(snap).step, snap.node) == (None, 5, rig)


@pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy])
def test_copies_of_a_shown_material_geometry_and_texture_work_apart(make_app, copier):
    scene = pf.Scene()
    left = scene.add(pf.Mesh(pf.sphere(0.7), pf.Material("red", np.ones((2, 2)), unlit=True), translation=(-1, 0, 0)))
    app = make_app(scene, size=(100, 100))
    app.step()
    app.pick(25, 50)
    material, geometry = copier(left.material), copier(left.geometry)
    material.color, material.texture, draws = "blue", copier(left.material.texture), app.stats.draws
    geometry.positions = np.add(geometry.positions, (1, 0, 0))
    app.step()
    assert app.stats.draws == draws
    right = scene.add(pf.Mesh(geometry, material))
    assert left_and_right(app) == [RED, BLUE]
    material.color = "lime"
    assert left_and_right(app) == [RED, LIME]
    assert (app.pick(25, 50).node, app.pick(75, 50).node) == (left, right)
