"""A `User` whose touches, clicks and keys go through a real Chromium to a served app."""

import asyncio

import msgspec
from selenium.webdriver import ActionChains, Keys

from pickframe.app import engine_of
from pickframe.web import messages
from pickframe.web.source import ViewerSource
from support.browser import touch
from support.users import FRAME, User
from support.waiting import until


def kind_of(report):
    match report:
        case messages.Pointer(phase=phase):
            return phase
        case messages.Key(down=is_down):
            return "key down" if is_down else "key up"
    return type(report).__name__.lower()


class BrowserUser(User):
    """Each input waits until the app has heard it, and the app's clock stands still meanwhile.

    The page's time stamps are taken off, so that only the app's clock tells a tap from a long press, a double tap or
    a throw. A frame is drawn and sent only when an input depends on what the page shows.
    """

    def __init__(self, app, device, browser, server, monkeypatch):
        super().__init__(app, device)
        self.browser, self.screen, self.heard = browser, server._screen, []
        take = ViewerSource.take

        def take_and_note(source, report, shown=None):
            if isinstance(report, messages.Stamped):
                report = msgspec.structs.replace(report, time=0)
            take(source, report, shown)
            self.heard.append(kind_of(report))

        monkeypatch.setattr(ViewerSource, "take", take_and_note)
        browser.get(server.url)
        until(lambda: self.screen.is_watched)
        app.step(0.1)

    def step(self, dt):
        """As `App.step`, but it does not draw."""
        engine = engine_of(self.app)
        engine.pick(engine.input.take())
        self.app.update(dt)

    def step_after(self, kind, times=1):
        until(lambda: self.heard.count(kind) >= times, f"the page sent no {kind}")
        self.heard.clear()
        self.step(FRAME)

    def show(self):
        """Bring the page up to date. A press or a release hits what the page was showing."""
        self.app.render()
        until(self.is_shown, "the page never showed the frame")

    def is_shown(self):
        async def ask():
            await asyncio.sleep(0)
            return not any(viewer._in_flight or viewer._due.is_set() for viewer in self.screen._viewers)

        return asyncio.run_coroutine_threadsafe(ask(), self.screen._loop).result()

    def mouse(self, kind, position, **fields):
        x, y = position
        self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": f"mouse{kind}", "x": x, "y": y, **fields})

    def down(self, *targets):
        self.positions = self.pressed_at = [self.locate(target) for target in targets]
        self.show()
        if self.device == "touch":
            touch(self.browser, "Start", *self.positions)
        else:
            self.mouse("Moved", *self.positions)
            self.mouse("Pressed", *self.positions, button="left", buttons=1, clickCount=1)
        self.step_after("down", len(targets))

    def move(self, *positions):
        moved = sum(new != old for new, old in zip(positions, self.positions, strict=True))
        self.positions = list(positions)
        if self.device == "touch":
            touch(self.browser, "Move", *positions)
        else:
            self.mouse("Moved", *positions, button="left", buttons=1)
        self.step_after("move", moved)

    def up(self):
        if self.positions != self.pressed_at:  # a tap ends on the frame that it began on
            self.show()
        if self.device == "touch":
            touch(self.browser, "End")
        else:
            self.mouse("Released", *self.positions, button="left", clickCount=1)
        self.step_after("up", len(self.positions))

    def wheel(self, position, notches):
        self.mouse("Wheel", position, deltaX=0, deltaY=100 * notches)
        self.step_after("wheel")

    def type(self, text):
        """A touchscreen's keyboard sends text and no keys, and only to a page that has asked for it."""
        self.show()
        if self.device == "touch":
            self.browser.execute_cdp_cmd("Input.insertText", {"text": text})
            self.step_after("text")
        else:
            ActionChains(self.browser).send_keys(text).perform()
            self.step_after("text", len(text))

    def press(self, key):
        name = "".join(f"_{letter}" if letter.isupper() else letter for letter in key).lstrip("_").upper()
        ActionChains(self.browser).send_keys(key if len(key) == 1 else getattr(Keys, name)).perform()
        self.step_after("key up")
