// Images, graphs and clusters.
#include "conversion.hpp"
#include "toptag/clusters.hpp"
#include "toptag/jet_views.hpp"
#include "toptag/network_inputs.hpp"

namespace toptag {
namespace {

using ListArrays = std::tuple<Array<std::int32_t>, Array<float>, Array<float>, Array<float>,
                              Array<std::int8_t>, Array<float>>;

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

py::tuple describe_clusters(const JetViews& views) {
  std::vector<Array<float>> arrays;
  for (const auto& shape : clusters::shapes(views.jets().size())) arrays.emplace_back(shape);
  const auto data = [&](std::size_t i) { return arrays[i].mutable_data(); };
  const clusters::Slots slots{data(0), data(1), data(2), data(3)};
  {
    const py::gil_scoped_release no_gil;
    for (std::size_t i = 0; i < views.jets().size(); ++i) {
      clusters::describe(*views.jets()[i], views.jets()[i]->bjets, slots.of_row(i));
    }
  }
  return py::tuple(py::cast(arrays));
}

}  // namespace

void bind_inputs(py::module_& module) {
  module.attr("IMAGE_SIDE") = image_side;
  module.attr("IMAGE_STEPS") = py::tuple(py::cast(image_step_names));
  module.attr("GRAPH_NODES") = graph_nodes;
  py::dict shapes;
  for (std::size_t i = 0; i < clusters::input_names.size(); ++i) {
    const auto shape = clusters::shapes(0)[i];
    shapes[clusters::input_names[i]] =
        py::tuple(py::cast(std::vector(shape.begin() + 1, shape.end())));
  }
  module.attr("CLUSTER_SHAPES") = shapes;
  module.attr("CLUSTER_MASS_UNIT") = clusters::mass_unit;
  py::class_<JetViews>(module, "JetViews")
      .def(py::init([](std::string_view view, double radius, const ListArrays& constituents,
                       const ListArrays& subjets, const ListArrays& bjets) {
        return JetViews(view_named(view), radius, as_lists(constituents), as_lists(subjets),
                        as_lists(bjets));
      }))
      .def(py::init(
          [](std::string_view view, double radius) { return JetViews(view_named(view), radius); }))
      .def("copy", &JetViews::copy)
      .def("__len__", [](const JetViews& views) { return views.jets().size(); })
      .def("take", [](const JetViews& views,
                      const Array<std::int64_t>& rows) { return views.take(as_span(rows)); })
      .def("extend", &JetViews::extend)
      .def("blurred", &JetViews::blurred, py::call_guard<py::gil_scoped_release>())
      .def("sizes",
           [](const JetViews& views) {
             std::vector<std::int64_t> sizes;
             for (const JetView* jet : views.jets()) sizes.push_back(jet->constituents.size());
             return py::array(sizes.size(), sizes.data());
           })
      .def("images", images, py::arg("step") = static_cast<int>(ImageStep::reflected))
      .def("graphs", graphs)
      .def("clusters", describe_clusters);
}

}  // namespace toptag
