"""What the open routes ask of AWS, and so what a flood of them can cost."""

from collections.abc import Iterator

from benchmarks.meter import Reading, metering
from benchmarks.report import Figure
from benchmarks.traffic import Caller, Person, new_device
from pushkeep_cli.local.stack import Stack
from pushkeep_cli.local.template import Json


def requests(stack: Stack) -> dict[str, Reading]:
    """Turns guests on, with room for one a day."""
    stack.configure({**stack.settings, "ALLOW_GUESTS": "true", "NEW_GUESTS_PER_DAY": "1"})
    visitor = Caller(stack)
    own = {"subscription": new_device(stack).subscription}
    unknown = {"subscription": new_device(stack).subscription}
    junk = {"subscription": unknown["subscription"] | {"endpoint": "https://push.invalid/a"}}
    readings: dict[str, Reading] = {}

    def meter(name: str, caller: Caller, route: str, body: Json | None, expected: int) -> None:
        with metering(stack) as readings[name]:
            status = caller.status_of(route, body)
        if status != expected:
            raise RuntimeError(f"{name} was answered {status}, not {expected}")

    key = "GET /webpush/vapid-public-key"  # which itself reads nothing
    meter("The public key", visitor, "GET /guests/vapid-public-key", None, 200)
    meter("A junk opt-in", visitor, "POST /guests", junk, 422)
    meter("A new guest", visitor, "POST /guests", own | {"request_id": "first"}, 200)
    meter("A repeated opt-in", visitor, "POST /guests", own, 200)
    meter("An opt-in past the day's bound", visitor, "POST /guests", unknown, 429)
    meter("Recognising a guest", visitor, "POST /guests/recognise", own, 200)
    meter("Recognising nobody", visitor, "POST /guests/recognise", unknown, 404)
    token = visitor.request("POST /guests/recognise", own)["access_token"]
    meter("Checking a guest's token", Caller(stack, token), key, None, 200)
    meter("Checking a forged token", Caller(stack, token[:-4]), key, None, 401)
    meter("A claim", Person(stack), "POST /guests/claim", own | {"guest_token": token}, 200)
    return readings


def measure(stack: Stack) -> Iterator[Figure]:
    for name, reading in requests(stack).items():
        yield Figure(f"{name}: store calls", reading.count("dynamodb"))
        yield Figure(f"{name}: write units", reading.write_units)
        yield Figure(f"{name}: read units", reading.read_units)
