"""A fastplotlib figure whose toolbar, menu and own ImGui panel are worked by the canvas's mouse and keys."""

import json
import sys
from pathlib import Path

import fastplotlib as fpl
import numpy as np
import pytest
from imgui_bundle import imgui

import pickframe as pf
from pickframe.pygfx import attach_figure
from pickframe.testing import Driver, ReplayMismatch

SECRET = "Zq7!é"
AUTOSCALE, ASPECT, SLIDER, FIELD, QUIT = (20, 182), (120, 182), (200, 36), (200, 60), (204, 84)
FLIP_Y = 60, 137  # in the menu that opens at (20, 40)


class Program:
    def __init__(self, gain=1):
        self.figure = figure = fpl.Figure(size=(320, 200), canvas="offscreen")
        figure.renderer.pixel_scale, figure.renderer.ppaa = 1, "none"
        self.line = figure[0, 0].add_line(np.float32([(0, 0), (9, 5)]))
        figure[0, 0].axes.visible = False
        self.level, self.text, self.levels = 0, "", []
        figure.add_imgui_window(location="right", size=150, title="Panel")(self.panel)
        figure.show()
        self.gain, self.app = gain, attach_figure(figure).app
        self.app.watch("level", lambda: self.level)
        self.app.signals("level").subscribe(self.levels.append)

    def panel(self):
        has_moved, level = imgui.slider_int("##level", self.level // self.gain, 0, 100)
        if has_moved:
            self.level = level * self.gain
            self.app.signal("level", level)
        _, self.text = imgui.input_text("##text", self.text)
        if imgui.button("Quit"):
            self.app.close()

    def send(self, *kinds, at=(0, 0), **fields):
        """Each event has a frame of its own."""
        for kind in kinds:
            self.figure.canvas.submit_event({"event_type": kind, "x": at[0], "y": at[1], "button": 1} | fields)
            self.figure.canvas.draw()

    def click(self, at, button=1):
        self.send("pointer_move", "pointer_down", "pointer_up", at=at, button=button)

    def state(self):
        camera = self.figure[0, 0].camera
        return [self.level, *self.levels, *camera.local.matrix.flat, camera.width, camera.maintain_aspect]


def replay_ends_as_the_recording_did(log):
    with (live := Program()).app.record(log):
        live.send("pointer_move", at=(60, 90))
        live.send("wheel", at=(60, 90), dx=0, dy=300)
        live.click(ASPECT)
        live.click(AUTOSCALE)
        live.click((20, 40), button=2)
        live.click(FLIP_Y)
        live.send("pointer_move", "pointer_down", at=SLIDER)
        live.send("pointer_move", "pointer_up", at=(240, 36))
        live.click(FIELD)
        for key in SECRET:
            live.send("key_down", "char", "key_up", key=key, data=key)
        live.click((220, 36))
    assert (live.text, live.level > 0, live.figure[0, 0].camera.local.scale_y) == (SECRET, True, -1)
    assert {line["key"] for line in map(json.loads, log.read_text().splitlines()) if "key" in line} == {"*"}
    (again := Program()).app.replay(log, check=True)
    for each in live, again:
        each.app.step()
    assert again.state() == pytest.approx(live.state())
    assert again.text == "*" * len(SECRET)
    with pytest.raises(ReplayMismatch, match="watch 'level' of the app: expected 63, but got 126"):
        Program(gain=2).app.replay(log, check=True)
    return live, again


def a_tap_acts_at_once_and_a_viewers_burst_of_a_click_and_keys_is_masked(log, live):
    had_aspect = live.figure[0, 0].camera.maintain_aspect
    Driver(live.app).tap(ASPECT)
    assert live.figure[0, 0].camera.maintain_aspect != had_aspect
    live.click((60, 90))
    with live.app.record(log, overwrite=True):
        live.app.input.push(*(pf.PointerInput(phase, *FIELD, screen=2) for phase in ("move", "down", "up")))
        live.app.input.push(pf.KeyInput("char", "Ω", screen=2))
        Driver(live.app).wait(0.2)
    assert ("Ω" in live.text, "Ω" in log.read_text("utf-8")) == (True, False)


def replay_closes_the_app_as_the_recording_did(log, live, again):
    with live.app.record(log, overwrite=True):
        live.click(QUIT)
    again.app.replay(log, check=True)
    assert (live.app.closed, again.app.closed) == (True, True)


if __name__ == "__main__":
    path = Path(sys.argv[1])
    recorded, replayed = replay_ends_as_the_recording_did(path)
    a_tap_acts_at_once_and_a_viewers_burst_of_a_click_and_keys_is_masked(path, recorded)
    replay_closes_the_app_as_the_recording_did(path, recorded, replayed)
