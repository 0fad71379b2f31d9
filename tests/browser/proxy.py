"""A reverse proxy on loopback that serves the app under a path, and can delay all traffic."""

import asyncio
import re
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Proxy:
    """Its `url` is known at once; `serve` says where requests go. `delay` is for each way."""

    def __init__(self, path="/", delay=0.0):
        self.path, self.delay, self.strays = path, delay, []
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        listening = asyncio.start_server(self._relay, "127.0.0.1", 0)
        self._listener = asyncio.run_coroutine_threadsafe(listening, self._loop).result()
        self.url = f"http://localhost:{self._listener.sockets[0].getsockname()[1]}{path}"

    def serve(self, url):
        self._port = urlsplit(url).port

    async def _relay(self, reader, writer):
        with suppress(ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError):
            method, target, rest = (await reader.readuntil(b"\r\n\r\n")).decode().split(" ", 2)
            if not target.startswith(self.path):
                self.strays.append(target)
                return writer.close()
            # One request to a connection, since only the first one's path is rewritten.
            rest = re.sub(r"(?i)connection: keep-alive\r", "Connection: close\r", rest)
            answers, requests = await asyncio.open_connection("127.0.0.1", self._port)
            requests.write(f"{method} /{target.removeprefix(self.path)} {rest}".encode())
            await asyncio.gather(self._copy(reader, requests), self._copy(answers, writer))

    async def _copy(self, reader, writer):
        due = 0.0

        def later(*call):
            nonlocal due
            due = max(due + 1e-6, self._loop.time() + self.delay)  # in order, if the delay shrinks
            self._loop.call_at(due, *call)

        try:
            while data := await reader.read(1 << 20):
                later(_write, writer, data)
        finally:
            later(writer.close)

    async def _stop(self):
        self._listener.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        await asyncio.sleep(self.delay + 0.05)

    def __enter__(self):
        return self

    def __exit__(self, *details):
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


def _write(writer, data):
    if not writer.is_closing():
        writer.write(data)
