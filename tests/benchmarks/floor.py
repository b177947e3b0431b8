"""The unit of a pick's cost: an empty pass into one tile, and its readback."""

import time

import wgpu

TILE = 16  # pixels a side, so that a row of rgba32uint is the 256 bytes a copy needs


class Floor:
    """Times itself."""

    def __init__(self, device):
        self.device = device
        size, usage = (TILE, TILE, 1), wgpu.TextureUsage.RENDER_ATTACHMENT
        self.ids = device.create_texture(size=size, format="rgba32uint", usage=usage | wgpu.TextureUsage.COPY_SRC)
        depth = device.create_texture(size=size, format="depth32float", usage=usage)
        self.attachments = {
            "color_attachments": [
                {
                    "view": self.ids.create_view(),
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
        self.buffer = device.create_buffer(
            size=TILE * TILE * 16, usage=wgpu.BufferUsage.COPY_DST | wgpu.BufferUsage.MAP_READ
        )

    def __call__(self, _position=None):
        """The seconds that one round trip takes. Two go first, since heavy work leaves the caches cold."""
        self.round_trip()
        self.round_trip()
        start = time.perf_counter()
        self.round_trip()
        return time.perf_counter() - start

    def round_trip(self):
        encoder = self.device.create_command_encoder()
        encoder.begin_render_pass(**self.attachments).end()
        encoder.copy_texture_to_buffer(
            {"texture": self.ids}, {"buffer": self.buffer, "bytes_per_row": TILE * 16}, (TILE, TILE, 1)
        )
        self.device.queue.submit([encoder.finish()])
        self.buffer.map_sync("READ_NOSYNC")  # plain READ makes a second, empty submit
        tile = self.buffer.read_mapped()
        self.buffer.unmap()
        return tile
