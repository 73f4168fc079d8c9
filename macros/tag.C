// Writes the friend tree "toptag" for Delphes files, as `toptag tag` does.
//
//   root -l -b -q 'tag.C("events.root", "default", "scores.root")'
#include <thread>

#include <toptag/macros.hpp>

int tag(const char* events, const char* tagger, const char* output, bool held_out = false,
        unsigned threads = std::thread::hardware_concurrency()) {
  return toptag::exit_status([&] {
    toptag::TagSettings settings;
    settings.held_out = held_out;
    const std::vector<std::string> files = toptag::matching_files(events);
    // What a pattern gives must not depend on how many files it happens to match.
    std::string target = output;
    if (files[0] != events && !target.ends_with(".root")) target += "/";
    const toptag::TagSummary summary =
        toptag::tag(files, {toptag::Tagger(tagger)}, target, settings, {threads});
    std::cout << output << ": " << summary.events << " events, " << summary.jets << " fat jets, "
              << summary.scored << " scored, " << summary.out_of_range << " outside the pT range"
              << std::endl;
  });
}
