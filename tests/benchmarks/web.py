"""From a finger's move in Chromium to the arrival there of the frame that shows it, against a local frame."""

import sys
import threading
import time
from statistics import median

import pickframe as pf
from benchmarks.measure import Result
from pickframe.web import Server
from pickframe_demos import photos

SIZE = 960, 600
MOVES, ROUNDS = 10, 8

# Both times are on the page's clock. An event is stamped before Chromium holds it for the display's next frame.
STOPWATCH = """
let moved = null;
window.delays = [];
addEventListener("pointermove", (event) => (moved = event.timeStamp), true);
window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    this.addEventListener("message", ({ data }) => {
      const isJpeg = typeof data !== "string" && new Uint8Array(data)[0] === 0xff;  // a PNG repeats an old frame
      if (isJpeg && moved !== null) delays.push(performance.now() - moved);
      if (isJpeg) [moved, window.hasFrame] = [null, true];
    });
  }
};
"""
WAIT = "const [done] = arguments; (function look() { %s ? done() : setTimeout(look, 20) })()"


def table():
    app = pf.App(pf.Scene(), SIZE, headless=True)
    photos.build(app)
    app.step()
    return app


def web():
    from support.browser import MISSING, chromium, emulate, find_chromium, touch

    if not find_chromium():
        sys.exit(f"the case web {MISSING}")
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
            browser.execute_async_script(WAIT % "window.hasFrame")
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
