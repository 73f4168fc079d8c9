"""How the events of an LHE file must be joined to a shower, and which files cannot be."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from toptag._base import Error
from toptag.simulation.lhe_format import Event, Header

GLUON, PROTON = 21, 2212
LIGHT_PARTONS = {1, 2, 3, 4, 5, GLUON}
TOP_AND_WEAK_BOSONS = {6, 23, 24}
LEPTON_BEAMS = {11: "electron", 13: "muon"}
# By the value of MadGraph's ickkw.
MERGING_SCHEMES = {"1": "MLM", "2": "CKKW", "3": "FxFx", "4": "UNLOPS", "-1": "NNLL jet veto"}
# By the value of MadGraph's parton_shower.
MCATNLO_SHOWERS = {"pythia8": "pythia", "herwigpp": "herwig", "herwig7": "herwig"}
POWHEG_BANNER = re.compile(r"generated with POWHEG|powheg\.input cont", re.IGNORECASE)
POWHEG_AT_LO = re.compile(r"^\s*LOevents\s+1\b", re.IGNORECASE | re.MULTILINE)
ELSEWHERE = "Shower it with its generator's own tools, and give toptag the Delphes file."


@dataclass(frozen=True)
class Matching:
    scheme: Literal["none", "MC@NLO", "POWHEG"]
    shower: str | None = None
    """The one shower whose first emission an MC@NLO file subtracts."""
    born_partons: int = 0
    """Of an MC@NLO file: the coloured particles that it produces without an emission."""


def check_header(header: Header) -> None:
    """Refuse what the header alone rules out, before a long file is read."""
    for pid in header.beams:
        if abs(pid) != PROTON:
            name = LEPTON_BEAMS.get(abs(pid))
            beam = f"a lepton beam ({name}s)" if name else f"a beam of the particle {pid}"
            raise Error(f"it has {beam}, and toptag simulates only proton beams. {ELSEWHERE}")
    card = header.run_card
    if any(card.get(name, "1") not in ("1", "-1") for name in ("lpp1", "lpp2")):
        raise Error(f"its beams are not protons that break up (lpp is not 1). {ELSEWHERE}")
    if (ickkw := card.get("ickkw", "0")) != "0":
        raise _needs_merging(f"{MERGING_SCHEMES.get(ickkw, 'unknown scheme')}, ickkw = {ickkw}")
    for scale in ("ktdurham", "ptlund"):
        if re.match(r"\+?[0.]*[1-9]", card.get(scale, "")):  # Above 0, in Fortran's spelling too.
            raise _needs_merging(f"CKKW-L, {scale} = {card[scale]}")
    if card.get("mcatnlo_delta", "").lstrip(".").startswith("t"):
        raise Error(f"it needs MC@NLO-Delta matching, which toptag does not do. {ELSEWHERE}")


def _needs_merging(evidence: str) -> Error:
    return Error(f"its events need jet merging ({evidence}), which toptag does not do. {ELSEWHERE}")


class FinalStates:
    """What the events of one file produce. That reveals merged samples whatever their header."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._parton_counts: defaultdict[tuple[int, ...], set[int]] = defaultdict(set)
        """The numbers of light partons seen with each set of other particles."""
        self._coloured_counts: set[int] = set()
        self._radiates_in_decays = self._has_mcatnlo_marks = False

    def add(self, event: Event, block: bytes) -> None:
        if b"<eventgroup" in block:
            raise Error(
                "it holds fixed-order NLO events and counter-events, which no shower can take. "
                "Produce it again with MC@NLO or POWHEG matching."
            )
        produced = [each for each in event.outgoing if each.parent is None]
        others = sorted(each.pid for each in produced if abs(each.pid) not in LIGHT_PARTONS)
        self._parton_counts[tuple(others)].add(len(produced) - len(others))
        self._coloured_counts.add(sum(each.is_coloured for each in produced))
        self._has_mcatnlo_marks |= b"#aMCatNLO" in block
        self._radiates_in_decays |= any(
            each.pid == GLUON and abs(each.parent or 0) in TOP_AND_WEAK_BOSONS
            for each in event.outgoing
        )

    def matching(self) -> Matching:
        matching = self._declared()
        real_emissions = 0 if matching.scheme == "none" else 1
        for counts in self._parton_counts.values():
            if max(counts) - min(counts) > real_emissions:
                evidence = f"one process comes with {min(counts)} to {max(counts)} light partons"
                if max(counts) - min(counts) == 1:
                    evidence += ", and the header names neither POWHEG nor MC@NLO"
                raise _needs_merging(f"such as CKKW-L or MLM: {evidence}")
        return matching

    def _declared(self) -> Matching:
        text, made_for = self._header.text, self._header.run_card.get("parton_shower")
        if POWHEG_BANNER.search(text) and not POWHEG_AT_LO.search(text):
            if self._radiates_in_decays:
                raise Error(
                    "its POWHEG events radiate in decays, as those of bb4l and ttb_NLO_dec do, "
                    f"and toptag matches only radiation in production. {ELSEWHERE}"
                )
            return Matching("POWHEG")
        if made_for in MCATNLO_SHOWERS:
            return Matching("MC@NLO", MCATNLO_SHOWERS[made_for], min(self._coloured_counts))
        if made_for:
            raise Error(
                f"its MC@NLO events are right only with the shower {made_for.upper()}, which "
                "toptag does not have. Produce them again with parton_shower = PYTHIA8 or HERWIGPP."
            )
        if self._has_mcatnlo_marks:
            raise Error(
                "it holds MC@NLO events, but no run card that says which shower they were made "
                "for. Give the file with its original header."
            )
        return Matching("none")
