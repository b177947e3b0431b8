"""The notebook's widget: on an event loop alone, and in a real JupyterLab."""

import ast
import asyncio
import json
import os
import re
import secrets
import subprocess
import sys
import weakref
from contextlib import ExitStack

import pytest
from selenium.common import TimeoutException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

import pickframe.web
from support.browser import emulate, touch
from support.page import RED, WHITE, pinch_and_drag, pixel
from support.stage import A, B, C, collect
from support.waiting import PATIENCE


def test_a_widget_outside_a_notebook_names_the_cure(scene):
    with pytest.raises(RuntimeError, match="in a script, use"):
        pickframe.web.SceneWidget(scene)


def test_a_widget_and_its_app_close_each_other(scene):
    async def notebook():
        first, second = pickframe.web.SceneWidget(scene), pickframe.web.SceneWidget(scene)
        frames = collect(first.app.frames)
        async with asyncio.timeout(PATIENCE):
            while len(frames) < 3:
                await asyncio.sleep(0)
            first.close()
            second.app.close()
            while len(asyncio.all_tasks()) > 1:
                await asyncio.sleep(0)
        return first.app.closed, first.comm, second.comm, len(asyncio.all_tasks())

    assert asyncio.run(notebook()) == (True, None, None, 1)


def test_a_widget_runs_only_while_it_or_its_app_is_referred_to(scene):
    async def notebook():
        dropped, app = pickframe.web.SceneWidget(scene), pickframe.web.SceneWidget(scene).app
        reference, stopped, running = weakref.ref(dropped.app), collect(dropped.app.frames), collect(app.frames)
        del dropped
        async with asyncio.timeout(PATIENCE):
            while len(running) < 2:
                await asyncio.sleep(0)
            count = len(stopped)
            while len(running) < 4:
                await asyncio.sleep(0)
        app.close()
        return reference(), len(stopped) - count

    assert asyncio.run(notebook()) == (None, 0)


# Each line is printed as one string: the kernel may flush between two arguments, and let a traceback in between.
CELL = """
import pickframe as pf
from pickframe.web import SceneWidget
from support.stage import three_cards

scene = three_cards()
a, b, c = map(scene.find, "abc")
a.attach(pf.Manipulator()), c.attach(pf.Manipulator())
scene.on("click", "pointer_cancel").subscribe(lambda event: print(f"{event.type} {event.target.name}"))
c.on("pointer_up").subscribe(lambda _: print(f"scale {a.scale[0]:.1f}, moved {-120 - c.translation[1]:.0f}"))
b.on("click").subscribe(lambda _: 1 / 0)
scene.on("char").subscribe(lambda event: print(f"typed {event.key}"))
widget = SceneWidget(scene, size=(320, 240))
display(widget, widget)
"""
SPINNING = """
import weakref
from types import SimpleNamespace

spun = globals().get("spun", [])
spun.append(entry := SimpleNamespace(frames=0))
spinner = SceneWidget(three_cards(), size=(320, 240))
entry.app = weakref.ref(spinner.app)
spinner.app.frames.subscribe(lambda _, entry=entry: setattr(entry, "frames", entry.frames + 1))
spinner.app.frames.subscribe(lambda dt, c=spinner.app.scene.find("c"): setattr(c, "scale", 1 + c.scale[0] % 0.3 + dt))
"""
ASK = """const [code, done] = arguments, { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
kernel.requestExecute({ code: "", silent: true, user_expressions: { answer: code } })
  .done.then(({ content: { user_expressions: { answer } } }) => done(answer.data?.["text/plain"] ?? answer.evalue))"""
CANVAS = ".jp-OutputArea canvas"
CELLS = (
    CELL,
    'scene.background = "red"',
    "widget.close()",
    f"{SPINNING}display(spinner)",
    f"{SPINNING}spinner",
    "#\n" * 200,
)


@pytest.fixture
def notebook(tmp_path):
    """The address of a notebook in a JupyterLab of its own, which knows nothing of the user's."""
    cells = [
        {
            "cell_type": "code",
            "id": f"c{number}",
            "metadata": {},
            "execution_count": None,
            "outputs": [],
            "source": code.strip(),
        }
        for number, code in enumerate(CELLS)
    ]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    content = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}
    (tmp_path / "scene.ipynb").write_text(json.dumps(content))
    folders = "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"
    token, log = secrets.token_hex(), tmp_path / "jupyter.txt"
    env = os.environ | {name: str(tmp_path / name) for name in folders} | {"JUPYTER_TOKEN": token}
    options = (
        "--no-browser --allow-root --ip=127.0.0.1 --port=0 --expose-app-in-browser --LabApp.news_url=None "
        "--LabApp.extension_manager=readonly --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate "
        "--LanguageServerManager.autodetect=False"
    )
    with ExitStack() as stack:
        command, output = [sys.executable, "-m", "jupyterlab", *options.split()], stack.enter_context(log.open("w"))
        lab = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, env=env, stdout=output, stderr=output))
        stack.callback(lab.terminate)
        found = WebDriverWait(log, PATIENCE, 0.05).until(
            lambda log: re.search(r"http://127.0.0.1:[1-9]\d*", log.read_text())
        )
        yield f"{found[0]}/doc/tree/scene.ipynb?token={token}"


class Lab:
    """The notebook, open in the browser."""

    def __init__(self, browser, folder):
        self.browser, self.folder, self.script = browser, folder, browser.execute_script

    def wait(self, condition):
        try:
            return WebDriverWait(self.browser, PATIENCE, 0.05).until(lambda _: condition())
        except TimeoutException as error:
            self.browser.save_screenshot(self.folder / "failed.png")
            error.add_note(f"The page says: {self.script('return document.body.innerText')}")
            raise

    def open(self, address):
        self.browser.get(address)
        status = "return window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus"
        self.wait(lambda: self.script(status) == "idle" and not self.browser.find_elements("id", "jupyterlab-splash"))

    def command(self, name):
        self.browser.execute_async_script("jupyterapp.commands.execute(arguments[0]).then(() => arguments[1]())", name)

    def run(self, cell):
        self.script("jupyterapp.shell.currentWidget.content.activeCellIndex = arguments[0]", cell)
        self.command("notebook:run-cell")

    def ask(self, expression):
        """Its value in the kernel."""
        return ast.literal_eval(self.browser.execute_async_script(ASK, expression))

    def printed(self):
        return self.script("return document.querySelector('.jp-OutputArea').textContent")

    def shows(self, position, *colors):
        def look():
            self.script(f"document.querySelector('{CANVAS}')?.scrollIntoView({{ block: 'center' }})")
            return tuple(pixel(self.browser, position, CANVAS, number) for number in range(len(colors)))

        self.wait(lambda: look() == colors)

    def on(self, number, position):
        box = self.script(f"return document.querySelectorAll('{CANVAS}')[{number}].getBoundingClientRect()")
        return box["x"] + position[0], box["y"] + position[1]

    def tap(self, number, position, ending="End"):
        touch(self.browser, "Start", self.on(number, position))
        touch(self.browser, ending)

    def wheel(self, position):
        x, y = self.on(0, position)
        wheel = {"type": "mouseWheel", "x": x, "y": y, "deltaX": 0, "deltaY": 100}
        self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", wheel)


@pytest.fixture
def lab(notebook, chrome, tmp_path):
    emulate(chrome, 900, 1400)
    lab = Lab(chrome, tmp_path)
    lab.open(notebook)
    lab.run(0)
    lab.shows(A, WHITE, WHITE)
    yield lab
    chrome.get("about:blank")


def test_in_jupyterlab_it_takes_fingers_and_keys_and_behaves_like_other_widgets(lab, notebook):
    """The steps share one JupyterLab, which is slow to start."""
    output_shows_after_a_reload(lab, notebook)
    fingers_and_keys_work_the_scene(lab)
    the_notebook_gets_the_wheel_and_keys_that_the_scene_has_no_use_for(lab)
    lab.run(1)
    lab.shows((5, 5), RED, RED)
    lab.run(2)
    lab.wait(lambda: not lab.browser.find_elements("css selector", CANVAS))
    running_a_cell_again_leaves_one_app_running(lab)
    out_of_sight_it_draws_nothing(lab)


def fingers_and_keys_work_the_scene(lab):
    pinch_and_drag(lab.browser, lab.on(0, A), lab.on(0, C))
    touch(lab.browser, "End")
    lab.wait(lambda: "scale" in lab.printed())
    for ending in "Cancel", "End":
        lab.tap(1, B, ending)
    lab.wait(lambda: "ZeroDivisionError" in lab.printed() and "click b" in lab.printed())
    ActionChains(lab.browser).send_keys("x").perform()  # which would cut the cell, if JupyterLab heard it
    lab.wait(lambda: "typed x" in lab.printed())
    heard = re.findall(r"scale .*|pointer_cancel \w|click \w", lab.printed())
    assert heard == ["scale 2.0, moved 40", "pointer_cancel b", "click b"]


def the_notebook_gets_the_wheel_and_keys_that_the_scene_has_no_use_for(lab):
    lab.tap(0, (5, 5))
    top = lab.on(0, A)[1]
    lab.wheel(A)
    lab.wait(lambda: lab.ask("a.scale[0]") < 1.9)
    assert lab.on(0, A)[1] == top
    lab.wheel((5, 5))
    lab.wait(lambda: lab.on(0, A)[1] == top - 100)
    lab.ask("setattr(widget, 'is_old', True)")
    ActionChains(lab.browser).key_down(Keys.SHIFT).send_keys(Keys.RETURN).key_up(Keys.SHIFT).perform()
    lab.wait(lambda: lab.ask("not hasattr(widget, 'is_old')"))
    lab.shows(A, WHITE, WHITE)


def output_shows_after_a_reload(lab, notebook):
    """This comes first: after three fingers from DevTools, Chromium may give the next page only a mouse."""
    lab.command("docmanager:save")
    lab.open(notebook)
    lab.shows(A, WHITE, WHITE)
    lab.tap(0, B)
    lab.wait(lambda: "ZeroDivisionError" in lab.printed() and "click b" in lab.printed())
    lab.browser.save_screenshot(lab.folder / "reloaded.png")
    lab.ask("globals().update(old=__import__('weakref').ref(widget.app))")
    lab.run(0)
    lab.wait(lambda: lab.ask("old() is None"))  # although the page before the reload never said that it had gone
    lab.shows(A, WHITE, WHITE)


def running_a_cell_again_leaves_one_app_running(lab):
    for _ in range(3):
        lab.run(3)
        lab.shows(A, WHITE)
    lab.wait(lambda: lab.ask("[entry.app() is None for entry in spun]") == [True, True, False])
    lab.command("notebook:clear-cell-output")
    for _ in range(3):
        lab.run(4)  # IPython keeps what a cell ends with in `Out`
    lab.shows(A, WHITE)

    def running():
        before = lab.ask("[entry.frames for entry in spun]")
        lab.wait(lambda: lab.ask("spun[-1].frames") > before[-1] + 5)
        return [now > then for now, then in zip(lab.ask("[entry.frames for entry in spun]"), before, strict=True)]

    lab.wait(lambda: running() == [False] * 5 + [True])


def out_of_sight_it_draws_nothing(lab):
    def is_drawing():
        frames, draws = lab.ask("entry.frames, spinner.app.stats.draws")
        lab.wait(lambda: lab.ask("entry.frames") > frames + 5)
        return lab.ask("spinner.app.stats.draws") > draws

    scroll = "document.querySelector('.jp-WindowedPanel-outer').scrollBy(0, arguments[0])"
    lab.wait(is_drawing)
    lab.script(scroll, 1600)
    lab.wait(lambda: not is_drawing())
    lab.script(scroll, -1600)
    lab.wait(is_drawing)
