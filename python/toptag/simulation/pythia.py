"""One shard of Pythia 8 + Delphes."""

from toptag.simulation.matching import Matching
from toptag.simulation.programs import simulator
from toptag.simulation.sample import Sample, Shard
from toptag.simulation.shard import EVENTS_FILE, LHE_FILE, Made, ShardJob

QCD_CHANNELS = ("gg2gg", "gg2qqbar", "qg2qg", "qq2qq", "qqbar2gg", "qqbar2qqbarNew")


def _decays(particle: int, products: str) -> list[str]:
    return [f"{particle}:onMode = off", f"{particle}:onIfAny = {products}"]


QUARKS = "1 2 3 4 5"
PROCESSES = {
    "top": ["Top:gg2ttbar = on", "Top:qqbar2ttbar = on", *_decays(24, QUARKS)],
    "qcd": [
        *(f"HardQCD:{name} = on" for name in QCD_CHANNELS),
        "HardQCD:nQuarkNew = 4",
        "PDFinProcess:nQuarkIn = 4",
    ],
    "bottom": ["HardQCD:hardbbbar = on"],
    "w": ["WeakDoubleBoson:ffbar2WW = on", *_decays(24, QUARKS)],
    "z": ["WeakDoubleBoson:ffbar2gmZgmZ = on", "WeakZ0:gmZmode = 2", *_decays(23, QUARKS)],
    "higgs": ["HiggsSM:ffbar2HZ = on", *_decays(25, "5"), *_decays(23, "12 14 16")],
}
# With this power, top and QCD jets both spread from 300 to 3000 GeV at 14 TeV.
FLATTENING = ["PhaseSpace:bias2Selection = on", "PhaseSpace:bias2SelectionPow = 5.5"]
# From the chapter "aMC@NLO Matching" of Pythia's manual. It leaves the kind of global recoil to
# the user, and this is the kind with which MadGraph runs Pythia.
MCATNLO = [
    "SpaceShower:pTmaxMatch = 1",
    "SpaceShower:pTmaxFudge = 1",
    "SpaceShower:MEcorrections = off",
    "TimeShower:pTmaxMatch = 1",
    "TimeShower:pTmaxFudge = 1",
    "TimeShower:MEcorrections = off",
    "TimeShower:weightGluonToQuark = 1",
    "TimeShower:globalRecoil = on",
    "TimeShower:globalRecoilMode = 2",
    "TimeShower:nMaxGlobalRecoil = 1",
    "TimeShower:nMaxGlobalBranch = 1",
    "TimeShower:limitPTmaxGlobal = on",
]
# From the chapter "POWHEG Matching": the showers start at the kinematic limit, and emissions
# harder than POWHEG's own are vetoed.
POWHEG = [
    "SpaceShower:pTmaxMatch = 2",
    "TimeShower:pTmaxMatch = 2",
    "POWHEG:veto = 1",
    "POWHEG:vetoCount = 3",
    "POWHEG:pTdef = 1",
    "POWHEG:emitted = 0",
    "POWHEG:pTemt = 0",
    "POWHEG:pThard = 0",
]


def _matching_commands(matching: Matching) -> list[str]:
    if matching.scheme == "MC@NLO":
        return [*MCATNLO, f"TimeShower:nPartonsInBorn = {matching.born_partons}"]
    return POWHEG if matching.scheme == "POWHEG" else []


def commands(sample: Sample, shard: Shard) -> str:
    if sample.lhe:
        source = ["Beams:frameType = 4", f"Beams:LHEF = {LHE_FILE}"]
        source += _matching_commands(sample.lhe.matching)
    else:
        source = [
            f"Beams:eCM = {sample.energy * 1000}",
            *PROCESSES[sample.process],
            *FLATTENING * sample.flat,
            f"PhaseSpace:pTHatMin = {sample.hard_pt[0]}",
            f"PhaseSpace:pTHatMax = {sample.hard_pt[1]}",
        ]
    lines = [
        f"Main:numberOfEvents = {shard.events}",
        "Random:setSeed = on",
        f"Random:seed = {shard.seed}",
        *source,
        f"PartonLevel:MPI = {'on' if sample.mpi else 'off'}",
        "Print:quiet = on",
    ]
    return "\n".join(lines) + "\n"


def simulate(job: ShardJob) -> Made:
    program = simulator()
    (job.folder / "pythia.cmnd").write_text(commands(job.sample, job.shard))
    with job.detector() as card:
        command = [program, card, "pythia.cmnd", EVENTS_FILE, str(job.compression)]
        log = job.generate(command, r"toptag events (\d+)")
    return Made(job.count_events(log), float(log.rpartition("toptag picobarn")[2].split()[0]))
