"""A recording made in a host replays to the same hits, though the host moved its own camera."""

import json

import numpy as np
import pytest

import pickframe as pf
from pickframe.app.app import engine_of
from pickframe_input import HostCamera, Log, Pick, Target
from support.matrices import moved, slab
from support.stage import A, B, play, send, three_cards, told, trace

PIXELS, HOME = slab(0, 320, -240, 0, 1, 200), moved(0, 0, -100)
PANNED = moved(-80, 0, -100)  # puts card "b" where "a" was


@pytest.fixture
def log(tmp_path):
    return tmp_path / "host.jsonl"


def hosted():
    scene = three_cards()
    scene.camera = pf.MatrixCamera(HOME, PIXELS)
    return scene


def clicks(log):
    return [record.path for record in Log(log) if isinstance(record, Target) and record.event == "click"]


def cameras(log):
    return [record for record in Log(log) if isinstance(record, HostCamera)]


def record_pan(app, log):
    with app.record(log):
        for view in HOME, PANNED:
            app.scene.camera.view = view
            play(app, "down up", A)


def test_a_replay_follows_the_hosts_camera_and_the_log_has_only_its_changes(make_app, log):
    record_pan(make_app(hosted()), log)
    assert clicks(log) == ["/group/a", "/group/b"]
    assert [each.view_matrix[3] for each in cameras(log)] == [0, -80]
    app = make_app(hosted())
    app.scene.camera.projection = np.eye(4)
    events = trace(app.scene, "click")
    app.replay(log, check=True)
    assert told(events) == "click a, click b"
    assert app.views[0].rect is None, "a view that lies where the log says keeps its own rect"


def test_an_ordinary_camera_is_not_logged(app, log):
    with app.record(log):
        play(app, "down up", A)
    assert (clicks(log), cameras(log)) == (["/group/a"], [])


def test_a_drag_ends_where_it_did_when_the_host_moves_between_pick_and_update(make_app, log):
    live, again = make_app(hosted()), make_app(hosted())
    for app in live, again:
        app.scene.find("a").attach(pf.Manipulator())
    with live.record(log):
        play(live, "down", A)
        for step, phase in enumerate(("move", "move", "up"), 1):
            send(live, phase, (A[0] + 20 * step, A[1]))
            live.render()
            live.scene.camera.view = moved(0, 7 * step**2, -100)
            live.update()
    again.replay(log, check=True)
    assert again.scene.find("a").translation == live.scene.find("a").translation == pytest.approx((140, -176, 0))


def test_the_log_overrules_a_handler_as_the_host_did(make_app, log):
    live, again = make_app(hosted()), make_app(hosted())
    for app in live, again:
        app.scene.on("click").subscribe(lambda _, app=app: setattr(app.scene.camera, "view", PANNED))
    with live.record(log):
        for _ in range(2):
            live.scene.camera.view = HOME
            play(live, "down up", A)
    events = trace(again.scene, "click")
    again.replay(log, check=True)
    assert told(events) == "click a, click a"


@pytest.mark.parametrize("ratio", [1, 1.75])
def test_a_view_that_the_host_moves_and_a_window_that_it_resizes_are_followed(make_app, log, ratio):
    live, again = (make_app(pf.Scene(), pixel_ratio=ratio) for _ in range(2))
    view, _ = (app.add_view(hosted(), rect=(0, 0, 320, 240)) for app in (live, again))
    with live.record(log):
        play(live, "down up", B)
        live.size, view.rect = (400, 240), (80.3, 0, 320, 240)
        play(live, "down up", B)
    assert clicks(log) == ["view 1/group/b", "view 1/group/a"]
    again.replay(log, check=True)
    assert again.views[1].project((0, 0, 0)) == view.project((0, 0, 0))


def test_a_mismatch_says_that_the_logs_camera_had_nowhere_to_go(make_app, app, log):
    record_pan(make_app(hosted()), log)
    with pytest.raises(AssertionError, match="expected pointer_down on '/group/b'") as caught:
        app.replay(log, check=True)
    [start, skipped] = caught.value.__notes__
    assert "was not as it was at the start" in start
    assert "view 0, but this app has no such view with a MatrixCamera" in skipped


def edit_last_camera(log, **fields):
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    [line for line in lines if line.get("type") == "camera"][-1].update(fields)
    log.write_text("".join(json.dumps(line) + "\n" for line in lines))


def test_a_camera_of_an_absent_view_is_skipped(make_app, log):
    record_pan(make_app(hosted()), log)
    edit_last_camera(log, view=1)
    events = trace((app := make_app(hosted())).scene, "click")
    app.replay(log)
    assert told(events) == "click a, click a"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"projection": [0] * 16}, r"line \d+: projection is singular"),
        ({"view_matrix": [0] * 15 + [1]}, "view_matrix is singular"),
        ({"view_matrix": np.diag((1, 1, 1, 2)).ravel().tolist()}, "view_matrix is not affine"),
        ({"view_matrix": [1e-20, 0, 0, 1e25, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]}, "view_matrix is nearly"),
        ({"view_matrix": np.eye(4).tolist()}, "view_matrix must be a list of 16 numbers"),
        ({"projection": ["1"] * 16}, "projection must be a number"),
        ({"projection": [float("nan")] * 16}, "projection must be finite"),
        ({"view": -1}, "view must be"),
        ({"rect": [0, 0, -1, 5]}, "negative width"),
        ({"rect": [0, 0, 1e9, 5]}, "a side of rect"),
    ],
)
def test_a_bad_camera_is_refused_before_anything_plays(make_app, log, fields, cause):
    record_pan(app := make_app(hosted()), log)
    edit_last_camera(log, **fields)
    events = trace(app.scene)
    with pytest.raises(pf.LogError, match=cause):
        app.replay(log)
    assert (events, app.scene.camera.view.tolist()) == ([], PANNED.tolist())


class SlowHost:
    """Draws a new picture for every other pick."""

    frames_begun, read_cameras = 0, dict

    def __init__(self):
        self.asked = []

    def choose_picture(self, logged, has_input):
        self.asked.append(logged)
        return Pick(len(self.asked) % 2 == 0, len(self.asked))

    def resize(self, window):
        pass

    def close(self):
        pass


def test_a_replay_tells_the_host_which_picks_were_of_the_same_picture(make_app, log):
    live, again = make_app(hosted()), make_app(hosted())
    first, second = engine_of(live).host, engine_of(again).host = SlowHost(), SlowHost()
    record_pan(live, log)
    again.replay(log, check=True)
    assert [record.same_picture for record in Log(log) if isinstance(record, Pick)] == [False, True] * 2
    assert (first.asked, second.asked) == ([None] * 4, list(map(Pick, [False, True] * 2, (1, 2, 3, 4))))
