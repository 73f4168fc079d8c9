"""The hard processes that `generate` knows."""

from dataclasses import dataclass

QCD_CHANNELS = ("gg2gg", "gg2qqbar", "qg2qg", "qq2qq", "qqbar2gg", "qqbar2qqbarNew")
QUARKS = "1 2 3 4 5"
TOP_PAIRS = ("Top:gg2ttbar = on", "Top:qqbar2ttbar = on")
# In GeV.
DEFAULT_ZPRIME_MASS, LEAST_ZPRIME_MASS = 2000.0, 400.0


@dataclass(frozen=True)
class Lift:
    """How far below a jet window the hard process is sampled, in units of the window's start.

    Below `edge` its events become rarer by this `power` of their pT, which about matches the
    square root of their chance to be lifted into the window by radiation.
    """

    least: float
    edge: float
    power: float


# No emission is harder than a QCD scattering. Of the jets at 550-650 GeV, under 1% come from below
# half the window's start.
OF_QCD = Lift(least=0.35, edge=0.72, power=6)
# Its lifted events can be reused, and so are worth more.
OF_ENRICHED_QCD = Lift(least=0.35, edge=0.88, power=3.8)
# Beside heavy particles Pythia radiates up to the beam's energy, which can lift any event.
OF_HEAVY_PARTICLES = Lift(least=0, edge=1, power=2)


@dataclass(frozen=True)
class HardProcess:
    settings: tuple[str, ...]
    """For Pythia."""
    lift: Lift | None = OF_HEAVY_PARTICLES
    """None if it is no scattering with a pT."""
    is_top: bool = False
    """Whether it makes hadronic tops."""

    @property
    def is_qcd(self) -> bool:
        return self.lift is OF_QCD


def _decays(particle: int, products: str) -> tuple[str, ...]:
    return f"{particle}:onMode = off", f"{particle}:onIfAny = {products}"


PROCESSES = {
    "top": HardProcess((*TOP_PAIRS, *_decays(24, QUARKS)), is_top=True),
    "qcd": HardProcess(
        (
            *(f"HardQCD:{name} = on" for name in QCD_CHANNELS),
            "HardQCD:nQuarkNew = 4",
            "PDFinProcess:nQuarkIn = 4",
        ),
        OF_QCD,
    ),
    "bottom": HardProcess(("HardQCD:hardbbbar = on",), OF_QCD),
    "w": HardProcess(("WeakDoubleBoson:ffbar2WW = on", *_decays(24, QUARKS))),
    "z": HardProcess(
        ("WeakDoubleBoson:ffbar2gmZgmZ = on", "WeakZ0:gmZmode = 2", *_decays(23, QUARKS))
    ),
    "higgs": HardProcess(("HiggsSM:ffbar2HZ = on", *_decays(25, "5"), *_decays(23, "12 14 16"))),
    "leptonic_top": HardProcess((*TOP_PAIRS, *_decays(24, "11 13"))),
    "zprime": HardProcess(
        (
            "NewGaugeBoson:ffbar2gmZZprime = on",
            "Zprime:gmZmode = 3",
            *_decays(32, "6"),
            *_decays(24, QUARKS),
        ),
        lift=None,
        is_top=True,
    ),
}
BOSONS = ("w", "z", "higgs")
WITH_B_QUARKS = ("HardQCD:nQuarkNew = 5", "PDFinProcess:nQuarkIn = 5")
