"""`replay --to-test`. Each written module is run as pytest would, with the real fixture."""

import math
import random
import runpy
import sys
from importlib import resources

import pytest

import pickframe as pf
import pickframe_demos
from pickframe.testing import Driver

ODD = "it's \"odd\"\n'''); raise SystemExit  # \\"
SHOP = f"""
import pickframe as pf

def build(app, shift=0, step=1):
    scene, heard = app.scene, []
    scene.camera = pf.OrthographicCamera(4, translation=(0, 0, 5))
    add = lambda name, x, y: scene.add(pf.Mesh(pf.plane(1, 1), name=name, translation=(x, y, 0)))
    button, odd, menu = add("button", shift - 2, 1.2), add({ODD!r}, shift - 0.7, 1.2), add("menu", 2, 1.2)
    tile = add("tile", 0, -0.8)
    tile.attach(pf.Manipulator(inertia=True))
    said = scene.add(pf.Label("", name="said", pickable=False))
    def say(text):
        heard.append(text)
        said.text = f"{{step * len(heard)}} {{text}}"
    button.on("click", "double_click", "long_press", "wheel", "pointer_cancel").subscribe(lambda e: say(e.type.value))
    odd.on("click").subscribe(lambda e: (say(e.target.name), app.input.push(pf.KeyInput("char", "7"))))
    hover = menu.on("pointer_enter", "pointer_leave")
    pf.route(hover.map(lambda e: 0.5 if e.type == "pointer_enter" else 1), menu, "alpha")
    scene.on("char").subscribe(lambda e: say(e.key))
    scene.on("key_down").filter(lambda e: "control" in e.modifiers and e.key == "z").subscribe(lambda e: say("undo"))
    app.signals("depth").subscribe(lambda depth: setattr(menu, "scale", depth["by"]))
    app.watch("heard", lambda: len(heard))

def moved(app): build(app, shift=1.3)
def broken(app): build(app, step=2)
def secret(app):
    build(app)
    app.scene.attach(pf.StringSensor(secret=True))
"""
PYGFX = """
import pygfx as gfx
from support.pygfx_scenes import Host, flat_camera, scene_of, tile

def build(pans=True):
    host = Host(scene_of(far := tile("far", 140)), flat_camera())
    gfx.PanZoomController(host.camera, enabled=pans, register_events=host.renderer)
    host.node(far).on("click").subscribe(lambda _: setattr(far.local, "y", 30))
    def toolbar(event):
        event["stop_propagation"] = is_over = event["y"] > 140
        if is_over:
            host.camera.local.y = 10
    host.canvas.add_event_handler(toolbar, "pointer_down", "pointer_up", order=-99)
    host.draw()
    build.host = host
    return host.app
"""
LAYER = """
import pickframe as pf
from support.host import Host

def build():
    build.host = host = Host(lambda scene, size: pf.App(scene, size, headless=True))
    for node in host.add("wall", (0, 0, 1)), host.scene.add(pf.Mesh(pf.plane(0.5, 0.5), name="ours")):
        node.on("click").subscribe(lambda event: setattr(event.target, "alpha", 0.5))
    return host.app
"""


@pytest.fixture
def record(project, pickframe_app):
    """Record a use of a function of shop.py as use.jsonl."""
    (project / "shop.py").write_text(SHOP)

    def run(use, name="build", **options):
        app = pickframe_app(runpy.run_path(str(project / "shop.py"))[name], size=(360, 240), **options)
        with app.record(project / "use.jsonl"):
            use(Driver(app))

    yield run
    sys.modules.pop("shop", None)


@pytest.fixture
def written(command, project):
    """Write a log as test_use.py, and give its text and its test."""

    def run(app="shop:build", log="use.jsonl", warning=""):
        status, out, err = command("replay", log, "--app", app, "--to-test", "test_use.py")
        assert (status, err.partition(". ")[0]) == (0, warning)
        text = (project / "test_use.py").read_text()
        assert out.endswith("The test is in test_use.py\n"), text
        return text, next(value for name, value in runpy.run_path("test_use.py").items() if name.startswith("test_"))

    return run


@pytest.mark.slow
def test_the_test_survives_a_layout_that_the_log_does_not_and_fails_on_a_fault(
    command, record, written, pickframe_driver
):
    record(lambda driver: (driver.tap("button"), driver.click(ODD), driver.wait(0.05)))
    text, test = written()
    assert '\n    driver.tap("button")\n    driver.expect("said", text="1 click")\n' in text
    shop = runpy.run_path("shop.py")
    assert command("replay", "use.jsonl", "--app", "shop:moved")[0] == 1
    test(lambda _, size: pickframe_driver(shop["moved"], size=(500, 200)))
    with pytest.raises(AssertionError, match="expected '1 click', but got '2 click'"):
        test(lambda _, size: pickframe_driver(shop["broken"], size=size))


def test_clicks_are_written_by_name(written, pickframe_driver):
    text, test = written("program:build", "taps.jsonl")
    assert text.endswith('\n\n    driver.click("a")\n\n    driver.click("c")\n')
    test(pickframe_driver)


def test_nothing_is_overwritten_and_nothing_is_written_of_a_log_that_fails(command, project):
    program = (project / "program.py").read_text()
    status, _, err = command("replay", "taps.jsonl", "--app", "program:build", "--to-test", "program.py")
    assert (status, (project / "program.py").read_text()) == (1, program)
    assert "must name a new file" in err
    status, out, _ = command("replay", "taps.jsonl", "--app", "program:moved", "--to-test", "test_new.py")
    assert (status, (project / "test_new.py").exists()) == (1, False)
    assert "No test was written. If the app is right as it is now, add --update." in out
    status, out, _ = command("replay", "taps.jsonl", "--app", "program:raises", "--to-test", "test_new.py")
    assert (status, out.endswith("No test was written.\n")) == (1, True)


def test_a_log_with_work_from_threads_is_refused(command, project):
    lines = (project / "taps.jsonl").read_text().splitlines()
    lines.insert(
        1 + next(number for number, line in enumerate(lines) if '"update"' in line),
        '{"type": "handover", "name": "load", "time": 0}',
    )
    (project / "taps.jsonl").write_text("\n".join([*lines, ""]))
    status, _, err = command("replay", "taps.jsonl", "--app", "program:build", "--to-test", "test_new.py")
    assert (status, (project / "test_new.py").exists()) == (1, False)
    assert "cannot be written as a test: other threads" in err


def test_a_log_of_a_secret_keypad_is_refused(command, project, record):
    record(lambda driver: (driver.click(ODD), driver.wait(0.05)), "secret")
    status, _, err = command("replay", "use.jsonl", "--app", "shop:secret", "--to-test", "test_new.py")
    assert (status, (project / "test_new.py").exists()) == (1, False)
    assert "cannot be written as a test: the presses on a secret keypad" in err


def test_a_shaky_drag_is_written_straight_and_a_plain_star_is_no_secret(record, written):
    def use(driver):
        driver.drag("tile", by=(60, 0), offsets=[(20, 2), (40, -2)], steps=1)
        driver.type("*")

    record(use)
    text, _ = written()
    assert 'driver.drag("tile", by=(60, 0))' in text
    assert "secret" not in text


@pytest.mark.slow
def test_a_pygfx_programs_test_works_its_controller_and_checks_its_objects(project, record, written, pickframe_driver):
    (project / "shop.py").write_text(PYGFX)
    shop = runpy.run_path("shop.py")
    with shop["build"]() as app, app.record("use.jsonl"):
        driver = Driver(app)
        driver.drag((100, 10), by=(-80, 0))
        driver.wait(0.35)
        driver.tap("far")
        shop["build"].host.mouse(("down", 9, 145), ("up", 9, 145))
        driver.wait(0.35)
        driver.wheel((20, 20), notch=120)
    text, test = written(warning="pickframe: use.jsonl: not everything was checked")
    assert 'driver.tap("far")\n    driver.expect("far", translation=(140, 30, 0))' in text
    assert "driver.expect_app(cameras={0: ((-20, 75, 0), (180, 75, 0), (-20, -75, 0))})" in text
    assert "driver.click((9, 145))\n    driver.expect_app(cameras={0: ((-20, 85, 0)," in text
    assert "dy=100, notch=120)\n    driver.expect_app(cameras=" in text
    test(pickframe_driver)
    with pytest.raises(AssertionError, match="the camera of view 0"):
        test(lambda _, size: pickframe_driver(lambda: shop["build"](pans=False), size=size))


@pytest.mark.slow
def test_own_nodes_are_hit_over_a_host_layer_from_where_they_were_drawn_so(project, record, written, pickframe_driver):
    (project / "shop.py").write_text(LAYER)
    build = runpy.run_path("shop.py")["build"]
    with build() as app, app.record("use.jsonl"):
        (driver := Driver(app)).tap((160, 120))
        build.host.overlay()
        driver.tap((160, 120))
    text, test = written()
    assert 'alpha=0.5)\n\n    driver.draw_over()\n    driver.tap("ours")\n    driver.expect("ours", alpha=0.5)' in text
    test(pickframe_driver)


@pytest.mark.slow
def test_the_mouse_is_named_while_a_finger_of_its_number_is_down(record, written, pickframe_driver):
    def use(driver):
        driver.down((3, 3), device="touch")
        driver.down("button")
        driver.move(by=(2, 0), device="mouse")
        driver.up(device="mouse")
        driver.up()

    record(use)
    text, test = written()
    assert 'driver.up(device="mouse")' in text
    assert "Not as recorded" not in text
    test(pickframe_driver)


def throw_by_hand(driver):
    """Along a curve and ever faster, with uneven frames."""
    rng, (x, y) = random.Random(1), driver.locate("tile")
    for step, phase in enumerate(["down", *["move"] * 30, "up"]):
        place = x + step**2 / 25 + rng.random() / 2, y - 8 * math.sin(step / 8)
        driver.app.input.push(pf.PointerInput(phase, *place, device="touch"))
        driver.app.step(rng.uniform(0.006, 0.012))
    driver.wait(1.2)


@pytest.mark.slow
def test_each_kind_of_gesture_is_written_as_its_own_call(record, written, pickframe_driver):
    def use(driver):
        driver.hover("menu")
        driver.wait(0.4)
        driver.double_click("button")
        driver.long_press("button")
        driver.click("button", device="pen", modifiers="shift")
        driver.wheel("button", -100)
        driver.type("Hi +")
        driver.press("Control+Z")
        driver.signal("depth", {"by": 0.5})
        driver.pinch("tile", 1.3, 0.4)
        throw_by_hand(driver)
        driver.resize((400, 240))
        driver.down("button", device="touch")
        driver.cancel()

    record(use, pixel_ratio=2)
    text, test = written()
    calls = 'hover("menu")', 'double_click("button")', 'long_press("button")', 'wheel("button", dy=-100)', "cancel("
    calls += 'type("Hi +")', 'press("Control+z")', 'signal("depth", {"by": 0.5})', 'pinch("tile"', "resize((400, 240))"
    assert [call for call in calls if f"driver.{call}" not in text] == []
    assert "throw=(" in text
    test(pickframe_driver)


def test_a_palm_that_dragged_is_written_as_one(record, written, pickframe_driver):
    def use(driver):
        driver.down("tile", device="touch")
        driver.move(by=(30, 0))
        driver.move(by=(1, 0), size=(200, 90))
        driver.tap("button")

    record(use)
    text, test = written()
    assert "palm=True" in text
    test(pickframe_driver)


def test_a_secret_limits_the_verdict_and_explains_no_earlier_difference(command, project, record):
    record(lambda driver: (driver.tap("button"), driver.type("pin\n")), "secret")
    status, out, _ = command("replay", "use.jsonl", "--app", "shop:secret", "--report", "out.html")
    assert (status, "same outcome" in out, "only some outcomes could be compared" in out) == (0, False, True)
    page = (project / "out.html").read_text("utf-8")
    assert "<h1>Same as far as it was checked" in page
    assert "The log lacks what changed while a secret" in page
    status, out, _ = command("replay", "use.jsonl", "--app", "shop:broken")
    assert (status, "secret" in out) == (1, False)


@pytest.mark.slow
def test_a_secret_is_typed_as_its_mask(record, written, pickframe_driver):
    record(lambda driver: driver.type("hunter2\n"), "secret")
    text, test = written("shop:secret", warning="pickframe: use.jsonl: not everything was checked")
    assert 'driver.type("*******")' in text
    assert "hunter" not in text
    assert "is not checked" in text
    test(pickframe_driver)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["panel", "flag"])
def test_a_demo_passes_its_written_test(written, pickframe_driver, name):
    """tests/benchmarks/breakages.py does this for every demo."""
    text, test = written(f"pickframe_demos.{name}:build", resources.files(pickframe_demos) / "logs" / f"{name}.jsonl")
    assert "driver.expect(" in text
    test(pickframe_driver)
