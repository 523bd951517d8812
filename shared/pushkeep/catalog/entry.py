"""What every part of the catalogue file has in common."""

from typing import Any

from pydantic import model_validator

from pushkeep.fields import ClosedModel


class Entry(ClosedModel):
    @model_validator(mode="before")
    @classmethod
    def _empty_means_absent(cls, fields: Any) -> Any:
        """Such as `rules:` with nothing under it."""
        if not isinstance(fields, dict):
            return fields
        return {k: v for k, v in fields.items() if v is not None or k not in cls.model_fields}
