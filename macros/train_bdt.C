// Trains "bdt-calo" or "bdt-trck" with TMVA on top and QCD jet files, or patterns of them.
//
//   root -l -b -q 'train_bdt.C("bdt-trck", "top.root", "qcd_*.root", "my-tagger")'
//
// The training runs in a toptag process: splits, weights and working points are then those of
// every other tagger, and TMVA's global settings stay out of your session.
#include "support.h"

int train_bdt(std::string name, std::string top, std::string qcd, std::string output) {
  return run_toptag({"train", "--output", output, "--", name, top, qcd});
}
