"""The kinds of value that a study card holds, each with its check."""

import difflib
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from toptag._base import (
    MAX_RADIUS,
    MIN_RADIUS,
    SHIPPED_TAGGERS,
    Error,
    default_tagger,
)
from toptag.arguments import checked_window, expand_paths
from toptag.formats.classes import CLASSES
from toptag.simulation.sample import checked_pile_up
from toptag.taggers.variants import variant_named


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                close = difflib.get_close_matches(key, known, 1)
                hint = f"Did you mean {close[0]!r}?" if close else f"Known keys: {' '.join(known)}."
                raise ValueError(f"unknown key {key!r}. {hint}")
        return given


def _as_value_error(check: Any) -> Any:
    """Lets pydantic add the key's name to the message of one of toptag's own checks."""

    def checked(value: Any, info: ValidationInfo) -> Any:
        try:
            return check(value, info.context)
        except Error as problem:
            raise ValueError(str(problem)) from None

    return checked


def _existing(name: Any, folder: Path) -> Path:
    if not isinstance(name, str) or not (path := folder / Path(name).expanduser()).exists():
        raise Error(f"{name}: no such file. Give its path from the card's folder.")
    return path


def _tagger(name: Any, folder: Path) -> Path:
    if isinstance(name, str) and name in SHIPPED_TAGGERS and not (folder / name).exists():
        return default_tagger(SHIPPED_TAGGERS[name])
    return _existing(name, folder)


def _matching(patterns: Any, folder: Path) -> tuple[Path, ...]:
    patterns = listed(patterns)
    if not patterns or not all(isinstance(each, str) for each in patterns):
        raise Error("give a Delphes file or a pattern, or a list of them.")
    paths = expand_paths([Path(pattern).expanduser() for pattern in patterns], relative_to=folder)
    return tuple(_existing(str(path), folder) for path in paths)


def listed(value: Any) -> list[Any]:
    """A lone value stands for a list of one."""
    return value if isinstance(value, list) else [value]


def _whole(value: Any) -> Any:
    """TOML reads 1e5 as a float."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _windows(value: Any) -> list[Any]:
    values = listed(value)
    return [values] if values and not isinstance(values[0], list) else values


def _label(name: str) -> str:
    if name not in CLASSES:
        raise ValueError(f"unknown label {name!r}. Choose from: {' '.join(CLASSES)}.")
    return name


def _pair(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


type OneOrMore[Item] = Annotated[list[Item], BeforeValidator(listed)]
Integer = Annotated[int, BeforeValidator(_whole)]
Count = Annotated[Integer, Field(gt=0)]
Seed = Annotated[Integer, Field(ge=0)]
File = Annotated[Path, BeforeValidator(_as_value_error(_existing))]
Window = Annotated[
    tuple[float, float],
    BeforeValidator(_pair),
    AfterValidator(_as_value_error(lambda pt, _: checked_window(pt))),
]
Windows = Annotated[list[Window], BeforeValidator(_windows)]
Radius = Annotated[float, Field(ge=MIN_RADIUS, le=MAX_RADIUS)]
PileUp = Annotated[float, BeforeValidator(_as_value_error(lambda mean, _: checked_pile_up(mean)))]
TaggerName = Annotated[
    str, AfterValidator(_as_value_error(lambda name, _: variant_named(name).name))
]
Label = Annotated[str, AfterValidator(_label)]
FolderName = Annotated[str, Field(pattern=r"^\w[\w+.-]*$")]
TaggerFolder = Annotated[Path, BeforeValidator(_as_value_error(_tagger))]
Files = Annotated[tuple[Path, ...], BeforeValidator(_as_value_error(_matching))]
