"""Jinja, sandboxed and escaping. It is slow to load, so import this module only to render."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup, escape

_FOLDER = Path(__file__).with_name("templates")


def _as_text(value: object) -> Markup:
    """Escapes also inside {% autoescape false %}."""
    return escape("" if value is None else value)


def _line_breaks(text: str | None) -> Markup:
    return Markup("<br>").join(_as_text(text).splitlines())


_environment = ImmutableSandboxedEnvironment(
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_as_text,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters["line_breaks"] = _line_breaks
del _environment.filters["safe"]  # It would make markup of a user's text.


def compile_source(source: str) -> Template:
    return _environment.from_string(source)


def render(name: str, values: dict[str, Any]) -> Markup:
    """One of Pushkeep's own templates."""
    return Markup(_built_in(name).render(values))


@cache
def _built_in(name: str) -> Template:
    return compile_source((_FOLDER / f"{name}.jinja").read_text(encoding="utf-8"))
