"""Writes columns as a jet file, through the C++ core's writer."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

import awkward as ak
import numpy as np

from toptag._base import Error, new_description, require_file_name, require_one_sample
from toptag.arguments import PathLike
from toptag.arrays import Column
from toptag.extensions import needs_root
from toptag.formats.jet_record import JetRecord
from toptag.jets.readers.values import common_label

if TYPE_CHECKING:
    from toptag.jets.table import Jets

ROWS_BETWEEN_SIGNALS = 16_384
Columns = Mapping[str, Column]


def write_columns(
    output: PathLike, jets: Iterable[Columns], tops: Columns, describe: Callable[[], JetRecord]
) -> str:
    """Write blocks of `jets`, whose lists lie end to end, and return the record's text.

    `describe` gives the record as it stands, from the first block on. An exception leaves no file.
    """
    with needs_root("Writing a jet file"):
        from toptag import _core

    def blocks() -> Iterator[tuple[str, list[tuple[str, str, Column]]]]:
        layout = None
        for block in jets:
            layout = layout or describe()
            columns = [(name, layout.counter_of(name) or "", block[name]) for name in block]
            # Lists must follow their counters.
            yield "jets", sorted(columns, key=lambda column: bool(column[1]))
        yield "tops", [(name, "", values) for name, values in tops.items()]

    require_file_name(output)
    return _core.write_jets(output, blocks(), lambda: describe().model_dump_json())


def _require_even_shares(jets: "Jets") -> None:
    """`evaluate` would take the inputs of such a selection for different samples."""
    try:
        require_one_sample(jets.input_yields(of_selection=True))
    except Error:
        require_one_sample(jets.input_yields())
        raise Error(
            f"{jets.path}: the selection takes unequal shares of the input files, so its weights "
            "would not fit their record. Select by a cut or at random, or extract fewer files."
        ) from None


def _record_of(jets: "Jets") -> JetRecord:
    counts = {name: int(jets[name].sum()) for name in ("matched", "contained")}
    if len(jets.record.definition.views) > 1:
        counts["without_towers"] = int(np.count_nonzero(jets["n_tower"] == 0))
    changes: dict[str, object] = {
        "label": common_label(jets["label"], jets.record.classes),
        "cut_flow": jets.record.cut_flow.model_copy(update=counts | {"selected": len(jets)}),
        "checksums": {},
    }
    return jets.record.model_copy(update=changes | json.loads(new_description()))


def save_jets(jets: "Jets", output: PathLike) -> None:
    if not len(jets):
        raise Error(f"{output}: the selection holds no jets. Loosen its cuts.")
    if jets.record.inputs and len(jets) != jets.record.cut_flow.selected:
        _require_even_shares(jets)

    def blocks() -> Iterator[Columns]:
        columns = {name: ak.to_packed(jets[name]) for name in jets.columns}
        for start in range(0, len(jets), ROWS_BETWEEN_SIGNALS):
            rows = slice(start, start + ROWS_BETWEEN_SIGNALS)
            yield {name: ak.to_numpy(ak.ravel(each[rows])) for name, each in columns.items()}

    record = _record_of(jets)
    write_columns(output, blocks(), jets.tops, lambda: record)
