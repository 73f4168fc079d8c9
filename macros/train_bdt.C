// Trains "bdt-calo" or "bdt-trck" with TMVA on top and QCD jet files, or patterns of them.
//
//   root -l -b -q 'train_bdt.C("bdt-trck", "top.root", "qcd_*.root", "my-tagger")'
//
// The training runs in a toptag process: splits, weights and working points are then those of
// every other tagger, and TMVA's global settings stay out of your session.
#include <toptag/macros.hpp>

int train_bdt(const char* name, const char* top, const char* qcd, const char* output) {
  return toptag::run_command({"train", "--output", output, "--", name, top, qcd});
}
