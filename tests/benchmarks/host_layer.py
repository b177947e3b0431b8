"""What a host layer adds to the host's own draw of its ids into one tile, in floors."""

import numpy as np

import pickframe as pf
from benchmarks.floor import TILE, Floor
from benchmarks.measure import Result, interleaved
from support.host import RECORD, SIZE, SQUARE, Host


class SteadyHost(Host):
    """Keeps its buffers, as a real renderer does, so that its own draw is one call."""

    def upload(self):
        records = np.array([(node.translation, (number, element)) for node, number, element, _ in self.things], RECORD)
        self.buffers = self.buffer(self.shape, "VERTEX"), self.buffer(records, "VERTEX")
        self.device.queue.write_buffer(self.uniform, 0, self.matrix().T.astype(np.float32, order="C"))

    def draw_ids(self, render_pass, tile):
        render_pass.set_pipeline(self.pipeline)
        render_pass.set_bind_group(0, self.group)
        for slot, buffer in enumerate(self.buffers):
            render_pass.set_vertex_buffer(slot, buffer)
        render_pass.draw(len(self.shape), len(self.things))


def by_hand(host, floor, position):
    """The id at a position, by the floor's round trip with the host's draw in it."""
    encoder = floor.device.create_command_encoder()
    render = encoder.begin_render_pass(**floor.attachments)
    render.set_viewport(-int(position[0]), -int(position[1]), *SIZE, 0, 1)
    render.set_scissor_rect(0, 0, 1, 1)
    host.draw_ids(render, None)
    render.end()
    encoder.copy_texture_to_buffer(
        {"texture": floor.ids}, {"buffer": floor.buffer, "bytes_per_row": TILE * 16}, (1, 1, 1)
    )
    floor.device.queue.submit([encoder.finish()])
    floor.buffer.map_sync("READ_NOSYNC")
    number = floor.buffer.read_mapped(0, 16).cast("I")[0]
    floor.buffer.unmap()
    return number


def added_by_a_layer(count):
    rng = np.random.default_rng(0)
    shape = SQUARE * 2 / count**0.5
    host = SteadyHost(lambda scene, size: pf.App(scene, size, headless=True), "instanced", True, True, shape)
    for place in rng.uniform(-1, 1, (count, 3)) * (4, 3, 2):
        host.add(None, place)
    host.upload()
    with host.app as app:
        floor = Floor(app.device)
        hitting = [at for at in (rng.uniform(0, 1, (200, 2)) * SIZE).tolist() if app.pick(*at)]
        assert all(by_hand(host, floor, at) == host.layer.id_of(app.pick(*at).node) for at in hitting)
        # A floor comes before each of the two, so that neither finds the caches warmer than the other does.
        works = [lambda at: app.pick(*at), floor, lambda at: by_hand(host, floor, at), floor]
        pick, warm, own, _ = interleaved(works, hitting)
    detail = f"{pick * 1e3:.2f} ms against {own * 1e3:.2f} ms by hand; the floor is {warm * 1e3:.2f} ms"
    return Result(f"added by a host layer of {count:,}", (pick - own) / warm, 2, "x floor", detail)


def host_layer():
    yield from map(added_by_a_layer, (100, 10_000))
