"""How much pile-up stored jets hold, and what a tagger made from them does about it."""

from collections.abc import Sequence

import numpy as np

from toptag._base import Error
from toptag.jets.batches import Request
from toptag.jets.table import Jets

# In GeV a unit area. MPI give the median event a rho of 2, and each pile-up collision 0.9 more.
CLEAN_RHO = 2.0
RHO_MARGIN, RHO_MARGIN_SHARE = 4.0, 0.2
JETS_LOOKED_AT, ENOUGH_JETS, FEW_JETS = 500, 20, 5
# For the density in the outskirts of jets. With MPI alone, that of top jets has a median of 4.5,
# and is over 25 for 7% of them. With 50 collisions, the median is 15 to 50.
OUTSKIRTS_LIMIT, GROSS_OUTSKIRTS = 12.0, 25.0


def were_cleaned(jets: Jets) -> bool:
    return "pile_up" in jets.columns and bool(jets["pile_up"].any())


def uncleaned_rho(jets: Jets) -> float:
    """The median of their events, in which cleaned ones count as clean. NaN if it is unknown."""
    if "rho" not in jets.columns or not len(jets):
        return np.nan
    return float(np.median(np.where(jets["pile_up"] > 0, CLEAN_RHO, jets["rho"])))


def hold_pile_up(jets: Jets) -> bool:
    """Whether pile-up was left in their constituents. Of very few jets, that cannot be told."""
    if jets.record.definition.pile_up != "keep" or len(jets) < FEW_JETS:
        return False
    if not np.isnan(rho := uncleaned_rho(jets)):
        return rho > CLEAN_RHO + RHO_MARGIN and len(jets) >= ENOUGH_JETS
    view = jets.record.definition.constituents
    request = Request.of(view, {view: ("pt", "eta", "phi")})
    densities = next(jets[:JETS_LOOKED_AT].blocks(request, held_rows=0)).jets.soft_densities()
    if len(densities) < ENOUGH_JETS:
        return bool(np.quantile(densities, 0.2) > GROSS_OUTSKIRTS)
    return bool(np.median(densities) > OUTSKIRTS_LIMIT)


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
    medians = [uncleaned_rho(part) for part in parts if len(part)]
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
    found = uncleaned_rho(jets)
    if rho and (found < rho[0] or found > rho[1]):
        raise Error(
            f"{jets.path}: the events of these jets have a median rho of {found:.3g} GeV a unit "
            f"area, but the tagger holds for {rho[0]:.3g} to {rho[1]:.3g}. Extract jets from "
            f"events like its own{', or with --pile-up subtract' * (rho[0] == 0)}, {remedy}"
        )
