"""A browser's side of Mozilla's push protocol: JSON messages over one WebSocket."""

import asyncio
import json
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiohttp import ClientError, ClientSession, ClientWebSocketResponse, ClientWSTimeout, WSMsgType
from cryptography.exceptions import InvalidTag

from pushkeep.signing import decode_base64
from pushkeep_cli.local.push.device import BrowserKeys
from pushkeep_cli.operate.verify.steps import Failure

Message = dict[str, Any]

_DELIVERED = 100
_CLOSE_SECONDS = 2
_NOT_THE_STACK = "This is between this machine and the push service, not in the stack."


class Browser:
    def __init__(self, session: ClientSession, url: str, timeout: float) -> None:
        self._session = session
        self.url = url
        self._timeout = timeout
        self._keys = BrowserKeys()
        self._channel = str(uuid.uuid4())
        self._socket: ClientWebSocketResponse | None = None

    async def connect(self) -> None:
        async with self._waiting_for("greeting"):
            self._socket = await self._session.ws_connect(
                # The same address, but one for which HTTPS_PROXY counts.
                f"http{self.url[2:]}",
                protocols=["push-notification"],
                timeout=ClientWSTimeout(ws_close=_CLOSE_SECONDS),
            )
            await self._ask("hello", use_webpush=True, broadcasts={})

    async def register(self, vapid_key: str) -> dict[str, Any]:
        """The new subscription, which takes only pushes signed with that key."""
        padded = vapid_key + "=" * (-len(vapid_key) % 4)
        async with self._waiting_for("endpoint"):
            answer = await self._ask("register", channelID=self._channel, key=padded)
            return {"endpoint": str(answer["pushEndpoint"]), "keys": self._keys.public}

    async def receive(self, notification_id: str) -> dict[str, Any]:
        """The decrypted push. Any other is passed over: a broadcast may go out meanwhile."""
        async with self._waiting_for("push"):
            while True:
                message = await self._next("notification")
                push = self._decrypt(message.get("data", ""))
                update = {"channelID": self._channel, "version": message["version"]}
                await self._send("ack", updates=[update | {"code": _DELIVERED}])
                if push["data"]["notification_id"] == notification_id:
                    return push

    async def close(self) -> None:
        """Unregisters if it can. Nothing is lost if not: the keys end with this process."""
        if self._socket is not None:
            with suppress(ClientError, OSError):
                await self._send("unregister", channelID=self._channel, code=200)
                await self._socket.close()

    def _decrypt(self, data: str) -> dict[str, Any]:
        try:
            push: dict[str, Any] = json.loads(self._keys.decrypt(decode_base64(data)))
        except (InvalidTag, IndexError, ValueError):
            raise Failure(
                "A push arrived, but the subscription's keys do not decrypt it.",
                "A browser would drop it too. Build and deploy the stack again.",
            ) from None
        return push

    async def _ask(self, kind: str, **fields: object) -> Message:
        await self._send(kind, **fields)
        answer = await self._next(kind)
        if answer["status"] != 200:
            cause = f"{self.url} refused `{kind}` with status {answer['status']}."
            raise Failure(cause, f"{_NOT_THE_STACK} Try again shortly.")
        return answer

    async def _send(self, kind: str, **fields: object) -> None:
        assert self._socket is not None
        await self._socket.send_json({"messageType": kind, **fields})

    async def _next(self, kind: str) -> Message:
        """Passes over pings and Mozilla's own announcements."""
        assert self._socket is not None
        async for frame in self._socket:
            message: Message = frame.json() if frame.type is WSMsgType.TEXT else {}
            if message.get("messageType") == kind:
                return message
        cause = f"{self.url} closed the connection (code {self._socket.close_code})."
        raise Failure(cause, f"{_NOT_THE_STACK} Try again shortly.")

    @asynccontextmanager
    async def _waiting_for(self, what: str) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self._timeout):
                yield
        except TimeoutError:
            cause = f"No {what} came from {self.url} within {self._timeout:g} s."
            raise Failure(cause, f"{_NOT_THE_STACK} Try again, or raise --timeout.") from None
        except (ClientError, OSError) as error:
            cause = f"No WebSocket to {self.url}: {error}"
            raise Failure(cause, f"{_NOT_THE_STACK} Check your proxy and firewall.") from None
        except (AttributeError, KeyError, TypeError, ValueError):
            cause = f"{self.url} sent something that is not the expected {what}."
            raise Failure(cause, "Check --push-service, and any proxy on the way.") from None
