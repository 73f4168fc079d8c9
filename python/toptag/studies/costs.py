"""Rough costs of a study's steps, for `--dry-run`. They were measured on one Zen 5 core."""

from dataclasses import dataclass

from toptag.simulation.sample import Sample

SECONDS_PER_EVENT = {
    "pythia": {"top": 0.0032, "qcd": 0.0025},
    "herwig": {"top": 0.02, "qcd": 0.016},
}
SECONDS_PER_EXTRACTION = 0.00025
SECONDS_TO_START = {"pythia": 1, "herwig": 6}
MPI_FACTOR = 3
# What each pile-up collision adds to an event.
SECONDS_PER_COLLISION = 0.0008
SCRATCH_BYTES_PER_COLLISION = 8000
FLAT_YIELD = 1.8
# Of weighted events, about this share has a jet above the window's start.
PRESCALED_SHARE, HERWIG_SHARE, WINDOW_SHARE = 0.5, 0.17, 0.8
# The abandoned events add this much to the time of each that is kept.
PRESCALE_FACTOR = 1.5
BYTES_PER_JET = 1250
SCRATCH_BYTES_PER_EVENT = {
    "pythia": {"top": 90_000, "qcd": 30_000},
    "herwig": {"top": 300_000, "qcd": 300_000},
}
STOCK_BYTES_PER_EVENT = 65_000
BDT_SECONDS_PER_JET = 0.0003
TAGGER_BYTES = 5_000_000
# Of the jets of both classes, the share that is contained or background.
USABLE_SHARE = 0.85


@dataclass(frozen=True)
class Cost:
    name: str
    steps: int
    left: int
    """How many of them are still to do. The rest of the figures are for these."""
    core_seconds: float
    kept_bytes: float
    scratch_bytes: float = 0
    """For each worker, while it runs."""


def usual_yield(sample: Sample, leading: bool) -> float:
    """Jets or tops in the window for each event, in a spectrum that falls as pT^-5."""
    assert sample.pt
    if sample.flat or not sample.hard_pt:
        return FLAT_YIELD
    low, high = sample.pt
    if sample.is_prescaled:
        share = PRESCALED_SHARE * (1 - (high / low) ** -5) ** 0.5
    elif sample.is_weighted:
        share = HERWIG_SHARE * (1 - (high / low) ** -5)
    elif sample.hard_range == "window":
        share = WINDOW_SHARE * (1 - (high / low) ** -5)
    else:
        share = (low / sample.hard_pt[0]) ** -5 * (1 - (high / low) ** -5)
    return float(share * (1.1 if leading else 1.7))


def simulation(
    name: str, steps: int, left: int, sample: Sample, events: int, jets: int, radii: int
) -> Cost:
    busy = MPI_FACTOR if sample.mpi else 1
    each = busy * (
        SECONDS_PER_EVENT[sample.shower][sample.label] + max(radii, 1) * SECONDS_PER_EXTRACTION
    )
    each *= PRESCALE_FACTOR if sample.is_prescaled else 1
    each += sample.mean_pile_up * SECONDS_PER_COLLISION
    seconds = left * (SECONDS_TO_START[sample.shower] + events * each)
    scratch = busy * events * SCRATCH_BYTES_PER_EVENT[sample.shower][sample.label]
    scratch += round(events * sample.mean_pile_up * SCRATCH_BYTES_PER_COLLISION)
    return Cost(name, steps, left, seconds, busy * jets * BYTES_PER_JET, scratch * bool(left))


def extraction(name: str, steps: int, left: int, input_bytes: int) -> Cost:
    events = input_bytes / STOCK_BYTES_PER_EVENT
    return Cost(name, steps, left, events * SECONDS_PER_EXTRACTION, events * BYTES_PER_JET)
