"""What the build and `pushkeep dev` check of a catalogue, beyond loading it."""

import sys
from pathlib import Path

from pushkeep.catalog import message_checks
from pushkeep.catalog.models import Catalog
from pushkeep.channels.email import checks as mail_checks


def check(catalog: Catalog, file: Path) -> None:
    """Raises ConfigurationError for a fault, and prints what is only doubtful."""
    mail_checks.check(catalog, file)
    for warning in (*message_checks.warnings(catalog), *mail_checks.warnings(catalog)):
        print(f"Warning: {file.name}: {warning}", file=sys.stderr, flush=True)
