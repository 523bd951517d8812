"""template.yaml with a team's settings in it, and its artifacts beside it."""

from collections.abc import Mapping
from copy import deepcopy

from pydantic import TypeAdapter

from pushkeep_cli.deployment import limits
from pushkeep_cli.local import template
from pushkeep_cli.local.template import Json

FUNCTIONS_ZIP = "functions.zip"
LAYER_ZIP = "layer.zip"


def render(chosen: Mapping[str, str], architecture: str) -> Json:
    built = deepcopy(template.document())
    resources = built["Resources"]
    # CDK's CfnInclude drops this section, so each function gets its own copy.
    shared = built.pop("Globals")["Function"]
    for name in template.functions():
        own = resources[name]["Properties"]
        variables = _variables(shared) | _variables(own)
        variables |= {setting: chosen[setting] for setting in variables if setting in chosen}
        resources[name]["Properties"] = {
            **shared,
            **own,
            "CodeUri": FUNCTIONS_ZIP,
            "Architectures": [architecture],
            "Environment": {"Variables": variables},
        }
    layer = resources["SharedLayer"]
    del layer["Metadata"]  # how a clone builds it
    layer["Properties"] |= {"ContentUri": LAYER_ZIP, "CompatibleArchitectures": [architecture]}
    _apply_limits(resources, chosen)
    if not TypeAdapter(bool).validate_python(chosen.get("ALLOW_GUESTS") or False):
        # A stage keeps these when its routes go, which would fail the rollback of an upgrade.
        del resources["Api"]["Properties"]["RouteSettings"]
    return built


def _variables(function: Json) -> Json:
    variables: Json = function.get("Environment", {}).get("Variables", {})
    return variables


def _apply_limits(resources: Json, chosen: Mapping[str, str]) -> None:
    api = resources["Api"]["Properties"]
    for setting, throttle in limits.THROTTLE.items():
        if setting in chosen:
            own = [api["RouteSettings"][route] for route in throttle.routes]
            for route_settings in own or [api["DefaultRouteSettings"]]:
                route_settings[throttle.field] = int(chosen[setting])
    for setting, worker in limits.CONCURRENCY.items():
        if setting in chosen:
            event = resources[worker.function]["Properties"]["Events"][worker.event]
            event["Properties"]["ScalingConfig"] = {"MaximumConcurrency": int(chosen[setting])}
