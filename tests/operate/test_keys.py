import json
import stat

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from tests.operate.files import saved
from tests.support.callers import ok

from pushkeep.errors import ConfigurationError
from pushkeep.keys import vapid
from pushkeep.keys.api import api_keys

pytestmark = pytest.mark.slow

KEY = vapid.generate()
PEM = KEY.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())


def listed(pushkeep):
    versions = pushkeep("keys", "list", "--json").json["versions"]
    return {each["version"]: (each["state"], each["live_records"]) for each in versions}


def test_after_a_rotation_browsers_on_either_key_get_pushes(stack, pushkeep, ada, sender):
    old = ada.subscribe()
    ada.subscribe(old, community_id="chess")
    ada.unsubscribe(ada.subscribe())
    rotated = pushkeep("keys", "rotate", "--json").json
    new = ada.subscribe()

    served = ok(ada.get("/webpush/vapid-public-key"))
    assert served == {"key_version": "v2", "public_key": rotated["public_key"]}
    assert listed(pushkeep) == {"v1": ("earlier", 2), "v2": ("current", 1)}
    sender.deliver(ada)
    assert old.vapid_key != new.vapid_key
    assert (len(old.pushes), len(new.pushes)) == (1, 1)


def test_a_key_in_use_is_retired_only_by_force(stack, pushkeep, ada, sender):
    ada.subscribe()
    assert "Rotate first" in pushkeep("keys", "retire", "v1", "--force", status=1).err
    pushkeep("keys", "rotate")
    assert "1 live record(s) still use v1" in pushkeep("keys", "retire", "v1", status=1).err
    assert "no key v9" in pushkeep("keys", "retire", "v9", status=1).err

    pushkeep("keys", "retire", "v1", "--force")

    assert list(stack.secret("DeliveryKeys")["vapid_private_keys"]) == ["v2"]
    assert listed(pushkeep) == {"v1": ("retired", 1), "v2": ("current", 0)}
    assert sender.deliver(ada)["deliveries"][0]["reason"] == "key_retired"


def test_a_name_is_never_given_to_another_key(pushkeep, tmp_path):
    pushkeep("keys", "import", saved(tmp_path, PEM))
    pushkeep("keys", "retire", "v2")
    other = saved(tmp_path, vapid.private_text(vapid.generate()))
    assert "another key" in pushkeep("keys", "import", other, "--name", "v2", status=1).err
    assert pushkeep("keys", "rotate", "--json").json["version"] == "v3"


def test_a_retired_key_comes_back_under_its_name(stack, pushkeep, ada, sender, tmp_path):
    device, copy = ada.subscribe(), tmp_path / "v1.pem"
    pushkeep("keys", "export", "v1", copy)
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    pushkeep("keys", "rotate")
    pushkeep("keys", "retire", "v1", "--force")

    assert "knows this key as v1" in pushkeep("keys", "import", copy, "--name", "x", status=1).err
    assert pushkeep("keys", "import", copy, "--json").json["version"] == "v1"
    sender.deliver(ada)
    assert len(device.pushes) == 1


def pair(public):
    return json.dumps(
        {"publicKey": vapid.public_text(public), "privateKey": vapid.private_text(KEY)}
    )


@pytest.mark.parametrize(
    ("content", "note"),
    [(PEM, "Check that its public key"), (pair(KEY), "public key matches")],
    ids=["alone", "with its public half"],
)
def test_an_imported_key_signs_pushes(pushkeep, tmp_path, ada, sender, content, note):
    ran = pushkeep("keys", "import", saved(tmp_path, content), "--current", "--json")
    assert (ran.json["state"], ran.json["public_key"]) == ("current", vapid.public_text(KEY))
    assert note in ran.json["note"]
    assert vapid.private_text(KEY) not in ran.out + ran.err
    device = ada.subscribe()
    sender.deliver(ada)
    assert (device.vapid_key, len(device.pushes)) == (vapid.public_text(KEY), 1)


def test_what_is_not_a_vapid_private_key_is_refused(stack, pushkeep, tmp_path):
    before = stack.secret("DeliveryKeys"), stack.secret("ApiKeys")
    p384 = ec.generate_private_key(ec.SECP384R1())
    for content, cause in [
        (vapid.public_text(KEY), "not a private key"),
        ("", "not a private key"),
        (pair(vapid.generate()), "does not match"),
        (p384.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()), "P-256"),
    ]:
        assert cause in pushkeep("keys", "import", saved(tmp_path, content), status=1).err
    named_badly = pushkeep("keys", "import", saved(tmp_path, PEM), "--name", "a b", status=1)
    assert "--name" in named_badly.err
    assert (stack.secret("DeliveryKeys"), stack.secret("ApiKeys")) == before


@pytest.mark.parametrize("nth", [1, 2])
@pytest.mark.parametrize("operation", ["PutSecretValue", "UpdateSecretVersionStage"])
@pytest.mark.parametrize("change", ["import", "retire"])
def test_an_interrupted_change_lets_delivery_start_and_can_be_repeated(
    stack, pushkeep, before_call, tmp_path, change, operation, nth
):
    arguments, state = ["import", saved(tmp_path, PEM)], "earlier"
    if change == "retire":
        pushkeep("keys", *arguments)
        arguments, state = ["retire", "v2"], "retired"
    before_call(operation, nth=nth)

    assert "Injected" in pushkeep("keys", *arguments, status=1).err
    stack.functions.start("Deliver")

    pushkeep("keys", *arguments)
    assert listed(pushkeep) == {"v1": ("current", 0), "v2": (state, 0)}


def test_delivery_starts_with_one_half_cached_from_before_a_retirement(stack, pushkeep):
    pushkeep("keys", "rotate")
    before = stack.secret("ApiKeys")
    pushkeep("keys", "retire", "v1")
    after = stack.secret("ApiKeys")
    stack.put_secret("ApiKeys", before)
    stack.set()
    assert "v1" in api_keys().vapid_public_keys

    with pytest.raises(ConfigurationError, match="v1 is not the public half"):
        stack.functions.start("Deliver")
    stack.put_secret("ApiKeys", after)
    stack.functions.start("Deliver")


def test_a_new_key_is_published_only_once_delivery_would_look_again(stack, pushkeep, monkeypatch):
    waits = []

    def sleep(seconds):
        private, public = stack.secret("DeliveryKeys"), stack.secret("ApiKeys")
        waits.append((seconds, [*private["vapid_private_keys"]], [*public["vapid_public_keys"]]))

    monkeypatch.setattr("pushkeep.keys.rotation.sleep", sleep)
    pushkeep("keys", "rotate")
    assert waits == [(10, ["v1", "v2"], ["v1"])]


def test_a_change_does_not_overwrite_one_made_meanwhile(stack, pushkeep, before_call):
    theirs = stack.secret("DeliveryKeys")
    theirs["vapid_private_keys"]["v2"] = vapid.private_text(KEY)
    before_call("UpdateSecretVersionStage", lambda: stack.put_secret("DeliveryKeys", theirs))

    assert "changed meanwhile" in pushkeep("keys", "rotate", status=1).err
    assert stack.secret("DeliveryKeys") == theirs
    assert listed(pushkeep) == {"v1": ("current", 0), "v2": ("unfinished", 0)}
    assert "pushkeep keys retire v2" in pushkeep("doctor").out
    pushkeep("keys", "retire", "v2")
    assert "warning" not in pushkeep("doctor").out


def test_click_tokens_outlive_a_rotation_unless_dropped(stack, pushkeep, ada, sender):
    device = ada.subscribe()

    def new_token():
        sender.deliver(ada)
        return device.pushes[-1].json["data"]["click_tracking_token"]

    def click(token):
        return stack.anonymous.post("/notifications/track-click", {"token": token}).status_code

    first, secret = new_token(), stack.secret("ClickKeys")["current"]
    pushkeep("keys", "rotate-click")
    assert stack.secret("ClickKeys")["current"] != secret
    second = new_token()
    assert (click(first), click(second)) == (200, 200)

    pushkeep("keys", "rotate-click", "--drop-earlier")
    assert (click(first), click(second), click(new_token())) == (400, 400, 200)


def test_a_click_secret_from_the_environment_is_not_rotated(stack, pushkeep):
    stack.set(CLICK_TRACKING_SECRET="chosen")
    assert "from its environment" in pushkeep("keys", "rotate-click", status=1).err
