"""The WebSocket by which Firefox, or `pushkeep verify`, hears from the local push service."""

import asyncio
import uuid
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from aiohttp import WSCloseCode, web
from jwt.utils import base64url_encode

from pushkeep_cli.local.network import LOOPBACK, listen
from pushkeep_cli.local.push.device import Channel, Push

if TYPE_CHECKING:
    from pushkeep_cli.local.push.service import Origin, PushService

Message = dict[str, Any]


@dataclass
class _Browser:
    """Its pushes wait in the outbox while it is not connected."""

    socket: web.WebSocketResponse
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    outbox: asyncio.Queue[Message] = field(default_factory=asyncio.Queue)


class RelayedChannel(Channel):
    """Passes each push on still encrypted: only the browser has the key."""

    def __init__(self, origin: "Origin", vapid_key: str | None, id: str, browser: _Browser) -> None:
        super().__init__(origin, vapid_key)
        self._id = id
        self._browser = browser

    def receive(self, push: Push) -> None:
        super().receive(push)
        message: Message = {
            "messageType": "notification",
            "channelID": self._id,
            "version": uuid.uuid4().hex,
        }
        if push.body:
            message["data"] = base64url_encode(push.body).decode()
            message["headers"] = {"encoding": "aes128gcm"}
        self._browser.outbox.put_nowait(message)


class MozillaRelay:
    def __init__(self, service: "PushService") -> None:
        self.channels: dict[str, RelayedChannel] = {}
        self.refuses_subscriptions = False
        self._service = service
        self._browsers: dict[str, _Browser] = {}
        self._listener = listen(LOOPBACK, 0)
        self.url = f"ws://{LOOPBACK}:{self._listener.getsockname()[1]}/"
        service.run(self._start())

    def channel(self, endpoint: str) -> RelayedChannel:
        return next(channel for channel in self.channels.values() if channel.endpoint == endpoint)

    def forget_browsers(self) -> None:
        """Loses every subscription. Firefox finds out as it reconnects, and tells the workers."""
        for channel in self.channels.values():
            channel.forget()
        connected = [browser.socket for browser in self._browsers.values()]
        self._browsers.clear()
        for socket in connected:
            self._service.run(socket.close())

    def reset(self) -> None:
        self.forget_browsers()
        self.channels.clear()
        self.refuses_subscriptions = False

    def close(self) -> None:
        self._service.run(self._runner.cleanup())

    async def _start(self) -> None:
        server = web.Server(self._serve, access_log=None)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.SockSite(self._runner, self._listener).start()

    async def _serve(self, request: web.BaseRequest) -> web.StreamResponse:
        socket = web.WebSocketResponse(protocols=["push-notification"])
        await socket.prepare(request)
        try:
            await self._converse(socket)
        except (AttributeError, LookupError, TypeError, ValueError):
            await socket.close(code=WSCloseCode.PROTOCOL_ERROR)
        return socket

    async def _converse(self, socket: web.WebSocketResponse) -> None:
        hello = await socket.receive_json()
        if hello["messageType"] != "hello":
            raise ValueError("The first message must be hello")
        browser = self._browsers.get(hello.get("uaid")) or _Browser(socket)
        browser.socket = socket
        self._browsers[browser.id] = browser
        await socket.send_json(
            {"messageType": "hello", "status": 200, "uaid": browser.id, "use_webpush": True}
        )
        forwarding = asyncio.create_task(_forward(browser.outbox, socket))
        try:
            async for frame in socket:
                if (answer := self._answer(browser, frame.json())) is not None:
                    await socket.send_json(answer)
        finally:
            forwarding.cancel()

    def _answer(self, browser: _Browser, message: Message) -> Message | None:
        kind = message.get("messageType")
        if kind is None:  # A ping.
            return {}
        if kind not in ("register", "unregister"):
            return None
        id = str(uuid.UUID(message["channelID"]))
        answer = {"messageType": kind, "channelID": id, "status": 200}
        if kind == "unregister":
            if id in self.channels:
                self.channels[id].forget()
            return answer
        if self.refuses_subscriptions:
            return answer | {"status": 500}
        key = message["key"].rstrip("=") if message.get("key") else None
        self.channels[id] = RelayedChannel(self._service.origin, key, id, browser)
        return answer | {"pushEndpoint": self.channels[id].endpoint}


async def _forward(outbox: asyncio.Queue[Message], socket: web.WebSocketResponse) -> None:
    while True:
        await socket.send_json(await outbox.get())
