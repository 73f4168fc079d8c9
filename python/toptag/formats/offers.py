"""What jets can offer a network beyond their constituents' momenta and charges."""

from typing import Any

from toptag._base import INPUT_CASES

TRACKS, BTAGS, KINDS = "tracks", "btags", "kinds"
Offer = frozenset[str]
EVERYTHING: Offer = frozenset((TRACKS, BTAGS, KINDS))
WORDS = {TRACKS: "impact parameters", BTAGS: "b-tags", KINDS: "particle kinds"}
CASES: dict[str, Offer] = dict(
    zip(INPUT_CASES, map(frozenset, ([], [TRACKS], [BTAGS], [TRACKS, BTAGS])), strict=True)
)
"""The input cases, each of which is calibrated by itself."""


def cases_within(offer: Offer) -> dict[str, Offer]:
    """Each with the kinds, if those are offered."""
    return {name: case | (offer & {KINDS}) for name, case in CASES.items() if case <= offer}


def withholding(offer: Offer) -> dict[str, Any]:
    """The arguments of `JetBatch.with_less` that leave no more than `offer`."""
    return dict.fromkeys(EVERYTHING - offer, 1)
