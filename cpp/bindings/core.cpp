// toptag._core: Delphes files, jets and models.
#include "conversion.hpp"
#include "delphes/delphes_file.hpp"
#include "tagger/bdt.hpp"
#include "toptag/extract.hpp"

namespace toptag {
void bind_arrays(py::module_& module);
void bind_tagging(py::module_& module);
}  // namespace toptag

using namespace toptag;
namespace fs = std::filesystem;

namespace {

void bind_extraction(py::module_& module) {
  module.def("extract",
             [](const std::vector<fs::path>& events, const fs::path& output, std::string label,
                const JetDefinition& definition, std::optional<double> xsec, unsigned threads,
                const py::function& progress) {
               const py::gil_scoped_release no_gil;
               return extract({events.begin(), events.end()}, {{label}, definition, xsec}, output,
                              run_options(threads, progress));
             });
  module.def("delphes_contents", [](const fs::path& path) {
    const DelphesFile file(path, is_read_by_jobs, [] {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    });
    std::vector<std::pair<std::string, std::string>> branches;
    for (const BranchSpec& each : file.contents().branches) {
      branches.emplace_back(each.name, each.class_name);
    }
    return py::make_tuple(file.entries(), branches, file.generation(), file.tree());
  });
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::module_::import("toptag._base");  // It translates toptag::Error.
  bind_extraction(module);
  bind_arrays(module);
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
