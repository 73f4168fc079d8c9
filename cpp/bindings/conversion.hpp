// Conversions that the extension modules share.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <span>

#include "toptag/run_options.hpp"

namespace py = pybind11;

namespace toptag {

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

/// An array that selects an overload by its type.
template <class T>
using Exactly = py::array_t<T, py::array::c_style>;

#ifdef _OPENMP
/// Without the GIL. OpenMP shares its threads with Torch, whose own would spin beside any others.
template <class Work>
void parallel_for(std::size_t count, int threads, Work work) {
  const py::gil_scoped_release no_gil;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (std::size_t i = 0; i < count; ++i) work(i);
}
#endif

template <class T>
std::span<const T> as_span(const Array<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

/// Options that report to `progress(done, total)` and let Ctrl-C through. It must outlive them.
inline RunOptions run_options(unsigned threads, const py::function& progress) {
  return {threads, [&progress](std::int64_t done, std::int64_t total) {
            const py::gil_scoped_acquire gil;
            if (PyErr_CheckSignals() != 0) throw py::error_already_set();
            progress(done, total);
          }};
}

}  // namespace toptag
