"""Filling a new stack's secrets."""

import secrets

from cryptography.hazmat.primitives.asymmetric.ec import EllipticCurvePrivateKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from pushkeep import aws
from pushkeep.errors import ConfigurationError
from pushkeep.keys import sealing, vapid
from pushkeep.keys.api import ApiKeys
from pushkeep.keys.delivery import DeliveryKeys, check_halves_match
from pushkeep.settings import settings
from pushkeep.signing import decode_base64, encode_base64url

FIRST_VERSION = "v1"


def create_keys() -> None:
    """Does nothing if the keys exist: new ones would orphan everything stored."""
    config = settings()
    manager = aws.client("secretsmanager")
    if manager.describe_secret(SecretId=config.api_keys_arn).get("VersionIdsToStages"):
        return
    signer = _first_signer()
    opener = X25519PrivateKey.generate()
    private = DeliveryKeys(
        seal_private_key=encode_base64url(opener.private_bytes_raw()),
        vapid_private_keys={FIRST_VERSION: vapid.private_text(signer)},
    )
    public = ApiKeys(
        hash_key=secrets.token_urlsafe(48),
        seal_public_key=sealing.public_text(opener),
        vapid_public_keys={FIRST_VERSION: _first_public_key(signer)},
        current_version=FIRST_VERSION,
    )
    check_halves_match(public, private)
    # The public half goes last, so that its presence means that both are there.
    for arn, keys in ((config.delivery_keys_arn, private), (config.api_keys_arn, public)):
        manager.put_secret_value(SecretId=arn, SecretString=keys.model_dump_json())


def _first_public_key(signer: EllipticCurvePrivateKey) -> str:
    """A given one can be in either base64 alphabet, padded or not."""
    given = settings().vapid_public_key
    if given is None:
        return vapid.public_text(signer)
    if settings().vapid_private_key is None:
        raise ConfigurationError("VAPID_PUBLIC_KEY: is set, but VAPID_PRIVATE_KEY is not")
    try:
        return encode_base64url(decode_base64(given.strip()))
    except ValueError:
        raise ConfigurationError("VAPID_PUBLIC_KEY: not base64 of a P-256 point") from None


def _first_signer() -> EllipticCurvePrivateKey:
    given = settings().vapid_private_key
    try:
        return vapid.parse_private(given.get_secret_value()) if given else vapid.generate()
    except ValueError as error:
        raise ConfigurationError(f"VAPID_PRIVATE_KEY: {error}") from None
