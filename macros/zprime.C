// An example analysis: the mass of pairs of top-tagged jets, as in a search for Z' -> ttbar.
//
//   toptag tag events.root --tagger my-tagger -o scores.root
//   root -l -b -q 'zprime.C("events.root", "scores.root", "zprime.root")'
//
// The events need Delphes' Electron and Muon branches, which its stock cards write.
R__LOAD_LIBRARY(libDelphes)

#include <ExRootAnalysis/ExRootTreeReader.h>
#include <TChain.h>
#include <TClonesArray.h>
#include <TFile.h>
#include <TH1D.h>
#include <TTreeReader.h>
#include <TTreeReaderValue.h>
#include <classes/DelphesClasses.h>

#include <toptag/macros.hpp>

template <class Object>
bool any_within(const TClonesArray* objects, const TLorentzVector& jet, double distance,
                double pt) {
  for (const TObject* entry : *objects) {
    const TLorentzVector p = static_cast<const Object*>(entry)->P4();
    if (p.Pt() > pt && p.DeltaR(jet) < distance) return true;
  }
  return false;
}

void fill_pair_mass(const std::string& events, const std::string& scores, TH1D& histogram) {
  TChain chain("Delphes"), friends("toptag");
  if (!chain.Add(events.c_str(), 0))
    throw toptag::Error(events + ": no Delphes tree. Check the path.");
  if (!friends.Add(scores.c_str(), 0))
    throw toptag::Error(scores + ": no friend tree. Run 'toptag tag'.");
  ExRootTreeReader reader(&chain);
  const TClonesArray *event_branch = reader.UseBranch("Event"),
                     *small_jets = reader.UseBranch("Jet");
  const TClonesArray *electrons = reader.UseBranch("Electron"), *muons = reader.UseBranch("Muon");
  if (!event_branch || !small_jets || !electrons || !muons) {
    throw toptag::Error(events +
                        ": it lacks Event, Jet, Electron or Muon. Use a stock Delphes card.");
  }
  if (!friends.GetBranch("medium"))
    throw toptag::Error(scores + ": no working points. Calibrate the tagger.");
  TTreeReader tags(&friends);
  TTreeReaderValue<Long64_t> number(tags, "number");
  TTreeReaderValue<double> held_out_weight(tags, "weight");
  TTreeReaderValue<std::vector<float>> pt(tags, "pt"), eta(tags, "eta"), phi(tags, "phi"),
      mass(tags, "mass");
  TTreeReaderValue<std::vector<bool>> medium(tags, "medium");

  const toptag::Error misaligned(scores + ": not the friend of " + events +
                                 ". Tag that file itself.");
  if (friends.GetEntries() != reader.GetEntries()) throw misaligned;
  Long64_t fat_jets = 0, without_small_jet = 0;
  for (Long64_t entry = 0; reader.ReadEntry(entry) && tags.Next(); ++entry) {
    const auto* event = static_cast<const Event*>(event_branch->At(0));
    if (event->Number != *number) throw misaligned;

    std::vector<TLorentzVector> tops;
    for (std::size_t i = 0; i < pt->size(); ++i) {
      TLorentzVector jet;
      jet.SetPtEtaPhiM(pt->at(i), eta->at(i), phi->at(i), mass->at(i));
      // An isolated lepton is clustered like anything else, and can pass for a prong.
      if (any_within<Electron>(electrons, jet, 1.0, 25) || any_within<Muon>(muons, jet, 1.0, 25))
        continue;
      ++fat_jets;
      without_small_jet += !any_within<Jet>(small_jets, jet, 0.8, 20);
      if (medium->at(i)) tops.push_back(jet);
    }
    const auto* hepmc = dynamic_cast<const HepMCEvent*>(event);
    const double weight = hepmc ? hepmc->Weight : static_cast<const LHEFEvent*>(event)->Weight;
    if (tops.size() >= 2) histogram.Fill((tops[0] + tops[1]).M(), weight * *held_out_weight);
  }
  // Event numbers repeat from file to file, but another file's jets point elsewhere.
  if (without_small_jet > fat_jets / 3) throw misaligned;
}

int zprime(const char* events, const char* scores, const char* output) {
  return toptag::exit_status([&] {
    TH1D histogram("mtt", ";m_{t#bar{t}} [GeV];Events", 50, 0, 5000);
    fill_pair_mass(events, scores, histogram);
    toptag::write_whole(output, [&](const std::string& path) {
      TFile(path.c_str(), "CREATE").WriteTObject(&histogram);
    });
    std::cout << histogram.GetEntries() << " events have two top-tagged jets" << std::endl;
  });
}
