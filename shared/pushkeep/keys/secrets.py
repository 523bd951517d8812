"""Reading a JSON secret from Secrets Manager into a model."""

from datetime import timedelta
from typing import TypeVar

from botocore.exceptions import BotoCoreError, ClientError
from pydantic import BaseModel, ValidationError

from pushkeep import aws
from pushkeep.errors import ConfigurationError, Unavailable
from pushkeep.runtime import Remote
from pushkeep.settings import describe, settings

M = TypeVar("M", bound=BaseModel)


def remote_secret(arn: str, model: type[M]) -> Remote[M]:
    def fetch() -> M:
        try:
            # Powertools' helper would import all of boto3 at every cold start.
            answer = aws.client("secretsmanager").get_secret_value(SecretId=arn)
            return model.model_validate_json(answer["SecretString"])
        except (BotoCoreError, ClientError) as error:
            if aws.is_outage(error):
                raise Unavailable from error
            raise
        except ValidationError as error:
            raise ConfigurationError(f"the {model.__name__} secret: {describe(error)}") from None

    return Remote(fetch, timedelta(seconds=settings().keys_cache_seconds))
