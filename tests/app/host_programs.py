"""Hosts, each run in a process of its own by test_hosts.py: `host_programs.py PROGRAM KIND...`."""

import asyncio
import sys
import threading

import pytest
import wgpu
from rendercanvas.utils import asyncs

import pickframe as pf
from pickframe.app import engine_of
from support.stage import A, B, collect, play, send, three_cards


def canvas_and_loop(kind):
    if kind == "qt":
        import PySide6.QtWidgets
        from rendercanvas.qt import RenderCanvas, loop

        canvas = RenderCanvas(size=(320, 240), max_fps=60)
        assert PySide6.QtWidgets.QApplication.platformName() == "xcb"
        return canvas, loop
    from rendercanvas.glfw import RenderCanvas, loop

    return RenderCanvas(size=(320, 240), max_fps=60), loop


async def until(condition, sleep):
    while not condition():
        await sleep(0.01)


async def host(canvas, sleep, draw):
    scene = three_cards()
    app = pf.App(scene, canvas=canvas, draw=draw)
    frames, fired, clicks = [], [], collect(scene.on("click"))
    canvas.add_event_handler(frames.append, "before_draw")
    if not draw:
        context = canvas.get_context("wgpu")
        context.configure(device=app.device, format=context.get_preferred_format(app.device.adapter))
        canvas.request_draw(lambda: (app.step(), context.get_current_texture()))

    async def wakes_and_sleeps():
        await until(lambda: frames and engine_of(app).time_to_next_frame(0) is None, sleep)
        while frames:  # if the canvas never stops drawing, this never ends
            frames.clear()
            await sleep(0.15)

    for visible in (False, True, False):
        await wakes_and_sleeps()
        scene.find("a").visible = visible
    await wakes_and_sleeps()
    assert app.stats.draws >= 4 if draw else app.stats.draws == 0
    send(app, "down up", B)
    await wakes_and_sleeps()
    threading.Thread(target=send, args=(app, "down up", A)).start()
    await until(lambda: len(clicks) >= 2, sleep)
    await wakes_and_sleeps()
    assert [event.target.name for event in clicks] == ["b", "scene"]
    app.scheduler.schedule_relative(0.3, lambda *_: fired.append(threading.current_thread()))
    await until(lambda: fired, sleep)
    assert fired == [threading.main_thread()]
    await wakes_and_sleeps()

    app.close()
    assert not canvas.get_closed()
    second = pf.App(scene, canvas=canvas)
    await until(lambda: second.stats.draws, sleep)
    events = collect(second.events)
    send(second, "down", B)
    await until(lambda: events, sleep)
    canvas.close()
    assert second.closed
    assert "pointer_cancel" in [event.type for event in events]
    print("done")


def sleeps_and_wakes(kind, draw=True):
    """A task of asyncio's on glfw, and one of Qt's loop on Qt."""

    async def in_asyncio():
        await host(canvas_and_loop(kind)[0], asyncio.sleep, draw)

    if kind == "glfw":
        asyncio.run(in_asyncio())
    else:
        canvas, loop = canvas_and_loop(kind)
        loop.add_task(host, canvas, asyncs.sleep, draw)
        loop.run()
    sys.exit()  # only a task that reached its end has said so


def host_draws(kind):
    sleeps_and_wakes(kind, draw=False)


def host_keeps_real_time(kind):
    canvas, loop = canvas_and_loop(kind)
    app = pf.App(three_cards(), canvas=canvas, draw=False)
    context = canvas.get_wgpu_context()
    context.configure(device=app.device, format=None)
    canvas.request_draw(lambda: (app.step(), app.draw(context.get_current_texture())))
    heard = []
    app.scene.on("click", "double_click").subscribe(lambda event: heard.append(event.type))

    async def click_twice_slowly():
        for count in (1, 2):
            send(app, "down up", A)
            while heard.count("click") < count:
                await asyncs.sleep(0.01)
            await asyncs.sleep(0.6)
        canvas.close()

    loop.add_task(click_twice_slowly)
    loop.run()
    assert heard == ["click", "click"]


def window(kind, **options):
    canvas = None if kind == "own" else canvas_and_loop(kind)[0]
    return pf.App(three_cards(), size=(320, 240), canvas=canvas, **options)


def closed_by_a_handler(kind):
    app = window(kind)
    app.scene.on("click").subscribe(lambda _: app.close())
    app.scheduler.schedule_relative(0.3, lambda *_: send(app, "down up", A))
    app.run()
    assert app.closed


def closed_by_a_thread(kind):
    app = window(kind)
    app.scheduler.schedule_relative(0.1, lambda *_: threading.Timer(0.2, app.close).start())
    app.run()
    assert app.closed


def lost_while_running(kind):
    app = window(kind)

    def lose(*_):
        app.device.destroy()
        app.scene.find("a").visible = False

    app.scheduler.schedule_relative(0.3, lose)
    with pytest.raises(pf.GpuError, match="lost"):
        app.run()
    app.close()


def lost_before_running(kind):
    app = window(kind)
    app.step()
    app.device.destroy()
    with pytest.raises(pf.GpuError, match="lost"):
        app.run()
    app.close()


def lost_at_every_entry(kind):
    from rendercanvas.offscreen import RenderCanvas

    device = wgpu.gpu.request_adapter_sync().request_device_sync()
    options = {"canvas": RenderCanvas(size=(320, 240))} if kind == "offscreen" else {"headless": True}
    app = pf.App(three_cards(), size=(320, 240), device=device, **options)
    target = device.create_texture(size=(320, 240, 1), format="rgba8unorm", usage="RENDER_ATTACHMENT")
    events = collect(app.events)
    play(app, "down", A)
    device.destroy()
    for call in [
        app.step,
        app.render,
        app.snapshot,
        lambda: app.draw(target),
        lambda: app.draw(target, over=True),
        lambda: app.pick(*A),
        lambda: app.pick_all(*A),
        lambda: app.select([A, (200, 200)]),
        lambda: app.select([A, (200, 200)], through=True),
        lambda: app.add_view(pf.Scene()),
        lambda: play(app, "move", B),
        lambda: pf.App(pf.Scene(), headless=True, device=device),
    ]:
        with pytest.raises(pf.GpuError, match="lost"):
            call()
    app.close()
    assert "pointer_cancel" in [event.type for event in events]
    with pf.App(app.scene, size=(320, 240), headless=True) as fresh:
        assert fresh.pick(*A).node.name == "a"


if __name__ == "__main__":
    for kind in sys.argv[2:]:
        globals()[sys.argv[1]](kind)
    print("done")
