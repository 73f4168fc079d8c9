// Writes the friend tree "toptag" for Delphes files, as `toptag tag` does.
//
//   root -l -b -q 'tag.C("events.root", "my-tagger", "scores.root")'
#include <thread>

#include "support.h"

int tag(std::string events, std::string tagger, std::string output, bool held_out = false,
        unsigned threads = std::thread::hardware_concurrency()) {
  return exit_status([&] {
    toptag::TagSettings settings;
    settings.held_out = held_out;
    const toptag::TagSummary summary =
        toptag::tag(matching_files(events), {toptag::Tagger(tagger)}, output, settings, {threads});
    std::cout << output << ": " << summary.events << " events, " << summary.jets << " fat jets, "
              << summary.scored << " scored, " << summary.out_of_range << " outside the pT range"
              << std::endl;
  });
}
