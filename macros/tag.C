// Writes the friend tree "toptag" for Delphes files, as `toptag tag` does.
//
//   root -l -b -q 'tag.C("events.root", "default", "scores.root")'
#include <toptag/macros.hpp>

int tag(const char* events, const char* tagger, const char* output, bool held_out = false,
        unsigned threads = toptag::allowed_threads()) {
  return toptag::exit_status([&] {
    toptag::TagSettings settings;
    settings.held_out = held_out;
    const toptag::TagSummary summary =
        toptag::tag({events}, {toptag::Tagger(tagger)}, output, settings, {threads});
    std::cout << output << ": " << summary.events << " events, " << summary.jets << " fat jets, "
              << summary.scored << " scored, " << summary.out_of_range << " outside the pT range"
              << std::endl;
  });
}
