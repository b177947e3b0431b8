"""Real touches, keys and tabs in Chromium, and what the server's page says."""

import base64
import http.server
import io
import math
import re
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys

import pickframe as pf
from pickframe.web import Server
from pickframe_demos import photos
from support import waiting
from support.browser import emulate, touch
from support.edits import Editor
from support.page import WHITE, pinch_and_drag, pixel
from support.stage import PRESS, A, B, C, collect, describe, told
from support.tab import Tab, socket_of

MARKUP = "</title><img src=x onerror=\"document.title='ran'\"> $script &amp; é"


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


def said(browser):
    return browser.execute_script("return document.body.innerText").strip()


def of(events, *types):
    return [event for event in events if event.type in types]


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
        heard = [(event.type, event.target.name, event.time, getattr(event, "position", None)) for event in events]
        browser.save_screenshot(tmp_path / "phone.png")
        assert first.scale[0] == pytest.approx(2, rel=0.02)
        assert app.project(second.translation) == pytest.approx((dragged[0], dragged[1] + 40), abs=2)
        assert (app.size, second.scale[0]) == ((390, 844), 1)
    presses = [describe(event) for event in of(events, *PRESS, "pointer_move")]
    again, (first_again, _), replayed = table()
    again.replay(tmp_path / "log.jsonl", check=True)
    assert [
        (event.type, event.target.name, event.time, getattr(event, "position", None)) for event in replayed
    ] == heard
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
    until(lambda: said(browser).startswith("The app has closed."))
    severe = [entry["message"] for entry in browser.get_log("browser") if entry["level"] == "SEVERE"]
    errors = [message for message in severe if "ERR_CONNECTION_REFUSED" not in message]  # it looks for the server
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


def test_a_key_is_heard_before_any_press(page, until, events):
    ActionChains(page).send_keys("k").perform()
    assert [event.key for event in until(lambda: of(events, "char"))] == ["k"]


def test_androids_backspace_deletes_and_its_last_word_comes_ahead_of_a_tap(app, page, until):
    sensor, submitted = pf.StringSensor(), []
    app.scene.find("a").attach(sensor)
    texts = collect(sensor.entered_text)
    app.scene.find("b").on("pointer_down").subscribe(lambda _: submitted.append(texts[-1]))
    touch(page, "Start", A)
    touch(page, "End")
    until(lambda: page.execute_script("return document.activeElement.inputMode") == "text")
    page.execute_cdp_cmd("Input.insertText", {"text": "good x"})
    unnamed = {"key": "Unidentified", "windowsVirtualKeyCode": 229}
    page.execute_cdp_cmd("Input.dispatchKeyEvent", {"type": "rawKeyDown", "commands": ["deleteBackward"], **unnamed})
    page.execute_cdp_cmd("Input.dispatchKeyEvent", {"type": "keyUp", **unnamed})
    page.execute_cdp_cmd("Input.imeSetComposition", {"text": "day", "selectionStart": 3, "selectionEnd": 3})
    touch(page, "Start", B)
    touch(page, "End")
    assert until(lambda: submitted) == ["good day"]


def test_touches_are_cancelled_from_their_start_so_that_scribble_cannot_take_them(page, until, events):
    page.execute_script("""window.kept = {};
    for (const type of ["touchstart", "touchmove"]) {
      addEventListener(type, (event) => (kept[type] = event.defaultPrevented));
    }""")
    touch(page, "Start", A)
    touch(page, "Move", B)
    touch(page, "End")
    until(lambda: of(events, "pointer_up"))
    assert page.execute_script("return kept") == {"touchstart": True, "touchmove": True}


@pytest.mark.parametrize(("host", "is_secure"), [("127.0.0.1", True), ("[::ffff:127.0.0.1]", False)])
def test_a_page_on_plain_http_says_that_it_gets_fewer_of_a_pens_samples(
    browser, server, until, events, host, is_secure
):
    browser.get(server.url.replace("127.0.0.1", host))  # Chromium does not count the second spelling as loopback
    until(lambda: pixel(browser, A) == WHITE)
    for kind in "mousePressed", "mouseReleased":
        pen = {"type": kind, "x": A[0], "y": A[1], "button": "left", "pointerType": "pen"}
        browser.execute_cdp_cmd("Input.dispatchMouseEvent", pen)
    until(lambda: of(events, "pointer_up"))
    assert ("once a frame" in said(browser)) is not is_secure


def test_a_phone_says_whose_size_the_scene_has_until_that_viewer_leaves(app, browser, server, until, tmp_path):
    with socket_of(server.url) as connection:
        until(Tab(connection).watch(1280, 720).read)
        emulate(browser, 390, 844, 2, mobile=True)
        browser.get(server.url)
        until(lambda: "1280 by 720, and is shown here at 30%" in said(browser) and "Loading" not in said(browser))
        browser.save_screenshot(tmp_path / "joined.png")
    until(lambda: app.size == (390, 844) and not said(browser))


def test_a_page_says_that_it_is_loading_and_a_press_goes_through_the_notice(browser, server, until, events):
    browser.get(server.url)
    assert said(browser) == "Loading the scene…"  # the app has not been stepped
    assert browser.execute_script("return document.elementFromPoint(160, 20).tagName") == "CANVAS"
    until(lambda: pixel(browser, A) == WHITE and not said(browser))


KIOSK = """
import sys
import pickframe as pf
from pickframe.web import serve
from support.stage import three_cards

scene = three_cards()
scene.on("click").subscribe(lambda event: print(event.target.name, flush=True))
serve(pf.App(scene, headless=True), port=int(sys.argv[1]), token=input())
"""


def test_a_kiosks_tablet_says_what_is_wrong_and_comes_back_by_itself(browser, tmp_path):
    def start(token, port):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        process = stack.enter_context(subprocess.Popen([sys.executable, "-c", KIOSK, str(port)], **pipes))
        stack.callback(process.kill)
        print(token, file=process.stdin, flush=True)
        return process, re.search(r"http\S+", process.stdout.readline())[0]

    def says(text):
        waiting.until(lambda: text in said(browser), f"it never said {text!r}")
        browser.save_screenshot(tmp_path / f"{text}.png")

    def works(process):
        waiting.until(lambda: not said(browser) and pixel(browser, A) == WHITE)
        touch(browser, "Start", A)
        touch(browser, "End")
        assert process.stdout.readline() == "a\n"

    token = "a kiosk's own + token/é"
    with ExitStack() as stack:
        process, url = start(token, 0)
        browser.get(url)
        works(process)
        process.send_signal(signal.SIGSTOP)
        says("not answering")
        process.send_signal(signal.SIGCONT)
        works(process)
        for ending, notice in (signal.SIGINT, "has closed"), (signal.SIGKILL, "is lost"):
            process.send_signal(ending)
            process.wait()
            says(notice)
            process, _ = start(token, urlsplit(url).port)
            works(process)
        process.kill()
        process.wait()
        start(token.upper(), urlsplit(url).port)
        says("has expired")
