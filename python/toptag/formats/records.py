"""What the descriptions of jet files and taggers share."""

import json
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import PlainSerializer, PlainValidator, ValidationError

from toptag._base import Artifact, Error, JetDefinition, damage_message, new_description, upgrade
from toptag.schema import Model


def _definition(value: object) -> JetDefinition:
    return value if isinstance(value, JetDefinition) else JetDefinition.from_json(json.dumps(value))


StoredDefinition = Annotated[
    JetDefinition,
    PlainValidator(_definition),
    PlainSerializer(lambda definition: json.loads(definition.to_json())),
]


class Record(Model):
    KIND: ClassVar[Artifact]

    format: int
    toptag: str

    @classmethod
    def new(cls, **fields: Any) -> Self:
        return cls(**json.loads(new_description()), **fields)

    @classmethod
    def parse(cls, text: str, origin: Path) -> Self:
        """From the description that `origin` stores, in any format up to the current one."""
        try:
            return cls.model_validate_json(upgrade(cls.KIND, text, origin))
        except ValidationError as problems:
            first = problems.errors()[0]
            place = ".".join(map(str, first["loc"]))
            raise cls.damaged(origin, f"{place}: {first['msg']}") from None

    @classmethod
    def damaged(cls, origin: Path, cause: str) -> Error:
        return Error(damage_message(cls.KIND, origin, cause))
