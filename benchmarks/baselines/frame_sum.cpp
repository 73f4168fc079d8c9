// Prints the sum of all eflow constituents' pT, and the seconds that a data frame took for it.
// Usage: frame_sum toptag|ROOT|libDelphes SMALL_FILE EVENTS
// The small file is read first, so that starting ROOT is not timed.
#include <TError.h>
#include <TSystem.h>

#include <chrono>
#include <toptag/dataframe.hpp>

double sum_of_pt(const std::string& reader, const std::string& file) {
  ROOT::RDF::RNode frame =
      reader == "toptag" ? toptag::delphes_frame(file) : ROOT::RDataFrame("Delphes", file);
  double sum = 0;
  frame.Foreach(
      [&](const ROOT::RVecF& tracks, const ROOT::RVecF& photons, const ROOT::RVecF& hadrons) {
        sum += Sum(tracks) + Sum(photons) + Sum(hadrons);
      },
      {"EFlowTrack.PT", "EFlowPhoton.ET", "EFlowNeutralHadron.ET"});
  return sum;
}

int main(int, char** argv) {
  gErrorIgnoreLevel = kError;  // Without libDelphes, its classes have no dictionary.
  const std::string reader = argv[1];
  if (reader == "libDelphes" && gSystem->Load("libDelphes") < 0) return 1;
  sum_of_pt(reader, argv[2]);
  const auto start = std::chrono::steady_clock::now();
  const double sum = sum_of_pt(reader, argv[3]);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::printf("%.17g %g\n", sum, taken.count());
}
