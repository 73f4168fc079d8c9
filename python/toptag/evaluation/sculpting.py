"""What cuts do to the mass spectrum of the background."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import jensenshannon

from toptag.arrays import Floats, Mask
from toptag.formats.offers import Offer
from toptag.taggers.scored import ScoredJets
from toptag.taggers.tagger import Tagger

EDGES = np.arange(0, 321, 20.0)
PVALUE_CUTS = (0.05, 0.01)
# With fewer, chance alone would give a divergence of over 0.03.
ENOUGH_JETS = 100


@dataclass(frozen=True)
class MassSpectrum:
    shares: Floats
    """In the bins of EDGES, the last of which takes all heavier jets too."""
    errors: Floats
    jets: int

    @classmethod
    def of(cls, masses: Floats, weights: Floats) -> Self:
        bins, total = np.digitize(masses, EDGES[1:-1]), weights.sum() or 1
        sums, squares = (np.bincount(bins, weights**power, len(EDGES) - 1) for power in (1, 2))
        return cls(sums / total, np.sqrt(squares) / abs(total), len(masses))

    def divergence(self, other: "MassSpectrum") -> float | None:
        """Jensen and Shannon's, in bits: 0 for equal spectra, and 1 for disjoint ones."""
        if min(self.jets, other.jets) < ENOUGH_JETS:
            return None
        return float(jensenshannon(self.shares.clip(0), other.shares.clip(0), 2) ** 2)


@dataclass(frozen=True)
class Sculpting:
    column: str
    before: MassSpectrum
    at_points: dict[str, MassSpectrum]
    at_pvalues: dict[str, MassSpectrum]

    @classmethod
    def of(cls, tagger: Tagger, scored: ScoredJets) -> Self:
        pool = scored.pool
        column = "softdrop_mass" if pool.has("softdrop_mass") else "mass"
        masses, weights = pool[column], pool.weights

        def spectrum(passed: Mask) -> MassSpectrum:
            return MassSpectrum.of(
                masses[passed & pool.background], weights[passed & pool.background]
            )

        cuts = scored.cuts_of(tagger)
        at_points = {name: spectrum(scored.scores >= np.float32(cut)) for name, cut in cuts.items()}
        pvalues = _pvalues(tagger, scored, pool.offer)
        at_pvalues = {
            f"pvalue < {cut:g}": spectrum(pvalues < cut)
            for cut in PVALUE_CUTS
            if pvalues is not None
        }
        return cls(column, spectrum(pool.background), at_points, at_pvalues)

    def divergences(self) -> dict[str, float | None]:
        after = self.at_points | self.at_pvalues
        return {name: spectrum.divergence(self.before) for name, spectrum in after.items()}


def _pvalues(tagger: Tagger, scored: ScoredJets, offer: Offer) -> Floats | None:
    if not (tagger.manifest.qcd_tables and scored.pool.has("softdrop_mass")):
        return None
    # The tables take each score by itself, so the others need not be right.
    table = np.tile(scored.scores[:, None], len(tagger.manifest.scores))
    shares = list(tagger.qcd_shares(scored.pool, table, offer).values())
    pvalues = shares[tagger.column_of(scored.pool.signal)].astype(np.float64)
    return None if np.isnan(pvalues).all() else pvalues
