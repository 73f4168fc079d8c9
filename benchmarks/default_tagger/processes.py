"""The Pythia processes that the default taggers learn from, besides those of `generate`."""

from pathlib import Path

from toptag.simulation.pythia import LIMITED_RADIATION
from toptag.simulation.pythia_file import PythiaFile

TO_QUARKS = """
23:onMode = off
23:onIfAny = 1 2 3 4 5
25:onMode = off
25:onIfAny = 5
24:onMode = off
"""
HADRONIC_W, LEPTONIC_W = "24:onIfAny = 1 2 3 4 5", "24:onIfAny = 11 13"
# Unweighted, and about even in log pT.
SPREAD_IN_PT = """
PhaseSpace:pTHatMin = 170
PhaseSpace:pTHatMax = 4200
PhaseSpace:bias2Selection = on
PhaseSpace:bias2SelectionPow = {power}
Toptag:dropWeights = on
"""
# A Higgs boson's partner is polarised along its flight, and those of WW and ZZ mostly across it.
BOSON_PAIRS = {
    "hw": ("HiggsSM:ffbar2HW = on", 4.8),
    "hz": ("HiggsSM:ffbar2HZ = on", 4.9),
    "ww": ("WeakDoubleBoson:ffbar2WW = on", 4.7),
    "zz": ("WeakDoubleBoson:ffbar2gmZgmZ = on\nWeakZ0:gmZmode = 2", 4.7),
}
# Vector-like quarks, each of which decays to bW, tZ or tH.
TPRIME_PAIRS = """
FourthTop:gg2tPrimetPrimebar = on
FourthTop:qqbar2tPrimetPrimebar = on
8:m0 = {mass}
8:mWidth = 10
8:doForceWidth = on
8:oneChannel = 1 0.3 100 24 5
8:addChannel = 1 0.35 100 6 23
8:addChannel = 1 0.35 100 6 25
"""


def _file(name: str, *blocks: str) -> PythiaFile:
    lines = "\n".join(blocks).split("\n")
    pairs = (line.partition(" = ") for line in lines if line)
    return PythiaFile(Path(name), tuple((setting, value) for setting, _, value in pairs))


def boson_pair(name: str) -> PythiaFile:
    process, power = BOSON_PAIRS[name]
    spread = SPREAD_IN_PT.format(power=power)
    return _file(name, process, spread, LIMITED_RADIATION, TO_QUARKS, HADRONIC_W)


def tprime_pair(mass: float, is_leptonic: bool = False) -> PythiaFile:
    process, w = TPRIME_PAIRS.format(mass=mass), LEPTONIC_W if is_leptonic else HADRONIC_W
    return _file("tprime", process, LIMITED_RADIATION, TO_QUARKS, w)
