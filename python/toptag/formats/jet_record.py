"""What a jet file says about itself. The C++ core writes this record."""

from typing import TYPE_CHECKING, Any, ClassVar

from toptag._base import VARYING_WITHIN_A_SAMPLE, Artifact
from toptag.formats.records import Record, StoredDefinition
from toptag.schema import Model


class Input(Model):
    path: str
    events: int
    sum_of_weights: float
    generation: dict[str, Any] | None
    """How `generate` made the file, if it did."""


class CutFlow(Model):
    events: int
    in_window: int
    central: int
    selected: int
    matched: int
    contained: int
    without_towers: int = 0
    hadronic_tops: int = 0
    duplicate_events: int = 0
    unknown_truth: int = 0
    events_with_pile_up: int = 0


class JetRecord(Record):
    """The settings of its `definition`, such as `radius`, are attributes of the record too."""

    KIND: ClassVar[Artifact] = Artifact.jet_file

    label: str | None
    """None for jets from arrays that have no label, or one for each jet."""
    definition: StoredDefinition
    xsec: float | None
    sum_of_weights: float
    features: tuple[str, ...]
    classes: tuple[str, ...]
    """The meaning of each code in the column `label`, as `origins` is of `origin`."""
    origins: tuple[str, ...]
    kinds: tuple[str, ...]
    """The same for the column `eflow_kind`."""
    collections: dict[str, tuple[str, ...]]
    """The lists that each jet has, with their fields."""
    inputs: tuple[Input, ...]
    cut_flow: CutFlow
    checksums: dict[str, dict[str, int]]

    @property
    def weight_unit(self) -> str | None:
        """What tells apart the samples that `generate` weighted, unless they are in pb."""
        made = self.inputs[0].generation if self.inputs and self.xsec is None else None
        if not made or "prescale" not in made:
            return None
        return str({key: made[key] for key in sorted(made.keys() - set(VARYING_WITHIN_A_SAMPLE))})

    def counter_of(self, column: str) -> str | None:
        """For a column of lists, the column that holds their lengths."""
        for name, fields in self.collections.items():
            if column.removeprefix(f"{name}_") in fields and column.startswith(f"{name}_"):
                return f"n_{name}"
        return None

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") or name == "definition":
                return super().__getattr__(name)
            return getattr(self.definition, name)
