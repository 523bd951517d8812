"""A command says what AWS answered, and whether trying again can help."""

import pytest
from botocore.exceptions import ClientError


@pytest.mark.parametrize("arguments", [["explain", "ada"], ["doctor"]])
@pytest.mark.parametrize(
    ("code", "advice"),
    [("AccessDeniedException", "your AWS role"), ("ThrottlingException", "Try again")],
)
def test_the_advice_follows_the_kind_of_error(pushkeep, before_call, arguments, code, advice):
    def fail():
        raise ClientError({"Error": {"Code": code, "Message": "Injected"}}, "GetSecretValue")

    before_call("GetSecretValue", fail, nth=2)  # the first is the local stack's own

    ran = pushkeep(*arguments, status=1)

    assert code in ran.out + ran.err
    assert advice in ran.out + ran.err
