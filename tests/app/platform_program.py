"""`python platform_program.py NAME...`: runs each of the functions below in a real glfw window, and prints JSON.

What only macOS or Windows does is imitated at the edge of glfw or wgpu. Everything above that is real.
"""

import faulthandler
import json
import signal
import subprocess
import sys
import time
from unittest.mock import patch

import glfw
import wgpu
from rendercanvas.glfw import GlfwRenderCanvas

import pickframe as pf
from support.stage import collect, three_cards
from support.system_times import system
from support.waiting import PATIENCE


def open_app(host=False):
    """An app, and its glfw window."""
    windows, create = [], glfw.create_window
    with patch("glfw.create_window", lambda *arguments: windows.append(create(*arguments)) or windows[-1]):
        options = {"canvas": GlfwRenderCanvas(size=(160, 120), max_fps=60)} if host else {"window": "glfw"}
        return pf.App(three_cards(), (160, 120), **options), windows[0]


def callback_of(window, name):
    install = getattr(glfw, f"set_{name}_callback")
    callback = install(window, None)
    install(window, callback)
    return lambda *arguments: callback(window, *arguments)


def occluded(host=False, by_hand=False):
    """Metal refuses a still scene's first four frames. Gives the times of the tries, up to the first that works."""
    app, _ = open_app(host)
    tries, acquire = [], wgpu.GPUCanvasContext.get_current_texture

    def metal(context):
        tries.append(time.perf_counter())
        if len(tries) <= 4:
            raise wgpu.DrawCancelled("Occluded")
        app.scheduler.schedule(lambda *_: app.close())
        return acquire(context)

    with patch.object(wgpu.GPUCanvasContext, "get_current_texture", metal):
        if by_hand:
            while not app.closed:
                app.step()
        else:
            app.run()
    return tries[:5]


def occluded_by_hand():
    return occluded(by_hand=True)


def occluded_host():
    return occluded(host=True)


def occluded_host_by_hand():
    return occluded(host=True, by_hand=True)


def live_resize():
    """One call of glfw lasts for a whole drag of the edge. A handler resizes again, and closes the app at the end."""
    with patch("glfw.get_platform", lambda: glfw.PLATFORM_WIN32):
        app, window = open_app()
    poll, acquire, destroy = glfw.poll_events, wgpu.GPUCanvasContext.get_current_texture, glfw.destroy_window
    refresh, told, widths = callback_of(window, "window_refresh"), [], [200, 220, 240]

    def drag():
        if app.stats.draws and widths:
            told.append("grab")
            while widths:
                glfw.set_window_size(window, widths.pop(0), 120)
                glfw.get_cursor_pos(window)  # a round trip, by which the server has resized it
                poll()
                refresh()
            told.append("let go")
        poll()

    def show(context):
        texture = acquire(context)
        told.append([texture.width, app.size[0]])
        return texture

    def on_frame(_):
        refresh()  # as Windows does from inside a call that a handler makes
        if app.size[0] == 240:
            app.close()

    app.frames.subscribe(on_frame)
    with (
        patch("glfw.poll_events", drag),
        patch("glfw.destroy_window", lambda window: told.append("destroyed") or destroy(window)),
        patch.object(wgpu.GPUCanvasContext, "get_current_texture", show),
    ):
        app.run()
    return told[told.index("grab") :]


def mac_mouse():
    with patch("glfw.get_platform", lambda: glfw.PLATFORM_COCOA):
        app, window = open_app()
    move, focus, button, scroll = (
        callback_of(window, name) for name in ("cursor_pos", "window_focus", "mouse_button", "scroll")
    )
    heard, told = [], {}
    app.input.gate = heard.append

    def click():
        button(glfw.MOUSE_BUTTON_LEFT, glfw.PRESS, 0)
        button(glfw.MOUSE_BUTTON_LEFT, glfw.RELEASE, 0)
        return [[item.x, item.y] for item in heard if getattr(item, "phase", None) == "down"][-1]

    with patch("glfw.get_cursor_pos", lambda _: (90, 70)), patch("glfw.get_window_attrib", lambda *_: True):
        move(10, 20)
        told["focused"] = click()
        focus(False)
        scroll(0, 0.1)
        told["scrolled at"] = [heard[-1].x, heard[-1].y]
        move(10, 20)
        focus(False)
        focus(True)
        told["unfocused"] = click()
    swipe = [points * 0.1 for points in (1, 4, 10, 20, 17, 8)]
    for second, (name, offsets) in enumerate({"swipe": swipe, "wheel": [0.100006103515625, -3.5612, 1.0]}.items()):
        heard.clear()
        with patch("glfw.get_time", return_value=1000 + second):
            for offset in offsets:
                scroll(0, offset)
        told[name] = [item.dy for item in heard]
    app.close()
    return told


def click_intervals():
    """Two clicks that the system says were 0.75 s apart are read at once."""
    told = {}
    for platform in "win32", "darwin":
        with system(platform) as event:
            app, window = open_app()
        clicks, button = collect(app.scene.on("click", "double_click")), callback_of(window, "mouse_button")
        for _ in range(2):
            button(glfw.MOUSE_BUTTON_LEFT, glfw.PRESS, 0)
            button(glfw.MOUSE_BUTTON_LEFT, glfw.RELEASE, 0)
            event.milliseconds += 750
        app.step(1)
        told[platform] = [click.time - clicks[0].time for click in clicks]
        app.close()
    return told


def interrupted(handler=signal.default_int_handler):
    """Ctrl-C comes as the window sleeps, so Python first hears of it in the callback of the next mouse event."""
    signal.signal(signal.SIGINT, handler)  # a background job would ignore it
    app, window = open_app()
    move = f"mousemove -w {glfw.get_x11_window(window)}"
    wait, words = glfw.wait_events_timeout, f"kill -INT $PPID; xdotool {move} 8 8 {move} 9 9"

    def sleep(_):
        glfw.wait_events_timeout = wait  # closing calls it too
        glfw.get_cursor_pos(window)  # a round trip, so that no earlier event ends the wait
        glfw.poll_events()
        with subprocess.Popen(f"sleep 0.1; {words}", shell=True):
            wait(PATIENCE)
        app.close()

    with patch("glfw.wait_events_timeout", sleep):
        try:
            app.run()
        except (KeyboardInterrupt, SystemExit) as end:
            return type(end).__name__


def exited():
    return interrupted(lambda *_: sys.exit())


def fullscreen():
    with pf.App(three_cards(), size=(160, 120), window="glfw", fullscreen=True) as app:
        while app.size == (160, 120) or not app.stats.draws:
            app.step()
        return app.size


def out_of_sight(put_away=glfw.iconify_window, host=False):
    """An animation goes on while its window cannot be seen, and a timer then closes the app."""
    app, window = open_app(host)
    draws, card = [], app.scene.find("c")

    def animate(_):
        card.translation = (len(draws) / 100, 0, 0)
        draws.append(app.stats.draws)
        if len(draws) == 3:
            put_away(window)
        elif len(draws) == 15 and put_away is glfw.hide_window:
            glfw.show_window(window)
        elif len(draws) == 20:
            app.scheduler.schedule_relative(0.02, lambda *_: app.close())

    app.frames.subscribe(animate)
    app.run()
    return {"platform": glfw.get_platform(), "draws": draws[19] - draws[2], "closed": app.closed}


def minimised():
    return out_of_sight()


def hidden():
    return out_of_sight(glfw.hide_window)


def hidden_host():
    return out_of_sight(glfw.hide_window, host=True)


def minimised_host():
    return out_of_sight(host=True)


if __name__ == "__main__":
    faulthandler.dump_traceback_later(PATIENCE - 10, exit=True)  # to say where it hangs, before the test kills it
    print(json.dumps({name: globals()[name]() for name in sys.argv[1:]}))
