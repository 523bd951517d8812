"""The steps of one push, from the browser's first message to the participant's erasure."""

from urllib.parse import urlsplit

from pydantic import ValidationError

from pushkeep.keys.api import api_keys
from pushkeep.sending import operations as sending
from pushkeep.settings import describe
from pushkeep_cli.operate.verify import delivery
from pushkeep_cli.operate.verify.api import Api
from pushkeep_cli.operate.verify.browser import Browser
from pushkeep_cli.operate.verify.participant import TEXT, Throwaway
from pushkeep_cli.operate.verify.steps import DOCTOR, Failure, Steps, as_failure

_OTHER_STACK = "Check that the API's address leads to this stack, and not to another."


async def push(
    steps: Steps, browser: Browser, participant: Throwaway, api: Api, timeout: float
) -> None:
    """Stops at the first Failure."""
    with steps.step("connect") as step:
        await browser.connect()
        step.finding = f"Connected to {browser.url} as a browser."

    with steps.step("register") as step:
        version, vapid_key = _current_key()
        subscription = await browser.register(vapid_key)
        # The rest of an endpoint is a secret.
        host = urlsplit(subscription["endpoint"]).hostname
        step.finding = f"Got an endpoint on {host} for the VAPID key {version}."

    with steps.step("subscribe") as step:
        try:
            participant.subscribe(subscription, version)
        except ValidationError as error:
            raise Failure(f"The subscription is not valid: {describe(error)}") from None
        step.finding = f"Subscribed {participant.id}."

    with steps.step("send") as step:
        id = participant.send()
        step.finding = f"Queued {id}."

    with steps.step("deliver") as step:
        entry = await delivery.wait_until_accepted(id, timeout)
        retried = f" at attempt {entry.attempts}" if entry.attempts > 1 else ""
        step.finding = f"The worker pushed, and got {entry.provider_status}{retried}."

    with steps.step("decrypt") as step:
        payload = await browser.receive(id)
        if not TEXT.items() <= payload.items():
            raise Failure("The push does not have the text that was sent.")
        step.finding = "The push arrived with the text that was sent."

    with steps.step("click") as step:
        await _click(api, id, payload["data"].get("click_tracking_token"))
        step.finding = f"{api.url} recorded the click."


def erase(steps: Steps, participant: Throwaway) -> None:
    with steps.step("erase") as step:
        try:
            with as_failure():
                closure = participant.erase()
        except Failure as failure:
            finish = f"Finish with `pushkeep verify --erase {participant.id}` on the same stack."
            raise Failure(failure.cause, " ".join(filter(None, [failure.mend, finish]))) from None
        if closure is None:
            step.finding = f"Nothing is stored for {participant.id}."
        else:
            step.finding = f"Erased. Its closure marker lasts until {closure.until:%Y-%m-%d}."


def _current_key() -> tuple[str, str]:
    keys = api_keys()
    version = keys.current_version
    if version not in keys.vapid_public_keys:
        raise Failure(f"The current VAPID key {version} is missing.", DOCTOR)
    return version, keys.vapid_public_keys[version]


async def _click(api: Api, id: str, token: object) -> None:
    answer = await api.call("POST", "/notifications/track-click", body={"token": token})
    if answer.code == "invalid_token":
        raise answer.failure(f"The API and the worker have different click secrets. {_OTHER_STACK}")
    if answer.code == "not_found":
        raise answer.failure(_OTHER_STACK)
    if answer.status != 200:
        raise answer.failure()
    if sending.get(id).clicked_at is None:
        raise Failure(f"{answer.request} answered 200, but the table has no click.", _OTHER_STACK)
