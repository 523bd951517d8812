"""Every participant route takes `-` in the path with `?user_id=`, which carries any id."""

import pytest
from tests.support.callers import ok

from pushkeep_cli.local import template

ROUTES = [
    (each.properties["Method"], each.properties["Path"])
    for each in template.triggers("HttpApi")
    if "{user_id}" in each.properties["Path"]
]
ANYONE = "/admin/participants/-"


def daily_limit(stack, user_id):
    return ok(stack.participant(user_id).get("/preferences/me"))["max_per_day"]


@pytest.mark.parametrize("user_id", ["team/ann", "ann?x", "ann,bob", "ann+è #1&a=%2F"])
def test_each_route_reaches_exactly_that_person(stack, admin, user_id):
    query = {"query_string": {"user_id": user_id}}
    stack.participant("ann").prefer(max_per_day=5)

    ok(admin.put(f"{ANYONE}/preferences", {"max_per_day": 7}, **query))
    assert daily_limit(stack, user_id) == 7
    assert ok(admin.get(ANYONE, **query))["preferences"]["max_per_day"] == 7
    receipt = ok(admin.delete(ANYONE, **query))

    assert ok(admin.get(f"{ANYONE}/closure", **query)) == receipt
    ok(admin.post("/admin/notifications", {"user_id": user_id, "title": "Hi", "body": ""}), 410)
    assert daily_limit(stack, "ann") == 5


@pytest.mark.parametrize(
    ("in_path", "query"),
    [
        ("ann", "user_id=bob"),
        ("ann", "user_id=ann"),
        ("ann", "user_id="),
        ("-", "user_id="),
        ("-", "user_id"),
        ("-", "user_id=ann&user_id=bob"),
        ("-", "user_id=ann&user%5Fid=ann"),
        ("-", "user_id=ann&user_id="),
        ("-", "user_id=ann%FF"),
        ("-", "user_id=ann%0A"),
        ("-", "user_id=" + "ann" * 86),
    ],
)
def test_another_path_or_an_empty_repeated_or_bad_id_is_422(stack, admin, in_path, query):
    for method, path in ROUTES:
        url = path.format(user_id=in_path)
        response = admin.request(method, url, {"max_per_day": 7}, query_string=query)

        assert [fault["loc"] for fault in ok(response, 422)["detail"]] == [["query", "user_id"]]
        assert "ann" not in response.text
    assert stack.items() == []


@pytest.mark.parametrize("query", ["", "user_id=-"])
def test_a_dash_is_still_a_user_id(stack, admin, query):
    ok(admin.put(f"{ANYONE}/preferences", {"max_per_day": 7}, query_string=query))

    assert daily_limit(stack, "-") == 7


def test_the_reference_offers_the_parameter_on_every_such_route(stack):
    paths = ok(stack.anonymous.get("/openapi.json"))["paths"]

    assert ROUTES
    for method, path in ROUTES:
        parameters = paths[path][method.lower()]["parameters"]
        places = {each["in"]: each["required"] for each in parameters if each["name"] == "user_id"}
        assert places == {"path": True, "query": False}
