import json
import runpy

import pytest

import pickframe as pf
from support.stage import A, C, card, flat_scene, play, send

MARKUP = """"'><img src=x onerror="document.title='ran'"><script>document.title='ran'</script>{{ 7*7 }} &amp; é"""


def each(browser, selector, expression="node.textContent"):
    script = f"return [...document.querySelectorAll(arguments[0])].map(node => {expression})"
    return browser.execute_script(script, selector)


def test_names_and_typed_text_stay_text_and_the_page_asks_for_nothing(command, project, make_app, chrome):
    source = f"from support.stage import *\ndef scene(): return flat_scene(card({MARKUP!r}, A))"
    (project / "odd.py").write_text(source, "utf-8")
    app = make_app(flat_scene(card(MARKUP, A)))
    with app.record(project / "odd.jsonl"):
        play(app, "down up", A)
        app.input.push(pf.KeyInput("char", MARKUP))
        app.step()
    assert command("replay", "odd.jsonl", "--app", "odd.py:scene", "--report", "same.html")[0] == 0
    assert command("replay", "taps.jsonl", "--app", "odd.py:scene", "--report", "different.html")[0] == 1

    chrome.get("about:blank")
    chrome.get_log("performance")
    chrome.get(page := (project / "same.html").as_uri())
    assert each(chrome, ".click .target") == ["/" + MARKUP.replace("/", "%2F")]
    assert "".join(each(chrome, ".char .detail")) == MARKUP
    assert chrome.title == "odd.jsonl: Same as recorded"
    assert each(chrome, "script, td img") == []
    assert each(chrome, "img", "node.naturalWidth") == [320] * 3
    messages = [json.loads(entry["message"])["message"] for entry in chrome.get_log("performance")]
    asked = [x["params"]["request"]["url"] for x in messages if x["method"] == "Network.requestWillBeSent"]
    assert [url for url in asked if not url.startswith("data:")] == [page]
    assert chrome.get_log("browser") == []  # where a request that the page's own policy stopped would show

    chrome.get((project / "different.html").as_uri())
    assert "<img src=x" in each(chrome, "#verdict")[0]
    assert each(chrome, "script, header img") == []


def test_a_difference_is_told_and_ringed(command, project, chrome):
    assert command("replay", "taps.jsonl", "--app", "program:moved", "--report", "out.html")[0] == 1
    chrome.get((project / "out.html").as_uri())
    assert "expected pointer_down on '/c', but got pointer_down on '/other'" in each(chrome, "#verdict")[0]
    assert each(chrome, "#stop #difference", "[node.cx.baseVal.value, node.cy.baseVal.value]") == [list(C)]
    assert each(chrome, "tr.stop.pointer_down .target") == ["/other"]
    assert "There is no node at '/c' now" in each(chrome, "#verdict")[0]


def test_each_finger_leaves_its_own_trail(command, project, make_app, chrome):
    app = make_app(flat_scene(card("a", A), card("c", C)))
    with app.record(project / "two.jsonl"):
        for phase, y in [("down", 120), ("move", 150), ("move", 200), ("up", 200)]:
            send(app, phase, (80, y), device="touch", pointer=9)
            send(app, phase, (250, y), device="touch", pointer=0)
        app.step()
    assert command("replay", "two.jsonl", "--app", "program:scene", "--report", "out.html")[0] == 0
    chrome.get((project / "out.html").as_uri())
    trails = each(chrome, ".trail polyline", "Array.from(node.points, point => [point.x, point.y])")
    assert trails == [[[x, y] for y in (120, 150, 200, 200)] for x in (80, 250)]
    assert each(chrome, ".trail text") == ["1", "2"]
    assert each(chrome, ".pointer_down .detail") == ["finger 1", "finger 2"]
    assert [text.split(",")[0] for text in each(chrome, ".pointer_up .detail")] == ["finger 1", "finger 2"]
    assert each(chrome, ".gesture td:last-child") == ["2 fingers"]


@pytest.mark.slow
def test_a_long_log_gives_a_bounded_page_that_keeps_both_ends(command, project, make_app):
    app = make_app(flat_scene(card("a", A), card("c", C)))
    with app.record(project / "long.jsonl"):
        for _ in range(99):
            send(app, "down up", C)
        play(app, "down", A)
        for _ in range(30):
            app.input.push(*(pf.KeyInput("char", "x") for _ in range(100)))
            app.step()
        play(app, "up", A)
    assert command("replay", "long.jsonl", "--app", "program:scene", "--report", "out.html")[0] == 0
    page = (project / "out.html").read_text("utf-8")
    assert (page.count("<img"), page.count('<tr id="gesture'), page.count("<tr class=")) == (81, 80, 2000)
    assert page.index('id="gesture-40"') < page.index("20 gestures are left out") < page.index('id="gesture-61"')
    assert page.index('<tr class="pointer_down') < page.index("rows are left") < page.rindex('<tr class="pointer_up')


def test_a_report_tells_what_was_dropped_where(command, project, make_app):
    source = """
import pickframe as pf
from support.stage import *
def scene():
    coin, tray = card("coin", A, z=1), card("tray", C)
    coin.attach(pf.Manipulator())
    tray.attach(pf.DropTarget())
    return flat_scene(coin, tray)
"""
    (project / "dropping.py").write_text(source, "utf-8")
    app = make_app(runpy.run_path(str(project / "dropping.py"))["scene"]())
    with app.record(project / "drop.jsonl"):
        play(app, "down", A)
        play(app, "move up", C)
    assert command("replay", "drop.jsonl", "--app", "dropping.py:scene", "--report", "drop.html")[0] == 0
    page = (project / "drop.html").read_text("utf-8")
    assert (page.count("mouse, with /coin"), page.count(">drop</a>")) == (2, 1)


THROWN = """
import pickframe as pf
from support.stage import *
def scene(inertia=True):
    tile = card("tile", A, color="#3fb8a5")
    tile.attach(pf.Manipulator(inertia=inertia))
    return flat_scene(tile)
def changed():
    whole = scene()
    tile = whole.children[-1]
    {}
    return whole
"""


@pytest.fixture
def thrown(command, project, make_app):
    """Record a throw of a tile, and give a function that replays it after a line of code and returns the verdict."""

    def replay(change, before=lambda tile: None):
        (project / "thrown.py").write_text(THROWN.format(change))
        app = make_app(runpy.run_path(str(project / "thrown.py"))["scene"]())
        before(app.scene.children[-1])
        with app.record(project / "throw.jsonl"):
            for phase, x in [("down", 80), ("move", 90), ("move", 100), ("move", 110), ("up", 120)]:
                play(app, phase, (x, 120), device="touch")
            for _ in range(12):
                app.step(0.25)
        status, out, err = command("replay", "throw.jsonl", "--app", "thrown.py:changed", "--report", "out.html")
        assert status == 1
        replay.resting_x, replay.err = app.scene.children[-1].translation[0], err
        return out.splitlines()[0]

    return replay


def marks(chrome, project):
    chrome.get((project / "out.html").as_uri())
    return each(chrome, "#difference, #now", "[node.cx.baseVal.value, node.cy.baseVal.value].map(Math.round)")


@pytest.mark.parametrize(
    ("change", "why", "places"),
    [
        ("tile.pickable = False", "it is not pickable, because it has pickable=False", [A]),
        ("tile.visible = False", "it is hidden, because it has visible=False", [A]),
        ("whole.add(card('lid', A, z=1, size=90))", "cannot be hit: it is covered by <Mesh 'lid'>", [A]),
        ("whole.add(card('lid', A, 1, 30)).attach(pf.Manipulator())", "there, but it is covered by <Mesh 'lid'>", [A]),
        ("tile.translation = spot(C)", "is no longer there, and can be hit at (250, 120)", [A, C]),
        ("tile.translation = spot((900, 120))", "it is off screen", [A, (320, 120)]),
    ],
)
def test_a_missed_node_is_explained_and_marked(thrown, chrome, project, change, why, places):
    assert why in thrown(change)
    assert marks(chrome, project) == [pytest.approx(place, abs=1) for place in places]
    assert why in each(chrome, "#verdict")[0]


def test_a_throw_without_inertia_is_explained_and_marked(thrown, chrome, project):
    assert "inertia or an animation may be off" in thrown("whole = scene(inertia=False)")
    was, now = marks(chrome, project)
    assert was == [pytest.approx(min(thrown.resting_x, 320), abs=1), 120]
    assert now == [pytest.approx(115, abs=5), 120] != was


def test_a_recording_that_began_in_a_changed_scene_says_so(thrown, chrome, project):
    verdict = thrown("pass", before=lambda tile: setattr(tile, "translation", (95, -120, 0)))
    assert "The scene was not as it was at the start" in verdict
    assert "inertia" not in verdict
    assert marks(chrome, project) == [[80, 120], pytest.approx([65, 120], abs=1)]


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ("tile.on('pointer_up').subscribe({})", "ValueError in frame 5, while handling pointer_up on /tile: <b>"),
        ("tile.on('pointer_down').subscribe({}); tile.translation = spot((85, 120))", "in frame 1, while"),
        (
            "tile.attach(pf.TouchSensor()).is_active.filter(bool).subscribe({})",
            "in frame 1, whose last event was pointer_down on /tile: <b>",
        ),
        ("tile.on('pointer_up').delay(0.4).map(lambda _: 0).subscribe({})", "ValueError in frame 7: <b>"),
    ],
)
def test_a_handlers_error_has_its_frame_event_and_traceback(thrown, chrome, project, change, told):
    assert told in thrown(change.format("lambda _: exec('raise ValueError(\"<b>\")')"))
    assert 'thrown.py", line 11' in thrown.err
    chrome.get((project / "out.html").as_uri())
    (traceback,) = each(chrome, "#traceback")
    assert 'thrown.py", line 11' in traceback
    assert traceback.endswith("ValueError: <b>\n")
    assert each(chrome, "#error img", "node.alt.toLowerCase()")[0] in told


def test_each_gesture_after_a_long_wait_has_a_row_and_a_picture(command, project, make_app, chrome):
    app = make_app(flat_scene(card("a", A), card("c", C)))
    with app.record(project / "late.jsonl"):
        for _ in range(50):
            app.step(1)
        for number in range(28):
            play(app, "down up", (A, C)[number % 2], device="touch", pointer=100 + number)
            app.step(1)
        for item in [pf.WheelInput(*A, dy=100)] * 2 + [pf.KeyInput("char", "x")] * 2:
            for dt in (0.1, 1):
                app.input.push(item)
                app.step(0.01)
                app.step(dt)
    assert command("replay", "late.jsonl", "--app", "program:scene", "--report", "out.html")[0] == 0
    chrome.get((project / "out.html").as_uri())
    rows = each(chrome, ".gesture", "[...node.cells].slice(2).map(cell => cell.textContent)")
    assert rows[:28] == [["click", "/a", "finger 1"], ["click", "/c", "finger 1"]] * 14
    assert [row[0] for row in rows[28:]] == ["wheel", "wheel", "keys", "keys"]
    assert each(chrome, ".wheel .type") == ["wheel \N{MULTIPLICATION SIGN}2"] * 2
    linked = "document.querySelector(node.querySelector('a').hash)"
    assert each(chrome, ".gesture", f"{linked}.querySelector('a').hash == '#' + node.id") == [True] * 32
    presses = each(chrome, ".gesture", f"[...{linked}.querySelectorAll('polyline')].map(line => line.points[0].x)")
    assert presses == [[80], [250]] * 14 + [[]] * 4
    assert each(chrome, "#frames img", "node.alt")[:28] == [f"Frame {52 + 3 * number}" for number in range(28)]
