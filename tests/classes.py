"""A lecturer and phones that speak a live class's protocol, for the tests and the benchmark."""

import asyncio
import json
import secrets
from time import perf_counter

from websockets.asyncio.client import connect

from knn_lab.live.room import code_of
from knn_lab.ui.routes import FOLDER


class Talker:
    """Keeps all that it has heard, with the time."""

    async def open(self, server, route, hello):
        self.socket = await connect(f"ws://127.0.0.1:{server.port}/{FOLDER}/{route}", max_size=None, proxy=None)
        self.heard, self._has_news = [], asyncio.Event()
        await self.socket.send(hello if isinstance(hello, str) else json.dumps(hello))
        self.reading = asyncio.create_task(self._read())
        return self

    async def _read(self):
        async for text in self.socket:
            self.heard.append((perf_counter(), text))
            self._has_news.set()
            await self.on(text)

    async def on(self, text):
        pass

    async def send(self, **message):
        await self.socket.send(json.dumps(message))

    async def hears(self, words, since=0):
        """The first message from that place on that has these words."""
        async with asyncio.timeout(60):
            while not (found := [text for _, text in self.heard[since:] if words in text]):
                self._has_news.clear()
                await self._has_news.wait()
        return json.loads(found[0])

    async def asks(self, words, **message):
        since = len(self.heard)
        await self.send(**message)
        return await self.hears(words, since)


class Phone(Talker):
    is_stuck = False

    async def join(self, server, code, layout="phone", device=None):
        return await self.open(
            server, "follow", {"code": code, "device": device or secrets.token_hex(16), "layout": layout}
        )

    async def on(self, text):
        if text.startswith('{"serial"') and not self.is_stuck:
            await self.socket.send('{"type":"seen"}')


class Lecturer:
    async def start(self, server, secret=None):
        self.secret, token = secret or secrets.token_hex(16), secrets.token_hex(16)
        self.code, self.count = code_of(self.secret), 0
        self.canvas = await Talker().open(server, "channel", token)
        self.session = (await self.canvas.hears("session"))["session"]
        await self.do(type="resize")
        self.lead = await Talker().open(server, "lead", {"secret": self.secret, "token": token, "address": server.url})
        return self

    async def do(self, **gesture):
        self.count += 1
        batch = {"session": self.session, "seen": self.count - 1, "screen": {"width": 614, "height": 610}}
        self.canvas.heard.clear()
        return await self.canvas.asks(f'"acknowledged":{self.count},', gestures=[(self.count, gesture)], **batch)
