"""Tokens from node's oidc-provider (issuer.js), got as a browser and a backend get them."""

import hashlib
import re
import secrets
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urljoin, urlsplit

import requests
from benchmarks.services import CERTIFICATE, self_signed
from jwt.utils import base64url_encode
from tests.second_opinion.programs import free_port, serving

from pushkeep_cli.local.network import LOOPBACK

AUDIENCE = "https://notifications.shop.example"
BACKENDS = ("backend", "shop", "ops")
_SITE = {"client_id": "site", "redirect_uri": "https://shop.example/signed-in"}


@contextmanager
def running(folder):
    # The template takes only an https issuer.
    self_signed(folder)
    port = free_port()
    script = Path(__file__).with_name("issuer.js")
    command = ["node", script, str(port), CERTIFICATE, "key.pem"]
    with serving(command, port, {}, folder / "issuer.log"):
        yield Issuer(f"https://{LOOPBACK}:{port}", folder / CERTIFICATE)


class Issuer:
    def __init__(self, url, certificate):
        self.url = url
        self.certificate = str(certificate)
        with self._client() as client:
            self._endpoints = client.get(f"{url}/.well-known/openid-configuration").json()

    def backend_token(self, client_id, scope, audience=AUDIENCE):
        grant = {"grant_type": "client_credentials", "scope": scope, "resource": audience}
        return self._redeem(grant, (client_id, f"secret-of-{client_id}"))["access_token"]

    def sign_in(self, account, scope=""):
        """The authorization code flow with PKCE. Gives `access_token` and `id_token`."""
        verifier = secrets.token_urlsafe(32)
        request = {
            **_SITE,
            "response_type": "code",
            "scope": f"openid {scope}".strip(),
            "resource": AUDIENCE,
            "code_challenge": base64url_encode(hashlib.sha256(verifier.encode()).digest()),
            "code_challenge_method": "S256",
        }
        code = self._authorize(request, account)
        grant = {"grant_type": "authorization_code", "code": code, "code_verifier": verifier}
        return self._redeem(_SITE | grant)

    def _authorize(self, request, account):
        """Fills in the sign-in and consent pages, and stops before the way back to the site."""
        with self._client() as browser:
            endpoint = self._endpoints["authorization_endpoint"]
            page = browser.get(endpoint, params=request, allow_redirects=False)
            while not page.headers.get("Location", "").startswith(_SITE["redirect_uri"]):
                assert page.ok, page.text
                if page.is_redirect:
                    target = urljoin(page.url, page.headers["Location"])
                    page = browser.get(target, allow_redirects=False)
                else:
                    prompt = re.search(r'name="prompt" value="(\w+)"', page.text)[1]
                    form = {"prompt": prompt, "login": account, "password": "any"}
                    page = browser.post(page.url, form, allow_redirects=False)
        answer = parse_qs(urlsplit(page.headers["Location"]).query)
        assert "code" in answer, answer
        return answer["code"][0]

    def _redeem(self, grant, credentials=None):
        with self._client() as client:
            answer = client.post(self._endpoints["token_endpoint"], grant, auth=credentials)
        assert answer.ok, answer.text
        return answer.json()

    def _client(self):
        session = requests.Session()
        session.trust_env = False
        session.verify = self.certificate
        return session
