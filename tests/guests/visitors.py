"""What a page does for a visitor, where the answer may be a refusal."""


def try_opt_in(stack, device=None, **fields):
    body = {"subscription": (device or stack.device()).subscription, **fields}
    return stack.anonymous.post("/guests", body)


def try_recognise(stack, device):
    return stack.anonymous.post("/guests/recognise", {"subscription": device.subscription})


def lookups(stack):
    return [item for item in stack.items() if item["pk"].startswith("guest#")]


def personal(stack):
    """Every item but the day's count of new guests."""
    return [item for item in stack.items() if item["pk"] != "quota#guests"]
