"""An X server whose touchscreen, pen and trackpad are driven through Xorg's inputtest driver."""

import socket
import struct
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from support.waiting import PATIENCE, until

WIDTH, HEIGHT = 1024, 768
DEVICES = {
    "touchscreen": {"DeviceType": "Touch", "TouchCount": "10"},
    "stylus": {"DeviceType": "PointerAbsoluteProximity", "PointerHasPressure": "true"},
    "trackpad": {"DeviceType": "PointerGesture"},
}
SERVER = f"""
Section "ServerFlags"
    Option "AutoAddDevices" "off"
    Option "AutoAddGPU" "off"
EndSection
Section "Device"
    Identifier "card"
    Driver "dummy"
    VideoRam 16384
EndSection
Section "Monitor"
    Identifier "monitor"
    HorizSync 5-200
    VertRefresh 5-200
EndSection
Section "Screen"
    Identifier "screen"
    Device "card"
    Monitor "monitor"
    DefaultDepth 24
    SubSection "Display"
        Modes "{WIDTH}x{HEIGHT}"
        Virtual {WIDTH} {HEIGHT}
    EndSubSection
EndSection
"""
VERSION, SYNC, MOTION, PROXIMITY, BUTTON, TOUCH, PINCH = 0, 1, 2, 3, 4, 6, 7


class Xorg:
    """Positions are pixels of the screen. Each call returns once the server has delivered the event."""

    def __init__(self, sockets):
        self._sockets = sockets
        self.display = None

    def send(self, device, kind, body, reply=0):
        connection = self._sockets[device]
        connection.sendall(struct.pack("II", 8 + len(body), kind) + body)
        if reply:
            assert len(connection.recv(reply, socket.MSG_WAITALL)) == reply
        else:
            self.send(device, SYNC, b"", 8)

    def touch(self, phase, finger, x, y):
        kind = {"down": 18, "move": 19, "up": 20}[phase]
        self.send("touchscreen", TOUCH, struct.pack("II", finger, kind) + _axes(x, y))

    def pen(self, phase, x, y, pressure=0):
        axes = _axes(x, y, pressure)
        if phase in ("down", "up"):
            self.send("stylus", BUTTON, struct.pack("iiI4x", 1, 1, phase == "down") + axes)
        else:
            self.send("stylus", MOTION if phase == "move" else PROXIMITY, struct.pack("I4x", phase != "away") + axes)

    def pinch(self, phase, scale):
        kind = {"begin": 27, "update": 28, "end": 29}[phase]
        self.send("trackpad", PINCH, struct.pack("HHI6d", kind, 2, 0, 0, 0, 0, 0, scale, 0))


def pinch_and_drag(desk, pinched, dragged, phase, part):
    """Two fingers spread by half about one logical point, and a third drags another by (-30.25, -40), at scale 2.

    `part` says how far through the gesture they are, from 0 to 1.
    """
    (ax, ay), (bx, by) = pinched, dragged
    spread = 28 + 14 * part  # each finger must pass the slop
    places = (ax - spread, ay), (ax + spread, ay), (bx - 30.25 * part, by - 40 * part)
    for finger, (x, y) in enumerate(places, 1):
        desk.touch(phase, finger, 2 * x, 2 * y)


def _axes(x, y, pressure=None):
    values = [x / WIDTH * 65536, y / HEIGHT * 65536, 0, 0, (pressure or 0) * 1000] + [0] * 123
    return struct.pack("=I8s4x128d", 0, b"\x03" if pressure is None else b"\x13", *values)


def _config(folder):
    text = SERVER
    for name, options in DEVICES.items():
        lines = "".join(f'Option "{k}" "{v}"\n' for k, v in {**options, "SocketPath": folder / name}.items())
        text += f'Section "InputDevice"\nIdentifier "{name}"\nDriver "inputtest"\n{lines}EndSection\n'
    inputs = "".join(f'InputDevice "{name}"\n' for name in DEVICES)
    return f'{text}Section "ServerLayout"\nIdentifier "layout"\nScreen "screen"\n{inputs}EndSection\n'


@contextmanager
def xorg():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # short enough for a socket's name
        (folder / "xorg.conf").write_text(_config(folder))
        command = ["Xorg", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-config", "xorg.conf", "-logfile", "log"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        server = stack.enter_context(subprocess.Popen(command, cwd=folder, text=True, **pipes))
        stack.callback(server.terminate)
        sockets = {name: stack.enter_context(socket.socket(socket.AF_UNIX)) for name in DEVICES}
        desk = Xorg(sockets)

        def check_server():
            assert server.poll() is None, (folder / "log").read_text()

        for name, connection in sockets.items():  # the server waits for each before it opens the display
            connect = partial(connection.connect_ex, str(folder / name))
            until(lambda connect=connect: connect() == 0, f"Xorg made no {name}", check_server)
            connection.settimeout(PATIENCE)
        desk.display = f":{server.stdout.readline().strip()}"
        for name in DEVICES:
            desk.send(name, VERSION, struct.pack("HH", 1, 1), 12)
        yield desk
