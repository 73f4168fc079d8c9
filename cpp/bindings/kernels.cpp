// toptag._kernels: all that works without ROOT.
#include "conversion.hpp"
#include "kernels/simd/dispatch.hpp"
#include "toptag/error.hpp"
#include "toptag/extract.hpp"
#include "toptag/pending_output.hpp"
#include "toptag/splits.hpp"

namespace toptag {
void bind_inputs(py::module_& module);
void bind_lorentznet(py::module_& module);
void bind_resnet(py::module_& module);
}  // namespace toptag

using namespace toptag;
namespace fs = std::filesystem;

PYBIND11_MODULE(_kernels, module) {
  py::register_exception<Error>(module, "Error").attr("__module__") = "toptag";

  module.attr("FEATURES") = py::tuple(py::cast(feature_names));
  module.attr("CALO_FEATURE_COUNT") = calo_feature_count;
  module.attr("SPLITS") = py::tuple(py::cast(split_names));
  py::dict shares;
  for (std::size_t i = 0; i < split_names.size(); ++i) {
    shares[py::cast(split_names[i])] = split_tenths[i] / 10.0;
  }
  module.attr("SPLIT_SHARES") = shares;
  module.attr("WORKING_POINTS") = py::tuple(py::cast(working_point_names));
  module.attr("DEFAULT_RADIUS") = JetSettings{}.radius;
  module.attr("DEFAULT_MIN_PT") = JetSettings{}.pt_min;
  module.attr("MIN_RADIUS") = subjet_radius;
  module.attr("MAX_RADIUS") = max_radius;
  module.attr("GENERATION_RECORD") = generation_record;
  module.attr("MAX_ABS_ETA") = max_abs_eta;
  module.attr("JET_FILE_FORMAT") = jet_file_format;
  module.attr("TAGGER_FORMAT") = tagger_format;

  py::dict shipped;
  for (const auto& [name, radius] : shipped_taggers) shipped[py::cast(name)] = radius;
  module.attr("SHIPPED_TAGGERS") = shipped;
  module.def("default_tagger", [](double radius) { return fs::path(default_tagger(radius)); });
  module.def("tagger_folder", [](const fs::path& name) { return fs::path(tagger_folder(name)); });
  module.def("instruction_set", [] { return simd::kernels().name; });
  module.def("split_of", py::vectorize([](std::uint64_t key) {
               return static_cast<std::int8_t>(split_of(key));
             }));

  bind_inputs(module);
  bind_lorentznet(module);
  bind_resnet(module);

  py::class_<PendingOutput>(module, "PendingOutput")
      .def(py::init<const fs::path&, bool>(), py::arg("target"), py::arg("alone") = false)
      .def("__enter__", &PendingOutput::path)
      .def("__exit__", [](PendingOutput& output, py::object, py::object raised, py::object) {
        if (raised.is_none()) return output.commit();
        output.discard();
        if (!py::isinstance(raised, PyExc_OSError)) return;
        // Python's own message names no file, or one in the scratch folder.
        for (const int full : {ENOSPC, EDQUOT, EFBIG}) {
          if (py::int_(full).equal(py::object(raised.attr("errno"))))
            throw unwritable(output.target(), std::strerror(full));
        }
      });
}
