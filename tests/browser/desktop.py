"""A Linux desktop's notification service on a private D-Bus, which lets a test really click."""

import asyncio
import itertools
import subprocess
import threading

from dbus_fast import Message, MessageType
from dbus_fast.aio import MessageBus
from tests.browser.waiting import eventually, program

NAME = "org.freedesktop.Notifications"
PATH = "/org/freedesktop/Notifications"

# With no service folders, the bus starts nothing that the machine has installed.
BUS_CONFIG = """<busconfig>
  <type>session</type>
  <listen>unix:tmpdir=/tmp</listen>
  <policy context="default">
    <allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
  </policy>
</busconfig>"""


class Desktop:
    def __init__(self, folder):
        self._banners = {}
        self._numbers = itertools.count(1)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        (folder / "bus.conf").write_text(BUS_CONFIG)
        flags = [f"--config-file={folder / 'bus.conf'}", "--nofork", "--print-address"]
        self._daemon = subprocess.Popen(
            [program("dbus-daemon"), *flags], stdout=subprocess.PIPE, text=True
        )
        self.address = self._daemon.stdout.readline().strip()
        asyncio.run_coroutine_threadsafe(self._join(), self._loop).result()

    def titles(self):
        """What is on screen. Asking Chromium instead can make it lose one that it is drawing."""
        return sorted(self._banners.copy().values())

    def clear(self):
        self._banners.clear()

    def click(self, title, button="default"):
        """Chromium numbers a notification's buttons, from "0"."""
        number = eventually(lambda: {t: n for n, t in self._banners.copy().items()}.get(title))
        signal = Message.new_signal(PATH, NAME, "ActionInvoked", "us", [number, button])
        self._loop.call_soon_threadsafe(self._bus.send, signal)

    def close(self):
        self._loop.call_soon_threadsafe(self._bus.disconnect)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._daemon.terminate()
        self._daemon.communicate()

    async def _join(self):
        self._bus = await MessageBus(self.address).connect()
        self._bus.add_message_handler(self._answer)
        await self._bus.request_name(NAME)

    def _answer(self, call):
        if call.message_type != MessageType.METHOD_CALL or call.interface != NAME:
            return None
        match call.member:
            case "GetCapabilities":
                return Message.new_method_return(call, "as", [["actions", "body"]])
            case "GetServerInformation":
                return Message.new_method_return(call, "ssss", ["tests", "Pushkeep", "1", "1.2"])
            case "Notify":
                _, replaced, _, title, *_ = call.body
                number = replaced or next(self._numbers)
                self._banners[number] = title
                return Message.new_method_return(call, "u", [number])
            case "CloseNotification":
                self._banners.pop(call.body[0], None)
        return Message.new_method_return(call)
