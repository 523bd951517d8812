"""`pushkeep keys`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from cryptography.hazmat.primitives import serialization
from pydantic import BaseModel, TypeAdapter, ValidationError

from pushkeep.fields import Name
from pushkeep.keys import rotation, vapid
from pushkeep.keys.rotation import Keyring
from pushkeep.settings import settings
from pushkeep_cli.errors import CommandError
from pushkeep_cli.operate import key_files
from pushkeep_cli.operate.census import KeyUsage, key_usage
from pushkeep_cli.operate.files import private_file
from pushkeep_cli.operate.report import Report, table

KeyState = Literal["current", "earlier", "retired", "unfinished"]


class Version(BaseModel):
    version: str
    state: KeyState
    public_key: str


class CountedVersion(Version):
    live_records: int | None


class Versions(Report):
    versions: list[CountedVersion]

    def lines(self) -> Iterator[str]:
        rows = [(v.version, v.state, v.live_records, v.public_key) for v in self.versions]
        return table(["VERSION", "STATE", "LIVE RECORDS", "PUBLIC KEY"], rows)


class Changed(Version, Report):
    note: str

    def lines(self) -> list[str]:
        return [self.note, f"Public key: {self.public_key}"]


class ClickRotated(Report):
    earlier_secrets: int

    def lines(self) -> Iterator[str]:
        yield "Click tokens are signed with a new secret."
        yield f"Earlier secrets that still verify: {self.earlier_secrets}."


def states(ring: Keyring) -> dict[str, KeyState]:
    found: dict[str, KeyState] = dict.fromkeys(ring.public.retired, "retired")
    found |= dict.fromkeys(ring.private.vapid_private_keys, "unfinished")
    found |= dict.fromkeys(ring.public.vapid_public_keys, "earlier")
    return found | {ring.public.current_version: "current"}


def list_versions(*, count: bool) -> Versions:
    ring = Keyring()
    used = key_usage().live_records if count else None
    state = states(ring)
    return Versions(
        versions=[
            CountedVersion(
                version=name,
                state=state[name],
                public_key=public_key,
                live_records=None if used is None else used[name],
            )
            for name, public_key in sorted(ring.versions.items(), key=lambda v: (len(v[0]), v[0]))
        ]
    )


def rotate() -> Changed:
    ring = Keyring()
    name = ring.add(vapid.generate(), None, make_current=True)
    note = (
        f"{name} is the current key; every function has it within "
        f"{settings().keys_cache_seconds} s. Browsers move to it at their next visit."
    )
    return _changed(ring, name, note)


def import_key(content: bytes, name: str | None, *, make_current: bool) -> Changed:
    try:
        TypeAdapter(Name | None).validate_python(name)
    except ValidationError:
        raise CommandError("--name takes up to 64 letters, digits and _ . : -") from None
    found = key_files.read(content)
    ring = Keyring()
    name = ring.add(found.key, name, make_current=make_current)
    note = f"The key is stored as {name}. Import its subscriptions with --key-version {name}."
    if found.has_public_half:
        note += " The file's public key matches it."
    else:
        note += " Check that its public key is the one that your site subscribes with."
    return _changed(ring, name, note)


def export_key(name: str, path: Path) -> Changed:
    ring = Keyring()
    if name not in ring.private.vapid_private_keys:
        raise CommandError(f"The stack holds no private key {name}. See `pushkeep keys list`.")
    pem = ring.private.signers[name].private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    with private_file(path) as file:
        file.write(pem.decode())
    return _changed(ring, name, f"The private key of {name} is in {path}.")


def retire(name: str, *, force: bool) -> Changed:
    ring = Keyring()
    ring.check_can_retire(name)
    is_published = name in ring.public.vapid_public_keys
    usage = key_usage() if is_published and not force else KeyUsage()
    if usage.damaged:
        raise CommandError(
            f"{usage.damaged} participant(s) could not be read, and may still use {name}. "
            "Repair their items, or give --force."
        )
    if used := usage.live_records[name]:
        raise CommandError(
            f"{used} live record(s) still use {name}. They move to the current key at their next "
            "visit, or expire. With --force they get no push until that visit."
        )
    ring.retire(name)
    return _changed(ring, name, f"{name} is retired, and signs no more pushes.")


def rotate_click(*, drop_earlier: bool) -> ClickRotated:
    return ClickRotated(earlier_secrets=rotation.rotate_click_secret(drop_earlier=drop_earlier))


def _changed(ring: Keyring, name: str, note: str) -> Changed:
    return Changed(
        version=name, state=states(ring)[name], public_key=ring.versions[name], note=note
    )
