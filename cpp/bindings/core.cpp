// toptag._core: Delphes files, jets and BDTs.
#include "conversion.hpp"
#include "io/delphes_file.hpp"
#include "toptag/bdt.hpp"
#include "toptag/extract.hpp"
#include "toptag/table.hpp"
#include "toptag/tag.hpp"

using namespace toptag;
namespace fs = std::filesystem;

namespace {

py::dict to_numpy(const Table& table) {
  py::dict arrays;
  for (const Column& column : table.columns) {
    arrays[column.name.c_str()] = std::visit(
        []<class T>(const std::vector<T>& values) {
          const auto type = py::dtype::of<std::conditional_t<std::is_same_v<T, Flag>, bool, T>>();
          return py::array(type, values.size(), values.data());
        },
        column.values);
  }
  return arrays;
}

/// A tagger whose network, if any, is `network(columns)`. That must outlive it.
Tagger with_python_network(const fs::path& folder, const py::object& network) {
  return Tagger(folder, [&network](std::span<const Jet* const> jets) {
    Table table;
    add_jet_columns(table, jets, {.eflow = true, .tower = true});
    const py::gil_scoped_acquire gil;
    const Array<float> scores = network(to_numpy(table));
    return std::vector(scores.data(), scores.data() + scores.size());
  });
}

void bind_extraction(py::module_& module) {
  module.def("extract", [](const std::vector<fs::path>& events, const fs::path& output,
                           std::string label, std::pair<double, double> pt, double radius,
                           bool leading, std::string constituents, std::string btag_branch,
                           int btag_bit, std::optional<double> xsec, unsigned threads,
                           const py::function& progress) {
    const py::gil_scoped_release no_gil;
    return extract(
        events,
        {label, pt.first, pt.second, radius, leading, constituents, {btag_branch, btag_bit}, xsec},
        output, run_options(threads, progress));
  });
  module.def("delphes_contents", [](const fs::path& path) {
    const DelphesFile file(path);
    return py::make_tuple(file.entries(), file.contents(), file.generation());
  });
}

void bind_tagging(py::module_& module) {
  py::class_<TagSummary>(module, "TagSummary")
      .def_readonly("outputs", &TagSummary::outputs)
      .def_readonly("events", &TagSummary::events)
      .def_readonly("withheld_events", &TagSummary::withheld_events)
      .def_readonly("jets", &TagSummary::jets)
      .def_readonly("scored", &TagSummary::scored)
      .def_readonly("out_of_range", &TagSummary::out_of_range)
      .def_readonly("without_view", &TagSummary::without_view)
      .def_readonly("passed", &TagSummary::passed)
      .def_readonly("held_out_weight", &TagSummary::held_out_weight);

  module.def(
      "tag", [](const std::vector<fs::path>& events, const fs::path& output,
                const std::vector<std::pair<fs::path, py::object>>& models, double min_pt,
                bool extrapolate, bool held_out, std::optional<std::string> btag_branch,
                std::optional<int> btag_bit, unsigned threads, const py::function& progress) {
        const py::gil_scoped_release no_gil;
        std::vector<Tagger> taggers;
        for (const auto& [folder, network] : models)
          taggers.push_back(with_python_network(folder, network));
        return tag(events, taggers, output, {min_pt, extrapolate, held_out, btag_branch, btag_bit},
                   run_options(threads, progress));
      });
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::module_::import("toptag._kernels");  // It translates toptag::Error.
  bind_extraction(module);
  bind_tagging(module);

  py::class_<Bdt>(module, "Bdt")
      .def(py::init(&Bdt::load))
      .def_readonly("inputs", &Bdt::inputs)
      .def("score", [](const Bdt& bdt, const Array<float>& inputs) {
        Array<float> scores(inputs.shape(0));
        const std::span written(scores.mutable_data(), scores.size());
        {
          const py::gil_scoped_release no_gil;
          bdt.forest.score(as_span(inputs), written);
        }
        return scores;
      });
}
