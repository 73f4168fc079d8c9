// Images and graphs.
#include "conversion.hpp"
#include "toptag/jet_views.hpp"
#include "toptag/network_inputs.hpp"

namespace toptag {
namespace {

using ListArrays =
    std::tuple<Array<std::int32_t>, Array<float>, Array<float>, Array<float>, Array<std::int8_t>>;

JetViews::Lists as_lists(const ListArrays& arrays) {
  return std::apply([](const auto&... array) { return JetViews::Lists{as_span(array)...}; },
                    arrays);
}

Array<float> images(const JetViews& views, int step) {
  const std::size_t channels = image_channels(views.view()), size = channels * image_pixels;
  Array<float> result({views.jets().size(), channels, image_side, image_side});
  float* next = result.mutable_data();
  {
    const py::gil_scoped_release no_gil;
    for (const JetView* jet : views.jets()) {
      pixelise(*jet, views.view(), views.radius(), {next, size}, static_cast<ImageStep>(step));
      next += size;
    }
  }
  return result;
}

py::tuple graphs(const JetViews& views, std::size_t nodes) {
  const std::size_t count = views.jets().size();
  Array<float> momenta({count, nodes, std::size_t{4}}), charges({count, nodes});
  Array<bool> mask({count, nodes});
  {
    const py::gil_scoped_release no_gil;
    for (std::size_t i = 0; i < count; ++i) {
      pad_graph(*views.jets()[i], {{momenta.mutable_data(i), 4 * nodes},
                                   {charges.mutable_data(i), nodes},
                                   {mask.mutable_data(i), nodes}});
    }
  }
  return py::make_tuple(momenta, charges, mask);
}

}  // namespace

void bind_inputs(py::module_& module) {
  module.attr("IMAGE_SIDE") = image_side;
  module.attr("IMAGE_STEPS") = py::tuple(py::cast(image_step_names));
  module.attr("GRAPH_NODES") = graph_nodes;
  py::class_<JetViews>(module, "JetViews")
      .def(py::init([](std::string_view view, double radius, const ListArrays& constituents,
                       const ListArrays& subjets) {
        return JetViews(view == "eflow" ? View::eflow : View::tower, radius, as_lists(constituents),
                        as_lists(subjets));
      }))
      .def("__len__", [](const JetViews& views) { return views.jets().size(); })
      .def("take", [](const JetViews& views,
                      const Array<std::int64_t>& rows) { return views.take(as_span(rows)); })
      .def("extend", &JetViews::extend)
      .def("sizes",
           [](const JetViews& views) {
             std::vector<std::int64_t> sizes;
             for (const JetView* jet : views.jets()) sizes.push_back(jet->constituents.size());
             return py::array(sizes.size(), sizes.data());
           })
      .def("images", images, py::arg("step") = static_cast<int>(ImageStep::reflected))
      .def("graphs", graphs);
}

}  // namespace toptag
