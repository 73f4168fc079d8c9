"""One shard of Pythia 8 + Delphes."""

from toptag._base import MAX_ABS_ETA
from toptag.simulation.matching import Matching
from toptag.simulation.prescale import GENERAL_RADIUS, Aim, least_pt
from toptag.simulation.processes import DEFAULT_ZPRIME_MASS, WITH_B_QUARKS
from toptag.simulation.programs import simulator
from toptag.simulation.sample import Sample, Shard
from toptag.simulation.shard import EVENTS_FILE, LHE_FILE, Made, ShardJob

# The paper's range is unweighted. With this power, its jets spread from 300 to 3000 GeV.
UNWEIGHTED_FLATTENING = [
    "PhaseSpace:bias2Selection = on",
    "PhaseSpace:bias2SelectionPow = 5.5",
    "Toptag:dropWeights = on",
]
# Pythia weights the events to make up for it.
MORE_B_QUARKS = [
    "Enhancements:doEnhance = on",
    "Enhancements:overSampleFSR = 1",
    "EnhancedSplittings:List = {fsr:G2BB=4}",
]
# Particles further than this outside a jet hardly ever bend into it.
ETA_MARGIN = 0.5
LIMITED_RADIATION = "SpaceShower:pTmaxMatch = 1"
# The values of Toptag:record.
WHOLE_RECORD, DECAYS_ALONE, NO_RECORD = range(3)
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


def _hard_process(sample: Sample) -> list[str]:
    if sample.lhe:
        source = ["Beams:frameType = 4", f"Beams:LHEF = {LHE_FILE}"]
        return source + _matching_commands(sample.lhe.matching)
    lines = [f"Beams:eCM = {sample.energy * 1000}"]
    if sample.pythia:
        return lines + sample.pythia.lines
    assert sample.hard_process
    lines += [*sample.hard_process.settings, *WITH_B_QUARKS * sample.b_quarks]
    if not sample.hard_pt:
        return [*lines, f"32:m0 = {sample.mass or DEFAULT_ZPRIME_MASS}"]
    if sample.flat and not sample.is_prescaled:
        lines += UNWEIGHTED_FLATTENING
    elif sample.limits_radiation:
        lines.append(LIMITED_RADIATION)
    low, high = sample.hard_pt
    return [*lines, f"PhaseSpace:pTHatMin = {low}", f"PhaseSpace:pTHatMax = {high}"]


def _prescale(sample: Sample) -> list[str]:
    if not (sample.pt and sample.is_prescaled):
        return []
    aim, (low, high) = sample.aim or Aim((GENERAL_RADIUS,)), sample.pt
    settings = {
        "low": low,
        "high": high,
        "leastPT": least_pt(low),
        "radii": "{" + ",".join(map(str, aim.radii)) + "}",
        "leading": aim.leading,
        "prongs": aim.prongs,
        "copies": aim.copies,
        "bounded": sample.aim is not None,
        "flat": sample.flat,
        "training": aim.is_for_training,
    }
    if lift := sample.lift:
        settings |= {"hardEdge": lift.edge * low, "hardPower": lift.power}
    lines = [f"Toptag:{name} = {value}" for name, value in settings.items()]
    return lines + MORE_B_QUARKS * bool(aim.prongs)


def commands(sample: Sample, shard: Shard) -> str:
    """The shard's own settings come last, and so replace any in a user's file."""
    lines = [
        *_hard_process(sample),
        *_prescale(sample),
        f"Main:numberOfEvents = {shard.events}",
        "Random:setSeed = on",
        f"Random:seed = {shard.seed}",
        f"PartonLevel:MPI = {'on' if sample.mpi else 'off'}",
        f"Print:quiet = {not sample.pythia}",  # It would hide what is wrong with a user's file.
    ]
    return "\n".join(lines) + "\n"


def _record(job: ShardJob) -> int:
    if job.sample.card or job.sample.is_own:
        return WHOLE_RECORD
    if not job.sample.has_truth:
        return NO_RECORD
    return DECAYS_ALONE if job.is_for_jets_alone else WHOLE_RECORD


def _max_eta(job: ShardJob) -> float:
    """A training needs no forward particles, which take a tenth of the time. 0 keeps them."""
    aim = job.sample.aim
    if not (job.is_for_jets_alone and aim and aim.is_for_training) or job.sample.mergers:
        return 0
    return MAX_ABS_ETA + max(aim.radii) + ETA_MARGIN


def simulate(job: ShardJob) -> Made:
    program = simulator()
    own = f"Toptag:record = {_record(job)}\nToptag:maxEta = {_max_eta(job)}\n"
    (job.folder / "pythia.cmnd").write_text(commands(job.sample, job.shard) + own)
    with job.detector() as card:
        command = [program, card, "pythia.cmnd", EVENTS_FILE, str(job.compression)]
        log = job.generate(command, r"toptag events (\d+)")
    events = job.count_events(log)
    return Made(events, *map(float, log.rpartition("toptag picobarn")[2].split()[:2]))
