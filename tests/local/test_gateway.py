"""The local gateway behaves as API Gateway does, and guards the routes that only it has."""

import base64

import pytest
from tests.support.callers import ok, refusal
from werkzeug.wrappers import Request

from pushkeep_cli.local.gateway import http_event

PAGE = "http://localhost:5173"


def event_for(**request):
    return http_event(Request.from_values(method="POST", **request), "POST /", {}, 0)


def test_repeated_values_are_joined_and_header_names_lowered():
    event = event_for(query_string="a=1&a=2", headers={"X-Thing": "b"})
    assert event["queryStringParameters"] == {"a": "1,2"}
    assert event["headers"]["x-thing"] == "b"


@pytest.mark.parametrize(
    ("content_type", "data"),
    [("application/x-www-form-urlencoded", b"a=1"), ("application/json", b"\xff")],
)
def test_forms_and_bytes_arrive_as_base64(content_type, data):
    event = event_for(data=data, content_type=content_type)
    assert event["isBase64Encoded"]
    assert base64.b64decode(event["body"]) == data


@pytest.mark.parametrize(
    ("method", "path"),
    [("GET", "/nowhere"), ("PATCH", "/health"), ("GET", "/health/"), ("GET", "/dev/token")],
)
def test_no_route_is_404(stack, method, path):
    assert ok(stack.anonymous.request(method, path), 404) == {"message": "Not Found"}


def test_a_path_parameter_arrives_decoded(stack, admin):
    ok(admin.put("/admin/participants/auth0%7C%C3%A8/preferences", {"max_per_day": 7}))
    assert ok(stack.participant("auth0|è").get("/preferences/me"))["max_per_day"] == 7


def test_an_encoded_slash_divides_the_path(admin):
    assert ok(admin.delete("/admin/participants/team%2Fann"), 404) == {"message": "Not Found"}


def test_the_path_ends_at_an_encoded_question_mark(stack, admin):
    ok(admin.put("/admin/participants/ann/preferences%3Fx", {"max_per_day": 7}))

    assert ok(stack.participant("ann").get("/preferences/me"))["max_per_day"] == 7


def test_the_raw_path_is_decoded_once_and_the_raw_query_not_at_all():
    event = event_for(path="/a%20b%2541%3Fc", query_string="d=%2C")

    assert (event["rawPath"], event["rawQueryString"]) == ("/a b%41", "d=%2C")


def test_a_payload_over_lambdas_limit_reaches_no_function(stack, sender):
    assert sender.post("/admin/notifications", data=b" " * 7_000_000).status_code == 413
    assert stack.logs == []


def test_a_page_on_this_machine_gets_the_templates_cors(stack):
    asking = {"Origin": PAGE, "Access-Control-Request-Method": "PUT"}
    preflight = stack.anonymous.request("OPTIONS", "/preferences/me", headers=asking)
    refused = stack.anonymous.get("/notifications", headers={"Origin": PAGE})

    assert "PUT" in preflight.access_control_allow_methods
    assert "Authorization" in preflight.access_control_allow_headers
    assert (refused.status_code, refused.access_control_allow_origin) == (401, PAGE)
    assert "X-Next-Cursor" in refused.access_control_expose_headers


@pytest.mark.parametrize(
    "headers", [{"Origin": "https://shop.example"}, {"Origin": "null"}, {"Host": "shop.example"}]
)
def test_another_sites_page_gets_no_token(stack, headers):
    response = stack.anonymous.post("/dev/token", {"sub": "ada"}, headers=headers)
    assert refusal(response) == (403, "forbidden")
    assert response.access_control_allow_origin is None


def test_a_dev_token_is_verified_like_any_other(stack):
    def status(**claims):
        token = ok(stack.anonymous.post("/dev/token", claims))["access_token"]
        return stack.caller(token).get("/notifications").status_code

    assert status(sub="ada") == 200
    assert [status(), status(sub="ada", exp=1), status(sub="ada", aud="other")] == [401] * 3


@pytest.mark.parametrize(
    ("path", "data", "named"),
    [
        ("/dev/token", "[]", "object"),
        ("/dev/token", "{", "JSON"),
        ("/dev/clock", "", "advance_seconds"),
        ("/dev/clock", '{"advance_seconds": -1}', "advance_seconds"),
        ("/dev/clock", '{"advance_seconds": 1e300}', "advance_seconds"),
        ("/dev/clock", '{"advance_seconds": NaN}', "advance_seconds"),
    ],
)
def test_a_dev_route_names_what_is_wrong(stack, path, data, named):
    assert named in ok(stack.anonymous.post(path, data=data), 422)["detail"]


def test_info_gives_the_click_secret_in_use_and_no_private_setting(stack):
    def info():
        return ok(stack.anonymous.get("/dev/info"))

    assert info()["click_tracking_secret"] == stack.secret("ClickKeys")["current"]
    stack.set(VAPID_PRIVATE_KEY="private")
    assert info()["click_tracking_secret"] == "private"
    stack.set(CLICK_TRACKING_SECRET="chosen")
    assert info()["click_tracking_secret"] == "chosen"
    assert not {"private", "chosen"} & set(info()["environment"].values())
