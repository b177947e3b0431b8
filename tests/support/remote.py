"""An app in a real window of another process. Each line on its stdin is an expression, answered as JSON."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import ImageGrab

from support.waiting import PATIENCE, until


def answer_questions(app, names):
    """The program's side. A thread hands over the lines, so each answer shows that it can wake the window."""

    def answer(line):
        print(json.dumps(eval(line, names), default=str), flush=True)

    def listen():
        for line in open(0):  # noqa: SIM115 - a thread that waits on sys.stdin upsets Python's exit
            app.scheduler.schedule(lambda *_, line=line: answer(line))

    threading.Thread(target=listen, daemon=True).start()


class Remote:
    """A program that has called `answer_questions`."""

    def __init__(self, process):
        self.process = process

    def ask(self, expression):
        print(expression, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline() or pytest.fail(self.process.stderr.read()))

    def wait(self, expression):
        until(lambda: self.ask(expression), expression)

    def events(self, kind, at_least=0):
        self.wait(f"sum(event['type'] == {kind!r} for event in events) >= {at_least}")
        return [event for event in self.ask("events") if event["type"] == kind]


@contextmanager
def remote(display, *arguments):
    command, pipes = [sys.executable, *arguments], dict.fromkeys(("stdin", "stdout", "stderr"), -1)
    with subprocess.Popen(command, env=os.environ | {"DISPLAY": display}, text=True, **pipes) as process:
        try:
            program = Remote(process)
            program.wait("app.stats.draws")
            yield program
        finally:
            process.kill()


def xdotool(display, *words):
    command = ["xdotool", *map(str, words)]
    return subprocess.check_output(command, env=os.environ | {"DISPLAY": display}, text=True, timeout=PATIENCE)


def find_window(display, program):
    """The program's window, moved to the screen's corner."""
    window = int(xdotool(display, "search", "--sync", "--onlyvisible", "--pid", program.process.pid))
    # With no window manager to tell it of the first place, SDL takes a move straight to (0, 0) for none at all.
    xdotool(display, "windowmove", "--sync", window, 9, 9)
    xdotool(display, "windowmove", window, 0, 0, "windowfocus", "--sync", window)
    return window


def await_picture(display, program, folder):
    """Wait for the screen to show what the app says its picture is."""
    program.ask(f"__import__('numpy').save({str(folder / 'frame.npy')!r}, app.snapshot())")
    frame = np.load(folder / "frame.npy")[..., :3].astype(int)

    def is_shown():
        screen = ImageGrab.grab((0, 0, frame.shape[1], frame.shape[0]), xdisplay=display).convert("RGB")
        screen.save(folder / "screen.png", compress_level=0)
        return np.abs(np.asarray(screen) - frame).max() <= 1

    until(is_shown, "the window never showed the frame")
