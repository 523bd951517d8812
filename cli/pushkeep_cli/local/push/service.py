"""The push service's HTTP side (RFC 8030), on an event loop of its own."""

import asyncio
import secrets
import socket
import threading
from collections.abc import Coroutine
from typing import Any

from aiohttp import web
from cryptography.exceptions import InvalidTag

from pushkeep_cli.local.network import LOOPBACK, listen, url_of
from pushkeep_cli.local.push.checks import PushRefusedError, check_message, check_vapid
from pushkeep_cli.local.push.device import Channel, Drip, Hang, Push
from pushkeep_cli.local.push.mozilla import MozillaRelay
from pushkeep_cli.local.push.vendors import ANSWERS, Answer


class PushService:
    def __init__(self) -> None:
        # What a sender did wrong, or a hook raised. Scripted refusals are not listed.
        self.complaints: list[BaseException] = []
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()
        self._origins: list[Origin] = []
        self.origin = self.new_origin()
        self.relay = MozillaRelay(self)

    def new_origin(self) -> "Origin":
        """Another vendor's host, as far as a sender can tell: a port of its own."""
        self._origins.append(Origin(self))
        return self._origins[-1]

    def reset(self) -> None:
        """Forgets every subscription and origin."""
        self.relay.reset()
        self._close_origins()
        self.complaints.clear()
        self.origin = self.new_origin()

    def close(self) -> None:
        self.relay.close()
        self._close_origins()
        self.loop.call_soon_threadsafe(self.loop.stop)

    def run(self, work: Coroutine[Any, Any, object]) -> None:
        asyncio.run_coroutine_threadsafe(work, self.loop).result()

    def _close_origins(self) -> None:
        while self._origins:
            self._origins.pop().close()


class Origin:
    def __init__(self, service: PushService) -> None:
        self.channels: dict[str, Channel] = {}
        self._service = service
        self._socket = listen(LOOPBACK, 0)
        self._address = self._socket.getsockname()
        self._runner: web.ServerRunner | None = None
        self.url = url_of(self._socket)
        self.accept_connections()

    def accept_connections(self) -> None:
        self._service.run(self._start())

    def refuse_connections(self) -> None:
        self.close()
        # Bound but not listening, so that the port stays ours.
        self._socket = socket.socket()
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._socket.bind(self._address)

    def close(self) -> None:
        if self._runner:
            self._service.run(self._runner.cleanup())
            self._runner = None
        self._socket.close()

    async def _start(self) -> None:
        server = web.Server(self._serve, handler_cancellation=True, access_log=None)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.SockSite(self._runner, self._socket, backlog=1024).start()

    async def _serve(self, request: web.BaseRequest) -> web.StreamResponse:
        channel = self.channels.get(self.url + request.path)
        if channel is None:
            return web.Response(status=404)
        connection = request.transport
        assert connection is not None
        headers = {name.lower(): value for name, value in request.headers.items()}
        push = Push(headers, await request.read(), connection.get_extra_info("peername")[1])
        channel.attempts.append(push)

        answer = await self._decide(channel, request.method, push)
        if isinstance(answer, Hang):
            await asyncio.Future()
        while isinstance(answer, Drip):
            for byte in b"HTTP/1.1 100 Continue\r\n\r\n":
                connection.write(bytes([byte]))
                await asyncio.sleep(0.1)
        assert isinstance(answer, Answer)
        push.status = answer.status
        return web.Response(status=answer.status, headers=answer.headers, body=answer.body.encode())

    async def _decide(self, channel: Channel, method: str, push: Push) -> Answer | Hang | Drip:
        try:
            if method != "POST":
                raise PushRefusedError("bad_request", f"The method is {method}")
            authorization = push.headers.get("authorization", "")
            push.claims = check_vapid(authorization, self.url, channel.vapid_key)
            check_message(push.headers, push.body)
        except PushRefusedError as error:
            self._service.complaints.append(error)
            return ANSWERS[channel.vendor][error.refusal]

        answer = channel.script.popleft() if channel.script else channel.standing_answer
        if isinstance(answer, str):
            answer = ANSWERS[channel.vendor][answer]
        elif answer == 201:
            answer = Answer(201, {"Location": f"{self.url}/message/{secrets.token_urlsafe()}"})
        elif isinstance(answer, int):
            answer = Answer(answer)

        if isinstance(answer, Answer) and 200 <= answer.status < 300:
            try:
                channel.receive(push)
            except (InvalidTag, ValueError, IndexError) as error:
                # A real service cannot see inside: it accepts, and the browser drops the push.
                self._service.complaints.append(ValueError(f"Undecryptable push: {error!r}"))
        if channel.hooks:
            await asyncio.to_thread(self._run_hook, channel)
        return answer

    def _run_hook(self, channel: Channel) -> None:
        try:
            channel.hooks.popleft()()
        except Exception as error:
            self._service.complaints.append(error)
