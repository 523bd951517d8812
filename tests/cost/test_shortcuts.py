"""What is skipped for speed stays skipped, and nothing is lost by it."""

import json
import os
import subprocess
import sys
import threading
from datetime import UTC, datetime

import pytest
from benchmarks import services
from boto3.dynamodb.types import TypeSerializer
from botocore.exceptions import SSLError
from werkzeug.serving import make_server
from werkzeug.wrappers import Response

from pushkeep import aws
from pushkeep.table.items import decode, encode
from pushkeep_cli import project
from pushkeep_cli.local import template

NEEDLESS = {
    "aiohttp",
    "aws_lambda_powertools.utilities.data_classes",
    "aws_lambda_powertools.utilities.parameters",
    "boto3",
    "email_validator",
    "icu4py",
    "jinja2",
    "langcodes",
    "pycurl",
    "pywebpush",
    "requests",
}


def run_python(code, environment):
    command = [sys.executable, "-c", code]
    folder = project.ROOT / "functions"
    environment = os.environ | environment
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_api_functions_load_nothing_needless_and_leave_the_interpreter_as_it_was(stack):
    modules = [
        template.function_properties(trigger.function)["Handler"].removesuffix(".handler")
        for trigger in template.triggers("HttpApi")
    ]
    code = f"""
import gc, json, os, sys
def collector():
    return gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()
before = collector()
import {", ".join(modules)}
found = dict(loaded=list(sys.modules), before=before, after=collector())
from aws_lambda_powertools.utilities import parameters
found["secret"] = parameters.get_secret(os.environ["API_KEYS_ARN"], transform="json")
print(json.dumps(found))
"""

    found = run_python(code, stack.environment)

    assert NEEDLESS & set(found["loaded"]) == set()
    assert found["after"] == found["before"]
    assert found["secret"] == stack.secret("ApiKeys")


def test_the_shared_tls_context_trusts_only_its_authorities(stack, tmp_path, monkeypatch):
    folders = [tmp_path / "served", tmp_path / "other"]
    for folder in folders:
        folder.mkdir()
    tls, _ = map(services.self_signed, folders)
    server = make_server("127.0.0.1", 0, Response('{"TableNames": []}'), ssl_context=tls)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(aws, "_session", aws.Session)  # the harness's answers without a socket
    monkeypatch.setattr(aws, "_CONFIG", aws._ONE_TRY)

    def client_trusting(folder):
        stack.set()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"https://127.0.0.1:{server.port}")
        monkeypatch.setenv("AWS_CA_BUNDLE", str(folder / services.CERTIFICATE))
        return aws.client("dynamodb")

    try:
        trusting = client_trusting(folders[0])
        assert trusting.list_tables()["TableNames"] == []
        # The server closes each connection, and the next one needs no second reading.
        (folders[0] / services.CERTIFICATE).unlink()
        assert trusting.list_tables()["TableNames"] == []
        with pytest.raises(SSLError):
            client_trusting(folders[1]).list_tables()
    finally:
        server.shutdown()


def test_items_are_written_as_boto3_would_write_them():
    plain = {"s": "é", "empty": "", "n": -12, "yes": True, "m": {"l": [0, "a", {}, []]}}

    assert encode(plain) == TypeSerializer().serialize(plain)["M"]
    assert decode(encode(plain)) == plain


def test_a_time_is_stored_in_milliseconds_and_none_is_left_out():
    item = {"at": datetime(1970, 1, 1, 0, 0, 2, tzinfo=UTC), "none": None, "m": {"none": None}}

    assert decode(encode(item)) == {"at": 2000, "m": {}}
    with pytest.raises(TypeError, match="holds no float"):
        encode({"ratio": 0.5})
