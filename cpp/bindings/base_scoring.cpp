// Tagger folders, and the scorer's steps.
#include "conversion.hpp"
#include "scoring/scorer.hpp"
#include "toptag/tag_counts.hpp"

namespace toptag {
namespace {

namespace fs = std::filesystem;

std::uint32_t crc32(std::string_view bytes) {
  const auto view = py::memoryview::from_memory(bytes.data(), bytes.size());
  return py::module_::import("zlib").attr("crc32")(view).cast<std::uint32_t>();
}

py::dict files_of(const TaggerFolder& folder) {
  py::dict files;
  for (const auto& [name, content] : folder.files()) files[name.c_str()] = py::bytes(content);
  return files;
}

/// Runs a step without the GIL, and gives its values as (jets, width).
template <class Step>
Array<float> table(std::size_t width, Step step) {
  std::vector<float> values;
  {
    const py::gil_scoped_release no_gil;
    values = step();
  }
  return Array<float>({values.size() / width, width}, values.data());
}

template <class Step>
Array<float> score_table(const Scorer& scorer, Step step) {
  return table(scorer.manifest().scores.size(), step);
}

Array<float> qcd_shares(const Scorer& scorer, const Array<bool>& has_tracks, bool has_btags,
                        const Array<float>& pt, const Array<float>& mass,
                        const Array<float>& scores) {
  const std::size_t count = pt.size(), width = scorer.manifest().scores.size();
  if (has_tracks.size() != pt.size() || mass.size() != pt.size() ||
      std::size_t(scores.size()) != count * width) {
    throw Error(scorer.folder().path(), "its inputs differ in length.");
  }
  const std::span tracks = as_span(has_tracks);
  const std::span of_pt = as_span(pt), of_mass = as_span(mass), all = as_span(scores);
  return table(std::max<std::size_t>(scorer.qcd_share_names().size(), 1), [&] {
    std::vector<float> shares;
    for (std::size_t i = 0; i < count; ++i) {
      scorer.append_qcd_shares({tracks[i], has_btags}, of_pt[i], of_mass[i],
                               all.subspan(i * width, width), shares);
    }
    return shares;
  });
}

Array<double> tag_count_weights(const Array<std::int64_t>& counts, const Array<float>& chances,
                                int tags, bool or_more) {
  std::vector<double> weights;
  std::span rest = as_span(chances);
  for (const std::size_t count : as_span(counts)) {
    if (count > rest.size()) throw Error("The lists of chances differ in length.");
    weights.push_back(
        (or_more ? weight_for_at_least : weight_for_exactly)(rest.first(count), tags));
    rest = rest.subspan(count);
  }
  return Array<double>(weights.size(), weights.data());
}

}  // namespace

void bind_scoring(py::module_& module) {
  module.attr("NETWORK_INPUT") = network_input;
  module.attr("INPUT_CASES") = py::tuple(py::cast(case_names));
  module.attr("MANIFEST_FILE") = manifest_file;
  module.attr("ONNX_FILE") = onnx_file;
  module.attr("BDT_FILE") = bdt_file;
  module.attr("EVENTS_FILE") = events_file;
  module.attr("JETS_FILE") = jets_file;
  module.attr("QCD_FILE") = qcd_file;
  module.attr("QCD_UNIT") = QcdTables::unit;
  module.def("tag_count_weights", tag_count_weights);

  py::class_<TaggerFolder, std::shared_ptr<TaggerFolder>>(module, "TaggerFolder")
      .def(py::init([](const fs::path& name) { return TaggerFolder::read(name, crc32); }))
      .def(py::pickle(
          [](const TaggerFolder& folder) {
            return py::make_tuple(folder.path(), files_of(folder));
          },
          [](const py::tuple& state) {
            return TaggerFolder(state[0].cast<fs::path>(), state[1].cast<TaggerFolder::Files>());
          }))
      .def_property_readonly("path", &TaggerFolder::path)
      .def("description", [](const TaggerFolder& folder) { return to_text(folder.description()); })
      .def("file", [](const TaggerFolder& folder,
                      const std::string& name) { return py::bytes(folder.file(name)); })
      .def("seen",
           [](const TaggerFolder& folder, const std::string& name) {
             const std::vector hashes = folder.seen(name);
             return Array<std::uint64_t>(hashes.size(), hashes.data());
           })
      .def("collections",
           [](const TaggerFolder& folder, const std::vector<std::string>& offered) {
             return py::dict(py::cast(folder.manifest().collections(Offer::named(offered))));
           })
      .def("needs_btag", [](const TaggerFolder& folder) { return folder.manifest().needs_btag(); })
      .def("columns", [](const TaggerFolder& folder) { return folder.manifest().columns(); })
      .def("check_takes_towers",
           [](const TaggerFolder& folder, const std::filesystem::path& origin) {
             folder.check_takes_towers(origin);
           })
      .def("rho_for", [](const TaggerFolder& folder,
                         std::int64_t events) { return folder.manifest().rho_for(events); })
      .def("check_fit", [](const TaggerFolder& folder, const JetDefinition& jets,
                           const fs::path& origin) { folder.check_fit(jets, origin); });

  py::class_<Scorer, std::shared_ptr<Scorer>>(module, "Scorer")
      .def(py::init<std::shared_ptr<TaggerFolder>>())
      .def("probabilities",
           [](const Scorer& scorer, const JetBatch& jets) {
             const std::size_t outputs = scorer.manifest().network.value().outputs.size();
             return table(outputs, [&] { return scorer.probabilities(jets); });
           })
      .def("logit", py::vectorize(&Scorer::logit))
      .def("qcd_share_names", &Scorer::qcd_share_names)
      .def("qcd_shares", qcd_shares)
      .def("log_ratios",
           [](const Scorer& scorer, const Array<float>& probabilities) {
             return score_table(scorer, [&] { return scorer.log_ratios(as_span(probabilities)); });
           })
      .def("network_scores",
           [](const Scorer& scorer, const JetBatch& jets, const Array<float>& probabilities) {
             return score_table(
                 scorer, [&] { return scorer.network_scores(jets, as_span(probabilities)); });
           })
      .def("final_scores", [](const Scorer& scorer, const std::vector<Array<float>>& arrays,
                              const Array<float>& of_network) {
        Scorer::Columns columns;
        for (const Array<float>& array : arrays) columns.push_back(as_span(array));
        return score_table(scorer,
                           [&] { return scorer.final_scores(columns, as_span(of_network)); });
      });
}

}  // namespace toptag
