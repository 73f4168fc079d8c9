// The names of input files. They travel as text, since pathlib would collapse the "//" of a URL.
#include "base/cores.hpp"
#include "base/input_files.hpp"
#include "base/patterns.hpp"
#include "conversion.hpp"

namespace toptag {
namespace fs = std::filesystem;

void bind_files(py::module_& module) {
  module.def("input_files", [](const std::vector<fs::path>& names) {
    const auto hear_ctrl_c = [] {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    };
    const std::vector<std::string> given(names.begin(), names.end());
    const std::vector files = input_files(given, hear_ctrl_c);
    return std::vector<py::bytes>(files.begin(), files.end());
  });
  module.def("stands_for_several", [](const fs::path& name) { return stands_for_several(name); });
  module.def("matching_paths", [](const fs::path& pattern, const fs::path& folder) {
    std::vector<fs::path> paths;
    for (const InputName& name : matching_names({.path = pattern}, folder))
      paths.push_back(name.path);
    return paths;
  });
  module.def("default_threads", default_threads);
}

}  // namespace toptag
