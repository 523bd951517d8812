"""What a page does for a visitor, where the answer may be a refusal."""


def try_opt_in(stack, device=None, **fields):
    body = {"subscription": (device or stack.device()).subscription, **fields}
    return stack.anonymous.post("/guests", body)


def try_recognise(stack, device):
    return stack.anonymous.post("/guests/recognise", {"subscription": device.subscription})


def lookups(stack):
    """Those that lead to a guest."""
    return [item for item in stack.items() if item["pk"].startswith("guest#") and "ref" in item]


def tombstones(stack):
    """What stays of a subscription that a guest gave up: a keyed hash and a date."""
    bare = {"pk", "sk", "v", "ttl"}
    return [item for item in stack.items() if item["pk"][:6] == "guest#" and item.keys() == bare]


def personal(stack):
    return [item for item in stack.items() if item["pk"].startswith("p#")]
