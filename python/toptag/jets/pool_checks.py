"""Whether jet files can be used together."""

from collections.abc import Sequence

import numpy as np

from toptag._base import Error, require_one_sample
from toptag.jets.table import Jets


def require_alike(parts: Sequence[Jets]) -> None:
    """Refuse jets that were built differently, and the same jets twice."""
    first_of: dict[str | None, Jets] = {}
    selections: dict[str, list[Jets]] = {}
    # Arrays do not say whether they are of leading jets.
    first = next((part for part in parts if part.record.inputs), parts[0])
    for part in parts:
        differences = first.record.definition.differences(part.record.definition)
        for option, (ours, theirs) in differences.items():
            if option != "--leading" or part.record.inputs:
                raise Error(
                    f"{first.path} and {part.path} differ in {option} ({ours} and {theirs}). "
                    "Extract both alike."
                )
        of_class = first_of.setdefault(part.record.label, part)
        if (of_class.record.xsec is None) != (part.record.xsec is None):
            raise Error(
                f"{of_class.path} and {part.path}: only one has a cross section, so their weights "
                "cannot be compared. Extract both with --xsec."
            )
        _require_new(selections.setdefault(part.record.model_dump_json(), []), part)


def _require_new(selections: list[Jets], part: Jets) -> None:
    """`selections` are the earlier ones of a file like this part's, which joins them."""
    for earlier in selections:
        if np.isin(earlier["key"], part["key"]).any():
            raise Error(
                f"{earlier.path} and {part.path}: the same jets are given twice. Name them once."
            )
    selections.append(part)


def require_physical_weights(parts: Sequence[Jets]) -> None:
    """Refuse slices whose relative sizes are unknown."""
    unscaled: dict[str | None, list[Jets]] = {}
    for part in (part for part in parts if part.record.inputs):
        if part.record.xsec is None:
            unscaled.setdefault(part.record.label, []).append(part)
        else:
            require_one_sample(part.input_yields())
    for first, *others in unscaled.values():
        for other in others:
            if first.record.definition.pt != other.record.definition.pt:
                remedy = "them in one window" if first.data_set else "each with --xsec"
                raise Error(
                    f"{first.path} and {other.path}: their pT windows differ, so their weights "
                    f"do not add up to one spectrum. Extract {remedy}."
                )
        require_one_sample([each for part in (first, *others) for each in part.input_yields()])
