"""The arguments and help. The work is imported late, to keep --help quick."""

import typer

app = typer.Typer()
