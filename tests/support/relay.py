"""A slow network on loopback."""

import asyncio
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


@contextmanager
def delayed(url, seconds):
    """Yield the address of a relay to a local `url`, which holds up each way by this long."""
    loop, target = asyncio.new_event_loop(), urlsplit(url)

    async def carry(reader, writer):
        waiting = asyncio.Queue()

        async def deliver():
            while item := await waiting.get():
                await asyncio.sleep(item[0] - loop.time())
                writer.write(item[1])
            writer.close()

        delivering = asyncio.create_task(deliver())
        with suppress(ConnectionError):
            while data := await reader.read(1 << 16):
                waiting.put_nowait((loop.time() + seconds, data))
        waiting.put_nowait(None)
        await delivering

    async def join(reader, writer):
        far_reader, far_writer = await asyncio.open_connection(target.hostname, target.port)
        try:
            await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))
        except asyncio.CancelledError:
            writer.close()
            far_writer.close()

    server, stopping = loop.run_until_complete(asyncio.start_server(join, "127.0.0.1", 0)), asyncio.Event()

    def work():
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(stopping.wait())
            server.close()

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield url.replace(target.netloc, f"127.0.0.1:{server.sockets[0].getsockname()[1]}")
    finally:
        loop.call_soon_threadsafe(stopping.set)
        thread.join()
