"""The lasso, by mouse and by finger."""

import gc

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.stage import A, B, C, card, collect, flat_scene, shown, spot, three_cards

ROUND_A_AND_B = [(20, 60), (200, 60), (200, 180), (20, 180)]
devices = pytest.mark.parametrize("device", ["mouse", "touch", "pen"])


def names(selections):
    return [sorted(node.name for node in selection) for selection in selections]


def loop(driver, corners=ROUND_A_AND_B, **options):
    driver.drag(corners[0], corners[-1], via=corners[1:-1], **options)


@devices
def test_a_loop_selects_what_is_inside_and_the_camera_stays_still(app, device):
    app.scene.attach(pf.OrbitControls())
    selections, before = collect(app.scene.attach(pf.Lasso()).selected), app.scene.camera.translation
    loop(Driver(app), device=device)
    assert (names(selections), app.scene.camera.translation) == ([["a", "b"]], before)
    assert len(app.views) == 1


@devices
def test_a_box_is_drawn_as_it_goes_and_the_scene_beneath_is_not(app, device):
    selections = collect(app.scene.attach(pf.Lasso(shape="box", color="red")).selected)
    driver, before = Driver(app), app.snapshot()
    driver.down((300, 200), device=device)
    driver.move((250, 100))
    app.snapshot()
    drawn = app.stats.view_draws
    driver.move((210, 40))
    app.snapshot()
    assert app.stats.view_draws == drawn + 1
    assert [shown(app, at) for at in ((260, 40), (210, 190), (260, 60))] == [(255, 0, 0), (255, 0, 0), (0, 0, 0)]
    driver.up()
    assert names(selections) == [["c"]]
    assert selections[0].polygon == ((300, 200), (210, 200), (210, 40), (300, 40))
    assert np.array_equal(app.snapshot(), before)


@pytest.mark.parametrize(("through", "expected"), [(False, ["cover"]), (True, ["cover", "dots"])])
def test_through_takes_what_is_covered_with_its_indices(make_app, through, expected):
    app = make_app(flat_scene(card("cover", A, z=5), pf.Points([spot(C), spot(A)], name="dots")))
    selections = collect(app.scene.attach(pf.Lasso(through)).selected)
    loop(Driver(app))
    assert names(selections) == [expected]
    assert not through or selections[0][app.scene.find("dots")].tolist() == [1]


def test_it_selects_only_below_its_node(app):
    hud = pf.Scene(pf.ScreenCamera())
    hud.add(pf.Label("Button", size=12, translation=(100, 70, 0), name="button"))
    app.add_view(hud)
    of_scene = collect(app.scene.attach(pf.Lasso()).selected)
    of_group = collect(app.scene.find("group").attach(pf.Lasso(shape="box")).selected)
    loop(Driver(app))
    Driver(app).drag(B, (310, 200))
    assert (names(of_scene), names(of_group)) == ([["a", "b"]], [["b"]])


@pytest.mark.parametrize("through", [False, True])
def test_it_draws_and_selects_only_in_the_view_where_it_began(app, through):
    camera = pf.OrthographicCamera(height=100, near=1, far=200, translation=spot(C, 100))
    app.add_view(app.scene, camera, rect=(100, 20, 100, 100))
    selections = collect(app.scene.attach(pf.Lasso(through, shape="box", color="red")).selected)
    driver = Driver(app)
    driver.down((190, 30))
    driver.move((20, 180))
    assert [shown(app, (x, 30)) for x in (110, 90)] == [(255, 0, 0), (0, 0, 0)]
    driver.up()
    assert names(selections) == [["c"]]
    app.remove_view(view := app.views[1])
    with pytest.raises(ValueError, match="view"):
        app.select(ROUND_A_AND_B, view=view)


def test_a_modifier_shares_the_mouse_with_the_camera(app):
    app.scene.attach(pf.PanZoomControls())
    selections, camera = collect(app.scene.attach(pf.Lasso(modifier="control")).selected), app.scene.camera
    before = camera.translation
    loop(Driver(app), modifiers=["control", "shift"])
    assert (selections[0].modifiers, camera.translation) == ({"control", "shift"}, before)
    loop(Driver(app))
    assert len(selections) == 1
    assert camera.translation != before


def test_a_tap_still_clicks_and_two_fingers_work_the_camera(app):
    app.scene.attach(pf.PanZoomControls())
    selections, clicks = collect(app.scene.attach(pf.Lasso()).selected), collect(app.scene.on("click"))
    driver = Driver(app)
    driver.tap(A)
    driver.pinch((160, 40), scale=2)
    assert (len(clicks), selections) == (1, [])
    assert app.scene.camera.height == pytest.approx(120, rel=0.01)


def test_a_third_finger_goes_to_the_camera_too(app):
    app.scene.attach(pf.PanZoomControls())
    selections, driver = collect(app.scene.attach(pf.Lasso()).selected), Driver(app)
    for n in range(3):
        driver.down((100 + 40 * n, 30), pointer=n, device="touch")
    with driver.together():
        for n in range(3):
            driver.move(by=(0, 60), pointer=n)
    for n in range(3):
        driver.up(pointer=n)
    assert (selections, app.scene.camera.translation[1]) == ([], pytest.approx(-60))


@pytest.mark.parametrize(("resting_at", "device"), [((300, 220), "pen"), ((300, 20), "touch")])
def test_a_palm_beside_a_pen_or_a_finger_on_an_overlay_does_not_stop_it(app, resting_at, device):
    app.scene.attach(pf.PanZoomControls())
    button = app.add_view(pf.Scene(pf.ScreenCamera())).scene.add(pf.Label("Hold", size=20, translation=(300, 20, 0)))
    button.on("long_press").subscribe(lambda _: None)
    selections, driver = collect(app.scene.attach(pf.Lasso()).selected), Driver(app)
    driver.down(resting_at, device="touch", pointer=5)
    driver.wait(1)
    loop(driver, device=device)
    driver.up(pointer=5)
    assert names(selections) == [["a", "b"]]


@pytest.mark.parametrize("ending", ["escape", "cancel", "disable", "close"])
def test_a_loop_that_is_given_up_selects_nothing_and_leaves_nothing(app, ending):
    lasso = app.scene.attach(pf.Lasso())
    selections, driver = collect(lasso.selected), Driver(app)
    driver.down(ROUND_A_AND_B[0], device="touch")
    for corner in ROUND_A_AND_B[1:]:
        driver.move(corner)
    assert len(app.views) == 2
    if ending == "escape":
        driver.press("Escape")
    elif ending == "disable":
        lasso.enabled = False
    if ending == "close":
        app.close()
    else:
        app.input.push(pf.PointerInput("cancel" if ending == "cancel" else "up", 20, 180, device="touch"))
        app.step()
    assert (selections, len(app.views)) == ([], 1)


def test_a_second_finger_draws_its_own_loop_and_both_replay(make_app, tmp_path):
    def build():
        app = make_app(three_cards())
        return app, collect(app.scene.attach(pf.Lasso()).selected)

    app, selections = build()
    driver = Driver(app)
    with app.record(tmp_path / "log.jsonl"):
        driver.down(ROUND_A_AND_B[0], device="touch", pointer=0)
        driver.move(ROUND_A_AND_B[1], pointer=0)
        driver.down((210, 60), device="touch", pointer=1)
        for corner in (300, 60), (300, 180), (210, 180):
            driver.move(corner, pointer=1)
        driver.up(pointer=1)
        for corner in ROUND_A_AND_B[2:]:
            driver.move(corner, pointer=0)
        driver.up(pointer=0)
    app, replayed = build()
    app.replay(tmp_path / "log.jsonl", check=True)
    assert names(selections) == names(replayed) == [["c"], ["a", "b"]]


def test_app_of_finds_the_app_of_any_view_even_after_the_program_lets_go_of_it():
    app = pf.App(pf.Scene(), headless=True)
    view = app.add_view(pf.Scene())
    assert pf.App.of(view) is pf.App.of(app.views[0]) is app
    app.close()
    del app
    gc.collect()
    assert pf.App.of(view).closed, "a view keeps its engine"
