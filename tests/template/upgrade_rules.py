"""What would fail a stack's update, lose its data, or break a program written against it."""

# For each type that holds data or an address, the properties whose change replaces or resets it.
FIXED = {
    "AWS::ApiGatewayV2::Api": ["ProtocolType"],
    "AWS::ApiGatewayV2::Stage": ["ApiId", "StageName"],
    "AWS::DynamoDB::Table": [
        "TableName",
        "KeySchema",
        "LocalSecondaryIndexes",
        "TimeToLiveSpecification",
    ],
    "AWS::Logs::LogGroup": ["LogGroupName"],
    "AWS::SQS::Queue": ["QueueName", "FifoQueue"],
    "AWS::SecretsManager::Secret": ["Name", "GenerateSecretString", "SecretString"],
    "Custom::Keys": ["ServiceToken"],
}
CONSTRAINTS = ["Type", "Default", "AllowedPattern", "AllowedValues"]
CONSTRAINTS += ["MinLength", "MaxLength", "MinValue", "MaxValue"]
LIMITS = {"Resources": 500, "Parameters": 200, "Outputs": 200}


def obstacles(old, new):
    """Both are templates after SAM's transform."""
    for rule in (_resources, _indexes, _event_sources, _parameters, _interface):
        yield from rule(old, new)
    for section, limit in LIMITS.items():
        if len(new[section]) > limit:
            yield f"more than {limit} {section}"


def _resources(old, new):
    for name, before in old["Resources"].items():
        after = new["Resources"].get(name)
        if after is None:
            if before["Type"] in FIXED or name == "AlarmTopic":
                yield f"{name} is gone"
        elif after["Type"] != before["Type"]:
            yield f"{name} changes its type"
        else:
            for field in FIXED.get(before["Type"], []):
                if _properties(before).get(field) != _properties(after).get(field):
                    yield f"{name} changes {field}"


def _indexes(old, new):
    tables = [_properties(each["Resources"].get("Table", {})) for each in (old, new)]
    for listed, key in (
        ("GlobalSecondaryIndexes", "IndexName"),
        ("AttributeDefinitions", "AttributeName"),
    ):
        before, after = ({each[key]: each for each in table.get(listed, [])} for table in tables)
        yield from (
            f"{name} changes in {listed}" for name in before if after.get(name) != before[name]
        )
        if key == "IndexName" and len(after.keys() - before.keys()) > 1:
            yield "more than one index is new"


def _event_sources(old, new):
    """A renamed one is created while the old one still holds its queue, and Lambda refuses that."""
    before, after = (
        {
            str([_properties(each)[key] for key in ("FunctionName", "EventSourceArn")]): name
            for name, each in template["Resources"].items()
            if each["Type"] == "AWS::Lambda::EventSourceMapping"
        }
        for template in (old, new)
    )
    for pair, name in before.items():
        if after.get(pair) != name:
            yield f"{name} is renamed, or no longer reads its queue"


def _parameters(old, new):
    for name, before in old["Parameters"].items():
        after = new["Parameters"].get(name, {})
        if any(before.get(field) != after.get(field) for field in CONSTRAINTS):
            yield f"the parameter {name} changes"
    for name in new["Parameters"].keys() - old["Parameters"].keys():
        if "Default" not in new["Parameters"][name]:
            yield f"the new parameter {name} has no default"


def _interface(old, new):
    for name, output in old["Outputs"].items():
        if new["Outputs"].get(name, {}).get("Value") != output["Value"]:
            yield f"the output {name} changes"
    yield from (f"the route {route} is gone" for route in _routes(old) - _routes(new))
    after = _settings(new)
    for name, default in _settings(old).items():
        if isinstance(default, str) and after.get(name) != default:
            yield f"the setting {name} changes"


def _routes(template):
    paths = _properties(template["Resources"]["Api"])["Body"]["paths"]
    return {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}


def _settings(template):
    return _properties(template["Resources"]["Deliver"])["Environment"]["Variables"]


def _properties(resource):
    return resource.get("Properties", {})
