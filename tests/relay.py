"""A slow, breakable network on loopback, between a browser and a server of the tests' own."""

import asyncio
import threading
from contextlib import contextmanager, suppress


class Relay:
    """Passes every byte on after `delay` seconds, each way. It stands in for its server."""

    def __init__(self, server, loop):
        self.server, self.delay, self.is_down = server, 0.0, False
        self.log_path, self.log = server.log_path, server.log
        self.heard_server = threading.Event()
        self._loop, self._writers = loop, set()

    def cut(self):
        """Drop every connection, and refuse new ones until `is_down` is cleared."""
        self.is_down = True
        self._loop.call_soon_threadsafe(lambda: [each.transport.abort() for each in self._writers])

    async def _pass_on(self, reader, writer, heard=tuple):
        due = asyncio.Queue()

        async def deliver():
            with suppress(OSError):
                while (item := await due.get())[1]:
                    await asyncio.sleep(item[0] - self._loop.time())
                    writer.write(item[1])
                    await writer.drain()
            writer.close()

        delivering = asyncio.ensure_future(deliver())
        with suppress(OSError):
            while data := await reader.read(2**16):
                due.put_nowait((self._loop.time() + self.delay, data))
                heard()
        due.put_nowait((0, b""))
        await delivering

    async def connect(self, reader, writer):
        with suppress(OSError, asyncio.CancelledError):
            if not self.is_down:
                answers, requests = await asyncio.open_connection("127.0.0.1", self.server.port)
                self._writers |= {writer, requests}
                await asyncio.gather(
                    self._pass_on(reader, requests),
                    self._pass_on(answers, writer, self.heard_server.set),
                )
                self._writers -= {writer, requests}
        writer.close()


@contextmanager
def relay_to(server):
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    relay = Relay(server, loop)
    starting = asyncio.start_server(relay.connect, "127.0.0.1", 0)
    listener = asyncio.run_coroutine_threadsafe(starting, loop).result()
    relay.url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"

    async def stop():
        listener.close()
        while others := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)

    try:
        yield relay
    finally:
        relay.cut()
        asyncio.run_coroutine_threadsafe(stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
