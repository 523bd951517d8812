import base64
import json
import re
import textwrap

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)
from jwt.algorithms import ECAlgorithm

from pushkeep.keys import vapid
from pushkeep_cli.errors import CommandError
from pushkeep_cli.operate import key_files


def key_of(raw):
    return ec.derive_private_key(int.from_bytes(raw), ec.SECP256R1())


def pem(key, form=PrivateFormat.PKCS8, encryption=None):
    return key.private_bytes(Encoding.PEM, form, encryption or NoEncryption()).decode()


def public_bytes(key, encoding=Encoding.PEM):
    return key.public_key().public_bytes(encoding, PublicFormat.SubjectPublicKeyInfo)


def jwk(key):
    return ECAlgorithm.to_jwk(key, as_dict=True)


def pair(public, private, **layout):
    return json.dumps({"publicKey": public, "privateKey": private}, **layout)


def env(public, private):
    return f"VAPID_PUBLIC_KEY={public}\nVAPID_PRIVATE_KEY={private}\n"


def standard(raw):
    return base64.b64encode(raw).decode()


# It starts like UTF-16, and its base64 has both characters that differ between the alphabets.
RAW = b"\xff\xfe\xfb\xef\xbe" + bytes(range(100, 127))
KEY = key_of(RAW)
OTHER = key_of(bytes(range(1, 33)))
P384 = ec.generate_private_key(ec.SECP384R1())
PRIVATE = vapid.private_text(KEY)
PUBLIC = vapid.public_text(KEY)
PEM = pem(KEY)
SEC1 = pem(KEY, PrivateFormat.TraditionalOpenSSL)
PUBLIC_PEM = public_bytes(KEY).decode()
DER = KEY.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())
PASSWORD = BestAvailableEncryption(b"password")
WEB_PUSH = f"\n{'=' * 39}\n\nPublic Key:\n{PUBLIC}\n\nPrivate Key:\n{PRIVATE}\n\n{'=' * 39}\n\n"
LARAVEL = f"""APP_NAME=Café
APP_KEY=base64:{standard(bytes(32))}
STRIPE_PUBLIC_KEY={"x" * 30}
PASSPORT_PRIVATE_KEY="{pem(P384)}"
# VAPID_PRIVATE_KEY={vapid.private_text(OTHER)}
{env(PUBLIC, PRIVATE)}
VITE_VAPID_PUBLIC_KEY="${{VAPID_PUBLIC_KEY}}"
"""

ALONE = {
    "raw": RAW,
    "base64url": f"{PRIVATE}\n",
    "base64": standard(RAW),
    "quoted": f'"{PRIVATE}"\n',
    "UTF-16": f"{PRIVATE}\r\n".encode("utf-16"),
    "DER": DER,
    "DER in lines of base64": base64.encodebytes(DER),
    "py-vapid": PEM,
    "PEM from Notepad": "\ufeff" + PEM.replace("\n", "\r\n"),
    "openssl ecparam": "-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n"
    f"-----END EC PARAMETERS-----\n{SEC1}",
    "openssl ec -text": f"Private-Key: (256 bit)\npriv:\n    {RAW.hex(':')}\n{SEC1}",
    "the same key twice": PEM + SEC1,
    "PEM under any name": f'SIGNING="{PEM}"',
    "an empty public variable": env("", PRIVATE),
}
WITH_PUBLIC_HALF = {
    "web-push": WEB_PUSH,
    "web-push --json": pair(PUBLIC, PRIVATE, separators=(",", ":")),
    "web-push in PowerShell": WEB_PUSH.replace("\n", "\r\n").encode("utf-16"),
    "JSON with a BOM": "\ufeff" + pair(PUBLIC, PRIVATE, indent="\t"),
    "JSON with escapes": pair(PUBLIC, standard(RAW)).replace("/", r"\/").replace("+", r"\u002B"),
    "JSON of PEM": pair(PUBLIC_PEM, PEM),
    "JSON of DER": pair(standard(public_bytes(KEY, Encoding.DER)), standard(DER)),
    "nested snake_case": json.dumps({"vapid": {"public_key": PUBLIC, "private_key": PRIVATE}}),
    "console.log": f"{{\n  publicKey: '{PUBLIC}',\n  privateKey: '{PRIVATE}'\n}}",
    "both of py-vapid's files": PEM + PUBLIC_PEM,
    "py-vapid's server key": f"{PEM}Application Server Key = {PUBLIC}\n",
    "JWK": json.dumps(jwk(KEY) | {"key_ops": ["sign"], "ext": True}),
    "two JWKs": pair(jwk(KEY.public_key()), jwk(KEY), indent=2),
    "JWK in a string": pair(PUBLIC, json.dumps(jwk(KEY))),
    "Laravel": LARAVEL,
    "Laravel in Latin-1": LARAVEL.encode("latin-1"),
    "shell": f"export NEXT_PUBLIC_VAPID_KEY='{PUBLIC}'\nexport WEB_PUSH_PRIVATE_KEY={PRIVATE} # x",
    "print_r": f"Array\n(\n    [publicKey] => {PUBLIC}\n    [privateKey] => {PRIVATE}\n)\n",
    "var_export": f"array (\n  'publicKey' => '{PUBLIC}',\n  'privateKey' => '{PRIVATE}',\n)",
    "var_dump": f'array(2) {{\n  ["publicKey"]=>\n  string(87) "{PUBLIC}"\n'
    f'  ["privateKey"]=>\n  string(43) "{PRIVATE}"\n}}',
    "Ruby's to_h": f'{{:public_key=>"{PUBLIC}=", :private_key=>"{PRIVATE}="}}',
    "Ruby's inspect": f"#<WebPush::VapidKey:2d0 :public_key={PUBLIC}= :private_key={PRIVATE}=>",
    "YAML": f"webpush:\n  public_key: {PUBLIC}=\n  private_key: {PRIVATE}=\n",
    "folded YAML": f"public_key: >-\n  {PUBLIC}\nprivate_key: {PRIVATE}\n",
    "Prettier": f'const publicKey =\n  "{PUBLIC}";\nconst privateKey =\n  "{PRIVATE}";\n',
    "YAML of PEM": f"public_key: {PUBLIC}\nprivate_key: |\n{textwrap.indent(PEM, '  ')}",
}
REFUSED = {
    "another's public key": (
        env(vapid.public_text(OTHER), PRIVATE),
        "public key on line 1 does not match the private key on line 2",
    ),
    "another's public PEM": (PEM + public_bytes(OTHER).decode(), "does not match"),
    "another's public JWK": (pair(jwk(OTHER.public_key()), jwk(KEY)), "does not match"),
    "another's x and y": (json.dumps(jwk(OTHER) | {"d": PRIVATE}), "does not match"),
    "junk for a public key": (pair("oops", PRIVATE), "line 1 is not a public key"),
    "public in base64": (PUBLIC, "holds a public key, but not a private key"),
    "public PEM": (PUBLIC_PEM, "holds a public key, but"),
    "public DER": (public_bytes(KEY, Encoding.DER), "holds a public key, but"),
    "public JWK": (json.dumps(jwk(KEY.public_key())), "holds a public key, but"),
    "empty private variable": (
        env(PUBLIC, "") + "A_VARIABLE_WITH_A_LONG_NAME=1",
        "holds a public key, but",
    ),
    "two PEMs": (PEM + pem(OTHER), "two different private keys, on lines 1 and 6"),
    "two variables": (
        env(PUBLIC, PRIVATE) + f"OLD_VAPID_PRIVATE_KEY={vapid.private_text(OTHER)}",
        "two different private keys, on lines 2 and 3",
    ),
    "P-384": (pem(P384), "not a key on the P-256 curve"),
    "P-384 JWK": (json.dumps(jwk(P384)), "not a key on the P-256 curve"),
    "secp256k1 JWK": (json.dumps(jwk(KEY) | {"crv": "secp256k1"}), "not a key on the P-256 curve"),
    "Ed25519": (pem(ed25519.Ed25519PrivateKey.generate()), "not a key on the P-256 curve"),
    "encrypted PKCS 8": (pem(KEY, encryption=PASSWORD), "is encrypted"),
    "encrypted SEC 1": (pem(KEY, PrivateFormat.TraditionalOpenSSL, PASSWORD), "is encrypted"),
    "encrypted DER": (KEY.private_bytes(Encoding.DER, PrivateFormat.PKCS8, PASSWORD), "encrypted"),
    "halves swapped": (env(PRIVATE, PUBLIC), "line 2 is not a private key"),
    "public key cut short": (env(PUBLIC[:-4], PRIVATE), "line 1 is not a public key"),
    "private key cut short": (PRIVATE[:-1], "The file is not a private key"),
    "PEM cut short": (PEM[:100], "line 1 is not a private key"),
    "JWK without y": (json.dumps(jwk(KEY) | {"y": None}), "not JSON with x and y"),
    "zero": (bytes(32), "not a private key"),
    "empty": ("", "not a private key"),
    "other variables": (f"APP_KEY={PRIVATE}\nDEBUG=1\n", "not a private key"),
}


def read(content):
    return key_files.read(content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize("form", ALONE | WITH_PUBLIC_HALF)
def test_a_key_is_read_as_tools_write_it(form):
    found = read((ALONE | WITH_PUBLIC_HALF)[form])
    assert vapid.private_text(found.key) == PRIVATE
    assert found.has_public_half == (form in WITH_PUBLIC_HALF)


def test_a_scalar_gets_its_leading_zero_back():
    key = key_of(b"\0" + RAW[1:])
    short = base64.urlsafe_b64encode(RAW[1:]).decode()
    for content in (
        env(vapid.public_text(key), short.rstrip("=")),
        env(vapid.public_text(key), short),
        json.dumps(jwk(key) | {"d": short}),
    ):
        assert vapid.private_text(read(content).key) == vapid.private_text(key)
    # Alone, it could as well be another key without its last character.
    with pytest.raises(CommandError, match="not a private key"):
        read(short)


@pytest.mark.parametrize("form", REFUSED)
def test_a_refusal_names_the_cause_and_quotes_no_key(form):
    content, cause = REFUSED[form]
    with pytest.raises(CommandError, match=cause) as refusal:
        read(content)
    assert not re.search(r"[\w+/-]{16}", str(refusal.value))
