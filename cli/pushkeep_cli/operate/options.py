"""What every operator command shares: the choice of a stack, --json, and the exit status."""

import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from pushkeep_cli.errors import CommandError

if TYPE_CHECKING:
    from pushkeep_cli.operate.report import Report

LOCAL_URL = "http://127.0.0.1:3000"

Command = Callable[..., "Report"]


def _option(help: str, metavar: str) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel="Which stack")


@dataclass(frozen=True)
class Choice:
    stack: Annotated[str | None, _option("A deployed CloudFormation stack.", "NAME")] = None
    region: Annotated[str | None, _option("Its region, if not your default.", "NAME")] = None
    profile: Annotated[str | None, _option("An AWS profile, if not your default.", "NAME")] = None
    local: Annotated[str | None, _option(f"The local stack, at {LOCAL_URL} or URL.", "[URL]")] = (
        None
    )
    catalog: Annotated[Path | None, _option("A catalogue in place of the stack's.", "FILE")] = None

    def __post_init__(self) -> None:
        if bool(self.stack) == bool(self.local):
            raise CommandError("Say which stack: either --stack NAME or --local.")
        if self.local and (self.region or self.profile):
            raise CommandError("--region and --profile go with --stack, not with --local.")


@dataclass(frozen=True)
class Target:
    """What the functions' settings do not say about a stack."""

    origins: list[str]
    stack: str | None = None
    outputs: dict[str, str] = field(default_factory=dict)
    push_service_url: str | None = None  # the local stack's WebSocket

    @property
    def is_local(self) -> bool:
        return self.stack is None


class _BareLocal(TyperCommand):
    """Typer has no option whose value may be left out, so this fills it in."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        filled = [
            f"--local={LOCAL_URL}" if word == "--local" and "://" not in following else word
            for word, following in zip(args, [*args[1:], ""], strict=False)
        ]
        return super().parse_args(ctx, filled)


def operation(
    app: typer.Typer, name: str, *, needs_catalog: bool = True
) -> Callable[[Command], Command]:
    """Registers a command that runs against a stack. It gets a `target` if it names one."""

    def register(command: Command) -> Command:
        own = dict(inspect.signature(command).parameters)
        wants_target = own.pop("target", None) is not None
        shared = inspect.signature(Choice).parameters

        @functools.wraps(command)
        def run(*, as_json: bool, **arguments: Any) -> None:
            from pushkeep_cli.operate.target import connected

            choice = Choice(**{each: arguments.pop(each) for each in shared})
            with connected(choice, needs_catalog=needs_catalog) as target:
                report = command(target, **arguments) if wants_target else command(**arguments)
            report.show(sys.stdout, as_json)
            raise typer.Exit(1 if report.failed else 0)

        as_json = inspect.Parameter(
            "as_json",
            inspect.Parameter.KEYWORD_ONLY,
            default=False,
            annotation=Annotated[bool, typer.Option("--json", help="Print the result as JSON.")],
        )
        parameters = [*own.values(), *shared.values(), as_json]
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        app.command(name, cls=_BareLocal)(run)
        return command

    return register
