"""The unit of a pick's cost: an empty pass into one tile, read back as a pick is."""

import time

import wgpu

from pickframe_renderer.resources.wgpu_adapter import ReadbackCopy, read_back

TILE = 16, 2, 1  # the smallest that a pick draws into
LINE_BYTES = 256


class Floor:
    """Times itself."""

    def __init__(self, device):
        self.device = device
        size, usage = TILE, wgpu.TextureUsage.RENDER_ATTACHMENT
        ids = device.create_texture(size=size, format="rgba32uint", usage=usage | wgpu.TextureUsage.COPY_SRC)
        depth = device.create_texture(size=size, format="depth32float", usage=usage)
        self.attachments = {
            "color_attachments": [
                {
                    "view": ids.create_view(),
                    "clear_value": (0, 0, 0, 0),
                    "load_op": "clear",
                    "store_op": "store",
                }
            ],
            "depth_stencil_attachment": {
                "view": depth.create_view(),
                "depth_clear_value": 0.0,
                "depth_load_op": "clear",
                "depth_store_op": "discard",
            },
        }
        self.buffer = device.create_buffer(size=LINE_BYTES, usage=wgpu.BufferUsage.COPY_DST | wgpu.BufferUsage.MAP_READ)
        self.copy = ReadbackCopy(ids, self.buffer)
        self.begin()

    def __call__(self, _position=None):
        """The seconds that one round trip takes. Two go first, since heavy work leaves the caches cold."""
        self.round_trip()
        self.round_trip()
        start = time.perf_counter()
        self.round_trip()
        return time.perf_counter() - start

    def begin(self):
        self.encoder = self.device.create_command_encoder()
        self.render = self.encoder.begin_render_pass(**self.attachments)

    def round_trip(self):
        """Like a mouse's pick, it reads one pixel, and begins the next pass while the GPU works."""
        self.render.end()
        self.copy.encode(self.encoder, (0, 0, 1, 1), 0, LINE_BYTES)
        self.device.queue.submit([self.encoder.finish()])
        self.begin()
        return read_back(self.buffer, LINE_BYTES)
