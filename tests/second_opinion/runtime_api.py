"""One execution environment: AWS's awslambdaric in a process, and the Runtime API that it polls."""

import subprocess
import time
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from tests.second_opinion.programs import TOOLS
from werkzeug.wrappers import Request, Response

from pushkeep_cli.local.network import LOOPBACK, Server, listen

# -B, since a function's files are read-only on Lambda.
COMMAND = [TOOLS / "lambda-runtime/bin/python", "-B", "-m", "awslambdaric"]


@dataclass(frozen=True)
class Result:
    succeeded: bool
    payload: bytes


class ExecutionEnvironment:
    def __init__(self, handler, variables, log):
        self._events = SimpleQueue()
        self._results = SimpleQueue()
        self._server = Server(listen(LOOPBACK, 0), Request.application(self._serve))
        address = self._server.url.removeprefix("http://")
        with log.open("w") as output:
            self._process = subprocess.Popen(
                [*COMMAND, handler],
                env=variables | {"AWS_LAMBDA_RUNTIME_API": address},
                cwd=variables["LAMBDA_TASK_ROOT"],
                stdout=output,
                stderr=output,
            )

    def invoke(self, event, request_id, arn, deadline_ms):
        headers = {
            "Lambda-Runtime-Aws-Request-Id": request_id,
            "Lambda-Runtime-Invoked-Function-Arn": arn,
            "Lambda-Runtime-Deadline-Ms": deadline_ms,
        }
        self._events.put(Response(event, headers=headers, mimetype="application/json"))
        try:
            return self._results.get(timeout=max(0, int(deadline_ms) / 1000 - time.time()))
        except Empty:
            return Result(False, f"Timed out; exit status {self._process.poll()}".encode())

    def stop(self):
        self._process.kill()
        self._process.wait()
        self._events.put(Response(status=410))  # Frees the thread that waits for the next event.
        self._server.close()

    def _serve(self, request):
        if request.path == "/2018-06-01/runtime/invocation/next":
            return self._events.get()
        # The others are invocation/ID/response, invocation/ID/error and init/error.
        self._results.put(Result(request.path.endswith("/response"), request.get_data()))
        return Response(status=202)
