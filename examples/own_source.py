"""Input from a source of your own: any object with `start(push)` and `stop()`. This one taps from a thread."""

import threading

import pickframe as pf


class Tapper:
    """Taps across the window, left to right. A real source would read its device in `work`."""

    def start(self, push: pf.Feed) -> None:
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=self.work, args=(push,), daemon=True)
        self.thread.start()

    def stop(self) -> None:
        self.stopping.set()
        self.thread.join()

    def work(self, push: pf.Feed) -> None:
        for across in 0.2, 0.5, 0.8:
            if self.stopping.wait(0.5):
                return
            (width, height), finger = push.size, push.new_pointer()
            for phase in "down", "up":
                push(pf.PointerInput(phase, across * width, height / 2, finger, "touch", time=push.time))


def tapped(event: pf.PointerEvent) -> None:
    print("tapped", event.target.name)
    event.target.visible = False


scene = pf.Scene(background="#2b3245")
scene.camera = pf.OrthographicCamera(4, translation=(0, 0, 5))
for x, color in (-2, "tomato"), (0, "gold"), (2, "teal"):
    ball = scene.add(pf.Mesh(pf.sphere(0.7), pf.Material(color=color), name=color, translation=(x, 0, 0)))
    ball.on("click").subscribe(tapped)

app = pf.App(scene, title="A source of your own")
scene.on("click").take(3).subscribe(on_completed=app.close)
app.input.attach(Tapper())
app.run()
