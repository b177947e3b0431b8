"""Overlays in logical pixels, and following the window's size."""

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.stage import collect, flat_scene, picked, send, shown

QUARTERS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]], np.uint8)


def screen(*nodes):
    scene = pf.Scene(pf.ScreenCamera(), background="black")
    for node in nodes:
        scene.add(node)
    return scene


def upright_things(y_sign):
    """The same things for a scene in which y runs down (1) or up (-1)."""
    material = pf.Material(texture=pf.Texture(QUARTERS, smooth=False), unlit=True)
    photo = pf.Mesh(pf.plane(60, 40), material, name="photo", translation=(50, 40 * y_sign, 0))
    photo.add(pf.Label("Tag", size=20, anchor=(0, 0), background="navy", name="tag", translation=(0, 30 * y_sign, 1)))
    tip = pf.Mesh(pf.cone(20, 50), pf.Material("gold", unlit=True), translation=(200, 60 * y_sign, 0))
    return photo, tip, pf.Lines([(10, 200 * y_sign), (300, 150 * y_sign)], width=3)


@pytest.mark.gpu
@pytest.mark.parametrize("pixel_ratio", [1, 1.5])
def test_it_shows_what_an_upright_scene_in_pixels_shows(make_app, pixel_ratio):
    down, up = (
        make_app(scene, pixel_ratio=pixel_ratio)
        for scene in (screen(*upright_things(1)), flat_scene(*upright_things(-1)))
    )
    assert (np.abs(down.snapshot().astype(int) - up.snapshot()).max(axis=2) > 40).mean() < 0.002
    hit = down.pick(35, 30)
    assert (*hit.point, *hit.local_point, *hit.uv) == pytest.approx((35, 30, 0, -15, -10, 0, 0.25, 0.25))
    assert hit.normal == pytest.approx((0, 0, 1))
    assert (picked(down, (60, 80)), picked(down, (60, 65))) == ("tag", None)
    assert down.scene.find("tag").bounds[0] == pytest.approx((50, 70, 1))
    assert down.scene.pick_ray(*down.ray(60, 80)).node.name == "tag"


@pytest.mark.parametrize("device", ["mouse", "touch"])
def test_an_overlay_stays_put_as_the_window_is_resized_and_can_follow_a_corner(make_app, device):
    fixed = pf.Label("Menu", size=16, anchor=(0, 0), name="menu", translation=(10, 10, 0))
    corner = pf.Label("Close", size=16, anchor=(1, 1), name="close")
    app = make_app(pf.Scene())
    view = app.add_view(screen(fixed, corner))
    pf.route(app.resized.start_with(app.size).map(lambda size: (*size, 0)), corner, "translation")
    sizes, clicks = collect(app.resized), collect(view.scene.on("click").map(lambda event: event.target.name))
    for size in ((500, 200), (200, 400), (200, 400)):
        app.size = size
        app.step()
        assert view.project((10, 10, 0)) == pytest.approx((10, 10))
        for position in ((20, 20), np.subtract(size, 8)):
            Driver(app).click(position, device=device)
    assert (sizes, clicks) == ([(500, 200), (200, 400)], ["menu", "close"] * 3)


def test_a_replay_tells_of_each_resize_in_its_own_frame(make_app, tmp_path):
    def told(app):
        return collect(app.resized.map(lambda size: (app.time, size)))

    recorded = told(app := make_app(pf.Scene()))
    with app.record(tmp_path / "log.jsonl"):
        for size in ((100, 100), (100, 100), (64, 80)):
            app.size = size
            app.step()
    replayed = told(app := make_app(pf.Scene()))
    app.replay(tmp_path / "log.jsonl")
    assert len(recorded) == 2
    assert replayed == recorded


def test_a_replay_into_another_size_lays_the_app_out_before_its_first_press(make_app, tmp_path):
    def build(size):
        corner = pf.Label("Close", size=16, anchor=(1, 1), name="close")
        app = make_app(screen(corner), size=size)
        pf.route(app.resized.start_with(app.size).map(lambda size: (*size, 0)), corner, "translation")
        return app, collect(corner.on("click"))

    app, _ = build((300, 200))
    with app.record(tmp_path / "log.jsonl"):
        send(app, "down up", (290, 190))
        app.step()
    app, clicks = build((100, 100))
    app.replay(tmp_path / "log.jsonl", check=True)
    assert len(clicks) == 1


def test_shapes_turn_over_only_for_a_screen_camera_that_sees_them_and_follow_their_edits(make_app):
    label = pf.Label("Hi", size=20, anchor=(0, 0), scope=1)
    scene = flat_scene(label, photo := pf.Mesh(pf.plane(10, 10), scope=2))

    def top_and_bottom(node):
        return [corner[1] for corner in node.bounds]

    as_made = top_and_bottom(label)
    camera = scene.add(pf.ScreenCamera(scope=2))
    assert top_and_bottom(label) == as_made
    camera.scope = 3
    assert top_and_bottom(label) == [0, -as_made[0]]
    photo.geometry.positions = np.add(photo.geometry.positions, (0, 5, 0))
    assert top_and_bottom(photo) == [-10, 0]
    scene.remove(camera)
    assert (top_and_bottom(label), top_and_bottom(photo)) == (as_made, [0, 10])


@pytest.mark.gpu
def test_instances_of_a_built_in_shape_stay_upright_and_follow_their_edits(make_app):
    material = pf.Material(texture=pf.Texture(QUARTERS, smooth=False), unlit=True)
    copies = pf.Instances(pf.Geometry([(0, 0, 0), (1, 0, 0), (0, 1, 0)]), material, [(50, 40, 0)])
    app = make_app(screen(copies))
    app.step()
    copies.geometry = pf.plane(60, 40)
    assert (shown(app, (35, 30)), app.pick(35, 30).uv) == ((255, 0, 0), pytest.approx((0.25, 0.25)))
    copies.translations = [(50, 40, 0), (150, 40, 0), (250, 40, 0)]
    copies.update(1, translations=(150, 140, 0), scales=(2, 1, 1), colors="blue")
    assert (shown(app, (100, 150)), shown(app, (200, 150)), app.pick(100, 150).instance) == ((0, 0, 255),) * 2 + (1,)
    twin = app.scene.add(copies.clone())
    twin.translations = [(50, 200, 0)]
    assert [shown(app, (35, y)) for y in (30, 190)] == [(255, 0, 0)] * 2


def test_your_own_geometry_is_in_pixels_and_the_camera_scrolls(make_app):
    wedge = pf.Mesh(pf.Geometry([(0, 0, 0), (100, 0, 0), (0, 100, 0)]), name="wedge")
    app = make_app(screen(wedge))
    assert (picked(app, (20, 70)), picked(app, (70, 70))) == ("wedge", None)
    app.scene.camera.translation = (-60, 0, 0)
    assert (picked(app, (20, 70)), picked(app, (70, 70))) == (None, "wedge")


def test_it_cannot_be_framed_or_zoomed():
    scene = screen()
    with pytest.raises(TypeError, match="pixel"):
        scene.camera.frame(scene)
    with pytest.raises(TypeError, match="pixel"):
        scene.attach(pf.PanZoomControls())


@pytest.mark.gpu
def test_the_environment_lights_metals_from_the_top_of_the_screen(make_app):
    def balls(y):
        finishes = (80, 0.2), (240, 1)
        return [
            pf.Mesh(pf.sphere(60), pf.Material(metalness=1, roughness=r), translation=(x, y, 0)) for x, r in finishes
        ]

    down, up = (make_app(scene).snapshot().astype(int) for scene in (screen(*balls(120)), flat_scene(*balls(-120))))
    assert np.abs(up - up[::-1]).mean() > 2
    assert np.abs(down - up).mean() < 0.2


def test_edits_of_a_few_among_many_instances_reach_their_upright_image(make_app):
    copies = pf.Instances(pf.plane(10, 10), pf.Material(unlit=True), [(20, 20, 0)] * 3000)
    app = make_app(screen(copies))
    copies.update([5, 7, 9], translations=[(100, 50, 0), (150, 50, 0), (200, 50, 0)])
    copies.update(7, scales=3, colors="blue")
    assert (shown(app, (160, 60)), app.pick(160, 60).instance) == ((0, 0, 255), 7)
    copies.translations = copies.translations[:-1]
    copies.translations = copies.translations[:8]
    assert (app.pick(100, 50).instance, app.pick(200, 50)) == (5, None)
