"""The catalogue, and the settings that are valid but may still be wrong."""

from collections.abc import Iterator

from pushkeep.catalog.loading import get_catalog
from pushkeep.errors import ConfigurationError
from pushkeep.settings import settings
from pushkeep_cli.operate.doctor.result import DEPLOY, Result
from pushkeep_cli.operate.options import Target


def check_catalog() -> Iterator[Result]:
    try:
        rules = len(get_catalog().rules)
    except ConfigurationError as error:
        yield Result("fault", str(error), f"Correct it, {DEPLOY}")
    else:
        yield Result("ok", f"The settings are valid, and the catalogue has {rules} rule(s).")


def check_subject(target: Target) -> Iterator[Result]:
    subject = settings().vapid_subject
    host = subject.lower().rpartition("@")[2].removeprefix("https://").partition("/")[0]
    if not target.is_local and {"example", "test"} & {*host.split(".")[-2:]}:
        mend = f"Set the VapidSubject parameter to an address that you read, {DEPLOY}"
        yield Result("warning", f"{subject} looks like a placeholder.", mend)
    else:
        yield Result("ok", f"Push services can reach you at {subject}.")
