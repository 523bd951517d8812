"""`pushkeep doctor`: each check gives findings, and each fault comes with its mend."""

import json
from collections.abc import Callable, Iterator
from datetime import timedelta
from email.utils import parseaddr
from functools import partial
from http.client import HTTPException, HTTPMessage
from typing import Literal, NamedTuple
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from botocore.exceptions import BotoCoreError, ClientError
from pydantic import BaseModel

from pushkeep import aws, clock
from pushkeep.auth import key_set
from pushkeep.auth.caller import ALGORITHMS
from pushkeep.catalog.loading import get_catalog
from pushkeep.errors import ConfigurationError, Unavailable
from pushkeep.jobs import due
from pushkeep.keys.click import click_secrets
from pushkeep.keys.delivery import check_halves_match
from pushkeep.keys.rotation import Keyring
from pushkeep.runtime import concurrently
from pushkeep.settings import settings
from pushkeep_cli.errors import CommandError
from pushkeep_cli.operate import dead_letters, keys
from pushkeep_cli.operate.options import Target
from pushkeep_cli.operate.report import Report
from pushkeep_cli.operate.target import advice_for, cause_of

OVERDUE = timedelta(minutes=10)
BACKLOG = 1000
_TIMEOUT_SECONDS = 10
# A bare `sam deploy` would send the last build again, with the last answers.
_DEPLOY = "then run `sam build && sam deploy --guided`."

Status = Literal["ok", "warning", "fault"]


class Result(NamedTuple):
    status: Status
    finding: str
    mend: str | None = None


class Finding(BaseModel):
    check: str
    status: Status
    finding: str
    mend: str | None


class Examined(Report):
    checks: list[Finding]

    @property
    def failed(self) -> bool:
        return any(each.status == "fault" for each in self.checks)

    def lines(self) -> Iterator[str]:
        for each in self.checks:
            yield f"{each.status:<8}{each.check:<10}{each.finding}"
            if each.mend:
                yield f"{'':<18}Mend: {each.mend}"


def examine(target: Target, origins: list[str]) -> Examined:
    try:
        settings()
    except ConfigurationError as error:
        name = "subject" if str(error).startswith("VAPID_SUBJECT") else "settings"
        mend = f"Correct it in the stack's parameters or template.yaml, {_DEPLOY}"
        finding = f"{error}. No function starts, and no other check can run."
        return Examined(checks=[Finding(check=name, status="fault", finding=finding, mend=mend)])
    checks: dict[str, Callable[[], Iterator[Result]]] = {
        "settings": _settings,
        "keys": _keys,
        "subject": partial(_subject, target),
        "issuer": _issuer,
        "api": _api,
        "cors": partial(_cors, origins or target.origins),
        "ttl": _ttl,
        "queues": _queues,
        "email": partial(_email, target),
    }
    return Examined(
        checks=[
            Finding(check=name, **result._asdict())
            for name, check in checks.items()
            for result in _guarded(check)
        ]
    )


def _guarded(check: Callable[[], Iterator[Result]]) -> Iterator[Result]:
    try:
        yield from check()
    except (BotoCoreError, ClientError, Unavailable, CommandError) as error:
        yield Result("fault", f"Could not check: {cause_of(error)}", advice_for(error))


def _settings() -> Iterator[Result]:
    try:
        rules = len(get_catalog().rules)
    except ConfigurationError as error:
        yield Result("fault", str(error), f"Correct it, {_DEPLOY}")
    else:
        yield Result("ok", f"The settings are valid, and the catalogue has {rules} rule(s).")


def _keys() -> Iterator[Result]:
    try:
        ring = Keyring()
        check_halves_match(ring.public, ring.private)
    except ConfigurationError as error:
        mend = (
            "Store the right private key with `pushkeep keys import`, or move the secret's "
            "AWSCURRENT label back to its AWSPREVIOUS version."
        )
        yield Result("fault", str(error), mend)
    else:
        current = ring.public.current_version
        if current in ring.public.vapid_public_keys:
            yield Result("ok", f"Every key pair matches, and {current} is current.")
        else:
            yield Result(
                "fault", f"The current key {current} is missing.", "`pushkeep keys rotate`"
            )
        for name, state in keys.states(ring).items():
            if state == "unfinished":
                mend = f"`pushkeep keys retire {name}` removes what is left of it."
                yield Result("warning", f"A change to {name} was interrupted.", mend)
    try:
        click_secrets()
    except ConfigurationError as error:
        yield Result("fault", str(error), "`pushkeep keys rotate-click --drop-earlier`")


def _subject(target: Target) -> Iterator[Result]:
    subject = settings().vapid_subject
    host = subject.lower().rpartition("@")[2].removeprefix("https://").partition("/")[0]
    if not target.is_local and {"example", "test"} & {*host.split(".")[-2:]}:
        mend = f"Set the VapidSubject parameter to an address that you read, {_DEPLOY}"
        yield Result("warning", f"{subject} looks like a placeholder.", mend)
    else:
        yield Result("ok", f"Push services can reach you at {subject}.")


def _issuer() -> Iterator[Result]:
    config = settings()
    try:
        published = key_set.fetch_keys()
        named = config.issuer if config.jwks_url else _discovered_issuer()
    except (Unavailable, OSError, HTTPException, ValueError) as error:
        mend = f"Correct the Issuer parameter, or set JWKS_URL if it has no discovery, {_DEPLOY}"
        finding = f"No key set from {config.jwks_url or config.issuer}: {cause_of(error)}"
        yield Result("fault", finding, mend)
        return
    usable = [key for key in published.values() if key.algorithm_name in ALGORITHMS]
    if named != config.issuer:
        mend = f"Set the Issuer parameter to exactly {named}, {_DEPLOY}"
        yield Result("fault", f"Tokens will name {named}, not {config.issuer}.", mend)
    elif not usable:
        mend = f"Have the issuer sign access tokens with {' or '.join(ALGORITHMS)}."
        yield Result("fault", "The issuer publishes no key that Pushkeep accepts.", mend)
    else:
        yield Result("ok", f"{config.issuer} publishes {len(usable)} usable key(s).")


def _discovered_issuer() -> object:
    url = f"{settings().issuer.rstrip('/')}/.well-known/openid-configuration"
    with urlopen(Request(url, headers=key_set.HEADERS), timeout=_TIMEOUT_SECONDS) as answer:
        return json.load(answer).get("issuer")


def _api() -> Iterator[Result]:
    status, _ = _call("GET", "/health", {})
    if status == 200:
        yield Result("ok", f"{settings().api_url} answers.")
    else:
        mend = "Look in the stack's log group: a function that refuses to start names the cause."
        yield Result("fault", f"GET {settings().api_url}/health got {status or 'no answer'}.", mend)


def _cors(origins: list[str]) -> Iterator[Result]:
    for origin in origins:
        preflight = {
            "Origin": origin,
            "Access-Control-Request-Method": "POST",
            "Access-Control-Request-Headers": "authorization,content-type",
        }
        _, headers = _call("OPTIONS", "/webpush/subscribe", preflight)
        allowed = headers.get("Access-Control-Allow-Headers", "").lower()
        if headers.get("Access-Control-Allow-Origin") == origin and "authorization" in allowed:
            yield Result("ok", f"Pages on {origin} may call the API.")
        else:
            mend = f"Add it to the AllowedOrigins parameter, with no path or last slash, {_DEPLOY}"
            yield Result("fault", f"A preflight from {origin} was not allowed.", mend)


def _call(method: str, path: str, headers: dict[str, str]) -> tuple[int | None, HTTPMessage]:
    request = Request(f"{settings().api_url}{path}", headers=headers, method=method)
    try:
        with urlopen(request, timeout=_TIMEOUT_SECONDS) as answer:
            return answer.status, answer.headers
    except HTTPError as error:
        return error.code, HTTPMessage()
    except (OSError, HTTPException, ValueError):
        return None, HTTPMessage()


def _ttl() -> Iterator[Result]:
    table = settings().table_name
    found = aws.client("dynamodb").describe_time_to_live(TableName=table)["TimeToLiveDescription"]
    if found["TimeToLiveStatus"] in ("ENABLED", "ENABLING") and found["AttributeName"] == "ttl":
        yield Result("ok", "DynamoDB deletes what is past its date.")
    else:
        mend = (
            f"`aws dynamodb update-time-to-live --table-name {table} "
            "--time-to-live-specification Enabled=true,AttributeName=ttl`"
        )
        yield Result("fault", "TTL is off, so personal data outlives its retention.", mend)


def _queues() -> Iterator[Result]:
    problems = []
    if dead := _depth(dead_letters.queue_url()):
        mend = "Find `Job failed` in the logs, mend its cause, then run `pushkeep redrive`."
        problems.append(Result("fault", f"{dead} message(s) in the dead-letter queue.", mend))
    if (waiting := _depth(settings().delivery_queue_url)) > BACKLOG:
        mend = "Check that the Deliver function's trigger is on, and whether it is throttled."
        problems.append(Result("warning", f"{waiting} single sends are waiting.", mend))
    limit = clock.now() - OVERDUE
    if any(concurrently(lambda shard: next(due.entries(shard, limit), None), due.shards())):
        mend = (
            "Check that the Sweep function's schedule is on, and look for its errors in the logs."
        )
        late = f"Work has been due for over {OVERDUE.seconds // 60} minutes."
        problems.append(Result("fault", late, mend))
    yield from problems or [Result("ok", "No dead letters, no backlog, nothing overdue.")]


def _depth(url: str) -> int:
    name = "ApproximateNumberOfMessages"
    answer = aws.client("sqs").get_queue_attributes(QueueUrl=url, AttributeNames=[name])
    return int(answer["Attributes"][name])


def _email(target: Target) -> Iterator[Result]:
    sender = settings().email_sender
    if not sender:
        yield Result("ok", "Email is off: the EmailSender parameter is empty.")
    elif target.is_local:
        yield Result("ok", "Mail is kept at /dev/mail, not sent.")
    else:
        yield from _ses(parseaddr(sender)[1])


def _ses(address: str) -> Iterator[Result]:
    labels = address.rpartition("@")[2].split(".")
    domains = [".".join(labels[start:]) for start in range(len(labels) - 1)]
    if any(map(_is_verified, [address, *domains])):
        yield Result("ok", f"SES may send as {address}.")
    else:
        mend = "Verify the address or its domain in SES, in this region."
        yield Result("fault", f"SES has not verified {address}.", mend)
    account = aws.client("sesv2").get_account()
    if not account.get("SendingEnabled"):
        mend = "The SES console's account dashboard says why, and how to have it resumed."
        yield Result("fault", "SES has paused this account's sending.", mend)
    if not account.get("ProductionAccessEnabled"):
        mend = "Request production access in the SES console."
        yield Result("warning", "SES is in its sandbox, and mails only verified addresses.", mend)


def _is_verified(identity: str) -> bool:
    ses = aws.client("sesv2")
    try:
        return bool(ses.get_email_identity(EmailIdentity=identity).get("VerifiedForSendingStatus"))
    except ses.exceptions.NotFoundException:
        return False
