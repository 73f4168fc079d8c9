"""What the columns of the top-tagging reference set and of JetClass mean."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from toptag._base import Error
from toptag.arrays import Column, Indices
from toptag.jets.readers.tables import Block, Table, open_table
from toptag.jets.readers.values import Lists, lists, require_one_shape

RADIUS = 0.8  # Of both sets.
REFERENCE_SET, JETCLASS = "the top-tagging reference set", "JetClass"
REFERENCE_LABELS = {"qcd": 0, "top": 1}
JETCLASS_LABELS = {
    "qcd": "label_QCD",
    "top": "label_Tbqq",
    "leptonic_top": "label_Tbl",
    "w": "label_Wqq",
    "z": "label_Zqq",
    "h": "label_Hbb",
}
MOMENTA = {"px": "part_px", "py": "part_py", "pz": "part_pz"}
PID_FLAGS = {"part_isElectron": 11, "part_isMuon": 13, "part_isPhoton": 22}
TRACK_COLUMNS = {
    "d0": "part_d0val",
    "dz": "part_dzval",
    "d0_error": "part_d0err",
    "dz_error": "part_dzerr",
}
# The reference set as the Particle Transformer's authors convert it. Their quark and gluon set has
# the same columns, and a charge too.
CONVERTED = {"label", "jet_mass", "jet_nparticles", "part_deta", *MOMENTA.values()}


class Layout(NamedTuple):
    name: str
    labels: Mapping[str, tuple[str, int]]
    """For each class, the column and the value that mark its jets."""
    fields: Mapping[str, str | Sequence[str]]
    """For each field of the constituents, its column of lists, or its column for each place."""


def _reference_layout(label: str, fields: Mapping[str, str | Sequence[str]]) -> Layout:
    labels = {name: (label, value) for name, value in REFERENCE_LABELS.items()}
    return Layout(REFERENCE_SET, labels, fields)


def _jetclass_layout(columns: set[str]) -> Layout:
    """Skims lack some of the columns."""
    fields = dict(MOMENTA)
    if "part_charge" in columns:
        fields["charge"] = "part_charge"
        for group in ({name: name for name in PID_FLAGS}, TRACK_COLUMNS):
            fields |= group if columns.issuperset(group.values()) else {}
    labels = {name: (column, 1) for name, column in JETCLASS_LABELS.items() if column in columns}
    return Layout(JETCLASS, labels, fields)


def _layout_of(path: Path, names: Collection[str]) -> Layout:
    columns = set(names)
    if columns >= {"is_signal_new", "PX_0", "PY_0", "PZ_0"}:
        places = list(takewhile(lambda place: f"PX_{place}" in columns, count()))
        fields = {field: [f"{field.upper()}_{place}" for place in places] for field in MOMENTA}
        if lacking := {name for each in fields.values() for name in each} - columns:
            raise Error(f"{path}: it has no column {min(lacking)}. Copy or make it again.")
        return _reference_layout("is_signal_new", fields)
    if columns.issuperset(MOMENTA.values()) and columns & set(JETCLASS_LABELS.values()):
        return _jetclass_layout(columns)
    if columns >= CONVERTED and not columns & {"part_charge", "part_pid"}:
        return _reference_layout("label", MOMENTA)
    raise Error(
        f"{path}: its columns are those of neither JetClass (part_px, label_QCD and so on) nor "
        f"{REFERENCE_SET} (PX_0, is_signal_new and so on). Read its arrays in Python, and give "
        "them to Jets.from_arrays."
    )


class Rows(NamedTuple):
    """A block of a file, as it was read."""

    size: int
    entries: Indices
    """Those of its jets that are of the class."""
    fields: Mapping[str, Any]
    """Of these jets alone."""

    def constituents(self) -> dict[str, Lists]:
        """As `from_arrays` takes them. They keep their momentum, and lose their mass."""
        given = {name: lists(name, values) for name, values in self.fields.items()}
        require_one_shape(given)
        shape = given["px"]
        px, py, pz = (given.pop(name).values for name in MOMENTA)
        pt = np.hypot(px, py)
        eta = np.arcsinh(np.divide(pz, pt, out=np.zeros_like(pt), where=pt > 0))
        found: dict[str, Column] = {"pt": pt, "eta": eta, "phi": np.arctan2(py, px)}
        if given.keys() >= PID_FLAGS.keys():
            # The charge tells the hadrons apart, also the rare ones that have no flag.
            flags = [given.pop(name).values > 0 for name in PID_FLAGS]
            found["pid"] = np.select(flags, list(PID_FLAGS.values()))
        return {name: shape._replace(values=values) for name, values in found.items()} | given


@dataclass(frozen=True)
class SetFile:
    """One file of a public set, as a source of the jets of one class."""

    path: Path
    file_format: str
    layout: Layout
    label: str
    rows: int
    """Of any class, or 0 if there is no need to read them."""

    @classmethod
    def survey(cls, path: Path, file_format: str, label: str) -> Self:
        with open_table(path, file_format) as table:
            layout = _layout_of(path, table.columns)
            if label not in layout.labels:
                raise Error(
                    f"{path}: this file of {layout.name} has no class {label}. "
                    f"Choose from: {' '.join(layout.labels)}."
                )
            column, value = layout.labels[label]
            # Each file of JetClass holds one class.
            if not any(np.any(np.asarray(b[column]) == value) for b in table.blocks([column])):
                return cls(path, file_format, layout, label, 0)
            if "d0" in layout.fields and not _has_errors(table):
                kept = {k: v for k, v in layout.fields.items() if k not in TRACK_COLUMNS}
                layout = layout._replace(fields=kept)
            return cls(path, file_format, layout, label, table.rows)

    @property
    def view(self) -> str:
        """Constituents without a charge are stored as towers are."""
        return "eflow" if "charge" in self.layout.fields else "tower"

    def blocks(self) -> Iterator[Rows]:
        if not self.rows:
            return
        label_column, value = self.layout.labels[self.label]
        fields = self.layout.fields
        names = [n for each in fields.values() for n in ([each] if isinstance(each, str) else each)]
        start = 0
        with open_table(self.path, self.file_format) as table:
            for block in table.blocks([label_column, *names]):
                labels = np.asarray(block[label_column])
                if not np.isin(labels, (0, 1)).all():
                    raise Error(
                        f"{self.path}: {label_column} holds other values than 0 and 1, so this is "
                        f"not {self.layout.name}. Give its arrays to Jets.from_arrays."
                    )
                wanted = np.flatnonzero(labels == value)
                own = {name: _field(block, columns)[wanted] for name, columns in fields.items()}
                yield Rows(len(labels), start + wanted, own)
                start += len(labels)


def _field(block: Block, columns: str | Sequence[str]) -> Any:
    if isinstance(columns, str):
        return block[columns]
    return np.array([np.asarray(block[name]) for name in columns]).T


def _has_errors(table: Table) -> bool:
    """Cards without a track resolution leave them 0."""
    name = TRACK_COLUMNS["d0_error"]
    return bool((lists(name, next(table.blocks([name]))[name]).values > 0).any())
