"""Several jet files as one sample of signal and background."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from toptag._base import MAX_ABS_ETA, SPLIT_SHARES, Error, JetBatch, JetDefinition
from toptag.arguments import PathLike, Window, expand_paths
from toptag.arrays import Column, Floats, Mask
from toptag.formats.classes import BACKGROUND, CLASSES, SIGNAL
from toptag.formats.jet_record import JetRecord
from toptag.formats.offers import EVERYTHING, WORDS, Offer
from toptag.jets.batches import Block, Request, in_order
from toptag.jets.pool_checks import require_alike
from toptag.jets.seen import Seen
from toptag.jets.table import Jets

JetSources = Jets | PathLike | Iterable[Jets | PathLike]

# Leaving out this share of the signal moves no efficiency by more than as many points.
MAX_UNKNOWN_SHARE = 0.02
SAMPLING_STEPS = 10_007
# Jets vouch for pT up to this factor beyond the outermost few of them.
OUTERMOST_JETS, REACH = 3, 1.15
# What nearly every use of a pool asks of each jet.
BOOKKEEPING = (
    *("key", "weight", "pt", "eta", "phi", "origin", "contained"),
    *("pile_up", "btag", "n_bjet", "n_eflow"),
)


@dataclass(frozen=True)
class Pool:
    parts: Sequence[Jets]
    """Each has one label."""
    factors: Sequence[float]
    """What each part's weights are multiplied by, to stand for its whole file."""
    signal: str = SIGNAL
    """The class that `matched` and `contained` refer to."""
    background_factors: tuple[Floats, Floats] | None = None
    """The edges of pT bins, and what the background's weights are multiplied by in each."""

    @classmethod
    def open(cls, sources: JetSources) -> "Pool":
        """Open jet files, and check that they can be used together."""
        parts: list[Jets] = []
        if isinstance(sources, Jets | str) or not isinstance(sources, Iterable):
            sources = [sources]
        for source in sources:
            for jets in [source] if isinstance(source, Jets) else map(Jets, expand_paths(source)):
                jets.read_ahead(BOOKKEEPING)
                parts.extend(jets.by_label())
        if not parts:
            raise Error("No jet file was given.")
        for part in parts:
            if part.record.label not in CLASSES:
                raise Error(f"{part.path}: its label {part.record.label} is new. Upgrade toptag.")
        require_alike(parts)
        pool = cls(parts, [1.0] * len(parts))
        pool._check_truth()
        pool._report_duplicates()
        return pool

    def __len__(self) -> int:
        return sum(map(len, self.parts))

    def __getitem__(self, name: str) -> Column:
        return np.concatenate([part[name] for part in self.parts])

    def has(self, column: str) -> bool:
        """Whether all its parts do."""
        return all(column in part.columns for part in self.parts)

    @property
    def name(self) -> str:
        more = f" and {len(self.parts) - 3} more" if len(self.parts) > 3 else ""
        return ", ".join(str(part.path) for part in self.parts[:3]) + more

    @property
    def definition(self) -> JetDefinition:
        """That of its first part. The others can differ in their pT window and further views."""
        return self.parts[0].record.definition

    @property
    def labels(self) -> set[str | None]:
        return {part.record.label for part in self.parts}

    @property
    def classes(self) -> tuple[str, ...]:
        """Those of the main score, and any other of which there is a file."""
        return tuple(name for name in CLASSES if name in {BACKGROUND, SIGNAL, *self.labels})

    @property
    def offer(self) -> Offer:
        """What all its parts have. A network that read more would tell them apart by that."""
        return EVERYTHING.intersection(*(part.offer for part in self.parts))

    def report_uneven_offers(self, read: Offer) -> None:
        """Of what a network would `read`."""
        for name in sorted(read - self.offer):
            if having := [part for part in self.parts if name in part.offer]:
                lacking = next(part for part in self.parts if name not in part.offer)
                warnings.warn(
                    f"{having[0].path} has {WORDS[name]}, but {lacking.path} has none, so those of "
                    "no file are read. Extract all files alike to use them.",
                    stacklevel=3,
                )

    def _for_each_jet(self, of_parts: Sequence[object]) -> Column:
        return np.repeat(np.array(of_parts), [len(part) for part in self.parts])

    @property
    def weights(self) -> Floats:
        weights: Floats = self["weight"] * self._for_each_jet(self.factors)
        if self.background_factors:
            edges, factors = self.background_factors
            weights *= np.where(self.background, factors[np.digitize(self["pt"], edges[1:-1])], 1)
        return weights

    def samples(self) -> Column:
        """A number for each jet, which is the same where their weights are in the same unit."""
        recipes = [part.record.weight_unit for part in self.parts]
        numbers = {recipe: np.int16(place) for place, recipe in enumerate(dict.fromkeys(recipes))}
        return self._for_each_jet([numbers[recipe] for recipe in recipes])

    def label_codes(self) -> Column:
        return self._for_each_jet(
            [np.int8([*CLASSES].index(str(p.record.label))) for p in self.parts]
        )

    def of_part(self, index: int) -> Mask:
        return self._for_each_jet([place == index for place in range(len(self.parts))])

    def labelled(self, label: str) -> Mask:
        return self._for_each_jet([part.record.label == label for part in self.parts])

    def holding(self, label: str) -> Mask:
        """The jets in which the particle of a signal class lies, whatever their own label."""
        origin = CLASSES[label].origin
        return np.concatenate(
            [np.array(part.record.origins)[part["origin"]] == origin for part in self.parts]
        )

    def containing(self, label: str) -> Mask:
        """The jets of a signal class's samples that contain all of its particle's decay."""
        mask: Mask = self.labelled(label) & self.holding(label) & self["contained"]
        return mask

    @cached_property
    def matched(self) -> Mask:
        """The signal of the top-tagging efficiency."""
        return self.labelled(self.signal) & self.holding(self.signal)

    @cached_property
    def contained(self) -> Mask:
        """The signal of the classifier efficiency and of the working points."""
        return self.containing(self.signal)

    @cached_property
    def background(self) -> Mask:
        return self.labelled(BACKGROUND) & ~self.holding(SIGNAL) & ~self.holding(self.signal)

    def in_split(self, *names: str) -> Mask:
        return np.concatenate([part.in_split(*names) for part in self.parts])

    def batch(self, request: Request) -> JetBatch:
        """Of its own jets alone, whatever else their files hold."""
        return in_order(self.blocks(request), request.view, self.definition.radius)

    def blocks(self, request: Request) -> Iterator[Block]:
        start = 0
        for part in self.parts:
            for places, jets in part.blocks(request, held_rows=0):
                yield Block(start + places, jets)
            start += len(part)

    def select(self, mask: Mask) -> "Pool":
        masks = np.split(mask, np.cumsum([len(part) for part in self.parts])[:-1])
        return replace(self, parts=[part[m] for part, m in zip(self.parts, masks, strict=True)])

    def thinned(self, most: Mapping[str, int]) -> "Pool":
        """To about so many jets of each label, of events that are random but always the same."""
        shares = np.zeros(len(self), np.float32)
        for label, count in most.items():
            own = self.labelled(label)
            shares[own] = count / max(int(own.sum()), 1)
        # Keys are hashes, and this remainder says nothing of the split.
        return self.select(self["key"] % SAMPLING_STEPS < SAMPLING_STEPS * shares)

    def within(self, window: Window) -> "Pool":
        """The jets that a tagger of this pT range scores."""
        central = abs(self["eta"]) <= MAX_ABS_ETA
        return self.select(JetDefinition(pt=window).covers(self["pt"]) & central)

    def held_out(self, seen: Seen, splits: Sequence[str], otherwise: Sequence[str]) -> "Pool":
        """The `splits` of each file of which some is `seen`, and those of `otherwise` of the rest.

        Whole splits go, because the seen events alone are no random share of a file.
        """
        self.require_known_splits(seen, with_test="test" in splits)
        parts, factors = [], []
        for part, factor in zip(self.parts, self.factors, strict=True):
            kept = splits if seen.knows_events(part).any() else otherwise
            parts.append(part[part.in_split(*kept)])
            factors.append(factor / sum(SPLIT_SHARES[name] for name in kept))
        return replace(self, parts=parts, factors=factors)

    def require_known_splits(self, seen: Seen, with_test: bool) -> None:
        """Refuse seen jets that have changed their split, and `with_test` a seen test split."""
        for part in self.parts:
            known = seen.knows_events(part)
            if with_test and (known & part.in_split("test")).any():
                raise Error(
                    f"{part.path}: the tagger was trained on every split of these events, so none "
                    "is held out. Give other events."
                )
            if renamed := np.count_nonzero(seen.knows(part) & ~known):
                raise Error(
                    f"{part.path}: the tagger was trained or calibrated on {renamed:,} of these "
                    "jets, but from files with other branches or arrays with another event=, so "
                    "their test split cannot be told. Give the jets as they were then, or others."
                )

    def common_window(
        self, taggers: Mapping[str, Window], labels: Sequence[str] | None = None
    ) -> Window:
        """The pT range that the named taggers and the classes span: by default, all classes."""
        labels = labels or self.classes
        lows, highs = zip(*map(self.span, labels), strict=True)
        if max(lows) >= min(highs):
            raise Error(
                f"{self.name}: the {' and '.join(labels)} jets share no pT range. "
                "Extract them in one window."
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

    def filled_window(self, window: Window, classes: Iterable[Mask]) -> Window:
        """The part of the window in which each class has jets. It may be empty."""
        low, high = window
        for mask in classes:
            pt = np.sort(self["pt"][mask])
            outermost = min(OUTERMOST_JETS, (len(pt) + 1) // 2)
            low = max(low, float(np.floor(pt[outermost - 1] / REACH)))
            high = min(high, float(np.ceil(pt[-outermost] * REACH)))
        return low, high

    def records(self, label: str) -> list[JetRecord]:
        return [part.record for part in self.parts if part.record.label == label]

    def span(self, label: str) -> Window:
        """The pT range that the files of one class cover together."""
        windows = sorted(record.definition.pt for record in self.records(label))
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
        if self.weights.sum(where=mask) <= 0:
            raise Error(f"{self.name}: the {what} have no positive weight. Add more events.")

    def require_only(self, classes: Sequence[str], purpose: str) -> None:
        """Refuse files of other classes, which would be left out unnoticed."""
        for part in self.parts:
            if (label := part.record.label) not in classes:
                raise Error(
                    f"{part.path}: its label is {label}, but {purpose} takes only "
                    f"{', '.join(classes[1:])} and {classes[0]} jets. Leave it out, or extract it "
                    f"with --label {BACKGROUND} to count its jets as background."
                )

    def _check_truth(self) -> None:
        """Signal jets of unknown truth cannot be used, and the others may be no fair sample."""
        for part in self.parts:
            if part.record.label == BACKGROUND:
                continue
            unknown = np.count_nonzero(part["origin"] == part.record.origins.index("unknown"))
            problem = f"{part.path}: the truth of {unknown:,} of its {len(part):,} jets is unknown"
            if unknown > MAX_UNKNOWN_SHARE * len(part):
                raise Error(
                    f"{problem}, so it cannot give the {part.record.label} signal. Its events "
                    "lack the generator's particles, or too many of them. Simulate them with the "
                    "line 'add Branch Delphes/allParticles Particle GenParticle' in the Delphes "
                    "card's TreeWriter, in place of any other line for Particle."
                )
            if unknown:
                warnings.warn(f"{problem}. They do not count as signal.", stacklevel=4)

    def _report_duplicates(self) -> None:
        jets = np.sort(np.concatenate([part.jet_keys() for part in self.parts]))
        if duplicates := np.count_nonzero(jets[1:] == jets[:-1]):
            warnings.warn(
                f"{self.name}: {duplicates} jets occur more than once, and are weighted so. "
                "Check for files that were made with the same seed.",
                stacklevel=4,
            )
