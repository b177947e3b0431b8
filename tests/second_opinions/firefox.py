"""A headless Firefox, driven by WebDriver BiDi. Debian has no geckodriver."""

import itertools
import json
import os
import subprocess
from contextlib import contextmanager, suppress

from websockets.sync.client import connect

from support.waiting import PATIENCE, until

# It looks up no name and uses no proxy, so it reaches only the address that a test gives it.
_PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0, "dom.w3c_touch_events.enabled": 1}


class Firefox:
    """A session with one tab."""

    def __init__(self, connection):
        self.connection, self.numbers = connection, itertools.count()
        self.name = self.call("session.new", capabilities={})["capabilities"]["browserName"]
        self.tab = self.call("browsingContext.getTree")["contexts"][0]["context"]

    def call(self, method, **parameters):
        self.connection.send(json.dumps({"id": next(self.numbers), "method": method, "params": parameters}))
        answer = json.loads(self.connection.recv(PATIENCE))  # nothing is subscribed to, so no event comes between
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, url, width, height):
        self.call("browsingContext.setViewport", context=self.tab, viewport={"width": width, "height": height})
        self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def evaluate(self, expression):
        """The value of an expression that gives a string or a number."""
        outcome = self.call("script.evaluate", expression=expression, target={"context": self.tab}, awaitPromise=True)
        assert outcome["type"] == "success", outcome
        return outcome["result"].get("value")

    def perform(self, source, *actions):
        self.call("input.performActions", context=self.tab, actions=[source | {"actions": actions}])

    def point(self, device, number, position=None, then=None):
        """Move a "mouse" or a "touch" to the position, and then have it go "Down" or "Up"."""
        actions = [{"type": "pointerMove", "x": position[0], "y": position[1]}] if position else []
        actions += [{"type": f"pointer{then}", "button": 0}] if then else []
        self.perform({"type": "pointer", "id": f"{device} {number}", "parameters": {"pointerType": device}}, *actions)


@contextmanager
def firefox(program, profile):
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in _PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0", "about:blank"

    def address():
        assert process.poll() is None, "Firefox ended as it started"
        with suppress(FileNotFoundError, json.JSONDecodeError):
            return "ws://{ws_host}:{ws_port}".format_map(json.loads((profile / "WebDriverBiDiServer.json").read_text()))

    with subprocess.Popen(command, env=os.environ | {"HOME": str(profile)}) as process:
        try:
            with connect(f"{until(address, 'Firefox never listened')}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.kill()
