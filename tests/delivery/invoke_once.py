"""Runs one invocation in a process of its own, on the test's clock.

The request comes on standard input. The result goes to a file, since standard output is the log.
"""

import importlib
import json
import sys
from pathlib import Path
from types import SimpleNamespace

request = json.load(sys.stdin)
sys.path[:0] = request["path"]

# The test moves time by hand, and only one module of the layer asks for it.
importlib.import_module("pushkeep.clock").source = lambda: request["now"]

module, _, name = request["handler"].rpartition(".")
handler = getattr(importlib.import_module(module), name)
context = SimpleNamespace(**request["context"], get_remaining_time_in_millis=lambda: 120_000)
result = handler(request["event"], context)
Path(request["result_file"]).write_text(json.dumps(result), encoding="utf-8")
