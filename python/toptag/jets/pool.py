"""Several jet files as one sample of signal and background."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from toptag._kernels import SPLIT_SHARES, Error, JetViews
from toptag.arguments import PathLike, Window, expand_paths
from toptag.arrays import Column, Floats, Indices, Keys, Mask
from toptag.jets.record import JetRecord
from toptag.jets.table import Jets
from toptag.jets.views import Block, in_order

JetSources = Jets | PathLike | Iterable[Jets | PathLike]


@dataclass(frozen=True)
class Pool:
    parts: Sequence[Jets]
    factors: Sequence[float]
    """What each part's weights are multiplied by, to stand for its whole file."""

    @classmethod
    def open(cls, sources: JetSources) -> "Pool":
        """Open jet files, and check that they can be used together."""
        parts: list[Jets] = []
        for source in (
            [sources]
            if isinstance(sources, Jets | str) or not isinstance(sources, Iterable)
            else sources
        ):
            parts.extend([source] if isinstance(source, Jets) else map(Jets, expand_paths(source)))
        if not parts:
            raise Error("No jet file was given.")
        if any(part.record.label is None for part in parts):
            raise Error("Jets without a label can only be scored. Give from_arrays a label.")
        first_of: dict[str | None, Jets] = {}
        alike: dict[str, list[Jets]] = {}
        for part in parts:
            _check_pair(parts[0], part)
            _check_pair(first_of.setdefault(part.record.label, part), part)
            _check_repeats(alike.setdefault(part.record.model_dump_json(), []), part)
        pool = cls(parts, [1.0] * len(parts))
        pool._report_duplicates()
        return pool

    def __len__(self) -> int:
        return sum(map(len, self.parts))

    def __getitem__(self, name: str) -> Column:
        return np.concatenate([part[name] for part in self.parts])

    @property
    def name(self) -> str:
        more = f" and {len(self.parts) - 3} more" if len(self.parts) > 3 else ""
        return ", ".join(str(part.path) for part in self.parts[:3]) + more

    @cached_property
    def part_index(self) -> Indices:
        return np.repeat(np.arange(len(self.parts)), [len(part) for part in self.parts])

    @cached_property
    def weights(self) -> Floats:
        weights: Floats = self["weight"] * np.array(self.factors)[self.part_index]
        return weights

    def _labelled(self, label: int, condition: Mask) -> Mask:
        mask: Mask = (self["label"] == label) & condition
        return mask

    @cached_property
    def matched(self) -> Mask:
        """The signal of the top-tagging efficiency."""
        return self._labelled(1, self["matched"])

    @cached_property
    def contained(self) -> Mask:
        """The signal of training and of the classifier efficiency."""
        return self._labelled(1, self["contained"])

    @cached_property
    def background(self) -> Mask:
        return self._labelled(0, ~self["matched"])

    def in_split(self, *names: str) -> Mask:
        return np.concatenate([part.in_split(*names) for part in self.parts])

    def view(self, view: str) -> JetViews:
        """Of its own jets alone, whatever else their files hold."""
        return in_order(self.view_blocks(view), view, self.parts[0].record.radius)

    def view_blocks(self, view: str) -> Iterator[Block]:
        start = 0
        for part in self.parts:
            for places, jets in part.view_blocks(view, held_rows=0):
                yield Block(start + places, jets)
            start += len(part)

    def select(self, mask: Mask) -> "Pool":
        masks = np.split(mask, np.cumsum([len(part) for part in self.parts])[:-1])
        return Pool([part[m] for part, m in zip(self.parts, masks, strict=True)], self.factors)

    def within(self, window: Window) -> "Pool":
        pt = self["pt"].astype(np.float64)
        return self.select((pt >= window[0]) & (pt < window[1]))

    def avoiding(self, seen: Keys, kept: Sequence[str], unless_seen: Sequence[str]) -> "Pool":
        """The splits `kept` of each file with a key in the sorted `seen`; else `unless_seen`.

        Whole splits go, because the seen events alone are no random share of a file.
        """
        if "test" in kept:
            self.require_held_out(seen)
        parts, factors = [], []
        for part, factor in zip(self.parts, self.factors, strict=True):
            splits = kept if _holds_any(seen, part["key"]) else unless_seen
            parts.append(part[part.in_split(*splits)])
            factors.append(factor / sum(SPLIT_SHARES[name] for name in splits))
        return Pool(parts, factors)

    def holds_any(self, seen: Keys) -> bool:
        """Whether any of its events is among the sorted `seen`."""
        return _holds_any(seen, self["key"])

    def require_held_out(self, seen: Keys) -> None:
        """Refuse a file whose test split is among the sorted `seen`."""
        for part in self.parts:
            if _holds_any(seen, part["key"][part.in_split("test")]):
                raise Error(
                    f"{part.path}: the tagger was trained on every split of these events, so none "
                    "is held out. Give other events."
                )

    def common_window(self, taggers: Mapping[str, Window]) -> Window:
        """The pT range that both classes span, and the named taggers too."""
        lows, highs = zip(self.span("top"), self.span("qcd"), strict=True)
        if max(lows) >= min(highs):
            raise Error(
                f"{self.name}: the top and QCD jets share no pT range. Extract both in one window."
            )
        low, high = max(lows), min(highs)
        for name, window in taggers.items():
            if window[0] >= high or window[1] <= low:
                raise Error(
                    f"{name} covers {window[0]:g}-{window[1]:g} GeV, but the other inputs "
                    f"cover {low:g}-{high:g}. Give taggers and jets that share a pT range."
                )
            low, high = max(low, window[0]), min(high, window[1])
        return low, high

    def records(self, label: str) -> list[JetRecord]:
        return [part.record for part in self.parts if part.record.label == label]

    def span(self, label: str) -> Window:
        """The pT range that the files of one class cover together."""
        windows = sorted(record.pt for record in self.records(label))
        if not windows:
            raise Error(
                f"{self.name}: there are no {label} jets. "
                f"Add a jet file that was extracted with --label {label}."
            )
        start, end = windows[0]
        for low, high in windows:
            if low > end:
                raise Error(
                    f"{self.name}: no {label} file covers {end:g} to {low:g} GeV. "
                    "Add one, or treat each side of the gap by itself."
                )
            end = max(end, high)
        return start, end

    def require(self, mask: Mask, count: int, what: str) -> None:
        """Refuse fewer than `count` jets in `mask`, or ones whose weights cancel."""
        if (found := np.count_nonzero(mask)) < count:
            raise Error(
                f"{self.name}: there are {found} {what}, and at least {count} are needed. "
                "Add more events."
            )
        if self.weights[mask].sum() <= 0:
            raise Error(f"{self.name}: the {what} have no positive weight. Add more events.")

    def require_physical_weights(self) -> None:
        """Refuse slices whose relative sizes are unknown."""
        first_of: dict[str | None, Jets] = {}
        for second in (part for part in self.parts if part.record.inputs):
            first = first_of.setdefault(second.record.label, second)
            if first.record.xsec is None and first.record.pt != second.record.pt:
                raise Error(
                    f"{first.path} and {second.path}: their pT windows differ, so their weights "
                    "do not add up to one spectrum. Extract each with --xsec."
                )

    def _report_duplicates(self) -> None:
        jets = np.sort(self["key"] + self["rank"].astype(np.uint64))
        if duplicates := np.count_nonzero(jets[1:] == jets[:-1]):
            warnings.warn(
                f"{self.name}: {duplicates} jets occur more than once, and are weighted so. "
                "Check for files that were made with the same seed.",
                stacklevel=4,
            )


def _holds_any(ordered: Keys, keys: Keys) -> bool:
    return bool((ordered.searchsorted(keys, "right") > ordered.searchsorted(keys, "left")).any())


def _check_repeats(alike: list[Jets], part: Jets) -> None:
    """`alike` are the earlier selections of a file like this part's, which joins them."""
    for earlier in alike:
        if np.isin(earlier["key"], part["key"]).any():
            raise Error(
                f"{earlier.path} and {part.path}: the same jets are given twice. Name them once."
            )
    alike.append(part)


def _check_pair(first: Jets, second: Jets) -> None:
    a, b = first.record, second.record
    names = f"{first.path} and {second.path}"
    for what, ours, theirs in (
        ("--radius", a.radius, b.radius),
        ("--constituents", a.views[0], b.views[0]),
        ("--btag-branch", a.btag_branch, b.btag_branch),
        ("--btag-bit", a.btag_bit, b.btag_bit),
    ):
        if ours != theirs:
            raise Error(f"{names} differ in {what} ({ours} and {theirs}). Extract both alike.")
    if a.label == b.label and (a.xsec is None) != (b.xsec is None):
        raise Error(
            f"{names}: only one has a cross section, so their weights cannot be compared. "
            "Extract both with --xsec."
        )
