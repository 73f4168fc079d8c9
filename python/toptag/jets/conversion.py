"""`extract` for the files of a public set, whose jets are already clustered."""

import os
from collections import Counter, deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np

from toptag import _core
from toptag._base import MAX_ABS_ETA, Error, JetDefinition
from toptag.arguments import PathLike
from toptag.arrays import Column, Keys
from toptag.formats.classes import CLASSES
from toptag.formats.jet_record import CutFlow, Input, JetRecord
from toptag.jets.readers.arrays import JetArrays, new_record
from toptag.jets.readers.public_sets import RADIUS, Rows, SetFile
from toptag.jets.readers.recognition import is_jet_table, table_format, table_path
from toptag.jets.saving import Columns, write_columns
from toptag.progress import Bar

COUNTED = ("in_window", "central", "selected", "matched", "contained")


def _survey(names: Sequence[str], label: str) -> list[SetFile]:
    """Every file is checked before any is converted."""
    files: dict[Path, SetFile] = {}
    for name in names:
        if not (file_format := table_format(name)):
            raise Error(
                f"{next(filter(is_jet_table, names))} holds jets that are already clustered, but "
                f"{name} does not. Extract the files of a public set by themselves."
            )
        path = table_path(name)
        if path.resolve() in files:
            raise Error(f"{path}: the file is given twice. Name it once.")
        file = files[path.resolve()] = SetFile.survey(path, file_format, label)
        first = next(iter(files.values()))
        if file.layout.name != first.layout.name:
            raise Error(
                f"{first.path} is of {first.layout.name}, but {path} is of {file.layout.name}. "
                "Extract each set by itself."
            )
    return list(files.values())


def _first_of_class(files: Sequence[SetFile]) -> SetFile:
    """The others that have jets of the class must give the same fields."""
    first, *others = [file for file in files if file.rows] or files[:1]
    if not first.rows:
        raise Error(f"{_name_of(files)}: there is no {first.label} jet. Check --label.")
    for other in others:
        if differing := first.layout.fields.keys() ^ other.layout.fields.keys():
            raise Error(
                f"{first.path} and {other.path}: only one gives the constituents' "
                f"{min(differing)}. Extract each by itself."
            )
    return first


def _name_of(files: Sequence[SetFile]) -> str:
    return f"{files[0].path} and {len(files) - 1} more" if files[1:] else str(files[0].path)


def _check_options(file: SetFile, asked: JetDefinition, xsec: float | None) -> None:
    has = "no towers" if file.view == "eflow" else "no charges"
    for option, is_given, cause in (
        ("--radius", asked.radius != RADIUS, f"was clustered with R = {RADIUS}"),
        ("--leading", asked.leading, "does not say which jets lead their events"),
        ("--constituents", asked.views not in ((), (file.view,)), f"has {has}"),
        ("--xsec", xsec is not None, "does not say how many events its jets came from"),
        ("--btag-branch", asked.btag_branch not in ("auto", "none"), "has no b-tags"),
        ("--btag-bit", asked.btag_bit >= 0, "has no b-tags"),
        ("--pile-up", asked.pile_up not in ("auto", "keep"), "has no pile-up"),
        (
            "--track-resolution",
            asked.track_resolution != "file",
            "has its tracks as they were measured",
        ),
    ):
        if is_given:
            raise Error(f"{file.path}: {file.layout.name} {cause}. Leave out {option}.")


def _built(file: SetFile, rows: Rows) -> dict[str, Column]:
    try:
        return JetArrays(rows.constituents(), file.label, file.view, RADIUS).columns(rows.entries)
    except Error as problem:
        raise Error(f"{file.path}: {problem}") from None


def _built_blocks(
    files: Sequence[SetFile], threads: int, bar: Bar
) -> Iterator[tuple[int, Columns]]:
    """With the index of their file, in order. Only a block for each thread waits in memory."""
    bar.update(0, sum(file.rows for file in files))
    waiting: deque[tuple[int, Future[dict[str, Column]]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for index, file in enumerate(files):
            for rows in file.blocks():
                if len(waiting) >= threads:
                    yield waiting[0][0], waiting.popleft()[1].result()
                if len(rows.entries):
                    waiting.append((index, pool.submit(_built, file, rows)))
                bar.advance(rows.size)
        for index, future in waiting:
            yield index, future.result()


class _Conversion:
    """The jet file as it grows."""

    def __init__(self, files: Sequence[SetFile], asked: JetDefinition) -> None:
        self.files, self.first, self.asked = files, _first_of_class(files), asked
        self.names: list[str] = []
        self.events: Counter[int] = Counter()  # The jets of the class, by file.
        self.flow = Counter(dict.fromkeys(COUNTED, 0))
        self.keys: list[Keys] = [np.empty(0, np.uint64)]

    def blocks(self, threads: int, bar: Bar) -> Generator[Columns]:
        layout = None
        for index, columns in _built_blocks(self.files, threads, bar):
            self.names = list(columns)
            layout = layout or self.record()
            columns["file"][:] = index
            self.events[index] += len(columns["pt"])
            yield self._selected(columns, layout)
        if not self.flow["selected"]:
            low, high = self.asked.pt
            raise Error(
                f"{_name_of(self.files)}: none of the {self.events.total():,} {self.first.label} "
                f"jets has {low:g} <= pT < {high:g} GeV and |eta| < {MAX_ABS_ETA:g}. "
                "Check the pT window."
            )

    def _selected(self, columns: Columns, layout: JetRecord) -> Columns:
        in_window = self.asked.covers(columns["pt"])
        kept = in_window & (abs(columns["eta"]) < MAX_ABS_ETA)
        masks = in_window, kept, kept, columns["matched"] & kept, columns["contained"] & kept
        self.flow.update({name: int(mask.sum()) for name, mask in zip(COUNTED, masks, strict=True)})
        self.keys.append(columns["key"][kept])
        items = {f"n_{name}": np.repeat(kept, columns[f"n_{name}"]) for name in layout.collections}
        return {
            name: values[items.get(layout.counter_of(name) or "", kept)]
            for name, values in columns.items()
        }

    def record(self) -> JetRecord:
        inputs = [
            Input(
                path=os.fsencode(file.path).decode(errors="replace"),
                events=self.events[index],
                sum_of_weights=self.events[index],
                generation={"data_set": file.layout.name},
            )
            for index, file in enumerate(self.files)
        ]
        keys = np.sort(np.concatenate(self.keys))
        repeated = int(np.count_nonzero(keys[1:] == keys[:-1]))
        arrays = JetArrays({}, self.first.label, self.first.view, RADIUS)
        return new_record(
            arrays.definition(self.asked.pt, "eflow_d0" in self.names),
            self.names,
            label=self.first.label,
            sum_of_weights=self.events.total(),
            inputs=inputs,
            cut_flow=CutFlow(events=self.events.total(), duplicate_events=repeated, **self.flow),
        )


def convert(
    names: Sequence[str],
    output: PathLike,
    label: str,
    asked: JetDefinition,
    xsec: float | None,
    threads: int,
    bar: Bar,
) -> str:
    """Write the jet file, and return its record's text. Each jet counts as an event of weight 1."""
    if label not in CLASSES:
        raise Error(f"Unknown label {label!r}. Choose from: {' '.join(CLASSES)}.")
    conversion = _Conversion(_survey(names, label), asked)
    _check_options(conversion.first, asked, xsec)
    with closing(conversion.blocks(threads, bar)) as blocks:
        return write_columns(output, blocks, _core.no_tops(), conversion.record)
