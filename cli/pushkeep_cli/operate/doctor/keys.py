"""The three secrets, and the records that a retired key has left without pushes."""

from collections.abc import Iterator

from pushkeep.errors import ConfigurationError
from pushkeep.keys.api import api_keys
from pushkeep.keys.click import click_secrets
from pushkeep.keys.delivery import check_halves_match
from pushkeep.keys.rotation import Keyring
from pushkeep_cli.operate import census
from pushkeep_cli.operate.doctor.result import Result
from pushkeep_cli.operate.keys import states

COUNT_SECONDS = 20


def check_secrets() -> Iterator[Result]:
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
        for name, state in states(ring).items():
            if state == "unfinished":
                mend = f"`pushkeep keys retire {name}` removes what is left of it."
                yield Result("warning", f"A change to {name} was interrupted.", mend)
    try:
        click_secrets()
    except ConfigurationError as error:
        yield Result("fault", str(error), "`pushkeep keys rotate-click --drop-earlier`")


def check_records() -> Iterator[Result]:
    retired = api_keys().retired
    if not retired:
        yield Result("ok", "No key has been retired, so no records were read.")
        return
    usage = census.key_usage(seconds=COUNT_SECONDS)
    if usage.is_complete:
        among = f"among all {usage.participants:,} participant(s)."
    else:
        among = (
            f"among the {usage.participants:,} participant(s) read in {COUNT_SECONDS} s. "
            "There are more: `pushkeep keys list` counts them all."
        )
    stranded = {name: usage.live_records[name] for name in retired if usage.live_records[name]}
    for name, count in stranded.items():
        mend = (
            "They get no push until their browser's next visit. To reach them before, store that "
            "key again with `pushkeep keys import`."
        )
        yield Result(
            "warning", f"{count:,} live record(s) on the retired key {name}, {among}", mend
        )
    if not stranded:
        yield Result("ok", f"No live record on a retired key, {among}")
    if usage.damaged:
        mend = "Repair the items that are named on standard error."
        yield Result("warning", f"{usage.damaged:,} more could not be read.", mend)
