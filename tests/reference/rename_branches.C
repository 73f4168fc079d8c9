// Copies a Delphes file with other sets of branches, to give it the look of other cards.
R__LOAD_LIBRARY(libDelphes)
#include "classes/DelphesClasses.h"

// Each line of the plan is an output's path, its number of events, and pairs of a new and an old
// branch name.
void rename_branches(std::string source, std::string plan) {
  TFile input(source.c_str());
  auto* old = input.Get<TTree>("Delphes");
  std::map<std::string, TClonesArray*> lists;
  for (auto* branch : *old->GetListOfBranches()) {
    if (branch->IsA() == TBranch::Class()) continue;
    old->SetBranchAddress(branch->GetName(), &lists[branch->GetName()]);
  }
  old->GetEntry(0);
  std::ifstream lines(plan);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string path, name, original;
    Long64_t events;
    words >> std::quoted(path) >> events;
    TFile output(path.c_str(), "CREATE", "", 0);
    auto* tree = new TTree("Delphes", "");
    while (words >> name >> original) tree->Branch(name.c_str(), &lists.at(original), 16000, 99);
    for (Long64_t entry = 0; entry < events; ++entry) {
      old->GetEntry(entry);
      tree->Fill();
    }
    tree->Write();
  }
}
