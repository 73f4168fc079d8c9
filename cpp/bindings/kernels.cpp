#include <pybind11/pybind11.h>
#include <pybind11/stl/filesystem.h>

#include "toptag/error.hpp"
#include "toptag/pending_output.hpp"

namespace py = pybind11;
using namespace toptag;

PYBIND11_MODULE(_kernels, module) {
  py::register_exception<Error>(module, "Error").attr("__module__") = "toptag";

  py::class_<PendingOutput>(module, "PendingOutput")
      .def(py::init<const std::filesystem::path&>())
      .def("__enter__", &PendingOutput::path)
      .def("__exit__", [](PendingOutput& output, py::object raised, py::args) {
        raised.is_none() ? output.commit() : output.discard();
      });
}
