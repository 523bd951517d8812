"""VAPID key pairs, in the forms that other tools write them."""

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from pushkeep.signing import decode_base64, encode_base64url

SCALAR_BYTES = 32
_POINT_BYTES = (33, 65)  # compressed, and not
_WRONG_CURVE = "not a key on the P-256 curve"


def generate() -> ec.EllipticCurvePrivateKey:
    return ec.generate_private_key(ec.SECP256R1())


def parse_private(text: str) -> ec.EllipticCurvePrivateKey:
    """From PEM, or from base64 of DER or of the raw scalar."""
    try:
        if "-----BEGIN" in text:
            key = serialization.load_pem_private_key(text.encode(), password=None)
        elif len(raw := decode_base64("".join(text.split()))) == SCALAR_BYTES:
            key = ec.derive_private_key(int.from_bytes(raw), ec.SECP256R1())
        else:
            key = serialization.load_der_private_key(raw, password=None)
    except TypeError:
        raise ValueError("encrypted: decrypt it first, as `openssl pkey -in FILE` does") from None
    except UnsupportedAlgorithm:
        raise ValueError(_WRONG_CURVE) from None
    except ValueError:
        raise ValueError("not a private key as unencrypted PEM, or base64 of DER or raw") from None
    if not isinstance(key, ec.EllipticCurvePrivateKey) or not isinstance(key.curve, ec.SECP256R1):
        raise ValueError(_WRONG_CURVE)
    return key


def parse_public(text: str) -> ec.EllipticCurvePublicKey:
    """From PEM, or from base64 of DER or of the point."""
    try:
        if "-----BEGIN" in text:
            key = serialization.load_pem_public_key(text.encode())
        elif len(raw := decode_base64("".join(text.split()))) in _POINT_BYTES:
            key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), raw)
        else:
            key = serialization.load_der_public_key(raw)
    except (ValueError, UnsupportedAlgorithm):
        raise ValueError("not a public key as PEM, or base64 of DER or of a P-256 point") from None
    if not isinstance(key, ec.EllipticCurvePublicKey) or not isinstance(key.curve, ec.SECP256R1):
        raise ValueError(_WRONG_CURVE)
    return key


def private_text(key: ec.EllipticCurvePrivateKey) -> str:
    return encode_base64url(key.private_numbers().private_value.to_bytes(SCALAR_BYTES))


def public_text(key: ec.EllipticCurvePrivateKey) -> str:
    """As a browser takes it for applicationServerKey."""
    point = key.public_key().public_bytes(
        serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
    )
    return encode_base64url(point)
