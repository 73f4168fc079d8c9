// toptag._core: Delphes files, jets and models.
#include "conversion.hpp"
#include "io/delphes_file.hpp"
#include "jets/truth.hpp"
#include "tagger/onnx_network.hpp"
#include "toptag/bdt.hpp"
#include "toptag/extract.hpp"
#include "toptag/jet_views.hpp"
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

py::dict make_jets(const std::string& name, const Array<std::int64_t>& counts,
                   const Array<float>& pt, const Array<float>& eta, const Array<float>& phi,
                   const Array<int>& charge, const Array<std::int64_t>& bjet_counts,
                   const Array<float>& bjet_eta, const Array<float>& bjet_phi, double radius) {
  const View view = view_named(name);
  Event all;
  all.add(View::eflow, as_span(pt), as_span(eta), as_span(phi), as_span(charge));
  for (py::ssize_t i = 0; i < bjet_eta.size(); ++i)
    all.bjets.push_back({1, bjet_eta.at(i), bjet_phi.at(i), 0});
  std::span<const Constituent> rest = all.eflow;
  std::span<const Momentum> bjets = all.bjets;
  std::vector<Jet> jets;
  for (const std::int64_t count : as_span(counts)) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    const std::int64_t near = bjet_counts.at(jets.size());
    try {
      jets.push_back(make_jet(rest.first(count), view, bjets.first(near), radius));
    } catch (const Error& problem) {
      throw Error("Jet " + std::to_string(jets.size()) + " cannot be built: " + problem.what() +
                  ". Remove it.");
    }
    rest = rest.subspan(count);
    bjets = bjets.subspan(near);
  }
  std::vector<const Jet*> pointers;
  for (const Jet& jet : jets) pointers.push_back(&jet);
  Table table;
  add_jet_columns(table, pointers, {.eflow = view == View::eflow, .tower = view == View::tower});
  return to_numpy(table);
}

void bind_extraction(py::module_& module) {
  module.def("extract", [](const std::vector<fs::path>& events, const fs::path& output,
                           std::string label, std::pair<double, double> pt, double radius,
                           bool leading, std::string constituents, std::string btag_branch,
                           int btag_bit, std::optional<double> xsec, unsigned threads,
                           const py::function& progress) {
    const py::gil_scoped_release no_gil;
    return extract(
        {events.begin(), events.end()},
        {label, pt.first, pt.second, radius, leading, constituents, {btag_branch, btag_bit}, xsec},
        output, run_options(threads, progress));
  });
  module.def("make_jets", make_jets);
  module.attr("ORIGINS") = py::tuple(py::cast(origin_names));
  module.def("delphes_contents", [](const fs::path& path) {
    const DelphesFile file(path);
    return py::make_tuple(file.entries(), file.contents(), file.generation());
  });
}

void bind_tagging(py::module_& module) {
  py::class_<TagSummary>(module, "TagSummary")
      .def_property_readonly("outputs",
                             [](const TagSummary& summary) {
                               return std::vector<fs::path>(summary.outputs.begin(),
                                                            summary.outputs.end());
                             })
      .def_readonly("events", &TagSummary::events)
      .def_readonly("withheld_events", &TagSummary::withheld_events)
      .def_readonly("jets", &TagSummary::jets)
      .def_readonly("scored", &TagSummary::scored)
      .def_readonly("out_of_range", &TagSummary::out_of_range)
      .def_readonly("without_view", &TagSummary::without_view)
      .def_readonly("passed", &TagSummary::passed)
      .def_readonly("held_out_weight", &TagSummary::held_out_weight);

  module.def("tag",
             [](const std::vector<fs::path>& events, const fs::path& output,
                const std::vector<fs::path>& folders, double min_pt, bool extrapolate,
                bool held_out, std::optional<std::string> btag_branch, std::optional<int> btag_bit,
                unsigned threads, const py::function& progress) {
               const py::gil_scoped_release no_gil;
               const std::vector<Tagger> taggers(folders.begin(), folders.end());
               return tag({events.begin(), events.end()}, taggers, output,
                          {{min_pt, extrapolate}, held_out, btag_branch, btag_bit},
                          run_options(threads, progress));
             });
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::module_::import("toptag._kernels");  // It translates toptag::Error.
  bind_extraction(module);
  bind_tagging(module);

  py::class_<OnnxNetwork>(module, "OnnxNetwork")
      .def(py::init([](const std::string& model, std::string_view view, double radius) {
        return std::make_unique<OnnxNetwork>(model, view_named(view), radius);
      }))
      .def("probabilities", [](const OnnxNetwork& network, const JetViews& views) {
        std::vector<float> found;
        {
          const py::gil_scoped_release no_gil;
          std::vector<OnnxNetwork::Input> inputs;
          for (const auto* jet : views.jets()) inputs.push_back({jet, jet->bjets});
          found = network.probabilities(inputs);
        }
        return Array<float>(found.size(), found.data());
      });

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
