"""Whom a push is handed to, and how much of an answer is read."""

import json
import select
import shutil
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from benchmarks.services import self_signed
from tests.broadcasts.crowd import broadcast, crowd, progress
from tests.mail.mailbox import logged, reader
from tests.support.callers import ok

from pushkeep.channels.webpush.transport import CONNECTIONS_PER_HOST
from pushkeep_cli import project
from pushkeep_cli.local.functions import Invocation
from pushkeep_cli.local.push.device import Hang
from pushkeep_cli.local.push.vendors import Answer

SUBSCRIBE = "/webpush/subscribe"
RUNTIME = Path(__file__).with_name("invoke_once.py")


class Accepting(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.paths.append(self.path)
        self.send_response(201)
        self.end_headers()


def accepting(tls=None):
    with HTTPServer(("127.0.0.1", 0), Accepting) as server:
        server.paths = []
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def recorder():
    """Accepts any push."""
    yield from accepting()


@pytest.fixture
def impostor(tmp_path):
    """Accepts any push, behind a certificate that no authority has signed."""
    yield from accepting(self_signed(tmp_path))


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield listening


def outcome(report):
    (entry,) = report["deliveries"]
    return entry["outcome"], entry["reason"]


def test_a_host_with_an_untrusted_certificate_gets_nothing(stack, ada, sender, impostor):
    origin = stack.push_service.new_origin()
    origin.url = f"https://127.0.0.1:{impostor.server_port}"
    stack.set(EXTRA_PUSH_HOSTS=origin.url)
    ada.subscribe(stack.device(origin=origin))

    assert outcome(sender.deliver(ada)) == ("retrying", "network_error")
    assert impostor.paths == []


def test_a_proxy_in_the_environment_is_not_used(stack, ada, device, sender, monkeypatch):
    proxy = stack.push_service.new_origin()
    proxy.refuse_connections()
    sent = sender.send(ada)
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "unused.invalid")
    stack.drain()

    assert outcome(sender.report(sent)) == ("accepted", None)


def test_an_endpoint_is_requested_as_it_was_written(stack, ada, sender, recorder):
    path = "/a%2fb%3D/../c?token=d%2b%3D"
    endpoint = f"http://127.0.0.1:{recorder.server_port}{path}"
    ok(ada.post(SUBSCRIBE, {"subscription": stack.device().subscription | {"endpoint": endpoint}}))

    assert outcome(sender.deliver(ada)) == ("accepted", None)
    assert recorder.paths == [path]


def test_a_status_stands_whatever_the_size_of_its_body(ada, device, sender):
    device.answer(Answer(201, body="x" * 5_000_000))

    assert outcome(sender.deliver(ada)) == ("accepted", None)


@pytest.mark.slow
def test_pushes_beyond_the_connection_limit_wait_their_turn_or_time_out(stack):
    stack.set(PUSH_TIMEOUT_SECONDS=3)
    silent = stack.push_service.new_origin()
    people = crowd(stack, CONNECTIONS_PER_HOST // 2 + 1)
    healthy = [each.device for each in people] + [each.subscribe() for each in people]
    for person in people * 2:
        person.subscribe(stack.device(origin=silent)).answer(Hang())
    sent = broadcast(stack, people)
    assert stack.handle(stack.receive("BulkQueue")) == []

    assert {len(each.pushes) for each in healthy} == {1}
    assert progress(stack, sent) == ("done", {"recipients": len(people), "sent": len(people)})


@pytest.mark.slow
def test_the_wait_for_a_connection_is_no_part_of_the_timeout(stack):
    people = crowd(stack, 25)
    devices = [each.device for each in people] + [each.subscribe() for each in people * 19]
    stack.push_service.loop.set_default_executor(ThreadPoolExecutor(CONNECTIONS_PER_HOST))
    for device in devices:
        device.while_in_flight(lambda: time.sleep(2.2))
    broadcast(stack, people)
    stack.advance(minutes=1)

    assert [len(device.attempts) for device in devices] == [1] * 500
    assert stack.metric("Deliveries", outcome="retrying") == 0


def test_nothing_is_posted_that_the_end_of_the_invocation_could_cut_short(stack, sender):
    def leave_it_little_time(call, proceed):
        call.invocation._deadline = time.monotonic() + 25
        return proceed()

    person = reader(stack)
    device = person.subscribe()
    stack.calls.intercept("Query", function="Deliver", run=leave_it_little_time)
    sent = sender.send(person)
    stack.handle(stack.receive())
    assert (device.attempts, stack.mail) == ([], [])
    report = sender.report(sent)
    assert logged(report) == logged(report, "webpush") == ("retrying", "slow_service", 0)

    stack.drain()
    report = sender.report(sent)
    assert logged(report) == logged(report, "webpush") == ("accepted", None, 1)


def test_importing_a_worker_starts_no_thread(stack):
    code = "import threading, workers.deliver; assert threading.active_count() == 1"
    folder = project.ROOT / "functions"

    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and cc")
def test_a_host_whose_lookup_hangs_holds_up_no_other(stack, listener, tmp_path):
    dns = tmp_path / "dns.so"
    source = Path(__file__).with_name("hanging_dns.c")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", dns, "-ldl"], check=True)
    hanging, healthy = stack.push_service.new_origin(), stack.push_service.new_origin()
    hanging.url = f"https://hangs.invalid:{listener.getsockname()[1]}"
    healthy.url = f"https://healthy.invalid:{listener.getsockname()[1]}"
    stack.set(EXTRA_PUSH_HOSTS=f"{hanging.url},{healthy.url}", PUSH_TIMEOUT_SECONDS=3)
    # More than the 20 names that one of libcurl's pools looks up at a time.
    broadcast(stack, crowd(stack, 21, hanging) + crowd(stack, 1, healthy))
    request = {
        "path": [str(project.ROOT / "functions")],
        "handler": "workers.deliver_bulk.handler",
        "event": {"Records": stack.receive("BulkQueue")},
        "context": vars(Invocation("DeliverBulk")),
        "now": stack.clock.read(),
        "result_file": str(tmp_path / "result.json"),
    }
    environment = {**stack.environment, "LD_PRELOAD": str(dns)}
    subprocess.run(
        [sys.executable, RUNTIME], input=json.dumps(request), env=environment, text=True, check=True
    )

    connected, _, _ = select.select([listener], [], [], 0)
    assert connected
