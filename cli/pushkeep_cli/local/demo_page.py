"""Routes that serve the demo page, and the files of `web/` that it runs on."""

from werkzeug.routing import Rule
from werkzeug.utils import send_from_directory
from werkzeug.wrappers import Request, Response

from pushkeep.catalog.loading import get_catalog
from pushkeep_cli.local.gateway import json_response
from pushkeep_cli.project import WEB

# The page shows users' text next to routes that mint any token, so it runs only its own scripts.
_POLICY = "default-src 'self'; img-src 'self' https:; frame-ancestors 'none'"


def _file(request: Request, folder: str, name: str) -> Response:
    response = send_from_directory(WEB / folder, name, request.environ)
    response.headers["Content-Security-Policy"] = _POLICY
    # On the worker's script, this is what keeps the referrer from the host of a push's pictures.
    response.headers["Referrer-Policy"] = "no-referrer"
    return response


def _batch_rules(_request: Request) -> Response:
    """What the page needs to know to send a batch, whichever catalogue is in use."""
    found = []
    catalog = get_catalog()
    for name, rule in catalog.rules.items():
        if batch := rule.batch:
            uses = {fact: sorted(each) for fact, each in catalog.needed_facts(rule).items()}
            facts = {"facts": sorted(uses), "uses": uses}
            found.append({"id": name, **facts, "by": batch.by, "window_seconds": batch.window})
    return json_response(found)


def rules() -> list[Rule]:
    return [
        _rule("/", name="index.html"),
        # Where the push of a private kind leads.
        _rule("/inbox", name="index.html"),
        # A worker's scope is its folder.
        _rule("/sw.js", name="sw.js"),
        Rule("/dev/web/<any(demo, src):folder>/<path:name>", methods=["GET"], endpoint=_file),
        Rule("/dev/batch-rules", methods=["GET"], endpoint=_batch_rules),
    ]


def _rule(path: str, name: str) -> Rule:
    return Rule(path, methods=["GET"], endpoint=lambda request: _file(request, "demo", name))
