"""SES. Without a sender it is never asked, since the region may not have it."""

import math
from collections.abc import Iterator

from pushkeep import aws
from pushkeep.channels.email import pacing, ses
from pushkeep.settings import settings
from pushkeep_cli.operate.doctor.result import Result
from pushkeep_cli.operate.options import Target


def check_sender(target: Target) -> Iterator[Result]:
    sender = settings().email_sender
    if not sender:
        yield Result("ok", "Email is off: the EmailSender parameter is empty.")
    elif target.is_local:
        yield Result("ok", "Mail is kept at /dev/mail, not sent.")
    else:
        yield _verification(ses.split_sender(sender)[1])


def check_account(target: Target) -> Iterator[Result]:
    if target.is_local or not settings().email_sender:
        return
    account = aws.client("sesv2").get_account()
    if not account.get("SendingEnabled"):
        mend = "The SES console's account dashboard says why, and how to have it resumed."
        yield Result("fault", "SES has paused this account's sending.", mend)
    if not account.get("ProductionAccessEnabled"):
        mend = "Request production access in the SES console."
        yield Result("warning", "SES is in its sandbox, and mails only verified addresses.", mend)
    yield judge_quota(ses.quota())


def judge_quota(quota: ses.Quota) -> Result:
    daily = "any number" if math.isinf(quota.per_24_hours) else f"{quota.per_24_hours:,.0f}"
    finding = (
        f"SES takes {quota.per_second:g} mail(s) a second and {daily} in 24 hours; "
        f"{quota.sent_in_24_hours:,.0f} went out in the last 24."
    )
    mend = "Ask for a higher sending quota in Service Quotas. Waiting mail expires with its ttl."
    if quota.sent_in_24_hours >= quota.per_24_hours:
        return Result("fault", f"{finding} All mail is waiting.", mend)
    if quota.sent_in_24_hours >= quota.per_24_hours * pacing.SHARE:
        return Result("warning", f"{finding} Broadcasts' mail is waiting.", mend)
    return Result("ok", finding)


def _verification(address: str) -> Result:
    labels = address.rpartition("@")[2].split(".")
    domains = [".".join(labels[start:]) for start in range(len(labels) - 1)]
    if any(map(_is_verified, [address, *domains])):
        return Result("ok", f"SES may send as {address}.")
    mend = "Verify the address or its domain in SES, in this region."
    return Result("fault", f"SES has not verified {address}.", mend)


def _is_verified(identity: str) -> bool:
    client = aws.client("sesv2")
    try:
        found = client.get_email_identity(EmailIdentity=identity)
    except client.exceptions.NotFoundException:
        return False
    return bool(found.get("VerifiedForSendingStatus"))
