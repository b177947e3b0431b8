import json
import runpy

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
    assert each(chrome, "#frame-3 #difference", "[node.cx.baseVal.value, node.cy.baseVal.value]") == [list(C)]
    assert each(chrome, "tr.stop.pointer_down .target") == ["/other"]


def test_each_finger_leaves_its_own_trail(command, project, make_app, chrome):
    app = make_app(flat_scene(card("a", A), card("c", C)))
    with app.record(project / "two.jsonl"):
        for phase, y in [("down", 120), ("move", 150), ("move", 200), ("up", 200)]:
            send(app, phase, (80, y), device="touch", pointer=1)
            send(app, phase, (250, y), device="touch", pointer=2)
        app.step()
    assert command("replay", "two.jsonl", "--app", "program:scene", "--report", "out.html")[0] == 0
    chrome.get((project / "out.html").as_uri())
    trails = each(chrome, ".trail polyline", "Array.from(node.points, point => [point.x, point.y])")
    assert trails == [[[x, y] for y in (120, 150, 200, 200)] for x in (80, 250)]


def test_a_long_log_gives_a_bounded_page_that_keeps_both_ends(command, project, make_app):
    app = make_app(flat_scene(card("a", A), card("c", C)))
    with app.record(project / "long.jsonl"):
        play(app, "down", A)
        for _ in range(30):
            app.input.push(*(pf.KeyInput("char", "x") for _ in range(100)))
            app.step()
        play(app, "up", A)
    assert command("replay", "long.jsonl", "--app", "program:scene", "--report", "out.html")[0] == 0
    page = (project / "out.html").read_text("utf-8")
    assert (page.count("<img"), page.count("<tr class=")) == (12, 2000)
    assert page.index('<tr class="pointer_down') < page.index("rows are left out") < page.index('<tr class="pointer_up')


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
    assert (page.count("mouse, with /coin"), page.count(">Drops<")) == (2, 1)
