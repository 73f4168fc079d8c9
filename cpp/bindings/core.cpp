// toptag._core: Delphes files, jets and models.
#include "conversion.hpp"
#include "delphes/delphes_file.hpp"
#include "formats/jet_batch.hpp"
#include "tagger/bdt.hpp"
#include "toptag/event.hpp"
#include "toptag/extract.hpp"

namespace toptag {
void bind_tagging(py::module_& module);
}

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

/// A jet file's columns for jets that are given by their constituents and b-jets.
py::dict make_jets(const JetBatch& lists, const JetDefinition& definition) {
  std::vector<Jet> jets;
  for (std::size_t row = 0; row < lists.size(); ++row) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    try {
      jets.push_back(make_jet(lists.jet(row).constituents, lists.view(),
                              lists.list<Momentum>(bjets_name, row), lists.radius()));
    } catch (const Error& problem) {
      throw Error("Jet " + std::to_string(row) + " cannot be built: " + problem.what() +
                  ". Remove it.");
    }
  }
  std::vector<const Jet*> pointers;
  for (const Jet& jet : jets) pointers.push_back(&jet);
  Table table;
  add_jet_columns(table, pointers, definition);
  return to_numpy(table);
}

void bind_extraction(py::module_& module) {
  module.def("extract",
             [](const std::vector<fs::path>& events, const fs::path& output, std::string label,
                const JetDefinition& definition, std::optional<double> xsec, unsigned threads,
                const py::function& progress) {
               const py::gil_scoped_release no_gil;
               return extract({events.begin(), events.end()}, {{label}, definition, xsec}, output,
                              run_options(threads, progress));
             });
  module.def("make_jets", make_jets);
  module.def("delphes_contents", [](const fs::path& path) {
    const DelphesFile file(path);
    std::vector<std::pair<std::string, std::string>> branches;
    for (const BranchSpec& each : file.contents().branches) {
      branches.emplace_back(each.name, each.class_name);
    }
    return py::make_tuple(file.entries(), branches, file.generation());
  });
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::module_::import("toptag._base");  // It translates toptag::Error.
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
