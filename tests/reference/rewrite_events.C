// Copies a Delphes file in many ways, with ROOT and libDelphes.
R__LOAD_LIBRARY(libDelphes)
#include "classes/DelphesClasses.h"

void change(std::string how, Long64_t entry, std::map<std::string, TClonesArray*>& lists) {
  auto* event = static_cast<HepMCEvent*>(lists["Event"]->At(0));
  auto* particles = lists["Particle"];
  if (how == "weighted") event->Weight = entry % 5 == 0 ? -0.5 : 1 + entry % 3;
  if (how == "nan_weight" && entry == 7) event->Weight = NAN;
  if (how == "nan_momentum" && entry % 100 == 7)
    static_cast<Track*>(lists["EFlowTrack"]->At(0))->PT = NAN;
  if (how == "skimmed_particles") particles->ExpandCreateFast(60);
  if (how == "no_towers_in_event" && entry % 2) lists["Tower"]->Clear();
  if (how == "empty_events" && entry % 2) {
    for (auto name : {"EFlowTrack", "EFlowPhoton", "EFlowNeutralHadron", "Tower", "Jet"})
      lists[name]->Clear();
  }
  for (auto* object : *lists["Jet"]) {
    if (how == "bit_3") static_cast<Jet*>(object)->BTag <<= 3;
  }
  for (auto* object : *particles) {
    auto* particle = static_cast<GenParticle*>(object);
    if (how == "cyclic" && abs(particle->PID) == 24)
      particle->D1 = particle->D2 = particles->IndexOf(object);
  }
}

void rewrite(std::string source, std::string folder, std::string how, std::string dropped,
             int compression) {
  TFile input(source.c_str());
  auto* old = input.Get<TTree>("Delphes");
  TFile output((folder + "/" + how + ".root").c_str(), "CREATE", "", compression);
  auto* tree = new TTree("Delphes", "");
  std::map<std::string, TClonesArray*> lists;
  for (std::string name :
       {"Event", "Particle", "EFlowTrack", "EFlowPhoton", "EFlowNeutralHadron", "Tower", "Jet"}) {
    old->SetBranchAddress(name.c_str(), &lists[name]);
    old->GetEntry(0);
    const std::string stored = how == "renamed_jets" && name == "Jet" ? "SmallJet" : name;
    if (dropped.empty() || !name.starts_with(dropped)) {
      tree->Branch(stored.c_str(), &lists[name], 16000, how == "unsplit" ? 0 : 99);
    }
  }
  for (Long64_t entry = 0; entry < old->GetEntries() && how != "no_events"; ++entry) {
    old->GetEntry(entry);
    change(how, entry, lists);
    if (how != "skimmed" || entry % 3 == 0) tree->Fill();
    if (how == "cycles" && entry == 50) tree->Write();
  }
  if (how == "autosaved")
    tree->AutoSave();
  else
    tree->Write();
  output.Close();
}

void rewrite_events(std::string source, std::string folder) {
  for (const auto& [how, compression] :
       {std::pair{"lz4", 404}, {"zstd", 505}, {"lzma", 201}, {"uncompressed", 0}}) {
    rewrite(source, folder, how, "", compression);
  }
  for (std::string dropped : {"Particle", "Tower", "EFlow", "EFlowPhoton"}) {
    rewrite(source, folder, "without_" + dropped, dropped, 501);
  }
  for (auto how : {"autosaved", "bit_3", "cycles", "cyclic", "empty_events", "nan_momentum",
                   "nan_weight", "no_events", "no_towers_in_event", "renamed_jets", "skimmed",
                   "skimmed_particles", "unsplit", "weighted"}) {
    rewrite(source, folder, how, "", 501);
  }
}
