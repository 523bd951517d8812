"""The arguments and help. The work is imported late, to keep --help quick."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from pushkeep_cli.errors import CommandError
from pushkeep_cli.operate.options import Target, operation

if TYPE_CHECKING:
    from pushkeep_cli.operate.report import Report

MOZILLA_URL = "wss://push.services.mozilla.com/"

app = typer.Typer()


@operation(app, "verify")
def verify(
    target: Target,
    context: typer.Context,
    token: Annotated[
        str | None,
        Option(
            envvar="PUSHKEEP_TOKEN",
            metavar="JWT",
            help="An access token to read the signed-in routes with; - for standard input.",
        ),
    ] = None,
    timeout: Annotated[
        float, Option(min=0.1, max=600, metavar="SECONDS", help="How long each step may wait.")
    ] = 30,
    push_service: Annotated[
        str | None, Option(metavar="URL", help="A WebSocket server in place of Mozilla's.")
    ] = None,
    erase: Annotated[
        str | None, Option(metavar="ID", help="Only erase a participant that a run left behind.")
    ] = None,
) -> "Report":
    """Prove that a stack delivers, with one real push to a throwaway participant.

    Registers with Mozilla's push service as a browser does, has the stack's queue and worker send,
    decrypts the push, reports the click, and erases the participant whatever failed. With --local,
    the push service is the local stack's. Exits with 1 if a step fails, and names the cause.
    """
    from pushkeep_cli.operate.verify import run, token_input
    from pushkeep_cli.operate.verify.steps import Steps

    # While an operation runs, sys.stdout discards the functions' logs.
    steps = Steps(sys.stderr if context.params["as_json"] else sys.__stdout__ or sys.stderr)
    if erase is not None:
        return run.erase_only(steps, erase)
    url = _push_service_url(target, push_service)
    return run.verify(steps, url, None if token is None else token_input.read(token), timeout)


def _push_service_url(target: Target, chosen: str | None) -> str:
    if chosen is not None:
        if not chosen.lower().startswith(("ws://", "wss://")):
            raise CommandError("--push-service must start with wss:// or ws://.")
        return chosen
    if not target.is_local:
        return MOZILLA_URL
    if target.push_service_url is None:
        raise CommandError("This local stack is of an earlier release. Restart `pushkeep dev`.")
    return target.push_service_url
