"""The server's protocol and guards, through real sockets."""

import http.client
import json
import logging
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from types import SimpleNamespace
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from rendercanvas.offscreen import OffscreenRenderCanvas
from websockets.exceptions import ConnectionClosed, InvalidStatus

import pickframe as pf
import pickframe.web
from pickframe.cli import main
from pickframe.web import Server
from support import waiting
from support.edits import Editor
from support.examples import EXAMPLES
from support.stage import PRESS, A, B, C, three_cards, told
from support.tab import Tab, pointer, socket_of, tap
from support.waiting import PATIENCE, let_pass


def of(events, *types):
    return [event for event in events if event.type in types]


def get(url, path=None, **headers):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=PATIENCE)
    try:
        connection.request("GET", path or f"/?{parts.query}", headers=headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read().decode()
    finally:
        connection.close()


@pytest.fixture
def open_tab(server):
    with ExitStack() as stack:
        yield lambda: Tab(stack.enter_context(socket_of(server.url)))


@pytest.fixture
def tab(open_tab, until):
    tab = open_tab().watch()
    until(tab.read)
    return tab


# Frames


@pytest.mark.gpu
def test_a_frame_comes_as_jpeg_then_exactly_and_then_only_after_a_change(app, tab, until, events):
    until(lambda: tab.shows(app.snapshot()))
    tab.say(*tap(A))
    until(lambda: of(events, "click"))
    app.scene.background = "teal"
    until(lambda: tab.shows(app.snapshot()))
    assert tab.patches == [[(kind, (0, 0, 320, 240))] for kind in ("JPEG", "PNG", "JPEG", "PNG")]


def add_square(app, position, side):
    """A square in an overlay, placed in pixels."""
    overlay = pf.Scene(pf.ScreenCamera())
    app.add_view(overlay)
    return overlay.add(pf.Mesh(pf.plane(side, side), pf.Material("red", unlit=True), translation=(*position, 0)))


@pytest.mark.gpu
@pytest.mark.parametrize(("side", "formats"), [(20, ["PNG"]), (150, ["JPEG", "PNG"])])
def test_only_what_changed_is_sent_and_it_is_encoded_once_for_all(app, open_tab, until, monkeypatch, side, formats):
    square, tabs, saves = add_square(app, (100, 100), side), [open_tab().watch(), open_tab().watch()], []
    until(lambda: all(tab.shows(app.snapshot()) for tab in tabs))
    save = Image.Image.save
    monkeypatch.setattr(Image.Image, "save", lambda *given, **named: (saves.append(given[2]), save(*given, **named)))
    square.material.color = "blue"
    until(lambda: all(tab.shows(app.snapshot()) for tab in tabs))
    assert saves == formats
    for tab in tabs:
        box, far = tab.patches[-1][0][1], 100 + side / 2
        assert tab.patches[-len(formats) :] == [[(kind, box)] for kind in formats]
        assert box[2:] == pytest.approx((far, far), abs=8)
        assert min(box[:2]) > far - side - 64  # a box starts on a grid of this pitch
        assert tab.number == pf.app.engine_of(app).frame_number


def test_a_small_thing_that_moves_during_the_lossless_pass_neither_stops_it_nor_is_undone(
    app, open_tab, until, monkeypatch
):
    encoding, moved, save = threading.Event(), threading.Event(), Image.Image.save

    def held_save(image, file, kind, **options):
        if (kind, image.size) == ("PNG", (320, 240)):
            encoding.set()
            moved.wait(PATIENCE)
        save(image, file, kind, **options)

    monkeypatch.setattr(Image.Image, "save", held_save)
    square, tab = add_square(app, (50, 50), 10), open_tab().watch()
    until(lambda: tab.read() and encoding.is_set())
    square.translation = (70, 50, 0)
    until(lambda: tab.read()[-1].getpixel((70, 50)) == (255, 0, 0))
    moved.set()
    until(lambda: tab.read() and ("PNG", (0, 0, 320, 240)) in tab.patches[-1])
    assert tab.shows(app.snapshot())


@pytest.mark.gpu
@pytest.mark.platform
@pytest.mark.parametrize("seed", range(2))
def test_viewers_that_lag_hide_join_and_resize_all_end_with_the_exact_picture(make_app, until, seed):
    editor = Editor(seed)
    app = editor.show(make_app)
    with Server(app) as server, ExitStack() as stack:
        tabs = []
        for width in 400, 400, 360, 400:
            tabs.append(Tab(stack.enter_context(socket_of(server.url))).watch())
            tabs[0].watch(width, 300)
            until(lambda width=width: app.size == (width, 300) and all(tab.read() for tab in tabs), app)
            for _ in range(12):
                editor.edit()
                app.step()
                editor.any(tabs).read()
                if len(tabs) > 1 and editor.rng.random() < 0.2:
                    editor.any(tabs[1:]).say({"type": "hidden"})
            for tab in tabs[1:]:
                tab.watch()
            until(lambda: all(tab.shows(app.snapshot()) for tab in tabs), app)


def test_nothing_is_drawn_while_nobody_watches(app, open_tab, until, events):
    app.step()
    assert app.stats.draws == 0
    tab = open_tab().watch()
    until(tab.read)
    tab.say(pointer("down", A), {"type": "hidden"})
    until(lambda: of(events, "pointer_cancel"))
    tab.connection.ping().wait(PATIENCE)
    app.scene.background = "teal"
    app.step()
    assert app.stats.draws == 1
    tab.watch()
    until(lambda: app.stats.draws == 2)
    until(lambda: tab.shows(app.snapshot()))


def test_a_slow_viewer_skips_frames_but_no_input_and_holds_up_no_other(app, tab, open_tab, until, events):
    slow = open_tab().watch()
    for shade in range(1, 9):
        app.scene.background = (shade / 8, 0, 0)
        slow.say(*tap(A))
        count = len(tab.frames)
        until(lambda count=count: len(tab.read()) > count)
    until(lambda: tab.shows(app.snapshot()) and len(of(events, "click")) == 8)
    assert len(slow.read(answer=False)) == 2
    slow.say({"type": "shown"})
    until(lambda: slow.shows(app.snapshot()))
    assert len(slow.frames) == 3


def test_the_oldest_viewer_sets_the_size_and_the_others_positions_are_mapped_back(app, tab, open_tab, until, events):
    phone = open_tab().watch(160, 400, 2)
    phone.say(*tap((C[0] / 2, 200)))
    (click,) = until(lambda: of(events, "click"))
    assert (app.size, click.target.name, click.position) == ((320, 240), "c", C)
    tab.connection.close()
    until(lambda: phone.read() and phone.frames[-1].size == (320, 800))
    assert (app.size, app.pixel_ratio) == ((160, 400), 2)


@pytest.mark.parametrize("device", ["touch", "mouse", "pen"])
@pytest.mark.parametrize("change", ["leaves", "hides", "resizes"])
def test_a_new_size_waits_until_no_pointer_is_down(app, tab, open_tab, until, events, change, device):
    phone, spot = open_tab().watch(160, 400), (C[0] / 2, 200)
    phone.say(pointer("down", spot, device))
    until(lambda: of(events, "pointer_down"))
    if change == "resizes":
        tab.watch(160, 400)
    else:
        tab.say({"type": "hidden"})
    tab.connection.ping().wait(PATIENCE)
    if change == "leaves":
        tab.connection.close()
    phone.say({"type": "text", "text": "x"})
    until(lambda: of(events, "char"))
    app.step(1e-4)
    assert app.size == (320, 240)
    phone.say(pointer("move", spot, device), pointer("up", spot, device))
    until(lambda: app.size == (160, 400))
    assert [(event.target.name, event.position) for event in of(events, "click")] == [("c", C)]


def test_a_palm_is_judged_in_its_viewers_own_pixels_and_only_by_that_viewers_pen(tab, open_tab, until, events):
    large = open_tab().watch(1600, 1200)  # it shows the picture five times as large
    a, b = ((5 * x, 5 * y) for x, y in (A, B))
    large.say(pointer("down", a, "pen", tilt=[0, 0]), *tap((a[0] + 340, a[1])), *tap(b, size=[160, 90]))
    large.say(*tap(b, size=[140, 90]))
    until(lambda: of(events, "click"))
    tab.say(*tap((135, 120)))
    until(lambda: len(of(events, "click")) == 2)
    assert [event.size for event in of(events, "click")] == [pytest.approx((28, 18)), None]
    assert told(of(events, "pointer_down")) == "down a, down b, down b"


def test_escape_cancels_only_its_own_viewers_drag_and_so_does_a_replay(
    app, make_app, tab, open_tab, until, events, tmp_path
):
    def ends_in(app):
        ends = []
        for name in "a", "c":
            app.scene.find(name).attach(pf.Drag()).node.on("drag_end").subscribe(ends.append)
        return ends

    ends, other = ends_in(app), open_tab().watch()
    for viewer, (x, y) in (tab, A), (other, C):
        viewer.say(pointer("down", (x, y)), pointer("move", (x, y + 20)))
    until(lambda: len(of(events, "drag_start")) == 2)
    with app.record(tmp_path / "log"):  # which begins by acting out both presses
        app.input.push(pf.KeyInput("down", "Escape"))
        other.say({"type": "key", "down": True, "key": "Escape", "code": "Escape"})
        until(lambda: ends)
        tab.say(pointer("up", (A[0], A[1] + 20)))
        until(lambda: len(ends) == 2)
    again = make_app(three_cards())
    replayed = ends_in(again)
    again.replay(tmp_path / "log", check=True)
    for each in ends, replayed:
        assert [(event.target.name, event.cancelled) for event in each] == [("c", True), ("a", False)]


def test_a_finger_stays_put_when_its_own_viewer_is_resized(app, tab, until, events):
    tab.say(pointer("down", C))
    tab.watch(640, 240).say(pointer("move", C), pointer("up", C))
    until(lambda: app.size == (640, 240))
    assert [event.position for event in of(events, "click")] == [C]


def test_a_new_finger_lands_where_a_resized_viewer_shows_things_while_another_is_held(tab, until, events):
    tab.say(pointer("down", C, id=1))
    tab.watch(640, 240).say(*tap((160 + B[0], B[1]), id=2))
    assert [event.position for event in until(lambda: of(events, "click"))] == [B]


def test_the_bars_beside_the_picture_take_no_press_and_no_wheel(tab, open_tab, until, events):
    wide, wheel = open_tab().watch(640, 240), {"type": "wheel", "x": 483, "y": 120, "dx": 0, "dy": 100}
    wide.say(*tap((483, 120)), *tap((483, 120), device="mouse"), wheel, *tap((160 + B[0], B[1])))
    until(lambda: of(events, "click"))
    assert [event.position for event in of(events, "pointer_down", "wheel")] == [B]


@pytest.mark.parametrize(("size", "pixels"), [((3840, 2160, 2), (1920, 1080)), ((100_000, 100, 1), (8000, 8))])
def test_a_huge_display_gets_a_bounded_frame(open_tab, until, size, pixels):
    assert until(open_tab().watch(*size).read)[0].size == pixels


def test_a_replay_is_seen(app, make_app, tab, until, tmp_path):
    other = make_app(pf.Scene())
    with other.record(tmp_path / "log.jsonl"):
        other.input.push(pf.PointerInput("down", *A), pf.PointerInput("up", *A))
        other.step()
    app.scene.on("click").subscribe(lambda _: setattr(app.scene, "background", "red"))
    app.replay(tmp_path / "log.jsonl")
    waiting.until(lambda: tab.read()[-1].getpixel((5, 5)) == (255, 0, 0))  # with no further step


# Input


def test_two_viewers_mice_and_fingers_are_four_pointers(tab, open_tab, until, events):
    for each in tab, open_tab().watch():
        each.say(pointer("down", A, "mouse", id=1), pointer("down", B, id=2))
    until(lambda: len(of(events, "pointer_down")) == 4)
    assert len({event.pointer for event in of(events, "pointer_down")}) == 4
    assert not of(events, "pointer_cancel")


def test_each_viewers_times_keep_their_distances_on_the_apps_clock(app, tab, open_tab, until, events):
    for each, start in (tab, 1000), (open_tab().watch(), 90_000_000):
        each.say(pointer("down", A, time=start), pointer("up", A, time=start + 120))
    waiting.until(lambda: len(app.input) == 4)  # so that all four are in one frame
    app.step(1)
    downs, ups = of(events, "pointer_down"), of(events, "pointer_up")
    assert [up.time - down.time for down, up in zip(downs, ups, strict=True)] == pytest.approx([0.12, 0.12], abs=2e-3)


@pytest.mark.parametrize("ending", ["closes", "goes silent", "is hidden", "loses the focus"])
def test_a_tab_that_goes_cancels_its_presses_and_releases_its_keys(tab, until, events, ending, monkeypatch):
    key = {"type": "key", "down": True, "key": "a", "code": "KeyA"}
    tab.say(pointer("down", A), pointer("down", B, "mouse"), key)
    until(lambda: of(events, "key_down"))
    if ending == "closes":
        tab.connection.close()
    elif ending == "goes silent":
        monkeypatch.setattr("pickframe.web.viewer._TICK", 0.01)
        tab.watch(ratio=2)  # a change starts the ticks afresh
    else:
        tab.say({"type": "hidden"} if ending == "is hidden" else {"type": "blur", "pointers": True})
    until(lambda: len(of(events, "pointer_cancel", "key_up")) == 3)
    assert told(of(events, *PRESS)) == "down a, down b, cancel a, cancel b"


def test_input_after_a_silence_is_heard_but_not_from_a_hidden_tab(tab, until, events, monkeypatch):
    monkeypatch.setattr("pickframe.web.viewer._TICK", 0.01)
    tab.say({"type": "watching", "width": 320, "height": 240, "ratio": 2}, pointer("down", A))
    until(lambda: of(events, "pointer_cancel"))
    tab.say(pointer("up", A), *tap(B), {"type": "hidden"})
    tab.say(*tap(A))
    tab.watch().say(*tap(C))
    until(lambda: "click c" in told(of(events, "click")))
    assert told(of(events, *PRESS)) == "down a, cancel a, down b, up b, click b, down c, up c, click c"


def test_the_wheel_comes_at_a_hundred_a_notch_whatever_its_unit(tab, until, events):
    wheel = {"type": "wheel", "x": 80, "y": 120, "dx": 0}
    doubling = wheel | {"dy": -100 * np.log(2), "pinch": True}
    tab.say(wheel | {"dy": 100}, wheel | {"dy": 3, "mode": 1}, wheel | {"dy": 1, "mode": 2}, doubling)
    until(lambda: len(of(events, "wheel")) == 4)
    *notches, pinch = (event.delta[1] for event in of(events, "wheel"))
    assert (notches, 1.15 ** (-pinch / 100)) == (pytest.approx([100] * 3), pytest.approx(2))


def test_the_gate_withholds_a_viewers_press(app, tab, until, events):
    app.input.gate = lambda item: item.x > 100
    tab.say(*tap(A), *tap(B))
    until(lambda: of(events, "click"))
    assert told(of(events, *PRESS)) == "down b, up b, click b"


def test_a_viewer_holds_at_most_32_fingers(tab, until, events):
    tab.say(*(pointer("down", A, id=number) for number in range(50)), *tap(B, device="mouse"))
    until(lambda: of(events, "pointer_up"))
    assert len([event for event in of(events, "pointer_down") if event.device == "touch"]) == 32


def test_five_seconds_of_ten_fingers_at_240_hz_pass_even_in_one_burst(app, tab, until, events):
    heard = []
    app.input.gate = heard.append  # it is asked about each move of a pen that hovers
    for frame in range(300):
        tab.say(*(pointer("move", (frame, number), "pen", time=frame * 16 + 1) for number in range(40)))
    tab.say(*tap(A))
    until(lambda: of(events, "click"))
    assert len(heard) == 12_001


# Guards


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ("not json", 1008),
        (b"\xff\x00", 1008),
        ("[" * 60_000, 1008),
        ('[{"type": "shown", "extra": ' + "[" * 60_000, 1008),
        ('[{"type": "exec"}]', 1008),
        ('[{"type": "text", "text": "\\ud800"}]', 1008),
        (json.dumps([pointer("move", (float("nan"), 0))]), 1008),
        (json.dumps([pointer("move", (1e300, 0))]), 1008),
        (json.dumps([pointer("move", A, pressure=2)]), 1008),
        (json.dumps([{"type": "watching", "width": 0, "height": 5, "ratio": 1}]), 1008),
        (" " * 70_000 + "[]", 1009),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_message_ends_its_viewer_and_leaves_the_app_running(tab, open_tab, until, events, message, code):
    tab.say(pointer("down", A))
    tab.connection.send(message)
    assert tab.closing() == code
    until(lambda: of(events, "pointer_cancel"))
    open_tab().watch().say(*tap(B))
    until(lambda: of(events, "click"))
    assert told(of(events, *PRESS)) == "down a, cancel a, down b, up b, click b"


def test_a_flooder_is_disconnected_and_its_press_cancelled(tab, until, events, caplog, monkeypatch):
    now = time.monotonic()  # the server's clock stands still, so that no machine is too slow to flood it
    monkeypatch.setattr("pickframe.web.viewer.time", SimpleNamespace(monotonic=lambda: now))
    tab.say(pointer("down", A))
    with suppress(ConnectionClosed):
        for _ in range(30):
            tab.say(*[{"type": "shown"}] * 3000)
    assert tab.closing() == 1008
    until(lambda: of(events, "pointer_cancel"))
    assert "too much input" in caplog.text


def test_the_seventeenth_viewer_is_turned_away_until_one_leaves(open_tab, until):
    tabs = [open_tab() for _ in range(17)]
    assert (tabs[-1].closing(), tabs[-1].connection.close_reason) == (1008, "the scene already has 16 viewers")
    tabs[0].connection.close()
    until(open_tab().watch().read)


def test_the_page_and_the_socket_both_need_the_token(server):
    base, token = server.url.split("?token=")
    for query in "", "?token=", f"?token={token[:-1]}", f"?token={token}x", "?token=%C3%A9%FF":
        status, _, body = get(base, f"/{query}")
        assert (status, "script" in body) == (403, False)
        with pytest.raises(InvalidStatus, match="403"), socket_of(base + query):
            pass
    assert get(server.url)[0] == 200


@pytest.mark.parametrize("origin", [None, "null", "http://127.0.0.1:1", "http://example.invalid"])
def test_a_socket_from_another_origin_is_refused_even_with_the_token(server, origin):
    with pytest.raises(InvalidStatus, match="403"), socket_of(server.url, origin=origin):
        pass


def test_a_name_that_could_be_rebound_is_refused_even_with_the_token(server):
    port = urlsplit(server.url).port
    names = "localhost", "[::1]", "example.invalid", "127.0.0.1.example.invalid", "[", ""
    statuses = [get(server.url, Host=f"{name}:{port}", Origin=f"http://{name}:{port}")[0] for name in names]
    assert statuses == [200, 200, 403, 403, 403, 403]


def test_no_file_is_served_and_the_token_is_kept_out_of_logs_and_referrers(server, caplog):
    token = server.url.split("=")[1]
    with caplog.at_level(logging.DEBUG):
        for path in "/js/viewer.js", "/page.html", "/../server.py", "//":
            assert get(server.url, f"{path}?token={token}")[0] == 404
        _, headers, body = get(server.url)
    assert token not in caplog.text + body + repr(server)
    assert headers["Referrer-Policy"] == "no-referrer"
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_a_server_listens_on_loopback_and_each_has_its_own_token(server, make_app):
    with Server(make_app(pf.Scene())) as other:
        assert urlsplit(other.url).hostname == "127.0.0.1"
        assert get(other.url, f"/?{urlsplit(server.url).query}")[0] == 403


def test_a_server_for_the_network_names_an_address_that_works(app, until):
    with Server(app, "0.0.0.0") as server, socket_of(server.url) as connection:
        assert urlsplit(server.url).hostname != "0.0.0.0"
        assert get(server.url)[0] == 200
        until(Tab(connection).watch().read)


def test_a_token_of_ones_own_gives_the_same_address_again_and_a_short_one_is_refused(app):
    with Server(app, token="sixteen letters+") as first:
        assert get(first.url)[0] == 200
    with Server(app, port=urlsplit(first.url).port, token="sixteen letters+") as second:
        assert (second.url, get(first.url)[0]) == (first.url, 200)
    for token, kind in ("", ValueError), ("secret-secret-1", ValueError), (b"secret" * 4, TypeError):
        with pytest.raises(kind, match="token") as refusal:
            Server(app, token=token)
        assert "secret" not in str(refusal.value).replace("secrets.", "")


def test_a_token_file_is_made_private_and_gives_the_same_token_again(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(pf.App, "run", lambda app: None)
    monkeypatch.setattr("pickframe_demos.photos.build", lambda app: None)
    path = tmp_path / "token"
    command = ["demo", "photos", "--web", "--token-file", str(path)]
    assert (main(command), main(command), path.stat().st_mode & 0o777) == (0, 0, 0o600)
    assert re.findall(r"token=(\S+)", capsys.readouterr().out) == [path.read_text().strip()] * 2
    path.write_text("short")
    assert (main(command), path.read_text()) == (1, "short")
    assert f"{path}: a token of 5 characters" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        main(["demo", "--web", "--token", str(tmp_path / "secret")])
    assert list(tmp_path.iterdir()) == [path]


def test_on_windows_every_networks_address_is_given(app, monkeypatch):
    monkeypatch.setattr("pickframe.web.address.sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(socket, "gethostbyname_ex", lambda name: (name, [], ["192.0.2.1", "127.0.0.1", "192.0.2.2"]))
    with Server(app, "0.0.0.0") as server:
        assert [urlsplit(url).hostname for url in (server.url, *server.urls)] == ["192.0.2.1", "192.0.2.1", "192.0.2.2"]


# Starting and stopping


def test_on_windows_a_socket_error_keeps_its_own_words(app, monkeypatch):
    def refuse(*_):
        raise OSError(10048, "Only one usage of each socket address is normally permitted")

    monkeypatch.setattr(socket.socket, "bind", refuse)
    with pytest.raises(OSError, match=r"of 127\.0\.0\.1: Only one usage .* permitted\. Choose"):
        Server(app)


def test_a_busy_port_gives_the_cure_and_leaves_the_app_as_it_was(app):
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(OSError, match="0 for any free one"):
        Server(app, port=busy.getsockname()[1])
    app.step()
    assert app.stats.draws == 1


def test_an_app_that_is_shown_elsewhere_or_draws_nothing_is_refused(app, server, make_app):
    with pytest.raises(ValueError, match="already shown in a browser"):
        Server(app)
    with pytest.raises(ValueError, match="headless=True"):
        Server(make_app(pf.Scene(), headless=False, canvas=OffscreenRenderCanvas()))
    with pytest.raises(ValueError, match="draw=False"):
        Server(make_app(pf.Scene(), draw=False))


def test_closing_the_server_cancels_presses_frees_the_port_and_leaves_the_app_open(app, server, tab, until, events):
    port = urlsplit(server.url).port
    tab.say(pointer("down", A))
    until(lambda: of(events, "pointer_down"))
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as spare:
        get(server.url)  # so the spare connection has been accepted
        server.close()
        with suppress(ConnectionResetError):
            assert spare.recv(1) == b""
    app.step()
    assert (tab.closing(), told(of(events, *PRESS))) == (1001, "down a, cancel a")
    with Server(app, port=port) as again:
        assert get(again.url)[0] == 200


def test_run_sleeps_while_idle_logs_a_handlers_error_and_ends_with_the_app(app, open_tab, caplog):
    tab, updates = open_tab(), []
    app.scene.find("a").on("click").subscribe(lambda _: 1 / 0)
    app.scene.find("b").on("click").subscribe(lambda _: app.close())

    def visit():
        try:
            tab.watch()
            while tab.connection.recv(PATIENCE)[28:32] != b"\x89PNG":
                pass
            updates.append(pf.app.engine_of(app).updates)
            let_pass(0.1)
            updates.append(pf.app.engine_of(app).updates)
        finally:
            tab.say(*tap(A), *tap(B))

    visitor = threading.Thread(target=visit)
    visitor.start()
    app.run()
    visitor.join()
    assert (app.closed, tab.closing(), updates[1] - updates[0]) == (True, 1001, 0)
    assert "ZeroDivisionError" in caplog.text


def test_an_app_that_runs_on_another_thread_is_closed_by_that_thread(app, open_tab):
    pressed, cancelled_on = threading.Event(), []
    app.scene.on("pointer_down").subscribe(lambda _: pressed.set())
    app.scene.on("pointer_cancel").subscribe(lambda _: cancelled_on.append(threading.current_thread()))
    runner = threading.Thread(target=app.run)
    runner.start()
    open_tab().watch().say(pointer("down", A))
    pressed.wait(PATIENCE)
    waiting.until(lambda: not pf.app.engine_of(app).updating)  # a close during an update always waits
    app.close()
    runner.join()
    assert (app.closed, cancelled_on) == (True, [runner])


def test_the_example_prints_its_address_and_ends_quietly_at_ctrl_c():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, EXAMPLES / "web_table.py"], **pipes) as process:
        try:
            with socket_of(re.search(r"http\S+", process.stdout.readline())[0]) as connection:
                Tab(connection).watch(600, 400)
                while isinstance(connection.recv(PATIENCE), str):
                    pass
                Tab(connection).say(*tap((300, 200)))
                assert process.stdout.readline() == "tapped gold\n"
            os.kill(process.pid, signal.SIGINT)
            assert (process.wait(PATIENCE), process.stderr.read()) == (0, "")
        finally:
            process.kill()


def test_serving_loads_no_widgets_and_a_missing_extra_gives_the_cure():
    program = """
import sys
sys.modules["websockets"] = sys.modules["anywidget"] = None
for name in "Server", "SceneWidget":
    try:
        getattr(__import__("pickframe.web").web, name)
    except ImportError as error:
        print(error)
    sys.modules.pop("websockets", None)
print("ipywidgets" in sys.modules)
"""
    first, second, loaded = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert re.fullmatch(r'pickframe.web needs websockets.*pip install ".\[web\]"', first)
    assert re.fullmatch(r'pickframe.web needs anywidget.*pip install ".\[web\]"', second)
    assert loaded == "False"
