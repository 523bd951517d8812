"""Handing an email to SES, and what its answer means."""

from email.utils import formataddr

from botocore.exceptions import ClientError, ConnectTimeoutError, ReadTimeoutError

from pushkeep import aws
from pushkeep.channels.answers import TIMED_OUT, UNREACHABLE, Answer
from pushkeep.channels.email.emails import Email
from pushkeep.settings import settings
from pushkeep.telemetry import log_failure


def send(email: Email) -> Answer:
    """Never raises, so that a failure here cannot repeat the pushes sent beside it."""
    config = settings()
    content: dict[str, object] = {
        "Subject": _utf8(email.subject),
        "Body": {"Text": _utf8(email.text), "Html": _utf8(email.html)},
    }
    if email.headers:
        content["Headers"] = [{"Name": k, "Value": value} for k, value in email.headers.items()]
    try:
        aws.client("sesv2").send_email(
            FromEmailAddress=_from_header(config.email_sender or ""),
            Destination={"ToAddresses": [email.to]},
            Content={"Simple": content},
            ConfigurationSetName=config.email_configuration_set,
        )
    except Exception as error:
        log_failure("SES did not take a mail", error)
        return _meaning(error)
    return Answer("accepted", status=200)


def _from_header(sender: str) -> str:
    """SES wants a display name quoted if it has a comma, and encoded if it is not ASCII."""
    name, _, address = sender.rpartition("<")
    return formataddr((name.strip(' "'), address.strip(" >")))


def _meaning(error: Exception) -> Answer:
    if isinstance(error, ConnectTimeoutError | ReadTimeoutError):
        return TIMED_OUT
    if not isinstance(error, ClientError):
        return UNREACHABLE
    status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 400)
    code = error.response["Error"].get("Code", "")
    if status == 429 or code.startswith(("TooManyRequests", "Throttl")):
        return Answer("retrying", "throttled", status)
    if status >= 500:
        return Answer("retrying", "provider_error", status)
    return Answer("rejected", "refused", status)


def _utf8(text: str) -> dict[str, str]:
    return {"Data": text, "Charset": "UTF-8"}
