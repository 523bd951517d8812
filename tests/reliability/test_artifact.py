"""What `sam build` made, run as Lambda would run it. `make test-artifact` builds it first.

Each invocation is a new Python 3.13 with no site-packages: its path is the function's folder, the
layer and the standard library, and its environment is what the template gives that function.
"""

import json
import os
import subprocess
import uuid
from collections import Counter
from pathlib import Path

import pytest
from samtranslator.yaml_helper import yaml_parse
from tests.reliability import deployed, smoke

from pushkeep_cli.local import template
from pushkeep_cli.local.functions import Invocation

RUNTIME = Path(__file__).with_name("lambda_runtime.py")
MAX_UNZIPPED_BYTES = 250 * 1024 * 1024


class BuiltFunctions:
    def __init__(self, stack, folder):
        self.invoked = Counter()
        self._stack, self._scratch = stack, folder
        self._build = Path(os.environ["PUSHKEEP_BUILD"]).resolve()
        self._python = os.environ["PUSHKEEP_PYTHON"]
        self._template = yaml_parse((self._build / "template.yaml").read_text(encoding="utf-8"))
        self.layer = self._build / self._properties("SharedLayer")["ContentUri"]

    def code(self, function):
        return self._build / self._properties(function)["CodeUri"]

    def invoke(self, function, event):
        result_file = self._scratch / f"{uuid.uuid4()}.json"
        request = {
            "path": [str(self.code(function)), str(self.layer / "python")],
            "handler": self._properties(function)["Handler"],
            "event": event,
            "context": vars(Invocation(function)),
            "now": self._stack.clock.read(),
            "result_file": str(result_file),
        }
        done = subprocess.run(
            [self._python, "-I", "-S", "-B", RUNTIME],
            input=json.dumps(request),
            env=self._environment(function),
            cwd=self.code(function),
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert (done.returncode, done.stderr) == (0, ""), f"{function}: {done.stderr}"
        assert '"level":"ERROR"' not in done.stdout, f"{function}: {done.stdout}"
        self.invoked[function] += 1
        return json.loads(result_file.read_text(encoding="utf-8"))

    def _properties(self, name):
        return self._template["Resources"][name]["Properties"]

    def _environment(self, function):
        declared = deployed.resources("AWS::Lambda::Function")[function]["Environment"]["Variables"]
        given = {name: str(value) for name, value in deployed.resolver()(declared).items()}
        # Only the values that say where things are differ from those of a deployed stack.
        places = ("ISSUER", "_QUEUE_URL", "_ARN", "EXTRA_PUSH_HOSTS")
        local = {name: self._stack.environment[name] for name in given if name.endswith(places)}
        local["CATALOG_PATH"] = str(self.layer / Path(given["CATALOG_PATH"]).relative_to("/opt"))
        return given | local | self._stack.aws.environment


@pytest.fixture
def built(stack, tmp_path, monkeypatch):
    functions = BuiltFunctions(stack, tmp_path)
    monkeypatch.setattr(stack.functions, "invoke", functions.invoke)
    return functions


def test_every_built_function_does_its_work(stack, built, tally):
    smoke.run(stack)

    assert set(built.invoked) == set(template.functions())
    tally(functions=len(built.invoked), invocations=built.invoked.total())


def test_a_function_and_its_layer_fit_lambdas_limit(built):
    files = [*built.layer.rglob("*"), *built.code("Deliver").rglob("*")]
    assert sum(each.stat().st_size for each in files) < MAX_UNZIPPED_BYTES
