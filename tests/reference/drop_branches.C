// Copies a Delphes file without the branches and leaves that fit any of the patterns.
R__LOAD_LIBRARY(libDelphes)

void drop_branches(const char* source, const char* copy, std::vector<const char*> patterns) {
  TFile input(source), output(copy, "CREATE");
  auto* tree = input.Get<TTree>("Delphes");
  for (const char* pattern : patterns) tree->SetBranchStatus(pattern, false);
  tree->CloneTree(-1, "fast")->Write();
}
