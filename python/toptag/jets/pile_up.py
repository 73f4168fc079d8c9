"""How much pile-up stored jets hold, and what a tagger made from them does about it."""

from collections.abc import Sequence

import numpy as np

from toptag._base import Error
from toptag.jets.batches import Request
from toptag.jets.table import Jets

# In GeV a unit area. MPI give the median event a rho of 2, and each pile-up collision 0.9 more.
CLEAN_RHO = 2.0
RHO_MARGIN, RHO_MARGIN_SHARE = 4.0, 0.2
JETS_LOOKED_AT = 500
# The medians of fewer jets scatter so widely that only a gross excess counts.
ENOUGH_JETS, GROSS_RHO = 20, 25.0
OUTSKIRTS_LIMIT, GROSS_OUTSKIRTS = 12.0, 40.0


def median_rho(jets: Jets) -> float:
    """That of their events, once cleaned. It is NaN for arrays and for files that lack it."""
    return float(np.median(jets["rho"])) if "rho" in jets.columns and len(jets) else np.nan


def were_cleaned(jets: Jets) -> bool:
    return "pile_up" in jets.columns and bool(jets["pile_up"].any())


def hold_pile_up(jets: Jets) -> bool:
    """Whether pile-up was left in their constituents."""
    if jets.record.definition.pile_up != "keep" or not len(jets):
        return False
    if not np.isnan(rho := median_rho(jets)):
        return rho > CLEAN_RHO + RHO_MARGIN + GROSS_RHO * (len(jets) < ENOUGH_JETS)
    view = jets.record.definition.constituents
    request = Request.of(view, {view: ("pt", "eta", "phi")})
    sample = next(jets[:JETS_LOOKED_AT].blocks(request, held_rows=0)).jets
    limit = OUTSKIRTS_LIMIT if len(sample) >= ENOUGH_JETS else GROSS_OUTSKIRTS
    return bool(np.median(sample.soft_densities()) > limit)


def treatment(parts: Sequence[Jets]) -> str:
    """The `pile_up` setting that gives jets like these. Clean ones call for cleaning."""
    if not (holding := [part for part in parts if hold_pile_up(part)]):
        settings = (part.record.definition.pile_up for part in parts)
        return next((setting for setting in settings if setting != "keep"), "auto")
    if cleaned := [part for part in parts if were_cleaned(part)]:
        raise Error(
            f"{holding[0].path} holds pile-up, which was removed from {cleaned[0].path}. "
            "Extract both alike."
        )
    return "keep"


def rho_range(
    parts: Sequence[Jets], inherited: tuple[float, float] | None
) -> tuple[float, float] | None:
    """The densities near those of the parts. Jets that do not say theirs keep the `inherited`."""
    medians = [median_rho(part) for part in parts if len(part)]
    if np.isnan(medians).any():
        return None if any(map(hold_pile_up, parts)) else inherited
    low, high = (max(end(medians) - CLEAN_RHO, 0) for end in (min, max))
    return (
        max(CLEAN_RHO + (1 - RHO_MARGIN_SHARE) * low - RHO_MARGIN, 0),
        CLEAN_RHO + (1 + RHO_MARGIN_SHARE) * high + RHO_MARGIN,
    )


def require_fitting_pile_up(
    jets: Jets, setting: str, rho: tuple[float, float] | None, tagger: str
) -> None:
    """Refuse jets for which the cuts of a tagger with this `setting` and range do not hold."""
    remedy = f"or use the result of 'toptag calibrate {tagger}' on these jets."
    if setting == "keep" and were_cleaned(jets):
        raise Error(
            f"{jets.path}: pile-up was removed from these jets, but the tagger takes jets as they "
            f"are. Extract them with --pile-up keep, {remedy}"
        )
    if setting != "keep" and hold_pile_up(jets):
        raise Error(
            f"{jets.path}: these jets hold pile-up, with which the tagger would lose most tops. "
            f"Extract them from their events with --pile-up {setting}, {remedy}"
        )
    margin = GROSS_RHO * (len(jets) < ENOUGH_JETS)
    if rho and not np.isnan(found := median_rho(jets)):
        if not rho[0] - margin <= found <= rho[1] + margin:
            raise Error(
                f"{jets.path}: the median rho of these jets is {found:.3g} GeV a unit area, but "
                f"the tagger holds for {rho[0]:.3g} to {rho[1]:.3g}. Extract them with "
                f"--pile-up subtract if they have more, {remedy}"
            )
