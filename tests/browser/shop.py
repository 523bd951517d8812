"""A team's site on an origin of its own, and its way to the API, which a test can cut."""

import json
import threading
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from werkzeug.utils import send_from_directory
from werkzeug.wrappers import Request, Response

from pushkeep_cli.local.network import LOOPBACK, Server, listen
from pushkeep_cli.project import WEB

PAGES = Path(__file__).parent / "site"
WORKER = 'importScripts("/pushkeep/worker.js"); installPushkeep();'
POLICY = "default-src 'self'; connect-src *; img-src https:"


class Shop:
    def __init__(self, api_url):
        self.token = None
        self.guests = False
        self.page = (PAGES / "index.html").read_text()
        self.script = (PAGES / "page.js").read_text()
        self.worker = WORKER
        self.worker_url = "/sw.js"
        self.shares_origin_with_api = False
        self.api_is_down = False
        self.api_answers = threading.Event()
        self.api_answers.set()
        self.api_calls = []
        self.api_refused = []
        self.preflights = []
        self._api = urlsplit(api_url).netloc
        self._servers = [
            Server(listen(LOOPBACK, 0), Request.application(serve))
            for serve in (self._serve, self._forward)
        ]
        self.url, self.api_url = (server.url for server in self._servers)

    def close(self):
        self.api_answers.set()
        for server in self._servers:
            server.close()

    def _serve(self, request):
        path = request.path
        if path.startswith("/api/"):
            return self._forward(request)
        if path == "/config":
            api_url = "/api/" if self.shares_origin_with_api else self.api_url
            config = {"apiUrl": api_url, "workerUrl": self.worker_url, "token": self.token}
            config["guests"] = self.guests
            response = Response(json.dumps(config), mimetype="application/json")
        elif path == "/sw.js":
            response = Response(
                self.worker, 200 if self.worker else 404, mimetype="text/javascript"
            )
        elif path.startswith("/pushkeep/"):
            name = path.removeprefix("/pushkeep/")
            response = send_from_directory(WEB / "src", name, request.environ)
        elif path == "/page.js":
            response = Response(self.script, mimetype="text/javascript")
        elif path in ("/", "/inbox"):
            response = Response(self.page, mimetype="text/html")
        else:
            response = Response("<!doctype html><title>Elsewhere</title>", mimetype="text/html")
        response.headers.update({"Content-Security-Policy": POLICY, "Cache-Control": "no-store"})
        return response

    def _forward(self, request):
        (self.preflights if request.method == "OPTIONS" else self.api_calls).append(request.path)
        self.api_answers.wait()
        if self.api_is_down:
            self.api_refused.append(request.path)
            return Response(status=502)
        connection = HTTPConnection(self._api)
        try:
            headers = dict(request.headers) | {"Host": self._api}
            path = request.full_path.removeprefix("/api")
            connection.request(request.method, path, request.get_data(), headers)
            answer = connection.getresponse()
            return Response(answer.read(), answer.status, answer.getheaders())
        finally:
            connection.close()
