"""Outcomes, the monkey and the audit on a pygfx program."""

import itertools

import numpy as np
import pygfx as gfx
import pylinalg as la
import pytest

from pickframe.testing import Driver, ReplayMismatch, audit, monkey
from support.pygfx_scenes import flat_camera, scene_of, tile
from support.stage import collect


def test_a_handlers_edit_of_its_object_is_compared_and_the_hosts_own_spin_is_not(make_host, tmp_path, caplog):
    turns, log = itertools.count(), tmp_path / "log.jsonl"

    def build(height=30):
        host = make_host(scene_of(lift := tile("lift"), fan := tile("fan", 60)), flat_camera())

        def draw():
            fan.local.euler_z = next(turns)
            host.renderer.render(host.scene, host.camera)

        host.canvas.request_draw(draw)
        host.node(lift).on("click").subscribe(lambda _: setattr(lift.local, "y", height))
        host.draw()
        return host

    with (host := build()).app.record(log):
        for x in (168, 100):
            host.mouse(("down", x, 75))
            host.mouse(("up", x, 75))
    build().app.replay(log, check=True)
    assert "Of the host's objects, only" in caplog.text
    with pytest.raises(ReplayMismatch, match=r"translation of '/lift': expected \[0, 30, 0\], but got \[0, 20, 0\]"):
        build(height=20).app.replay(log, check=True)


def test_the_audit_finds_a_small_object_and_the_monkey_a_handler_that_raises(make_host):
    dot = gfx.Points(gfx.Geometry(positions=[(60.0, 0.0, 0.0)]), gfx.PointsMaterial(size=6))
    host = make_host(scene_of(tile("large", -50), small := tile("small", size=8), dot), flat_camera())
    for each in host.scene.children:
        host.node(each).on("click").subscribe(lambda event: 1 / (event.target is not host.node(small)))
    host.draw()
    assert [finding.detail for finding in audit(host.app)] == ["'small' is too small: 8 px across"]
    with pytest.raises(AssertionError, match="raised ZeroDivisionError"):
        monkey(host.app, actions="click", steps=20)


COVERED = "'under' is covered by 'lid'", "'walled' is covered by another view, or by an object without pick_write"
AWAY = "'away' is off screen", "'dots' is off screen"


@pytest.mark.parametrize(
    ("controller", "expected"),
    [(None, (*COVERED, *AWAY)), (gfx.PanZoomController, COVERED[:1]), (gfx.OrbitController, ())],
)
def test_the_audit_finds_what_does_not_show_unless_pygfxs_controller_can_reveal_it(make_host, controller, expected):
    dots = gfx.Points(gfx.Geometry(positions=[(0.0, 300.0, 0.0)]), gfx.PointsMaterial(size=6), name="dots")
    away, hidden, ghost = gfx.Group(name="away").add(tile("part", 300)), tile("hidden"), tile("ghost")
    targets = tile("fine"), tile("under", -60), tile("walled", 60), away, dots, hidden, ghost
    lid, wall = tile("lid", -60, z=5, size=50), tile("wall", 60, z=5, size=50, alpha_mode="solid")
    host = make_host(scene_of(*targets, lid, wall), (camera := flat_camera()))
    hidden.visible = wall.material.pick_write = ghost.material.pick_write = False
    if controller:
        controller(camera, register_events=host.renderer)
    for each in targets:
        host.node(each).on("click").subscribe(print)
    host.draw()
    assert tuple(finding.detail for finding in audit(host.app)) == expected


@pytest.mark.slow
def test_the_audit_finds_no_fault_with_the_gaps_in_an_object_or_with_one_that_has_nothing_to_hit(make_host):
    def line(positions, material=gfx.LineMaterial):
        return gfx.Line(gfx.Geometry(positions=np.float32(positions)), material())

    word = gfx.Text(text="Go", font_size=40, material=gfx.TextMaterial())
    gapped = tile("wires", -70, wireframe=True), tile("dithered", 70, alpha_mode="dither", opacity=0.5), word
    unused, ends = line([(300, 0, 0)] * 2), [(0, 60, 0), (300, 60, 0)]
    unused.geometry.positions.draw_range = 0, 0
    unknown, thin = line([(np.nan,) * 3] * 2), line(ends, gfx.LineThinMaterial)
    unknown.local.x = 300
    host = make_host(scene_of(*gapped, unused, unknown, thin), flat_camera())
    clicks = [collect(host.node(each).on("click")) for each in host.scene.children]
    for x in 30, 100, 170:
        Driver(host.app).tap((x, 75))
    assert (list(map(len, clicks)), audit(host.app)) == ([1, 1, 1, 0, 0, 0], [])


@pytest.mark.slow
def test_the_audit_goes_by_where_an_objects_instances_lie(make_host):
    mesh = gfx.InstancedMesh(gfx.plane_geometry(40, 40), gfx.MeshBasicMaterial(), 1)
    mesh.local.x = 500
    mesh.set_matrix_at(0, la.mat_from_translation((-500, 0, 0)))
    host = make_host(scene_of(mesh, tile("lid", z=5, size=50)), flat_camera())
    host.node(mesh).on("click").subscribe(print)
    assert [finding.problem for finding in audit(host.app)] == ["covered"]


def test_a_pan_does_not_excuse_what_hangs_off_screen_from_pygfxs_camera(make_host):
    camera = flat_camera().add(badge := tile("badge", 300))
    host = make_host(scene_of(camera), camera)
    gfx.PanZoomController(camera, register_events=host.renderer)
    host.node(badge).on("click").subscribe(print)
    assert [(finding.problem, finding.box) for finding in audit(host.app)] == [("off screen", (380, 55, 420, 95))]


@pytest.mark.parametrize(("fov", "x", "y"), [(0, 5e4, 1e-3), (90, 4, 3)])
def test_a_camera_is_expected_within_about_a_pixel_along_each_axis(make_host, fov, x, y):
    camera = gfx.PerspectiveCamera(fov, width=2 * x, height=2 * y, maintain_aspect=bool(fov))
    camera.local.z = 3.5 * bool(fov)
    (host := make_host(scene_of(), camera)).draw()
    driver, corners = Driver(host.app), np.array([(-x, y, 0), (x, y, 0), (-x, -y, 0)])
    driver.expect_app(cameras={0: corners + np.array((x / 100, y / 75, 0))})
    for pixel in np.diag((x / 100, y / 75, x / 100)):
        with pytest.raises(AssertionError, match="the camera of view 0"):
            driver.expect_app(cameras={0: corners + 2 * pixel})
    with pytest.raises(ValueError, match=r"any of the views \[0\]"):
        driver.expect_app(cameras={1: corners})
