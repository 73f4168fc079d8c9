"""One shard of Herwig 7 + Delphes."""

import re

import awkward as ak
import uproot

from toptag._base import Error
from toptag.simulation.herwig_setup import installed_herwig
from toptag.simulation.sample import Sample
from toptag.simulation.shard import EVENTS_FILE, LHE_FILE, Made, ShardJob

HEPMC_FILE = "events.hepmc"
END_OF_LHE = "More events requested than available"
PICOBARN_PER_NANOBARN = 1000
# Herwig's cross section does not know that only these decays are left open.
HADRONIC_BRANCHING = 0.666213

COLLIDER = """
cd /Herwig/EventHandlers
create ThePEG::FixedCMSLuminosity Luminosity FixedCMSLuminosity.so
set Luminosity:Energy {energy}
set EventHandler:LuminosityFunction Luminosity
set EventHandler:BeamA /Herwig/Particles/p+
set EventHandler:BeamB /Herwig/Particles/p+
cd /Herwig/MatrixElements
set SubProcess:PartonExtractor /Herwig/Partons/PPExtractor
set /Herwig/Cuts/Cuts:MHatMin {low}*GeV
"""
PROCESSES = {
    "top": """
insert SubProcess:MatrixElements 0 MEHeavyQuark
set /Herwig/Cuts/TopKtCut:MinKT {low}*GeV
set /Herwig/Cuts/TopKtCut:MaxKT {high}*GeV
do /Herwig/Particles/t:SelectDecayModes t->b,u,dbar; t->b,c,sbar; t->b,sbar,u; t->b,c,dbar;
""",
    "qcd": """
insert SubProcess:MatrixElements 0 MEQCD2to2
set MEQCD2to2:MaximumFlavour {flavours}
set /Herwig/Cuts/JetKtCut:MinKT {low}*GeV
set /Herwig/Cuts/JetKtCut:MaxKT {high}*GeV
""",
}
# Each process's matrix element and pT cut, and the power of pT by which its soft events are rare.
SOFT_PARTS = {"top": ("MEHeavyQuark", "TopKtCut", 4), "qcd": ("MEQCD2to2", "JetKtCut", 5)}
FLAT_POWER = 5.5
# Herwig can weight a whole process only by one power of pT. So a copy takes the softer events.
SOFT_COPY = """
cp {element} SoftElement
cp SubProcess SoftProcess
erase SoftProcess:MatrixElements 0
insert SoftProcess:MatrixElements 0 SoftElement
create ThePEG::ReweightMinPT Rarity ReweightMinPT.so
set Rarity:Power {power}
set Rarity:Scale {high}*GeV
insert SoftElement:Preweights 0 Rarity
cp /Herwig/Cuts/{cut} SoftCut
set SoftCut:MinKT {low}*GeV
set SoftCut:MaxKT {high}*GeV
create ThePEG::Cuts SoftCuts
set SoftCuts:MHatMin {low}*GeV
insert SoftCuts:OneCuts 0 SoftCut
set SoftProcess:Cuts SoftCuts
insert /Herwig/EventHandlers/EventHandler:SubProcessHandlers 1 SoftProcess
"""
# As in Herwig's example LHE-POWHEG.in, no emission is harder than the event's scale. That is all
# that POWHEG events need, and it suits leading-order ones too.
FROM_LHE = f"""
cd /Herwig/EventHandlers
library LesHouches.so
create ThePEG::LesHouchesFileReader Reader
create ThePEG::Cuts NoCuts
set Reader:FileName {LHE_FILE}
set Reader:AllowedToReOpen No
set Reader:InitPDFs 0
set Reader:Cuts NoCuts
set Reader:MomentumTreatment RescaleEnergy
set Reader:PDFA /Herwig/Partons/HardLOPDF
set Reader:PDFB /Herwig/Partons/HardLOPDF
create ThePEG::LesHouchesEventHandler Handler
insert Handler:LesHouchesReaders 0 Reader
set Handler:WeightOption VarNegWeight
set Handler:WeightNormalization CrossSection
set Handler:PartonExtractor /Herwig/Partons/PPExtractor
set Handler:CascadeHandler /Herwig/Shower/ShowerHandler
set Handler:HadronizationHandler /Herwig/Hadronization/ClusterHadHandler
set Handler:DecayHandler /Herwig/Decays/DecayHandler
set /Herwig/Generators/EventGenerator:EventHandler Handler
set /Herwig/Partons/RemnantDecayer:AllowTop Yes
set /Herwig/Shower/ShowerHandler:MaxPtIsMuF Yes
set /Herwig/Shower/ShowerHandler:RestrictPhasespace Yes
set /Herwig/Shower/PartnerFinder:PartnerMethod Random
set /Herwig/Shower/PartnerFinder:ScaleChoice Partner
"""
# From Herwig's example LHE-MCatNLO.in: the shower that MadGraph's subtraction terms assume.
MCATNLO = """
set /Herwig/Shower/KinematicsReconstructor:InitialInitialBoostOption LongTransBoost
set /Herwig/Shower/KinematicsReconstructor:ReconstructionOption General
set /Herwig/Shower/KinematicsReconstructor:InitialStateReconOption Rapidity
set /Herwig/Shower/ShowerHandler:SpinCorrelations No
"""
NO_MPI = "set /Herwig/Shower/ShowerHandler:MPIHandler NULL\n"
OUTPUT = f"""
cd /Herwig/Generators
create ThePEG::HepMCFile HepMC HepMCAnalysis.so
set HepMC:Filename {HEPMC_FILE}
set HepMC:PrintEvent 2000000000
set HepMC:Format GenEvent
set HepMC:Units GeV_mm
insert EventGenerator:AnalysisHandlers 0 HepMC
set EventGenerator:PrintEvent 0
saverun shard EventGenerator
"""


def _own_process(sample: Sample) -> str:
    assert sample.pt and sample.hard_pt
    (least, high), soft = sample.hard_pt, ""
    low = least
    if sample.hard_range == "wide":
        element, cut, power = SOFT_PARTS[sample.process]
        # Its sampler needs some room above the copy.
        low = min(sample.pt[sample.flat], max(sample.pt[0], high / 2))
        soft = SOFT_COPY.format(
            element=element,
            cut=cut,
            power=FLAT_POWER if sample.flat else power,
            low=least,
            high=low,
        )
    own = COLLIDER + PROCESSES[sample.process]
    flavours = 4 + sample.b_quarks
    return own.format(energy=sample.energy * 1000, low=low, high=high, flavours=flavours) + soft


def commands(sample: Sample) -> str:
    if sample.lhe:
        source = FROM_LHE + (MCATNLO if sample.lhe.matching.scheme == "MC@NLO" else "")
    else:
        source = _own_process(sample)
    return source + ("" if sample.mpi else NO_MPI) + OUTPUT


def simulate(job: ShardJob) -> Made:
    """Delphes runs after Herwig, on a file: through a pipe, each could wait for the other."""
    herwig, folder, seed = installed_herwig(job.programs), job.folder, f"--seed={job.shard.seed}"
    (folder / "shard.in").write_text(commands(job.sample))
    job.programs.run(herwig.command("read", "shard.in"), folder, environment=herwig.environment)
    # Herwig replaces a dropped LHE event with the next. If it lacks only one at the file's end, it
    # showers the first again, whatever AllowedToReOpen says. If it lacks more, it stops with an
    # error, having written all the others. So it is always asked for more than there are.
    events = 2 * job.shard.events + 2 if job.sample.lhe else job.shard.events
    run = herwig.command("run", "shard.run", f"--numevents={events}", seed, "--debug=1")
    try:
        log = job.generate(run, r"event>\s*(\d+)", environment=herwig.environment)
    except Error as problem:
        if END_OF_LHE not in str(problem):
            raise
        log = str(problem).partition("\n")[2]
    with job.detector() as card:
        job.programs.run(["DelphesHepMC2", card, EVENTS_FILE, HEPMC_FILE], folder)
    (folder / HEPMC_FILE).unlink()
    events = job.count_events(log)
    with uproot.open((folder / EVENTS_FILE).open("rb")) as file:
        weights = float(ak.sum(ak.values_astype(file["Delphes/Event.Weight"].array(), float)))
    return Made(events, _cross_section(job, weights / events), weights)


def _cross_section(job: ShardJob, mean_weight: float) -> float:
    if job.sample.lhe:
        return job.sample.lhe.xsec
    summary = next(job.folder.glob("shard*.out")).read_text()
    # Written as 1.23(4)e-03, with the error in brackets. It is that of the events without weights.
    total = re.findall(r"^Total \(from attempted.* (\S+)$", summary, re.MULTILINE)[0]
    decays = HADRONIC_BRANCHING**2 if job.sample.process == "top" else 1
    return float(re.sub(r"\(\d+\)", "", total)) * PICOBARN_PER_NANOBARN * decays * mean_weight
