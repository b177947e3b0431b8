"""`scenarios.py NAME`: checks that step their own SDL windows, in a new process since SDL keeps its display."""

import os
import signal
import subprocess
import sys
import threading
from unittest.mock import patch

import wgpu
from PIL import ImageGrab

import pickframe as pf
from pickframe.app import pacer, sdl_window
from pickframe.app.sdl_display import present_info
from pickframe_input import sdl_library
from pickframe_input.sdl_library import sdl2
from pickframe_renderer.resources.device import default_gpu, quietly
from support import x11
from support.stage import PRESS, A, C, collect, three_cards, told, trace
from support.system_times import system
from support.waiting import PATIENCE, until


def open_app(**options):
    """An app, and SDL's id for its window."""
    return pf.App(three_cards(), size=(320, 240), window="sdl", **options), max(sdl_library.listeners)


def xdotool(*words):
    return subprocess.check_output(["xdotool", *map(str, words)], text=True, timeout=PATIENCE)


def place(number, x):
    window = present_info(sdl2.SDL_GetWindowFromID(number))["window"]
    xdotool("windowmove", window, x, 0)
    return window


def step_until(condition, *apps):
    until(condition, meanwhile=lambda: [app.step() for app in apps])


def on_screen(x, y):
    return ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).getpixel((x, y))


def push(member, **fields):
    event = sdl2.SDL_Event()
    for name, value in fields.items():
        setattr(getattr(event, member), name, value)
    sdl2.SDL_PushEvent(event)


def redden(event):
    event.target.material.color = "red"


def each_window_gets_only_its_own_events():
    (left, first), (right, second) = open_app(), open_app()
    windows = place(first, 0), place(second, 400)
    heard = trace(left.scene, *PRESS), trace(right.scene, *PRESS)
    right.scene.on("click").subscribe(redden)
    with right.record("click.jsonl"):
        xdotool("mousemove", 400 + C[0], C[1], "click", 1, "mousemove", *A, "click", 1)
        step_until(lambda: len(heard[0]) == len(heard[1]) == 3, left, right)
    assert [told(events) for events in heard] == ["down a, up a, click a", "down c, up c, click c"]
    x11.press_close_button(os.environ["DISPLAY"], windows[0])
    step_until(lambda: left.closed, right, left)
    assert not right.closed
    right.close()
    assert not any(map(sdl2.SDL_GetWindowFromID, (first, second)))


def a_drag_that_is_released_outside_ends_and_the_next_press_is_heard():
    """The mouse enters and presses between two pumps, after which X gives SDL no release from outside the window."""
    app, number = open_app()
    xdotool("windowfocus", "--sync", place(number, 10))
    presses, moves = trace(app.scene, *PRESS), trace(app.scene, "pointer_move")
    leave, release, come_back = ("mousemove", 900, 100), ("mouseup", 1), ("mousemove", *C)
    for before_a_pump, after_it, released_at in [
        (leave + release, (), (890, 100)),
        (leave, release, (890, 100)),
        (leave + release + come_back, (), (C[0] - 10, C[1])),
    ]:
        xdotool("mousemove", *A, "mousedown", 1)
        step_until(lambda: presses, app)
        moves.clear()
        xdotool(*before_a_pump)
        step_until(lambda: moves, app)
        if after_it:
            xdotool(*after_it)
        step_until(lambda: len(presses) > 1, app)
        assert [event.type for event in presses] == ["pointer_down", "pointer_up"]
        assert presses[1].position == released_at
        presses.clear()
    xdotool("mousemove", *A, "click", 1)
    step_until(lambda: len(presses) == 3, app)
    assert told(presses) == "down a, up a, click a"
    app.close()


def a_new_window_replays_a_log_and_fills_the_screen():
    app, _ = open_app(fullscreen=True)
    assert app.size == (1600, 1200)
    app.close()
    app, number = open_app()
    place(number, 0)
    app.scene.on("click").subscribe(redden)
    app.replay("click.jsonl", check=True)
    step_until(lambda: on_screen(*C) == (255, 0, 0))
    app.close()


def a_precise_wheel_and_pressure_arrive_and_a_trackpad_is_no_finger():
    app, number = open_app()
    wheels, downs = collect(app.scene.on("wheel")), collect(app.scene.on("pointer_down"))
    push("wheel", type=sdl2.SDL_MOUSEWHEEL, windowID=number, preciseY=0.25, mouseX=5, mouseY=6)
    kinds = {1: sdl2.SDL_TOUCH_DEVICE_INDIRECT_ABSOLUTE, 2: sdl2.SDL_TOUCH_DEVICE_DIRECT}
    for device in kinds:
        push("tfinger", type=sdl2.SDL_FINGERDOWN, windowID=number, touchId=device, pressure=device / 4)
    with patch.object(sdl2, "SDL_GetTouchDeviceType", kinds.get):
        app.step()
    assert [(wheel.position, wheel.delta) for wheel in wheels] == [((5, 6), (0, -25))]
    assert [down.pressure for down in downs] == [0.5]
    app.close()


def a_pen_on_windows_clicks_once_and_a_finger_still_works():
    app, number = open_app()
    clicks = collect(app.scene.on("click"))
    for device, x in (7, A[0]), (8, C[0]):
        for kind in sdl2.SDL_FINGERDOWN, sdl2.SDL_FINGERUP:
            push("tfinger", type=kind, windowID=number, touchId=device, x=x / 320, y=0.5)
    for kind in sdl2.SDL_MOUSEBUTTONDOWN, sdl2.SDL_MOUSEBUTTONUP:
        push("button", type=kind, windowID=number, button=sdl2.SDL_BUTTON_LEFT, x=A[0], y=A[1])
    devices = {"SDL_GetTouchDevice": [8, 7].__getitem__, "SDL_GetTouchName": [b"touch", b"pen"].__getitem__}
    with patch.multiple(sdl2, SDL_GetNumTouchDevices=lambda: 2, **devices):
        for _ in range(6):
            app.step()
    assert [(click.target.name, click.device) for click in clicks] == [("c", "touch"), ("a", "mouse")]
    app.close()


def on_macos_a_trackpad_scrolls_by_points_and_a_wheel_by_notches():
    source = sdl_window.SdlSource

    def on_cocoa(*arguments):
        with patch.object(sdl2, "SDL_GetCurrentVideoDriver", lambda: b"cocoa"):
            return source(*arguments)

    with patch.object(sdl_window, "SdlSource", on_cocoa):
        app, number = open_app()
    wheels = collect(app.scene.on("wheel"))
    for lines in 3, 0.600006:  # an accelerated notch, and six points of a swipe
        push("wheel", type=sdl2.SDL_MOUSEWHEEL, windowID=number, preciseY=lines)
        app.step()
    assert [round(wheel.delta[1], 2) for wheel in wheels] == [-100, -10]
    app.close()


def on_windows_and_macos_clicks_have_the_systems_times():
    for platform in "win32", "darwin":
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_VIDEO)
        with system(platform) as event:
            app, number = open_app()
        clicks = collect(app.scene.on("click", "double_click"))
        for _ in range(2):
            for kind in sdl2.SDL_MOUSEBUTTONDOWN, sdl2.SDL_MOUSEBUTTONUP:
                push("button", type=kind, windowID=number, button=sdl2.SDL_BUTTON_LEFT, x=A[0], y=A[1])
            event.milliseconds += 750
        app.step(1)
        assert [round(click.time - clicks[0].time, 3) for click in clicks] == [0, 0.75]
        app.close()


def the_default_window_is_sdls_and_shows_the_frames_of_an_adapter_that_cannot_present():
    with patch.object(wgpu.GPUCanvasContext, "get_preferred_format", side_effect=RuntimeError):
        app = pf.App(three_cards(), size=(320, 240))
    place(max(sdl_library.listeners), 0)
    app.scene.background = "yellow"
    step_until(lambda: on_screen(1, 1) == (255, 255, 0), app)
    app.close()


def stretched_past_its_device():
    """An app that has drawn, and whose window has then become wider than its device's textures."""
    with quietly():
        device = default_gpu().device.adapter.request_device_sync(required_limits={"max-texture-dimension-2d": 4096})
    app, number = open_app(device=device)
    app.step()
    sdl2.SDL_SetWindowSize(sdl2.SDL_GetWindowFromID(number), 4880, 240)
    step_until(lambda: app.size == (4880, 240), app)
    assert app.pixel_ratio == 0.8
    return app, number


def a_window_too_large_for_the_device_is_drawn_coarser():
    app, number = stretched_past_its_device()
    place(number, 320 - 2440)
    clicks = collect(app.scene.on("click"))
    app.scene.background = "yellow"
    step_until(lambda: (on_screen(638, 238), on_screen(320, 120)) == ((255, 255, 0), (255, 255, 255)), app)
    xdotool("mousemove", 320, 120, "click", 1)
    step_until(lambda: clicks, app)
    assert clicks[0].target.name == "b"
    app.close()


def run_until_closed_in_its_sleep(app):
    """Another thread closes the app once it sleeps, and only the wake can end that sleep."""
    wait, closer = sdl_library.wait, threading.Thread(target=app.close)

    def wait_and_close(seconds):
        if seconds > PATIENCE and closer.ident is None:
            closer.start()
        wait(seconds)

    with patch.object(pacer, "LONGEST_SLEEP", 2 * PATIENCE), patch.object(sdl_library, "wait", wait_and_close):
        app.run()


def another_thread_ends_a_sleep():
    run_until_closed_in_its_sleep(open_app()[0])


def an_occluded_present_is_tried_again():
    app, number = open_app()
    place(number, 0)
    step_until(lambda: on_screen(*A) == (255, 255, 255), app)
    real, tries = wgpu.GPUCanvasContext.get_current_texture, []

    def occluded_twice(context):
        tries.append(context)
        if len(tries) <= 2:
            raise wgpu.DrawCancelled("Occluded")
        threading.Thread(target=lambda: (step_until(lambda: on_screen(1, 1) == (0, 0, 255)), app.close())).start()
        return real(context)

    app.scene.background = "blue"
    with patch.object(wgpu.GPUCanvasContext, "get_current_texture", occluded_twice):
        app.run()
    assert len(tries) >= 3


def a_resize_is_drawn_while_the_poll_is_blocked():
    with patch.object(sdl_window, "_BLOCK_IN_RESIZE", ("x11",)):
        app, number = open_app()
    app.scene.background = "lime"
    xdotool("windowsize", "--sync", place(number, 0), 500, 400)
    step_until(lambda: sdl2.SDL_PumpEvents() or on_screen(499, 399) == (0, 255, 0))  # the app is never stepped
    assert app.size == (500, 400)

    xdotool("windowsize", "--sync", place(number, 0), 400, 400)
    with patch.object(sdl_window.SdlWindow, "present", lambda *_: signal.default_int_handler(2, None)):
        try:
            step_until(lambda: sdl_library.pump())
        except KeyboardInterrupt:  # raised inside the watch, and not lost
            app.close()


def on_x11():
    each_window_gets_only_its_own_events()
    a_new_window_replays_a_log_and_fills_the_screen()
    a_precise_wheel_and_pressure_arrive_and_a_trackpad_is_no_finger()
    a_pen_on_windows_clicks_once_and_a_finger_still_works()
    on_macos_a_trackpad_scrolls_by_points_and_a_wheel_by_notches()
    the_default_window_is_sdls_and_shows_the_frames_of_an_adapter_that_cannot_present()
    a_window_too_large_for_the_device_is_drawn_coarser()
    another_thread_ends_a_sleep()
    an_occluded_present_is_tried_again()
    a_resize_is_drawn_while_the_poll_is_blocked()
    on_windows_and_macos_clicks_have_the_systems_times()


def on_wayland():
    app, number = open_app()
    assert (sdl2.SDL_GetCurrentVideoDriver(), app.size) == (b"wayland", (320, 240))
    window = sdl2.SDL_GetWindowFromID(number)

    def draw(count):
        draws = app.stats.draws
        for shade in range(count):
            app.scene.background = (shade / count, 0.5, 0)
            app.step()
        assert app.stats.draws == draws + count

    draw(3)
    app.size = (400, 300)
    draw(3)
    assert (app.snapshot().shape, app.pick(200, 150).node.name) == ((300, 400, 4), "b")
    sdl2.SDL_MinimizeWindow(window)
    draw(10)  # Wayland does not tell a window that it is minimised, so these are all presented
    run_until_closed_in_its_sleep(app)
    app, _ = open_app(fullscreen=True)
    step_until(lambda: app.size == (1024, 768), app)
    app.close()
    app, _ = stretched_past_its_device()
    draw(3)
    app.close()


globals()[sys.argv[1]]()
print("done")
