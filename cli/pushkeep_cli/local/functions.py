"""Lambda's part: imports the template's handlers and invokes them, all in this process."""

import importlib.util
import sys
import threading
import time
import uuid
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from pushkeep.telemetry import log_failure
from pushkeep_cli import project
from pushkeep_cli.local import template
from pushkeep_cli.local.template import ACCOUNT, REGION, Json

Handler = Callable[[Json, Any], Any]


class FunctionError(Exception):
    """A handler raised, or was killed, instead of returning."""


class Killed(BaseException):
    """Ends an invocation as a timeout does: no `except Exception` sees it."""


class Invocation:
    """Lambda's context object. The timeout is reported, but not enforced."""

    def __init__(self, function: str) -> None:
        properties = template.function_properties(function)
        self.function_name = function
        self.function_version = "$LATEST"
        self.invoked_function_arn = f"arn:aws:lambda:{REGION}:{ACCOUNT}:function:{function}"
        self.memory_limit_in_mb = properties["MemorySize"]
        self.aws_request_id = str(uuid.uuid4())
        self.log_group_name = self.log_stream_name = "local"
        self._deadline: float = time.monotonic() + properties["Timeout"]

    def get_remaining_time_in_millis(self) -> int:
        return max(0, int((self._deadline - time.monotonic()) * 1000))


running: ContextVar[Invocation | None] = ContextVar("running", default=None)


class Functions:
    """The functions by logical id. Importing one makes its start checks."""

    def __init__(self) -> None:
        self._handlers: dict[str, Handler] = {}
        self._importing = threading.Lock()

    def handler(self, function: str) -> Handler:
        with self._importing:
            if function not in self._handlers:
                self._handlers[function] = _import(function)
            return self._handlers[function]

    def start(self, *functions: str) -> None:
        """Imports these afresh, or all. Raises ConfigurationError if one refuses to start."""
        for function in functions or template.functions():
            self._handlers[function] = _import(function)

    def invoke(self, function: str, event: Json) -> Any:
        handler = self.handler(function)
        invocation = Invocation(function)
        token = running.set(invocation)
        try:
            return handler(event, invocation)
        except (Exception, Killed) as error:
            log_failure("Invocation failed", error, function=function)
            raise FunctionError(f"{function} ended with {type(error).__name__}") from error
        finally:
            running.reset(token)


def _import(function: str) -> Handler:
    properties = template.function_properties(function)
    *parts, attribute = properties["Handler"].split(".")
    path = project.ROOT.joinpath(properties["CodeUri"], *parts).with_suffix(".py")
    # By path and under a prefix, so that folders such as `admin` shadow no installed package.
    spec = importlib.util.spec_from_file_location("_".join(["pushkeep_function", *parts]), path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    token = running.set(Invocation(function))
    try:
        spec.loader.exec_module(module)
    finally:
        running.reset(token)
    handler: Handler = getattr(module, attribute)
    return handler
