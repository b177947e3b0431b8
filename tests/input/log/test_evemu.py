import math
import tracemalloc

import pytest

from pickframe_input import EvemuRecording, LogError, PointerInput, is_evemu

HEADER = "# EVEMU 1.3\nN: Screen #1\nA: 35 -100 100 0 0 0\nA: 36 0 100 0 0\nA: 3a 0 200 0 0\n"
CODES = {"slot": "2f", "x": "35", "y": "36", "id": "39", "force": "3a", "single_y": "01"}
CODES |= {"tool": "37", "distance": "3b", "single_x": "00", "single_force": "18"}
CODES |= {"major": "30", "minor": "31", "tilt_x": "1a", "tilt_y": "1b"}
KEYS = {"pen": "140", "eraser": "141", "touch": "14a", "barrel": "14b", "barrel2": "14c", "left": "110"}
SYNS = {"next": "0000 0002 0", "dropped": "0000 0003 0", "report": "0000 0000 0000"}


def events(*reports, start=0.0, step=0.01):
    """Each report is words such as "id=1 x=5 next"."""
    lines = []
    for number, report in enumerate(reports):
        for word in [*report.split(), "report"]:
            name, _, value = word.partition("=")
            event = f"0001 0{KEYS[name]} {value}" if name in KEYS else SYNS.get(name)
            event = event or f"0003 00{CODES[name]} {int(value):04d}"
            lines.append(f"E: {start + number * step:.6f} {event}\t# {name}\n")
    return "".join(lines)


TAP = events("id=0 x=-100 y=10", "x=-1", "id=-1")
TAPPED = "down 0 0 20, move 0 198 20, up 0 198 20"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "pad-tap.events").write_bytes(content.encode())
        assert is_evemu(tmp_path / "pad-tap.events")
        return EvemuRecording(tmp_path / "pad-tap.events", (400, 200))

    return read


def touches(recording):
    return ", ".join(f"{x.phase} {x.pointer} {x.x:g} {x.y:g}" for x in recording if isinstance(x, PointerInput))


@pytest.mark.parametrize(
    "content",
    [
        HEADER + TAP,
        "\ufeff" + (HEADER + TAP).replace("\n", "\r\n"),
        "\n" + (HEADER + TAP).replace("\n", " \n\n  ").rstrip(),
        HEADER + events("id=0 x=-100 y=10", "x=-1", "id=-1", start=1357751031.716015),
    ],
    ids=["as written", "BOM and CRLF", "blank lines", "epoch"],
)
def test_a_recording_is_scaled_to_the_window_however_it_was_saved(read, content):
    recording = read(content)
    assert touches(recording) == TAPPED
    assert (recording.frames, recording.duration, recording.truncated) == (3, 0.02, False)


@pytest.mark.parametrize(
    ("reports", "expected"),
    [
        (
            ["id=5 x=0 y=0 slot=1 id=6 x=50 y=50", "y=60", "slot=0 id=-1", "id=7 y=9", "id=8"],
            "down 0 200 0, down 1 300 100, move 1 300 120, up 0 200 0, down 2 200 18, up 2 200 18, down 3 200 18, "
            "cancel 1 300 120, cancel 3 200 18",
        ),
        (
            ["x=0 y=0 next x=50 y=50 next", "x=51 y=50 next x=1 y=0 next", "x=52 y=50 next", "next"],
            "down 0 200 0, down 1 300 100, move 0 202 0, move 1 302 100, move 1 304 100, up 0 202 0, up 1 304 100",
        ),
        (
            ["id=1 x=0 y=0 next id=2 x=50 y=0 next", "id=2 x=0 y=0 next", ""],
            "down 0 200 0, down 1 300 0, move 1 200 0, up 0 200 0, up 1 200 0",
        ),
        (
            ["id=1 x=0 y=0", "dropped x=9", "y=5", "id=-1", "id=2", "id=-1"],
            "down 0 200 0, cancel 0 200 0, down 1 218 10, up 1 218 10",
        ),
        (["x=3", "id=-1", "id=1 x=999 single_y=7", "id=-1"], "down 0 399.5 14, up 0 399.5 14"),
        (["id=1 x=0 y=0 distance=5", "x=9", "id=-1"], ""),
        (["id=1 x=0 y=0 distance=5", "x=9 distance=0", "distance=1", "x=0", "id=-1"], "down 0 218 0, up 0 218 0"),
        (["id=1 x=0 y=0 tool=2", "x=9", "id=-1", "id=2", "id=3 tool=0", "id=4 tool=2"], "down 2 218 0, up 2 218 0"),
        (
            ["id=1 x=0 y=0 slot=1 id=2 x=50 y=0", "tool=2", "x=60 tool=0", "id=-1 slot=0 id=-1"],
            "down 0 200 0, down 1 300 0, cancel 1 300 0, up 0 200 0",
        ),
        (["x=0 y=0 next", "x=0 y=0 tool=2 next", "x=1 y=0 next", "next"], "down 0 200 0, cancel 0 200 0"),
    ],
    ids=[
        *("B", "A by distance", "A with ids", "dropped", "begun late and out of range"),
        *("hover", "hover and touch", "palms", "a finger turns into a palm", "a palm in A"),
    ],
)
def test_contacts_follow_the_protocol(read, reports, expected):
    assert touches(read(HEADER + events(*reports))) == expected


SINGLE = "N: Tablet\nA: 00 0 400 0 0 0\nA: 01 0 200 0 0 0\nA: 18 0 1000 0 0 0\n"


def test_a_pen_hovers_presses_with_its_tip_and_buttons_and_leaves_from_where_it_was(read):
    reports = ["pen=1 single_x=10 single_y=20", "touch=1 single_force=250", "single_x=30 barrel=1", "barrel=0"]
    reports += ["touch=0 single_force=0", "barrel2=1", "barrel2=0 pen=0 single_x=0 single_y=0"]
    inputs = [item for item in read(SINGLE + events(*reports)) if isinstance(item, PointerInput)]
    assert {(item.id, item.y) for item in inputs} == {(("pen", 0), 20)}
    assert [(item.phase, item.x, item.button, item.pressure) for item in inputs] == [
        ("move", 10, "left", None),
        ("move", 10, "left", 0.25),
        ("down", 10, "left", 0.25),
        ("move", 30, "left", 0.25),
        ("down", 30, "right", 0.25),
        ("up", 30, "right", 0.25),
        ("move", 30, "left", 0),
        ("up", 30, "left", 0),
        ("down", 30, "middle", 0),
        ("up", 30, "middle", 0),
        ("leave", 30, "left", 0),
    ]


@pytest.mark.parametrize(
    ("axis", "degrees"),
    [("-64 63 0 0 57", 32.2), ("-9000 9000 0 0 5730", 0.3), ("-64 64 0 0", 32), ("0 128 0 0 0", -32)],
)
def test_the_eraser_is_a_button_of_its_own_and_tilt_is_in_radians(read, axis, degrees):
    recording = read(f"{SINGLE}A: 1a {axis}\nA: 1b {axis}\n" + events("eraser=1 touch=1 tilt_x=32", "touch=0"))
    _, down, up, _ = (item for item in recording if isinstance(item, PointerInput))
    assert (down.button, up.button) == ("eraser", "eraser")
    assert down.tilt == pytest.approx((math.radians(degrees), 0), abs=0.001)


@pytest.mark.parametrize(("resolution", "size"), [(" 10", (96, 48)), (" 0", None), ("", None)])
def test_a_contact_has_a_size_only_if_its_axes_have_a_unit(read, resolution, size):
    axes = f"A: 30 0 2048 0 0{resolution}\nA: 31 0 2048 0 0{resolution}\n"
    down = next(iter(read(HEADER + axes + events("id=1 x=0 y=0 major=254 minor=127"))))
    assert down.size == (size and pytest.approx(size))


@pytest.mark.parametrize(
    ("reports", "device", "expected"),
    [
        (["touch=1", "single_x=9", "touch=0", "touch=1"], "touch", "down 0, move 0, up 0, down 1, cancel 1"),
        (["left=1", "left=0", "single_x=9"], "touch", "down 0, up 0"),
        (["", "touch=1", "touch=0", "pen=0"], "pen", "move 0, down 0, up 0, leave 0"),
        (["eraser=1 touch=1"], "pen", "move 0, down 0, cancel 0, leave 0"),
        (["pen=1 touch=1", "dropped", "", "touch=0"], "pen", "move 0, down 0, cancel 0, leave 0, move 0, leave 0"),
    ],
    ids=["single touch", "BTN_LEFT", "a pen in range from the start", "down at the end", "dropped"],
)
def test_a_device_with_one_position_is_a_pen_or_a_finger(read, reports, device, expected):
    inputs = [item for item in read(SINGLE + events(*reports)) if isinstance(item, PointerInput)]
    assert {item.device for item in inputs} == {device}
    assert ", ".join(f"{item.phase} {item.pointer}" for item in inputs) == expected


@pytest.mark.parametrize("top", [99, 32767, 2**31 - 1])
def test_an_axis_at_its_maximum_is_the_last_pixel(read, top):
    touch = next(iter(read(f"A: 35 0 {top} 0 0\nA: 36 0 {top} 0 0\n" + events(f"id=1 x={top} y={top}"))))
    assert (touch.x, touch.y) == (399.5, 199.5)


def test_pressure_is_a_share_of_its_range(read):
    assert next(iter(read(HEADER + events("id=1 x=0 y=0 force=50")))).pressure == 0.25


def test_a_long_silence_keeps_its_length_in_few_frames_and_time_never_runs_back(read):
    recording = read(HEADER + events("", "", step=86_400) + events("", "", step=0.01))
    assert (recording.frames, recording.duration) == (304, pytest.approx(86_400.01, abs=1e-6))


def test_the_nearest_named_description_gives_the_axes_unless_the_file_has_its_own(read, tmp_path):
    (tmp_path / "pa.desc").write_text(HEADER)
    with pytest.raises(LogError, match=r"pad-tap\.events: it has no axis ranges.*pad-tap\.desc"):
        read(TAP)
    (tmp_path / "pad.desc").write_text(HEADER)
    assert touches(read(TAP)) == TAPPED
    (tmp_path / "pad-tap.desc").write_text("A: 35 0\n")
    with pytest.raises(LogError, match=r"pad-tap\.desc, line 1: an axis must"):
        read(TAP)
    assert touches(read(HEADER + TAP)) == TAPPED


def test_a_recording_cut_within_its_last_report_cancels_the_finger(read):
    for end in range(TAP.index("E: 0.02") + 1, TAP.rindex(" 0000") + 2):
        recording = read(HEADER + TAP[:end])
        assert (touches(recording), recording.truncated) == (TAPPED.replace("up", "cancel"), True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HEADER + TAP + "E: 0,5 0003 0035 1\n", "line 14: an event must"),
        (HEADER + TAP + "E: 0.5 0003 0035\n", "line 14: an event must"),
        (HEADER + TAP + "hello", "line 14: not a line of"),
        (HEADER + TAP + "A: 35 0 5 0 0\n", "line 14: a second header"),
        (HEADER + events("slot=256"), "line 6: a slot must"),
        (HEADER + events("x=0 y=0 next " * 257), "more than 256 contacts"),
        (HEADER.replace("36 0 100", "36 0 0") + TAP, "line 4: an axis range must rise"),
        (HEADER.replace("A: 36", "A: 01") + TAP, "no axis ranges for multi-touch"),
        (HEADER, "no whole report"),
        (SINGLE + events("single_x=1"), "not those of a pen"),
        (SINGLE + events("touch=1") + TAP, "no axis ranges for multi-touch"),
        (SINGLE.replace("0 400", "0 0") + events("touch=1"), "nor rising ones for a pen"),
    ],
    ids=range(12),
)
def test_a_bad_recording_is_refused_with_file_line_and_cause(read, content, cause):
    with pytest.raises(LogError, match=rf"pad-tap\.events.*{cause}"):
        read(content)


def test_a_long_recording_is_read_in_constant_memory(read):
    path = read(HEADER + events(*["id=1 x=0 y=0", "id=-1"] * 1000)).path
    tracemalloc.start()
    try:
        assert sum(isinstance(record, PointerInput) for record in EvemuRecording(path, (9, 9))) == 2000
        assert tracemalloc.get_traced_memory()[1] < 150_000
    finally:
        tracemalloc.stop()
