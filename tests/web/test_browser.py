"""Real touches, keys and tabs in Chromium, through the server and through the widget in JupyterLab."""

import base64
import http.server
import io
import json
import math
import os
import re
import secrets
import subprocess
import sys
import threading
from contextlib import ExitStack

import numpy as np
import pytest
from PIL import Image
from selenium.common import TimeoutException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

import pickframe as pf
from pickframe.web import Server
from pickframe_demos import photos
from support.browser import emulate, touch
from support.edits import Editor
from support.stage import PRESS, A, B, C, collect, describe, told
from support.waiting import PATIENCE

MARKUP = "</title><img src=x onerror=\"document.title='ran'\"> $script &amp; é"
PIXEL = """const canvas = document.querySelectorAll(arguments[0])[arguments[3]];
return canvas ? [...canvas.getContext('2d').getImageData(arguments[1], arguments[2], 1, 1).data].slice(0, 3) : null"""
WHITE, RED = [255, 255, 255], [255, 0, 0]


@pytest.fixture
def browser(chrome):
    emulate(chrome, 320, 240)
    yield chrome
    chrome.get("about:blank")


@pytest.fixture
def page(browser, server, until):
    """The browser, once it shows the three cards."""
    browser.get(server.url)
    until(lambda: pixel(browser, A) == WHITE)
    return browser


def pixel(browser, position, selector="canvas", number=0):
    return browser.execute_script(PIXEL, selector, *position, number)


def of(events, *types):
    return [event for event in events if event.type in types]


def pinch_and_drag(browser, pinched, dragged, between=lambda: None):
    """Two fingers spread from 40 to 80 pixels apart while a third goes 40 down. They are still down afterwards."""
    (x, y), (third_x, third_y) = pinched, dragged
    for step in range(3):
        fingers = (x - 20 - 10 * step, y), (x + 20 + 10 * step, y), (third_x, third_y + 20 * step)
        touch(browser, "Move" if step else "Start", *fingers)
        between()


@pytest.mark.everyday
def test_on_a_phone_two_fingers_pinch_while_a_third_drags_and_it_replays(browser, make_app, until, tmp_path):
    def table():
        app = make_app(pf.Scene(), size=(390, 844))
        photos.build(app)
        return app, [app.scene.find(f"photo {number}") for number in (1, 4)], collect(app.events)

    app, (first, second), events = table()
    emulate(browser, 390, 844, 2, mobile=True)
    with Server(app) as server, app.record(tmp_path / "log.jsonl"):
        browser.get(server.url)
        until(lambda: app.pixel_ratio == 2, app)
        pinched, dragged = app.project(first.translation), app.project(second.translation)
        pinch_and_drag(browser, pinched, dragged, lambda: app.step(0.02))
        touch(browser, "End")
        until(lambda: len(of(events, "pointer_up")) == 3, app)
        said = [(event.type, event.target.name, event.time, getattr(event, "position", None)) for event in events]
        browser.save_screenshot(tmp_path / "phone.png")
        assert first.scale[0] == pytest.approx(2, rel=0.02)
        assert app.project(second.translation) == pytest.approx((dragged[0], dragged[1] + 40), abs=2)
        assert (app.size, second.scale[0]) == ((390, 844), 1)
    presses = [describe(event) for event in of(events, *PRESS, "pointer_move")]
    again, (first_again, _), replayed = table()
    again.replay(tmp_path / "log.jsonl", check=True)
    assert [(event.type, event.target.name, event.time, getattr(event, "position", None)) for event in replayed] == said
    assert [describe(event) for event in of(replayed, *PRESS, "pointer_move")] == presses
    assert first_again.scale == first.scale


def shows(browser, app):
    address = browser.execute_script("return document.querySelector('canvas').toDataURL()")
    canvas = Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))).convert("RGB")
    return np.array_equal(canvas, app.snapshot()[..., :3])


# The page's socket, whose next frame a test can lose or cut short.
FAULTY_SOCKET = """
window.WebSocket = class extends WebSocket {
  set onmessage(listener) {
    window.socket = this;
    super.onmessage = ({ data }) => {
      const fault = typeof data === "string" ? null : window.faults?.pop();
      if (fault !== "lost") listener({ data: fault ? data.slice(0, 40) : data });
    };
  }
};
"""


@pytest.fixture
def faulty_socket(browser):
    script = browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": FAULTY_SOCKET})
    yield
    browser.execute_cdp_cmd("Page.removeScriptToEvaluateOnNewDocument", script)


@pytest.mark.parametrize("fault", ["lost", "cut"])
def test_a_page_that_misses_a_patch_gets_the_whole_frame(app, faulty_socket, page, until, fault):
    until(lambda: shows(page, app))
    page.execute_script("window.faults = [arguments[0]]", fault)
    for name in "a", "c":
        app.scene.find(name).material = pf.Material("red")
        until(lambda: page.execute_script("return !faults.length"))
    until(lambda: shows(page, app))


def test_after_edits_the_canvas_is_exactly_the_snapshot(browser, faulty_socket, make_app, until, tmp_path):
    editor = Editor(0)
    app = editor.show(make_app)
    changes = [
        lambda: emulate(browser, 401, 301, 1.5),
        lambda: None,
        lambda: browser.execute_script("socket.close()"),
        lambda: browser.execute_script("document.body.hidden = true"),
        lambda: emulate(browser, 380, 280),
    ]
    with Server(app) as server:
        browser.get(server.url)
        for change in changes:
            until(lambda: shows(browser, app), app)
            change()
            for _ in range(8):
                editor.edit()
                app.step()
            browser.execute_script("document.body.hidden = false")
        until(lambda: app.size == (380, 280) and shows(browser, app), app)
        browser.save_screenshot(tmp_path / "edited.png")


def test_a_cancelled_touch_does_not_click(page, until, events):
    for position, ending in (A, "Cancel"), (B, "End"):
        touch(page, "Start", position)
        touch(page, ending)
    until(lambda: of(events, "click"))
    assert told(of(events, *PRESS)) == "down a, cancel a, down b, up b, click b"


def test_two_tabs_work_one_scene_and_closing_one_cancels_only_its_press(app, page, server, until, events):
    first = page.current_window_handle
    page.switch_to.new_window("window")
    emulate(page, 640, 640)
    page.get(server.url)
    until(lambda: pixel(page, A) == WHITE)
    second = page.current_window_handle
    touch(page, "Start", (2 * C[0], 320))
    until(lambda: of(events, "pointer_down"))
    page.switch_to.window(first)
    touch(page, "Start", A)
    until(lambda: len(of(events, "pointer_down")) == 2)
    page.switch_to.window(second)
    page.close()
    page.switch_to.window(first)
    until(lambda: of(events, "pointer_cancel"))
    touch(page, "End")
    until(lambda: of(events, "click"))
    assert told(of(events, *PRESS)) == "down c, down a, cancel c, up a, click a"


def test_chorded_buttons_the_wheel_a_pens_pressure_and_a_drag_outside_arrive(page, until, events):
    def mouse(kind, position=A, **fields):
        page.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": kind, "x": position[0], "y": position[1], **fields})

    mouse("mousePressed", button="left", buttons=1)
    mouse("mousePressed", button="right", buttons=3)
    mouse("mouseReleased", button="left", buttons=2)
    mouse("mouseMoved", (400, 120), button="right", buttons=2)
    mouse("mouseReleased", (400, 120), button="right", buttons=0)
    mouse("mouseWheel", deltaX=0, deltaY=100)
    mouse("mouseWheel", deltaX=0, deltaY=-13.976, modifiers=2)  # as a trackpad's pinch by 1.15 comes
    until(lambda: len(of(events, "wheel")) == 2)
    mouse("mousePressed", B, button="left", buttons=1, pointerType="pen", force=0.75)
    mouse("mouseReleased", B, button="left", buttons=0, pointerType="pen")
    until(lambda: len(of(events, "pointer_up")) == 3)
    *chord, pen, _ = of(events, "pointer_down", "pointer_up")
    assert [(event.type, event.button) for event in chord] == [
        ("pointer_down", "left"),
        ("pointer_down", "right"),
        ("pointer_up", "left"),
        ("pointer_up", "right"),
    ]
    assert (chord[-1].position, pen.device, pen.pressure) == ((400, 120), "pen", 0.75)
    assert [event.delta[1] for event in of(events, "wheel")] == pytest.approx([100, -100], abs=0.1)


def test_a_pen_draws_with_a_palm_beside_it_while_the_other_hand_taps(page, until, events):
    def pen(kind, x, **fields):
        fields |= {"pointerType": "pen", "tiltX": 30, "tiltY": 15, "button": "left"}
        page.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": kind, "x": x, "y": B[1], **fields})

    def fingers(kind, *points):
        points = [{"id": x, "x": x, "y": y, "radiusX": radius, "radiusY": 10} for (x, y), radius in points]
        page.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    pen("mousePressed", B[0], buttons=1, force=0.5)
    fingers("Start", (C, 30))
    pen("mouseMoved", B[0] + 10, buttons=1, force=0.75)
    fingers("Start", (C, 30), (A, 12))
    fingers("End")
    fingers("Start", (A, 90))
    fingers("End")
    pen("mouseReleased", B[0] + 10, buttons=0)
    until(lambda: len(of(events, "pointer_up")) == 2)
    stroke, tap = of(events, "pointer_down")
    assert (stroke.tilt, tap.size) == (pytest.approx((math.radians(30), math.radians(15))), (24, 20))
    assert told(of(events, *PRESS)) == "down b, down a, up a, click a, up b"


def test_a_pens_eraser_is_not_its_left_button(page, until, events):
    script = """for (const [type, buttons] of [["pointerdown", 32], ["pointerup", 0]]) {
      const fields = { pointerType: "pen", button: 5, buttons, clientX: 80, clientY: 120 };
      document.querySelector("canvas").dispatchEvent(new PointerEvent(type, fields));
    }"""
    page.execute_script(script)  # DevTools has no eraser
    assert [(event.device, event.button) for event in until(lambda: of(events, "click"))] == [("pen", "eraser")]


def test_a_text_sensor_asks_for_a_keyboard_and_gets_typed_and_composed_text(app, page, until):
    sensor = pf.StringSensor()
    app.scene.find("a").attach(sensor)
    lines = collect(sensor.final_text)
    touch(page, "Start", A)
    touch(page, "End")
    until(lambda: page.execute_script("return document.activeElement.inputMode") == "text")
    ActionChains(page).send_keys("Hi x", Keys.BACKSPACE).perform()
    page.execute_cdp_cmd("Input.imeSetComposition", {"text": "に", "selectionStart": 1, "selectionEnd": 1})
    page.execute_cdp_cmd("Input.insertText", {"text": "日本"})
    ActionChains(page).send_keys(Keys.RETURN).perform()
    assert until(lambda: lines) == ["Hi 日本"]


def test_undo_and_redo_type_nothing(page, until, events):
    touch(page, "Start", A)
    touch(page, "End")
    keys = ActionChains(page).send_keys("ab").key_down(Keys.CONTROL).send_keys("z").key_down(Keys.SHIFT).send_keys("z")
    keys.key_up(Keys.SHIFT).key_up(Keys.CONTROL).send_keys("c").perform()
    until(lambda: "c" in [event.key for event in of(events, "char")])
    assert [event.key for event in of(events, "char")] == ["a", "b", "c"]


def test_the_title_and_a_tooltip_stay_text_and_the_page_breaks_none_of_its_own_rules(app, browser, until):
    app.scene.find("a").attach(pf.TouchSensor(description=MARKUP))
    browser.get_log("browser")
    with Server(app, title=MARKUP) as server:
        browser.get(server.url)
        until(lambda: pixel(browser, A) == WHITE)
        browser.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": "mouseMoved", "x": A[0], "y": A[1]})
        canvas = browser.find_element("tag name", "canvas")
        assert until(lambda: canvas.get_attribute("title")) == MARKUP
        assert (browser.title, canvas.value_of_css_property("cursor")) == (MARKUP, "pointer")
    until(lambda: browser.find_element("tag name", "body").text == "The app has closed.")
    errors = [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"]
    assert (browser.find_elements("tag name", "img"), errors) == ([], [])


def test_without_the_token_or_from_another_site_nothing_is_seen_or_heard(app, browser, server):
    class OtherSite(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<iframe src="{server.url}"></iframe>'.encode())

    opening = """const [url, done] = arguments, socket = new WebSocket(url.replace('http', 'ws'));
    socket.onopen = () => done('open'); socket.onerror = () => done('refused')"""
    bare = server.url.split("?")[0]
    browser.get(bare)
    assert not browser.find_elements("tag name", "canvas")
    assert [browser.execute_async_script(opening, url) for url in (bare, server.url)] == ["refused", "open"]
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), OtherSite) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        try:
            browser.get(f"http://127.0.0.1:{site.server_port}/")
        finally:
            site.shutdown()
    assert browser.execute_async_script(opening, server.url) == "refused"
    touch(browser, "Start", A)
    touch(browser, "End")
    browser.switch_to.frame(0)
    assert not browser.find_elements("tag name", "canvas")
    assert len(app.input) == 0
    app.step()
    assert app.stats.draws == 0


# Each line is printed as one string: the kernel may flush between two arguments, and let a traceback in between.
CELL = """
import pickframe as pf
from pickframe.web import SceneWidget
from support.stage import three_cards

scene = three_cards()
a, b, c = map(scene.find, "abc")
a.attach(pf.Manipulator()), c.attach(pf.Manipulator())
scene.on("click", "pointer_cancel").subscribe(lambda event: print(f"{event.type} {event.target.name}"))
c.on("pointer_up").subscribe(lambda _: print(f"scale {a.scale[0]:.1f}, moved {-120 - c.translation[1]:.0f}"))
b.on("click").subscribe(lambda _: 1 / 0)
scene.on("char").subscribe(lambda event: print(f"typed {event.key}"))
widget = SceneWidget(scene, size=(320, 240))
display(widget, widget)
"""


@pytest.fixture
def notebook(tmp_path):
    """The address of a notebook in a JupyterLab of its own, which knows nothing of the user's."""
    cells = [
        {
            "cell_type": "code",
            "id": f"c{number}",
            "metadata": {},
            "execution_count": None,
            "outputs": [],
            "source": code,
        }
        for number, code in enumerate([CELL.strip(), 'scene.background = "red"', "widget.close()"])
    ]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    content = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}
    (tmp_path / "scene.ipynb").write_text(json.dumps(content))
    folders = "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"
    token, log = secrets.token_hex(), tmp_path / "jupyter.txt"
    env = os.environ | {name: str(tmp_path / name) for name in folders} | {"JUPYTER_TOKEN": token}
    options = (
        "--no-browser --allow-root --ip=127.0.0.1 --port=0 --expose-app-in-browser --LabApp.news_url=None "
        "--LabApp.extension_manager=readonly --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate "
        "--LanguageServerManager.autodetect=False"
    )
    with ExitStack() as stack:
        command, output = [sys.executable, "-m", "jupyterlab", *options.split()], stack.enter_context(log.open("w"))
        lab = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, env=env, stdout=output, stderr=output))
        stack.callback(lab.terminate)
        found = WebDriverWait(log, PATIENCE, 0.05).until(
            lambda log: re.search(r"http://127.0.0.1:[1-9]\d*", log.read_text())
        )
        yield f"{found[0]}/doc/tree/scene.ipynb?token={token}"


def test_in_jupyterlab_fingers_pinch_drag_and_cancel_and_cells_edit_the_scene(notebook, browser, tmp_path):
    def wait(condition):
        try:
            WebDriverWait(browser, PATIENCE, 0.05).until(lambda _: condition())
        except TimeoutException as error:
            browser.save_screenshot(tmp_path / "jupyter.png")
            error.add_note(f"The page says: {browser.execute_script('return document.body.innerText')}")
            raise

    def run_cell():
        browser.execute_script("jupyterapp.commands.execute('notebook:run-cell-and-select-next')")

    def printed():
        return browser.execute_script("return document.querySelector('.jp-OutputArea').textContent")

    def on(number, position):
        box = browser.execute_script(f"return document.querySelectorAll('{canvas}')[{number}].getBoundingClientRect()")
        return box["x"] + position[0], box["y"] + position[1]

    canvas = ".jp-OutputArea canvas"
    emulate(browser, 900, 1400)
    browser.get(notebook)
    status = "return window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus"
    wait(lambda: browser.execute_script(status) == "idle" and not browser.find_elements("id", "jupyterlab-splash"))
    run_cell()
    wait(lambda: [pixel(browser, A, canvas, number) for number in (0, 1)] == [WHITE, WHITE])
    pinch_and_drag(browser, on(0, A), on(0, C))
    touch(browser, "End")
    wait(lambda: "scale" in printed())
    for ending in "Cancel", "End":
        touch(browser, "Start", on(1, B))
        touch(browser, ending)
    wait(lambda: "ZeroDivisionError" in printed() and "click b" in printed())
    ActionChains(browser).send_keys("x").perform()  # which would cut the cell, if JupyterLab heard it
    wait(lambda: "typed x" in printed())
    assert re.findall(r"scale .*|pointer_cancel \w|click \w", printed()) == [
        "scale 2.0, moved 40",
        "pointer_cancel b",
        "click b",
    ]
    browser.execute_script("jupyterapp.shell.currentWidget.content.activeCellIndex = 1")
    run_cell()
    wait(lambda: [pixel(browser, (5, 5), canvas, number) for number in (0, 1)] == [RED, RED])
    wait(lambda: browser.execute_script(status) == "idle")
    browser.save_screenshot(tmp_path / "jupyter.png")
    run_cell()
    wait(lambda: not browser.find_elements("css selector", canvas))
