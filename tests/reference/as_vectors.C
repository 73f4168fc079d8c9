// Copies a tree with its lists as std::vector<float>, as JetClass has them. uproot cannot write
// those.
void as_vectors(const char* input, const char* output) {
  TFile source(input);
  auto* original = source.Get<TTree>("tree");
  TFile target(output, "CREATE");
  original->SetBranchStatus("*part_*", false);
  TTree* copy = original->CloneTree();
  original->SetBranchStatus("*", true);
  for (auto* leaf : TRangeDynCast<TLeaf>(original->GetListOfLeaves())) {
    if (!leaf->GetLeafCount()) continue;
    std::vector<float> values;
    TBranch* branch = copy->Branch(leaf->GetName(), &values);
    for (Long64_t entry = 0; entry < original->GetEntries(); ++entry) {
      original->GetEntry(entry);
      values.resize(leaf->GetLen());
      for (int i = 0; i < leaf->GetLen(); ++i) values[i] = leaf->GetValue(i);
      branch->Fill();
    }
    branch->ResetAddress();
  }
  copy->Write();
}
