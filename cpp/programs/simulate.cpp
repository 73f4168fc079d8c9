// Pythia 8 followed by Delphes. It makes the events that DelphesPythia8 makes, but lets the caller
// choose the compression, on which that program spends a third of its time.
//
// Usage: toptag-simulate DELPHES_CARD PYTHIA_COMMANDS OUTPUT COMPRESSION
//        toptag-simulate --minimum-bias PYTHIA_COMMANDS OUTPUT MAX_PT
// The second form writes the collisions as a file for Delphes' PileUpMerger.
// It is a program of its own because libDelphes must stay out of toptag's process.
#include <ExRootAnalysis/ExRootConfReader.h>
#include <ExRootAnalysis/ExRootTreeBranch.h>
#include <ExRootAnalysis/ExRootTreeWriter.h>
#include <Pythia8/Pythia.h>
#include <Pythia8Plugins/PowhegHooks.h>
#include <TDatabasePDG.h>
#include <TFile.h>
#include <TObjArray.h>
#include <TTree.h>
#include <classes/DelphesClasses.h>
#include <classes/DelphesFactory.h>
#include <classes/DelphesPileUpWriter.h>
#include <modules/Delphes.h>
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <iostream>

namespace {

constexpr int events_per_report = 50, failures_in_a_row = 20;

void describe(HepMCEvent& event, long number, Pythia8::Pythia& pythia) {
  const Pythia8::Info& info = pythia.info;
  event.Number = number;
  event.ReadTime = event.ProcTime = event.CrossSection = event.CrossSectionError = 0;
  event.ProcessID = info.code();
  event.MPI = info.nMPI();
  // A flattened spectrum is wanted as it is; Pythia's weights would restore the falling one.
  event.Weight = pythia.flag("PhaseSpace:bias2Selection") ? 1 : info.weight();
  event.Scale = info.QRen();
  event.ScalePDF = info.QFac();
  event.AlphaQED = info.alphaEM();
  event.AlphaQCD = info.alphaS();
  event.ID1 = info.id1();
  event.X1 = info.x1();
  event.PDF1 = info.pdf1();
  event.ID2 = info.id2();
  event.X2 = info.x2();
  event.PDF2 = info.pdf2();
}

/// The three lists from which a Delphes card starts.
class ParticleLists {
 public:
  explicit ParticleLists(Delphes& delphes)
      : factory_(*delphes.GetFactory()),
        all_(*delphes.ExportArray("allParticles")),
        stable_(*delphes.ExportArray("stableParticles")),
        partons_(*delphes.ExportArray("partons")) {}

  // Pythia's first entry stands for the whole event and is left out, which shifts every index.
  void fill(const Pythia8::Event& event) {
    for (int index = 1; index < event.size(); ++index) {
      const Pythia8::Particle& from = event[index];
      const TParticlePDG* known = TDatabasePDG::Instance()->GetParticle(from.id());
      Candidate* to = factory_.NewCandidate();
      to->PID = from.id();
      to->Status = from.statusHepMC();
      to->Charge = known ? static_cast<int>(known->Charge() / 3) : -999;
      to->Mass = from.m();
      std::tie(to->M1, to->M2) = std::pair(from.mother1() - 1, from.mother2() - 1);
      std::tie(to->D1, to->D2) = std::pair(from.daughter1() - 1, from.daughter2() - 1);
      to->Momentum.SetXYZT(from.px(), from.py(), from.pz(), from.e());
      to->Position.SetXYZT(from.xProd(), from.yProd(), from.zProd(), from.tProd());
      to->DecayPosition.SetXYZT(from.xDec(), from.yDec(), from.zDec(), from.tDec());
      all_.Add(to);
      const bool is_parton = from.idAbs() <= 5 || from.idAbs() == 15 || from.isGluon();
      if (known && (to->Status == 1 || is_parton)) (to->Status == 1 ? stable_ : partons_).Add(to);
    }
  }

 private:
  DelphesFactory& factory_;
  TObjArray &all_, &stable_, &partons_;
};

void start(Pythia8::Pythia& pythia, const char* commands) {
  if (!pythia.readFile(commands)) throw std::runtime_error("Pythia did not accept its settings");
  // Pythia's POWHEG settings do nothing without these hooks.
  if (pythia.mode("POWHEG:veto")) pythia.setUserHooksPtr(std::make_shared<Pythia8::PowhegHooks>());
  if (!pythia.init()) throw std::runtime_error("Pythia did not start");
}

bool next_event(Pythia8::Pythia& pythia) {
  for (int attempt = 0; attempt < failures_in_a_row && !pythia.info.atEndOfFile(); ++attempt) {
    if (pythia.next()) return true;
  }
  return false;
}

void simulate(const char* card_path, const char* commands, const char* output, int compression) {
  // Delphes' objects own one another, and are left to the end of the process.
  auto& file = *new TFile(output, "CREATE", "", compression);
  auto& writer = *new ExRootTreeWriter(&file, "Delphes");
  ExRootTreeBranch& event_branch = *writer.NewBranch("Event", HepMCEvent::Class());
  writer.GetTree()->SetAutoSave(0);
  auto& card = *new ExRootConfReader;
  card.ReadFile(card_path);
  auto& delphes = *new Delphes("Delphes");
  delphes.SetConfReader(&card);
  delphes.SetTreeWriter(&writer);
  ParticleLists particles(delphes);
  delphes.InitTask();

  Pythia8::Pythia pythia;
  start(pythia, commands);
  long made = 0;
  while (made < pythia.mode("Main:numberOfEvents") && next_event(pythia)) {
    writer.Clear();
    delphes.Clear();
    describe(*static_cast<HepMCEvent*>(event_branch.NewEntry()), made, pythia);
    particles.fill(pythia.event);
    delphes.ProcessTask();
    writer.Fill();
    if (++made % events_per_report == 0) std::cout << "toptag events " << made << std::endl;
  }
  delphes.FinishTask();
  writer.Write();
  file.Close();
  if (file.TestBit(TFile::kWriteError))
    throw std::runtime_error("the events could not be written: check the disk's space");
  std::cout << "toptag picobarn " << pythia.info.sigmaGen() * 1e9 << std::endl;
}

/// Leaves out the collisions in which any parton or particle is above `max_pt`.
void write_minimum_bias(const char* commands, const char* output, double max_pt) {
  Pythia8::Pythia pythia;
  start(pythia, commands);
  DelphesPileUpWriter writer(output);
  const auto is_hard = [&](const Pythia8::Particle& each) { return each.pT() > max_pt; };
  for (int made = 0; made < pythia.mode("Main:numberOfEvents");) {
    if (!next_event(pythia)) throw std::runtime_error("Pythia made no minimum-bias collision");
    if (std::any_of(pythia.event.begin(), pythia.event.end(), is_hard)) continue;
    for (const Pythia8::Particle& each : pythia.event) {
      if (!each.isFinal() || !TDatabasePDG::Instance()->GetParticle(each.id())) continue;
      writer.WriteParticle(each.id(), each.xProd(), each.yProd(), each.zProd(), each.tProd(),
                           each.px(), each.py(), each.pz(), each.e());
    }
    writer.WriteEntry();
    ++made;
  }
  writer.WriteIndex();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // A job that is killed takes its simulations with it.
  try {
    if (argv[1] == std::string("--minimum-bias")) {
      write_minimum_bias(argv[2], argv[3], std::stod(argv[4]));
    } else {
      simulate(argv[1], argv[2], argv[3], std::stoi(argv[4]));
    }
  } catch (const std::exception& problem) {
    std::cerr << problem.what() << std::endl;
    std::_Exit(1);
  }
  std::_Exit(0);
}
