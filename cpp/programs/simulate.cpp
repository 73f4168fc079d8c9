// Pythia 8 followed by Delphes. It makes the events that DelphesPythia8 makes, but can prescale
// them, and lets the caller choose the compression, on which that program spends a third of its
// time.
//
// Usage: toptag-simulate DELPHES_CARD PYTHIA_COMMANDS OUTPUT COMPRESSION
//        toptag-simulate --minimum-bias PYTHIA_COMMANDS OUTPUT MAX_PT
//        toptag-simulate --hard-events PYTHIA_COMMANDS OUTPUT
// The second form writes collisions for Delphes' PileUpMerger, and the third an LHE file.
// It is a program of its own because libDelphes must stay out of toptag's process.
#include <ExRootAnalysis/ExRootConfReader.h>
#include <ExRootAnalysis/ExRootTreeBranch.h>
#include <ExRootAnalysis/ExRootTreeWriter.h>
#include <TDatabasePDG.h>
#include <TFile.h>
#include <TTree.h>
#include <classes/DelphesClasses.h>
#include <classes/DelphesPileUpWriter.h>
#include <modules/Delphes.h>
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <format>
#include <iostream>

#include "formats/object_names.hpp"
#include "generator.hpp"

namespace {

using namespace toptag;

constexpr int events_per_report = 50;

void describe(HepMCEvent& event, long number, const Generator& generator) {
  const Pythia8::Info& info = generator.info();
  event.Number = number;
  event.ReadTime = event.ProcTime = event.CrossSection = event.CrossSectionError = 0;
  event.ProcessID = info.code();
  event.MPI = info.nMPI();
  event.Weight = generator.weight();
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

  Generator generator(commands);
  ExRootTreeBranch* shower_branch =
      generator.reuses_showers() ? writer.NewBranch(shared_shower_branch, Event::Class()) : nullptr;
  long made = 0;
  double sum_of_weights = 0;
  while (made < generator.events_wanted() && generator.next(generator.events_wanted() - made)) {
    writer.Clear();
    delphes.Clear();
    describe(*static_cast<HepMCEvent*>(event_branch.NewEntry()), made, generator);
    if (shower_branch) {
      auto& shower = *static_cast<Event*>(shower_branch->NewEntry());
      shower.Number = generator.shower_number();
      shower.ReadTime = shower.ProcTime = 0;
    }
    sum_of_weights += generator.weight();
    particles.fill(generator.event(), generator.record(), generator.max_eta());
    delphes.ProcessTask();
    writer.Fill();
    if (++made % events_per_report == 0) std::cout << "toptag events " << made << std::endl;
  }
  delphes.FinishTask();
  writer.Write();
  file.Close();
  if (file.TestBit(TFile::kWriteError))
    throw std::runtime_error("the events could not be written: check the disk's space");
  std::cout << std::format("toptag picobarn {} {}", generator.picobarns(sum_of_weights),
                           sum_of_weights)
            << std::endl;
}

/// Leaves out the collisions in which any parton or particle is above `max_pt`.
void write_minimum_bias(const char* commands, const char* output, double max_pt) {
  Generator generator(commands);
  DelphesPileUpWriter writer(output);
  const auto is_hard = [&](const Pythia8::Particle& each) { return each.pT() > max_pt; };
  for (int made = 0; made < generator.events_wanted();) {
    if (!generator.next()) throw std::runtime_error("Pythia made no minimum-bias collision");
    const std::vector<Pythia8::Particle>& particles = *generator.event().particles();
    if (std::ranges::any_of(particles, is_hard)) continue;
    for (const Pythia8::Particle& each : particles) {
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
  const bool stops_before_shower = argc == 4 && argv[1] == std::string("--hard-events");
  if (argc != 5 && !stops_before_shower) return 2;
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // A job that is killed takes its simulations with it.
  try {
    if (stops_before_shower) {
      Generator(argv[2], Generator::Level::hard_process).write_lhe(argv[3]);
    } else if (argv[1] == std::string("--minimum-bias")) {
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
