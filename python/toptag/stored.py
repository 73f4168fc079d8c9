"""The JSON records with which jet files and taggers describe themselves."""

import json
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from toptag._kernels import Error


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Record(Model):
    """A record whose layout has a version."""

    KIND: ClassVar[str]
    FORMAT: ClassVar[int]

    format: int
    toptag: str

    @classmethod
    def parse(cls, text: str | bytes, origin: Path) -> Self:
        try:
            fields = json.loads(text)
            if fields["format"] != cls.FORMAT:
                raise Error(
                    f"{origin}: the {cls.KIND} has format {fields['format']}, which this toptag "
                    "does not know. Upgrade toptag."
                )
            return cls.model_validate(fields)
        except ValidationError as problems:
            first = problems.errors()[0]
            raise cls.damaged(
                origin, f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
            ) from None
        except (ValueError, LookupError, TypeError):
            raise cls.damaged(origin, "its description is unreadable") from None

    @classmethod
    def damaged(cls, origin: Path, cause: str) -> Error:
        return Error(f"{origin}: the {cls.KIND} is damaged ({cause}). Copy or make it again.")
