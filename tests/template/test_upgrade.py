"""A stack of the last release can update to this template.

released-0.1.0.yaml is template.yaml as commit 03b9dd0 has it.
"""

import copy
import json
from functools import cache
from pathlib import Path

import pytest
from tests.reliability import deployed
from tests.template.upgrade_rules import obstacles

from pushkeep_cli import project

pytestmark = pytest.mark.slow

RELEASED = Path(__file__).with_name("released-0.1.0.yaml")
MAX_TEMPLATE_BYTES = 1_000_000


@cache
def stack_from(file, sender="news@shop.example"):
    parameters = deployed.PARAMETERS | {"EmailSender": sender}
    return deployed.transformed(deployed.packaged(file), parameters)


@pytest.mark.parametrize("sender", ["news@shop.example", ""])
def test_a_released_stack_can_update(sender):
    current = stack_from(project.TEMPLATE, sender)
    assert list(obstacles(stack_from(RELEASED, sender), current)) == []
    assert len(json.dumps(current)) < MAX_TEMPLATE_BYTES


def indexes(stack):
    return stack["Resources"]["Table"]["Properties"]["GlobalSecondaryIndexes"]


def properties(stack, name):
    return stack["Resources"][name]["Properties"]


def rename(stack, name):
    stack["Resources"][f"{name}2"] = stack["Resources"].pop(name)


BREAKS = {
    "BulkQueue is gone": lambda stack: rename(stack, "BulkQueue"),
    "DeliverJobs is renamed, or no longer reads its queue": lambda s: rename(s, "DeliverJobs"),
    "Health changes its type": lambda stack: stack["Resources"]["Health"].update(Type="Other"),
    "Table changes TableName": lambda stack: properties(stack, "Table").update(TableName="mine"),
    "ClickKeys changes GenerateSecretString": lambda stack: properties(stack, "ClickKeys")[
        "GenerateSecretString"
    ].update(PasswordLength=80),
    "inbox changes in GlobalSecondaryIndexes": lambda s: indexes(s)[0].update(Projection={}),
    "more than one index is new": lambda s: indexes(s).extend({"IndexName": n} for n in "ab"),
    "the parameter LogDays changes": lambda stack: stack["Parameters"]["LogDays"].update(Default=7),
    "the new parameter New has no default": lambda stack: stack["Parameters"].update(New={}),
    "the output ApiUrl changes": lambda stack: stack["Outputs"].pop("ApiUrl"),
    "the route GET /health is gone": lambda s: properties(s, "Api")["Body"]["paths"].pop("/health"),
    "the setting INBOX_URL changes": lambda stack: properties(stack, "Deliver")["Environment"][
        "Variables"
    ].update(INBOX_URL="/"),
    "more than 500 Resources": lambda stack: stack["Resources"].update(
        {f"Topic{number}": {"Type": "AWS::SNS::Topic"} for number in range(500)}
    ),
}


@pytest.mark.parametrize("obstacle", BREAKS)
def test_the_rules_notice(obstacle):
    broken = copy.deepcopy(stack_from(RELEASED))
    BREAKS[obstacle](broken)
    assert list(obstacles(stack_from(RELEASED), broken)) == [obstacle]
