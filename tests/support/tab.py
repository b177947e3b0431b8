"""A viewer without a browser."""

import io
import json
import struct
from contextlib import suppress
from urllib.parse import urlsplit

import numpy as np
from PIL import Image
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from support.waiting import PATIENCE


class Tab:
    """A stand-in for the page's script."""

    def __init__(self, connection):
        self.connection, self.frames, self.hints = connection, [], []
        self.patches, self.number = [], None  # the format and box of each frame's patches, and the last's number

    def say(self, *reports):
        self.connection.send(json.dumps(reports))

    def watch(self, width=320, height=240, ratio=1):
        self.say({"type": "watching", "width": width, "height": height, "ratio": ratio})
        return self

    def read(self, answer=True):
        """All the frames so far."""
        with suppress(TimeoutError):
            while True:
                message = self.connection.recv(0)
                if isinstance(message, str):
                    self.hints.append(json.loads(message))
                else:
                    self.draw(io.BytesIO(message))
                    if answer:
                        self.say({"type": "shown"})
        return self.frames

    def draw(self, message):
        number, over, *size = struct.unpack(">4I", message.read(16))
        assert over in (0, self.number)
        frame, patches = self.frames[-1].copy() if over else Image.new("RGB", size), []
        while header := message.read(12):
            left, top, length = struct.unpack(">3I", header)
            patch = Image.open(io.BytesIO(message.read(length)))
            frame.paste(patch, (left, top))
            patches.append((patch.format, (left, top, left + patch.width, top + patch.height)))
        self.number = number
        self.frames.append(frame)
        self.patches.append(patches)

    def shows(self, pixels):
        return self.read() and np.array_equal(self.frames[-1], pixels[..., :3])

    def closing(self):
        """The code with which the server closes the socket."""
        with suppress(ConnectionClosed):
            while True:
                self.connection.recv(PATIENCE)
        return self.connection.close_code


def pointer(phase, position, device="touch", **fields):
    return {"type": "pointer", "phase": phase, "x": position[0], "y": position[1], "device": device, **fields}


def tap(position, **fields):
    return pointer("down", position, **fields), pointer("up", position, **fields)


def socket_of(url, **options):
    options = {"origin": f"http://{urlsplit(url).netloc}", "proxy": None, "max_size": None, "max_queue": None} | options
    return connect(url.replace("http", "ws", 1), **options)
