"""One committed log and the events it must give, on every run and back end."""

from pathlib import Path

import pytest

import pickframe as pf
from support.stage import three_cards

LOG = Path(__file__).with_name("hold-and-throw.jsonl")


def watch(app):
    """A list that gains a line for each event, debounced move and frame in which card "c" moved."""
    lines, thrown = [], app.scene.find("c")
    thrown.attach(pf.Manipulator(inertia=True, bounds=((-1e4,) * 3, (1e4,) * 3)))  # the log throws it off the window
    app.scene.on("long_press").subscribe(lambda _: None)
    app.events.subscribe(lambda e: lines.append(f"{e.time:.2f} {e.type} {e.target.name}"))
    settled = app.scene.on("pointer_move").debounce(0.125, app.scheduler)
    settled.subscribe(lambda e: lines.append(f"{app.time:.3f} settled at {e.position}"))
    places = app.frames.map(lambda _: f"{thrown.translation[0]:.2f}").distinct_until_changed()
    places.subscribe(lambda x: lines.append(f"{app.time:.2f} c is at {x}"))
    return lines


@pytest.mark.gpu
def test_long_presses_inertia_and_debounce_replay_the_same_every_time(make_app):
    places = set()
    for _ in range(3):
        app = make_app(three_cards())
        lines = watch(app)
        app.replay(LOG, check=True)
        assert lines == LOG.with_suffix(".txt").read_text().splitlines()
        places.add(app.scene.find("c").translation)
    assert len(places) == 1
