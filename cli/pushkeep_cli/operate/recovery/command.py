"""The arguments and help. The work is imported late, to keep --help quick."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from pushkeep_cli.operate.commands import DryRun
from pushkeep_cli.operate.options import operation

if TYPE_CHECKING:
    from pushkeep_cli.operate.report import Report

app = typer.Typer()

Table = Annotated[str, Argument(help="A restored or retained table, in the stack's region.")]


@operation(app, "restore")
def restore(
    table: Table,
    closed: Annotated[
        Path | None,
        Option(metavar="FILE", help="Accounts to leave out: one id a line, or a user_id column."),
    ] = None,
    dry_run: DryRun = False,
) -> "Report":
    """Copy what the stack lacks from a restored or retained table.

    It overwrites nothing, revives no closed account, and drops delivery work that is already due.
    If it stops, the same command goes on from there. Exits with 1 if an item could not be read.
    """
    from pushkeep_cli.operate.recovery import run

    return run.restore(table, closed, dry_run=dry_run)


@operation(app, "adopt-keys", needs_catalog=False)
def adopt_keys(
    table: Table,
    secrets: Annotated[
        list[str] | None,
        Argument(help="Its stack's three secrets, in any order. Leave out to list candidates."),
    ] = None,
    forget_closures: Annotated[
        bool, Option("--forget-closures", help="Even if accounts were closed in this stack.")
    ] = False,
    dry_run: DryRun = False,
) -> "Report":
    """Give a new, empty stack the keys of a deleted one, so that its table can be restored.

    It then waits until every function has them. It is safe to repeat.
    """
    from pushkeep_cli.operate.recovery import keys

    if not secrets:
        return keys.candidates()
    return keys.adopt(table, secrets, forget_closures=forget_closures, dry_run=dry_run)
