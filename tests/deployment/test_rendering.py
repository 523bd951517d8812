"""The built template is template.yaml with the team's values, and nothing else."""

import pytest
from tests.reliability import deployed

from pushkeep_cli.deployment import rendering, settings_file
from pushkeep_cli.local import template


def test_every_variable_reaches_each_function_that_has_it():
    chosen = {name: f"my {name}" for name in settings_file.variables()} | {"ALLOW_GUESTS": "yes"}
    resources = rendering.render(chosen, "arm64")["Resources"]

    for function in template.functions():
        variables = resources[function]["Properties"]["Environment"]["Variables"]
        missing = dict(chosen.items() - {(k, v) for k, v in variables.items() if k in chosen})
        is_worker = function in ("Deliver", "DeliverBulk", "DoChores")
        assert set(missing) == (set() if is_worker else {"API_URL"})
    assert template.environment()["INBOX_URL"] == "/inbox"


@pytest.mark.parametrize("chosen", [{}, {"ALLOW_GUESTS": "false", "GUEST_VISIT_RATE_LIMIT": "5"}])
def test_the_stage_has_no_settings_for_single_routes_while_guests_are_off(chosen):
    api = rendering.render(chosen, "arm64")["Resources"]["Api"]
    assert "RouteSettings" not in api["Properties"]


@pytest.mark.slow
def test_the_stack_differs_from_a_clones_only_by_the_limits_that_were_set():
    chosen = {"API_RATE_LIMIT": "20", "API_BURST_LIMIT": "40"}
    chosen |= {"SEND_CONCURRENCY": "3", "BROADCAST_MAIL_CONCURRENCY": "7"}
    chosen |= {"GUEST_OPT_IN_RATE_LIMIT": "2", "GUEST_VISIT_BURST_LIMIT": "900"}
    built = rendering.render(chosen | {"ALLOW_GUESTS": "true"}, "arm64")
    for function in template.functions():
        properties = built["Resources"][function]["Properties"]
        properties["CodeUri"] = "s3://bucket/functions"
        properties["Environment"]["Variables"]["ALLOW_GUESTS"] = "false"
    built["Resources"]["SharedLayer"]["Properties"]["ContentUri"] = "s3://bucket/layer"

    stack = deployed.transformed(built, deployed.PARAMETERS)["Resources"]

    from_clone = deployed.document()["Resources"]
    assert stack.keys() == from_clone.keys()
    differences = {
        name: {key: value for key, value in each["Properties"].items() if before.get(key) != value}
        for name, each in stack.items()
        if each.get("Properties") != (before := from_clone[name].get("Properties"))
    }
    throttle = {"ThrottlingRateLimit": 20, "ThrottlingBurstLimit": 40}
    opt_in = {"ThrottlingRateLimit": 2, "ThrottlingBurstLimit": 50}
    open_routes = {
        "GET /guests/vapid-public-key": opt_in,
        "POST /guests": opt_in,
        "POST /guests/recognise": {"ThrottlingRateLimit": 100, "ThrottlingBurstLimit": 900},
    }
    assert open_routes.keys() <= {
        f"{each.properties['Method']} {each.properties['Path']}"
        for each in template.triggers("HttpApi")
    }
    assert differences == {
        "ApiApiGatewayDefaultStage": {
            "DefaultRouteSettings": throttle,
            "RouteSettings": open_routes,
        },
        "DeliverJobs": {"ScalingConfig": {"MaximumConcurrency": 3}},
        "DeliverBulkPaced": {"ScalingConfig": {"MaximumConcurrency": 7}},
    }
