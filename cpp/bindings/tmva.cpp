// toptag._tmva: BDT training, apart so that nothing else waits for TMVA to load.
#include "conversion.hpp"
#include "tmva/bdt_training.hpp"

using namespace toptag;

PYBIND11_MODULE(_tmva, module) {
  py::module_::import("toptag._base");  // It translates toptag::Error.
  module.def("train_bdt", [](const std::vector<std::string>& inputs, const Array<float>& values,
                             const Array<bool>& is_signal, const Array<double>& weights,
                             const std::filesystem::path& xml, const py::function& progress) {
    const BdtSample sample{inputs, as_span(values), as_span(is_signal), as_span(weights)};
    const py::gil_scoped_release no_gil;
    return train_bdt(sample, xml, run_options(0, progress));
  });
}
