import csv
import re

import pytest

import pickframe as pf
from pickframe.testing import RuleChecker
from pickframe_demos import photos
from support.stage import PRESS, collect, three_cards, told, trace

CONTACTS = {  # the downs and ups of each recording, as counted before there was palm rejection
    "atmel-2f-touch.evemu": (2, 2),
    "atmel-4f-drag.evemu": (4, 4),
    "bcm5974-pad-3f-protoA.evemu": (4, 3),
    "cypress-pad-3f-tap.evemu": (2, 2),
    "dell-canvas-5f.evemu": (12, 12),
    "ep0430-2f-scroll.evemu": (2, 2),
    "ep0430-2f-touch.evemu": (2, 2),
    "ep0430-4f-drag.evemu": (4, 4),
    "ntrig-2f-protoA.events": (2, 2),
    "wacom-e6-2f-circle.events": (2, 2),
    "wacom-e6-2f-tap.events": (2, 2),
}


@pytest.mark.slow
def test_every_real_recording_replays_with_its_contacts_and_leaves_nothing_pressed(make_app, shared_data):
    with (shared_data / "SOURCES.tsv").open(encoding="utf-8") as file:
        notes = {shared_data / row["file"]: row["notes"] for row in csv.DictReader(file, delimiter="\t")}
    recordings = [path for path in (shared_data / "touch").iterdir() if path.suffix in (".evemu", ".events")]
    assert recordings
    app = make_app(pf.Scene())
    photos.build(app)
    checker, events = RuleChecker(app), collect(app.events.filter(lambda event: event.type in PRESS))
    for path in recordings:
        events.clear()
        if path.name == "synaptics-pad-unterminated.events":
            with pytest.raises(ValueError, match="no axis ranges"):
                app.replay(path)
            assert events == []
            continue
        app.replay(path)
        checker.assert_at_rest()
        down = most = 0
        for event in events:
            down += {"pointer_down": 1, "click": 0}.get(event.type, -1)
            most = max(most, down)
        assert (most, down) == (int(re.search(r"max (\d+) contacts", notes[path])[1]), 0), path.name
        assert any(event.type == "pointer_cancel" for event in events) == ("down at EOF" in notes[path]), path.name


@pytest.mark.parametrize(("name", "contacts"), CONTACTS.items())
@pytest.mark.parametrize("size", [(320, 240), (3840, 2160)])
def test_no_finger_of_a_real_recording_is_taken_for_a_palm(make_app, shared_data, name, contacts, size):
    app = make_app(pf.Scene(), size=size, draw=False)
    events = collect(app.events)
    app.replay(shared_data / "touch" / name)
    types = [event.type for event in events]
    assert (types.count("pointer_down"), types.count("pointer_up")) == contacts


@pytest.mark.parametrize(("rejects", "expected"), [(True, "down a, cancel a"), (False, "down a, up a, click a")])
def test_a_recorded_contact_that_grows_to_five_centimetres_is_a_palm(make_app, scene, tmp_path, rejects, expected):
    reports = [["0039 1", "0035 250", "0036 500", "0030 100"], ["0030 500"], ["0039 -1"]]
    lines = ["".join(f"E: 0.{n} 0003 {x}\n" for x in each) + f"E: 0.{n} 0 0 0\n" for n, each in enumerate(reports)]
    (tmp_path / "palm.evemu").write_text("A: 30 0 999 0 0 10\nA: 35 0 1000 0 0\nA: 36 0 1000 0 0\n" + "".join(lines))
    events = trace(scene, *PRESS)
    make_app(scene, palm_rejection=rejects).replay(tmp_path / "palm.evemu")
    assert told(events) == expected


@pytest.mark.parametrize(("ending", "x"), [("0037 2", 80), ("0035 376", 120)], ids=["a palm", "down at the end"])
def test_only_a_contact_that_the_device_calls_a_palm_takes_its_drag_back(make_app, scene, tmp_path, ending, x):
    reports = [["0039 1", "0035 250", "0036 500"], ["0035 375"], [ending]]
    lines = ["".join(f"E: 0.{n} 0003 {x}\n" for x in each) + f"E: 0.{n} 0 0 0\n" for n, each in enumerate(reports)]
    (tmp_path / "palm.evemu").write_text("A: 35 0 1000 0 0\nA: 36 0 1000 0 0\n" + "".join(lines))
    scene.find("a").attach(pf.Manipulator())
    make_app(scene).replay(tmp_path / "palm.evemu")
    assert scene.find("a").translation[0] == pytest.approx(x, abs=1)


def test_a_recording_of_any_name_fills_the_apps_window_and_has_nothing_to_check(make_app, tmp_path):
    path = tmp_path / "touch.jsonl"
    path.write_text(
        "A: 35 0 1000 0 0\nA: 36 0 1000 0 0\n"
        "E: 5.0 0003 0039 1\nE: 5.0 0003 0035 250\nE: 5.0 0003 0036 500\nE: 5.0 0000 0000 0\nE: 6.0 0000 0000 0\n"
    )
    app = make_app(three_cards(), size=(640, 480), pixel_ratio=2)
    events = trace(app.scene, *PRESS, "long_press")
    with pytest.raises(ValueError, match="nothing to check"):
        app.replay(path, check=True)
    app.replay(path)
    assert [event.time for event in events] == pytest.approx([0, 0.5, 1], abs=0.017)
    assert (events[0].position, app.size, app.pixel_ratio) == ((160, 240), (640, 480), 2)
    assert told(events) == "down a, long_press a, cancel a"


def test_a_pens_recording_hovers_clicks_and_leaves(app, tmp_path):
    reports = [["0001 0140 1", "0003 0000 250", "0003 0001 500"], ["0001 014a 1"], ["0001 014a 0"], ["0001 0140 0"]]
    lines = [f"E: 0.{n} {event}\n" for n, report in enumerate(reports) for event in [*report, "0000 0000 0"]]
    (tmp_path / "pen.evemu").write_text("A: 00 0 1000 0 0\nA: 01 0 1000 0 0\n" + "".join(lines))
    events = trace(app.scene, *PRESS, "pointer_over", "pointer_out")
    app.replay(tmp_path / "pen.evemu")
    assert {event.device for event in events} == {"pen"}
    assert told(events) == "over a, down a, up a, click a, out a"
