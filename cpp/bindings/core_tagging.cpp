// The tag job.
#include "conversion.hpp"
#include "scoring/scorer.hpp"
#include "tagger/loading.hpp"
#include "toptag/tag.hpp"

namespace toptag {
namespace fs = std::filesystem;
namespace {

py::dict to_dict(const TagSummary& summary, const Tagger& tagger) {
  using namespace py::literals;
  py::list btags;
  for (const BTagSource& each : summary.btags) btags.append(py::make_tuple(each.branch, each.bit));
  return py::dict(
      "btags"_a = btags, "read_tracks"_a = summary.read_tracks, "read_btags"_a = summary.read_btags,
      "cleaned_events"_a = summary.cleaned_events, "uncleaned_events"_a = summary.uncleaned_events,
      "leptons_and_photons"_a = summary.leptons_and_photons,
      "outputs"_a = std::vector<fs::path>(summary.outputs.begin(), summary.outputs.end()),
      "events"_a = summary.events, "withheld_events"_a = summary.withheld_events,
      "jets"_a = summary.jets, "scored"_a = summary.scored, "out_of_range"_a = summary.out_of_range,
      "without_view"_a = summary.without_view, "passed"_a = summary.passed,
      "working_points"_a = tagger.working_point_names(),
      "held_out_weights"_a = summary.held_out_weights);
}

}  // namespace

void bind_tagging(py::module_& module) {
  module.def("load_scorer",
             [](std::shared_ptr<TaggerFolder> folder) { return load_scorer(folder); });
  module.def("tag", [](const std::vector<fs::path>& events, const fs::path& output,
                       const std::vector<std::shared_ptr<Scorer>>& scorers, double min_pt,
                       bool extrapolate, bool held_out, std::optional<std::string> btag_branch,
                       std::optional<int> btag_bit, std::optional<std::string> pile_up,
                       std::optional<std::string> track_resolution, bool truth, unsigned threads,
                       const py::function& progress) {
    TagSummary summary;
    {
      const py::gil_scoped_release no_gil;
      summary = tag({events.begin(), events.end()},
                    std::vector<Tagger>(scorers.begin(), scorers.end()), output,
                    {{min_pt, extrapolate, btag_branch, btag_bit, pile_up.transform(pile_up_named),
                      track_resolution.transform(track_resolution_named)},
                     held_out,
                     truth},
                    run_options(threads, progress));
    }
    return to_dict(summary, Tagger(scorers[0]));
  });
}

}  // namespace toptag
