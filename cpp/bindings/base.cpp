// toptag._base: all that works without ROOT.
#include <malloc.h>

#include "base/pending_output.hpp"
#include "conversion.hpp"
#include "simd/dispatch.hpp"
#include "toptag/shipped.hpp"

namespace toptag {
void bind_files(py::module_& module);
void bind_formats(py::module_& module);
void bind_inputs(py::module_& module);
void bind_scoring(py::module_& module);
void bind_lorentznet(py::module_& module);
void bind_resnet(py::module_& module);
}  // namespace toptag

using namespace toptag;
namespace fs = std::filesystem;

PYBIND11_MODULE(_base, module) {
  static const py::handle error = py::exception<Error>(module, "Error").release();
  error.attr("__module__") = "toptag";
  py::register_exception_translator([](std::exception_ptr raised) {
    try {
      std::rethrow_exception(raised);
    } catch (const Error& problem) {
      // A file's name, or a line that a message quotes, need not be UTF-8.
      py::set_error(error, py::bytes(problem.what()).attr("decode")("utf-8", "backslashreplace"));
    }
  });

  py::dict shipped;
  for (const auto& [name, radius] : shipped_taggers) shipped[py::cast(name)] = radius;
  module.attr("SHIPPED_TAGGERS") = shipped;
  module.def("default_tagger", [](double radius) { return fs::path(default_tagger(radius)); });
  module.def("tagger_folder", [](const fs::path& name) { return fs::path(tagger_folder(name)); });
  module.def("release_free_memory", [] { malloc_trim(0); });
  module.def("instruction_set", [] { return simd::kernels().name; });

  bind_files(module);
  bind_formats(module);
  bind_inputs(module);
  bind_scoring(module);
  bind_lorentznet(module);
  bind_resnet(module);

  module.def("require_file_name", require_file_name);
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
