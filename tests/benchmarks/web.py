"""From a finger in Chromium to the frame that answers it, against a local frame and against an earlier release."""

import json
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from statistics import median

import pickframe as pf
from benchmarks import scenes
from benchmarks.measure import Result
from benchmarks.peers.with_pickframe import field_app
from benchmarks.trees import ROOT, python_in, unpacked
from pickframe.web import Server
from pickframe_demos import photos

SIZE = 960, 600
MOVES, ROUNDS = 10, 8
RELEASE, TOUCHES = "4a1147e", 15

# Both times are on the page's clock. An event is stamped before Chromium holds it for the display's next frame.
STOPWATCH = """
let moved = null;
window.delays = [];
addEventListener("pointermove", (event) => (moved = event.timeStamp), true);
window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    this.addEventListener("message", ({ data }) => {
      if (typeof data === "string") return;
      const number = new DataView(data).getUint32(0);
      if (number === window.frameNumber) return;  // a lossless pass repeats an old frame
      if (moved !== null) delays.push(performance.now() - moved);
      [moved, window.frameNumber] = [null, number];
    });
  }
};
"""
# From a touch's stamp until a pixel under it is red on the canvas. This knows nothing of what is sent.
PIXEL_WATCH = """
let touch = null;
Object.assign(window, { delays: [], drawnAt: Infinity });
addEventListener("pointerdown", (event) => (touch = event), true);
const { drawImage } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.drawImage = function (...given) {
  drawImage.apply(this, given);
  queueMicrotask(() => {
    const rgba = touch ? this.getImageData(touch.clientX - 1, touch.clientY - 1, 2, 2).data : [];
    drawnAt = performance.now();
    if (![0, 4, 8, 12].some((at) => rgba[at] > rgba[at + 1] + 40)) return;
    delays.push(drawnAt - touch.timeStamp);
    touch = null;
  });
};
"""
WAIT = "const [done] = arguments; (function look() { %s ? done() : setTimeout(look, 20) })()"


def table():
    app = pf.App(pf.Scene(), SIZE, headless=True)
    photos.build(app)
    app.step()
    return app


def web():
    from support.browser import NEEDED, chromium, emulate, find_chromium, touch

    if not find_chromium():
        sys.exit(f"the case web needs {NEEDED}")
    with table() as local, table() as served, Server(served) as server, chromium() as browser:
        x, y = local.project(local.scene.find("photo 7").translation)
        path = [(x + 40 + 3 * step, y) for step in range(MOVES)]

        def local_frame(phase, position):
            """The pick, the update and the colour pass, until the GPU has finished."""
            start = time.perf_counter()
            local.input.push(pf.PointerInput(phase, *position, 0, "touch"))
            local.step()
            local.snapshot()
            return time.perf_counter() - start

        emulate(browser, *SIZE)
        browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": STOPWATCH})
        frames = threading.Thread(target=served.run)
        frames.start()
        try:
            browser.get(server.url)
            browser.execute_async_script(WAIT % "window.frameNumber")
            touch(browser, "Start", (x, y))
            local_frame("down", (x, y))
            locals_ = []
            for turn in range(ROUNDS):  # the first only warms up
                for count, position in enumerate(path, turn * MOVES + 1):
                    touch(browser, "Move", position)
                    browser.execute_async_script(WAIT % f"delays.length >= {count}")
                time.sleep(0.5)  # the PNG has come and gone, so nothing of the server's slows the local frames
                locals_ += [local_frame("move", position) for position in path]
            delays = browser.execute_script("return delays")
        finally:
            served.close()
            frames.join()
    taken, frame = median(delays[MOVES:]), median(locals_[MOVES:]) * 1e3
    detail = f"{taken:.1f} ms against 1.5 x {frame:.1f} ms + 25 ms"
    yield Result("touch to frame in a browser, photos", taken / (1.5 * frame + 25), 1, "x allowed", detail)
    yield response()


def serve_field():
    """Print an address, and then places where four pixels of one cube meet. A cube turns red when it is pressed."""
    app, red = field_app(*scenes.field(100_000)), pf.Material("red")
    app.scene.on("pointer_down").subscribe(lambda event: setattr(event.target, "material", red))
    places = {}
    for x, y in ((round(x), round(y)) for x, y in scenes.pointer_positions(2000)):
        hits = [app.pick(x + dx, y + dy) for dx in (-0.5, 0.5) for dy in (-0.5, 0.5)]
        if all(hit and hit.node is hits[0].node for hit in hits):
            places[hits[0].node] = x, y
        if len(places) > TOUCHES:
            break
    with Server(app) as server:
        print(json.dumps([server.url, list(places.values())]), flush=True)
        app.run()


@contextmanager
def touch_timer(tree):
    """A function that gives the milliseconds of one more touch, in a browser and a server of its own."""
    from support.browser import chromium, emulate, touch

    with subprocess.Popen(**python_in(tree, "benchmarks.web"), stdout=subprocess.PIPE) as server, ExitStack() as stack:
        stack.callback(server.kill)
        url, places = json.loads(server.stdout.readline())
        browser = stack.enter_context(chromium())
        emulate(browser, *scenes.SIZE)
        browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": PIXEL_WATCH})
        browser.get(url)

        def await_rest():
            browser.execute_async_script(WAIT % "performance.now() > drawnAt + 800")  # past any lossless pass

        def timed():
            touch(browser, "Start", places.pop())
            browser.execute_async_script(WAIT % "delays.length")
            touch(browser, "End")
            await_rest()
            return browser.execute_script("return delays.pop()")

        await_rest()
        yield timed


def response():
    with unpacked(RELEASE) as release, touch_timer(release) as old, touch_timer(ROOT) as new:
        turns = [(old(), new()) for _ in range(TOUCHES + 1)][1:]  # the first only warms up
    before, after = map(median, zip(*turns, strict=True))
    name, detail = "touch to changed pixels in a browser, 100,000 nodes", f"{after:.1f} ms against {before:,.0f} ms"
    return Result(name, before / after, 10, "x as fast", f"{detail} at {RELEASE}", at_least=True)


if __name__ == "__main__":
    serve_field()
