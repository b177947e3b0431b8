"""A manipulator that snaps to a grid, or slides over surfaces."""

import math

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.stage import card, collect, flat_scene, group

devices = pytest.mark.parametrize("device", ["mouse", "touch"])
FLAT = pf.axis_angle((1, 0, 0), -math.pi / 2)


def room(**fields):
    """A crate on a floor that is 6 across, seen from above at a slant."""
    scene = pf.Scene(pf.PerspectiveCamera(translation=(0, 7, 7), rotation=pf.axis_angle((1, 0, 0), -math.pi / 4)))
    scene.add(pf.Mesh(pf.plane(6, 6), name="floor", rotation=FLAT))
    crate = scene.add(pf.Mesh(pf.box(0.6, 0.6, 0.6), name="crate", translation=(0, 0.3, 0)))
    return scene, crate, crate.attach(pf.Manipulator(**fields))


def where(node):
    return tuple(node.world_matrix[:3, 3])


def carry(driver, node, foot, to, device="mouse", steps=3):
    """Grab a node's middle, and drag so that the point `foot` of the world comes to be seen where `to` is."""
    start, end = (np.array(driver.app.project(point)) for point in (foot, to))
    driver.down(driver.app.project(where(node)), device=device)
    driver.move(by=end - start, steps=steps)
    driver.up()


@pytest.fixture
def drive(make_app):
    return lambda scene: Driver(make_app(scene, draw=False))


@devices
def test_a_node_goes_from_grid_point_to_grid_point_and_keeps_its_depth(drive, device):
    tile = card("tile", (100, 100), z=3, size=30)
    tile.attach(pf.Manipulator(snap=20))
    driver = drive(flat_scene(tile))
    places = collect(tile.on("drag").map(lambda _: tile.translation))
    driver.down((105, 95), device=device)
    driver.move(by=(63, 0), steps=21)
    driver.up()
    assert [x for x, _, _ in places] == sorted(x for x, _, _ in places)
    assert set(places) - {(100, -100, 3)} == {(x, -100, 3) for x in (120, 140, 160)}


def test_each_axis_may_have_its_own_step_or_none_and_the_bounds_hold(drive):
    tile = card("tile", (100, 100), size=30)
    mover = tile.attach(pf.Manipulator(snap=(25, 0, 0)))
    driver = drive(flat_scene(tile))
    driver.drag((100, 100), by=(40, 7), steps=1)
    assert tile.translation == pytest.approx((150, -107, 0))
    mover.bounds = (0, -200, 0), (195, 0, 0)
    driver.drag((150, 107), by=(100, 0), steps=1)
    assert tile.translation[0] == 175


def test_a_long_way_round_in_a_slanted_plane_comes_back_to_the_start(drive):
    scene, crate, _ = room(snap=0.5)
    crate.translation = 0, 0.5, 0
    driver = drive(scene)
    driver.down(start := driver.app.project(crate.translation))
    for step in range(1, 31):
        driver.move((start[0] + 60 * math.sin(step * math.pi / 15), start[1] + 30 * (1 - math.cos(step * math.pi / 5))))
        assert all(part % 0.5 == 0 for part in crate.translation)
    assert crate.translation == (0, 0.5, 0)


def test_a_glide_ends_on_the_grid_point_nearest_to_where_it_would_have(drive):
    ends = []
    for snap in (None, 20):
        tile = card("tile", (40, 100), size=30)
        tile.attach(pf.Manipulator(snap=snap, inertia=True))
        driver = drive(flat_scene(tile))
        driver.drag((40, 100), by=(55, 0), steps=5, throw=True)
        for _ in range(12):
            driver.app.step(0.1)
        ends.append(tile.translation[0])
    assert ends[0] > 200
    assert ends[1] == 20 * round(ends[0] / 20)


def test_a_coarse_grid_does_not_take_a_node_out_of_its_view(drive):
    tile = card("tile", (170, 170), size=20)
    tile.attach(pf.Manipulator(snap=170))
    drive(flat_scene(tile)).drag((170, 170), (319, 170), steps=2)
    assert tile.translation == (170, -170, 0)


def test_a_pinch_and_the_wheel_leave_it_on_the_grid(drive):
    tile = card("tile", (100, 100), size=80)
    tile.attach(pf.Manipulator(snap=20))
    driver = drive(flat_scene(tile))
    driver.pinch((100, 100), scale=1.5, rotation=0.3, by=(43, 18), steps=4)
    assert tile.translation == (140, -120, 0)
    assert tile.scale[0] == pytest.approx(1.5)
    driver.wheel((165, 130), dy=-100)
    assert tile.translation == pytest.approx((140, -120, 0))
    assert tile.scale[0] > 1.6


@devices
def test_a_crate_slides_over_the_floor_and_up_onto_a_table(drive, device):
    scene, crate, _ = room(surfaces=True)
    scene.add(pf.Mesh(pf.box(2, 1, 2), translation=(2, 0.5, 0)))
    scene.add(pf.Lines([(1, 1.2, 0.75), (2, 1.2, 0.75)], width=8))
    driver = drive(scene)
    carry(driver, crate, (0, 0, 0), (-2, 0, 1), device)
    assert crate.translation == pytest.approx((-2, 0.3, 1), abs=1e-4)
    carry(driver, crate, (-2, 0, 1), (2, 1, -0.8), device)
    assert crate.translation == pytest.approx((2, 1.3, -0.8), abs=1e-4)
    # What is seen behind its middle is now the floor, far below.
    carry(driver, crate, (2, 1, -0.8), (1.5, 1, 0.5), device)
    assert crate.translation == pytest.approx((1.5, 1.3, 0.5), abs=1e-4)


@pytest.mark.parametrize("height", [0.1, 0.3, 2])
def test_the_grab_causes_no_jump_and_a_node_in_the_air_comes_down(drive, height):
    scene, crate, _ = room(surfaces=True)
    crate.translation = -2, height, 1
    driver = drive(scene)
    before = driver.app.project(crate.translation)
    driver.down((before[0] + 4, before[1] - 6))
    driver.move(by=(5, 0))
    assert driver.app.project(crate.translation) == pytest.approx((before[0] + 5, before[1]), abs=1)
    assert crate.translation[1] == pytest.approx(height, abs=0.15)
    driver.move(by=(90, 0))
    assert crate.translation[1] == pytest.approx(min(height, 0.3), abs=1e-4)


def test_over_nothing_it_follows_the_pointer_and_lands_again(drive):
    scene, crate, _ = room(surfaces=True)
    driver = drive(scene)
    driver.down(start := driver.app.project(crate.translation))
    driver.move(by=(-140, 0), steps=4)
    assert crate.translation[0] < -4
    assert driver.app.project(crate.translation) == pytest.approx((start[0] - 140, start[1]), abs=3)
    driver.move(start)
    assert crate.translation == pytest.approx((0, 0.3, 0), abs=1e-4)


def test_named_surfaces_are_reached_from_outside_and_then_not_left(drive):
    scene, crate, mover = room()
    mover.surfaces = scene.find("floor")
    scene.add(pf.Mesh(pf.box(1, 1, 1), translation=(-1, 0.5, 0.5)))
    crate.translation = -4.5, 1, 0
    driver = drive(scene)
    driver.down(crate)
    driver.move(by=(0, 10))
    assert crate.translation[1] < 0.9
    driver.move(driver.app.project((-1, 0, 0)))
    assert crate.translation[1] == pytest.approx(0.3), "it sees through the box"
    driver.move(by=(190, 0))
    assert 2.5 < crate.translation[0] <= 3.02
    assert crate.translation[1] == pytest.approx(0.3)


def test_a_pin_stays_on_a_globe_under_a_stretched_and_mirrored_parent(drive):
    scene = pf.Scene()
    globe = scene.add(pf.Mesh(pf.sphere(1.5)))
    pin = group("pin", pf.Mesh(pf.box(0.1, 0.1, 0.4), translation=(0, 0, 0.2)), translation=(0, 0, 1))
    scene.add(group("parent", pin, scale=(-2, 3, 1.5), rotation=pf.axis_angle((0, 0, 1), 0.5)))
    pin.attach(pf.Manipulator(surfaces=[globe]))
    driver = drive(scene)
    for start, end in [((0, 0, 1.5), (0.9, 0, 1.2)), ((0.9, 0, 1.2), (0, -0.9, 1.2))]:
        carry(driver, pin, start, end)
        assert where(pin) == pytest.approx(end, abs=0.03)


@pytest.mark.gpu
@pytest.mark.parametrize("snap", [None, 1])
def test_it_rides_the_hills_that_a_shader_raises(drive, snap):
    scene, crate, _ = room(surfaces=True, snap=snap)
    wgsl = "fn displace(v: Vertex) -> Vertex { var o = v; o.position.z += 0.3 * v.position.x; return o; }"
    scene.find("floor").material = pf.Material(shader=pf.Shader(wgsl, reach=1))
    carry(drive(scene), crate, (0, 0, 0), (2.3, 0.69, 0.8))
    x, y, z = crate.translation
    assert (x, z) == ((2, 1) if snap else pytest.approx((2.3, 0.8), abs=0.1))
    assert y == pytest.approx(0.3 + 0.3 * x, abs=0.04)


def test_with_a_grid_the_surface_gives_the_height_and_its_edge_is_not_passed(drive):
    scene, crate, mover = room(snap=0.8)
    mover.surfaces = [scene.find("floor"), scene.add(pf.Mesh(pf.sphere(1.4), translation=(-1.6, -0.6, 1.6)))]
    driver = drive(scene)
    carry(driver, crate, (0, 0, 0), (2.95, 0, 0))
    assert crate.translation == pytest.approx((2.4, 0.3, 0))
    carry(driver, crate, (2.4, 0, 0), (-1.4, 0.78, 1.8))
    assert crate.translation == pytest.approx((-1.6, 1.1, 1.6), abs=0.03)


@pytest.mark.parametrize(
    ("fields", "height"), [({}, -0.5), ({"plane": (0, 1, 0)}, 0.3), ({"bounds": ((-1, -1, -1), (1, 1, 1))}, 0.3)]
)
def test_it_goes_down_the_side_of_a_board_unless_a_plane_or_bounds_forbid(drive, fields, height):
    scene, crate, mover = room(**fields)
    scene.remove(scene.find("floor"))
    mover.surfaces = scene.add(pf.Mesh(pf.box(4, 1, 4), translation=(0, -0.5, 0)))
    carry(drive(scene), crate, (0, 0, 0), (0, -0.5, 2), steps=5)
    assert crate.translation[1] == pytest.approx(height)
    assert crate.translation[2] > 0.9


def test_two_fingers_turn_and_scale_it_where_it_stands(drive):
    scene, crate, _ = room(surfaces=True)
    crate.scale, crate.translation = 3, (0, 0.9, 0)
    drive(scene).pinch(crate, scale=1.5, rotation=0.5, by=(30, 0), steps=4)
    assert crate.scale[0] == pytest.approx(4.5)
    assert crate.rotation == pytest.approx(pf.axis_angle((0, 1, 0), -0.5))
    assert crate.translation[1] == pytest.approx(1.35)
    assert crate.translation[0] > 0.5


def test_a_thrown_node_glides_over_its_surface_to_the_edge(drive):
    scene, crate, mover = room(inertia=True)
    mover.surfaces = scene.find("floor")
    driver = drive(scene)
    driver.drag(crate, by=(30, 0), steps=2, throw=True)
    for _ in range(5):
        driver.app.step(0.1)
    assert crate.translation[:2] == pytest.approx((3, 0.3), abs=0.1)


def test_a_node_does_not_climb_on_its_own_gizmo(drive):
    scene, crate, _ = room(surfaces=True)
    crate.scale, crate.translation = (6, 1, 6), (0, 0.3, 0)
    scene.add(pf.Gizmo(crate))
    driver = drive(scene)
    driver.down(driver.app.project((-1.6, 0.6, -1.2)))
    heights = collect(crate.on("drag").map(lambda _: crate.translation[1]))
    driver.move(by=(20, -20), steps=8)
    assert heights == pytest.approx([0.3] * 7)


def test_two_dragged_nodes_do_not_climb_on_each_other(drive):
    scene, crate, _ = room(surfaces=True)
    twin = scene.add(crate.clone())
    twin.translation = 2, 0.3, 0
    driver = drive(scene)
    for finger, node in enumerate((crate, twin)):
        driver.down(driver.app.project(node.translation), pointer=finger, device="touch")
    for finger in (0, 1):
        driver.move(driver.app.project((1, 0.3, 1)), pointer=finger)
    assert (crate.translation[1], twin.translation[1]) == pytest.approx((0.3, 0.3))


def test_a_clone_stays_on_its_own_copy_of_the_surface():
    board, piece = pf.Node(name="board"), pf.Node(name="piece")
    piece.attach(pf.Manipulator(surfaces=[board], snap=2))
    twin = group("game", board, piece).clone()
    [mover] = twin.find("piece").attached(pf.Manipulator)
    assert (mover.surfaces, mover.snap) == ((twin.find("board"),), (2, 2, 2))


@pytest.mark.parametrize(
    "fields",
    [{"snap": value} for value in (0, -1, True, (1, 1), (0, 0, 0), (1, -1, 1), math.nan)]
    + [{"surfaces": value} for value in ("floor", [], [1], 3)],
    ids=str,
)
def test_a_bad_value_is_refused_by_name(fields):
    with pytest.raises((TypeError, ValueError), match=next(iter(fields))):
        pf.Manipulator(**fields)


@devices
@pytest.mark.parametrize("surfaces", [False, True])
def test_a_pin_follows_the_pointer_however_its_target_is_turned_and_scaled(drive, device, surfaces):
    scene, crate, _ = room()
    scene.remove(crate)
    floor = scene.find("floor")
    floor.scale = (2, 2, 2)
    pin = scene.add(pf.Pin(floor))
    pin.add(pf.Points([(0, 0, 0)], 20)).material.on_top = True
    pin.attach(pf.Manipulator(surfaces=surfaces, plane=(0, 1, 0)))
    carry(drive(scene), pin, (0, 0, 0), (2, 0, 1), device)
    assert where(pin) == pytest.approx((2, 0, 1), abs=0.05)


def test_a_tag_that_is_pinned_below_a_node_does_not_change_how_high_it_stands(drive):
    scene, crate, _ = room(surfaces=True)
    crate.translation = (-2, 1, 1)
    crate.add(pf.Pin()).add(pf.Mesh(pf.plane(40, 20), translation=(0, -60, 0)))
    carry(drive(scene), crate, (-2, 0, 1), (2, 0, 1))
    assert where(crate)[1] == pytest.approx(0.3, abs=0.01)
