// Tagger folders, and the scorer's steps.
#include "conversion.hpp"
#include "scoring/scorer.hpp"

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

/// Runs a step without the GIL, and gives its scores as (jets, scores).
template <class Step>
Array<float> score_table(const Scorer& scorer, Step step) {
  std::vector<float> scores;
  {
    const py::gil_scoped_release no_gil;
    scores = step();
  }
  const std::size_t width = scorer.manifest().scores.size();
  return Array<float>({scores.size() / width, width}, scores.data());
}

}  // namespace

void bind_scoring(py::module_& module) {
  module.attr("NETWORK_INPUT") = network_input;
  module.attr("MANIFEST_FILE") = manifest_file;
  module.attr("ONNX_FILE") = onnx_file;
  module.attr("BDT_FILE") = bdt_file;
  module.attr("EVENTS_FILE") = events_file;
  module.attr("JETS_FILE") = jets_file;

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
           [](const TaggerFolder& folder) {
             return py::dict(py::cast(folder.manifest().collections()));
           })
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
      .def("class_ratios",
           [](const Scorer& scorer, const Array<float>& probabilities) {
             return score_table(scorer,
                                [&] { return scorer.class_ratios(as_span(probabilities)); });
           })
      .def("network_scores",
           [](const Scorer& scorer, const JetBatch& jets) {
             return score_table(scorer, [&] { return scorer.network_scores(jets); });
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
