"""Reading a JSON secret from Secrets Manager into a model."""

from datetime import timedelta
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from pushkeep import aws
from pushkeep.errors import ConfigurationError
from pushkeep.runtime import Remote
from pushkeep.settings import describe, settings

M = TypeVar("M", bound=BaseModel)


def remote_secret(arn: str, model: type[M]) -> Remote[M]:
    def fetch() -> M:
        with aws.outage_as_unavailable():
            # Powertools' helper would import all of boto3 at every cold start.
            answer = aws.client("secretsmanager").get_secret_value(SecretId=arn)
        try:
            return model.model_validate_json(answer["SecretString"])
        except ValidationError as error:
            raise ConfigurationError(f"the {model.__name__} secret: {describe(error)}") from None

    return Remote(fetch, timedelta(seconds=settings().keys_cache_seconds))
