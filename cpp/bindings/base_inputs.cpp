// Batches of jets, and the networks' inputs.
#include <numeric>

#include "conversion.hpp"
#include "inputs/btag_redraw.hpp"
#include "inputs/builders.hpp"
#include "inputs/offer.hpp"
#include "inputs/smearing.hpp"
#include "inputs/soft_density.hpp"
#include "toptag/clusters.hpp"
#include "toptag/network_inputs.hpp"

namespace toptag {
namespace {

/// From one array for each field. A field that is not given is 0.
template <class Item>
std::vector<Item> items_from(const py::dict& fields) {
  std::vector<Item> items(py::len(fields.begin()->second));
  for_each_field<Item>([&]<class Field>(const Field& field) {
    if (!fields.contains(field.name)) return;
    const auto array = fields[field.name].template cast<Array<typename Field::Value>>();
    const std::span values = as_span(array);
    if (values.size() != items.size()) throw Error("The fields of a collection differ in length.");
    for (std::size_t i = 0; i < items.size(); ++i) items[i].*field.member = values[i];
  });
  return items;
}

void set_collection(JetBatch& jets, const std::string& name, const Array<std::int32_t>& counts,
                    const py::dict& fields) {
  for_each_collection([&]<class Item>(const Collection<Item>& collection) {
    if (collection.name == name) jets.set(name, as_span(counts), items_from<Item>(fields));
  });
}

const InputBuilder& builder_named(const std::string& name, int version) {
  const InputBuilder* builder = find_builder(name, version);
  if (!builder) throw Error("There is no input builder " + name + " of that version.");
  return *builder;
}

py::dict build_inputs(const JetBatch& jets, const std::string& name, int version) {
  const InputBuilder& builder = builder_named(name, version);
  std::vector<std::int64_t> rows(jets.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<Tensor> tensors;
  {
    const py::gil_scoped_release no_gil;
    tensors = builder.build(jets, rows);
  }
  py::dict arrays;
  for (Tensor& tensor : tensors) {
    float* values = tensor.values.release();
    const py::capsule owner(values, [](void* data) { delete[] static_cast<float*>(data); });
    arrays[tensor.name] = Array<float>(tensor.shape, values, owner);
  }
  return arrays;
}

Array<float> images(const JetBatch& jets, int step) {
  const std::size_t channels = image_channels(jets.view()), size = channels * image_pixels;
  Array<float> result({jets.size(), channels, image_side, image_side});
  float* first = result.mutable_data();
  {
    const py::gil_scoped_release no_gil;
    for (std::size_t i = 0; i < jets.size(); ++i) {
      pixelise(jets.jet(i), jets.view(), jets.radius(), {first + i * size, size},
               static_cast<ImageStep>(step));
    }
  }
  return result;
}

py::tuple graphs(const JetBatch& jets, std::size_t nodes) {
  const std::size_t count = jets.size();
  Array<float> momenta({count, nodes, std::size_t{4}}), charges({count, nodes});
  Array<bool> mask({count, nodes});
  {
    const py::gil_scoped_release no_gil;
    for (std::size_t i = 0; i < count; ++i) {
      pad_graph(jets.jet(i), {{momenta.mutable_data(i), 4 * nodes},
                              {charges.mutable_data(i), nodes},
                              {mask.mutable_data(i), nodes}});
    }
  }
  return py::make_tuple(momenta, charges, mask);
}

Array<std::int64_t> sizes(const JetBatch& jets) {
  Array<std::int64_t> found(jets.size());
  for (std::size_t i = 0; i < jets.size(); ++i)
    found.mutable_at(i) = jets.jet(i).constituents.size();
  return found;
}

}  // namespace

void bind_inputs(py::module_& module) {
  module.attr("IMAGE_SIDE") = image_side;
  module.attr("IMAGE_STEPS") = py::tuple(py::cast(image_step_names));
  module.attr("GRAPH_NODES") = graph_nodes;
  module.attr("CLUSTER_MASS_UNIT") = clusters::mass_unit;
  module.def("builder_collections", [](const std::string& name, int version, std::string_view view,
                                       const std::vector<std::string>& offered) {
    const InputBuilder& builder = builder_named(name, version);
    return py::dict(py::cast(builder.collections(view_named(view), Offer::named(offered))));
  });
  py::class_<JetBatch>(module, "JetBatch")
      .def(py::init([](std::string_view view, double radius, std::size_t size) {
             return JetBatch(view_named(view), radius, size);
           }),
           py::arg("view"), py::arg("radius"), py::arg("size") = 0)
      .def("set", set_collection)
      .def("soft_densities",
           [](const JetBatch& jets) {
             std::vector<float> densities;
             for (std::size_t row = 0; row < jets.size(); ++row) {
               densities.push_back(soft_density(jets.jet(row).constituents, jets.radius()));
             }
             return densities;
           })
      .def("copy", &JetBatch::copy)
      .def("__len__", &JetBatch::size)
      .def("take", [](const JetBatch& jets,
                      const Array<std::int64_t>& rows) { return jets.take(as_span(rows)); })
      .def("extend", &JetBatch::extend)
      .def("smeared", smeared, py::arg("seed"), py::arg("strength") = 1,
           py::call_guard<py::gil_scoped_release>())
      .def(
          "with_less",
          [](const JetBatch& jets, double tracks, double btags, double kinds, std::uint64_t seed) {
            return with_less(jets, {tracks, btags, kinds}, seed);
          },
          py::arg("tracks") = 0, py::arg("btags") = 0, py::arg("kinds") = 0, py::arg("seed") = 1,
          py::call_guard<py::gil_scoped_release>())
      .def("checksum", &JetBatch::checksum, py::call_guard<py::gil_scoped_release>())
      .def("sizes", sizes)
      .def("inputs", build_inputs)
      .def("images", images, py::arg("step") = static_cast<int>(ImageStep::reflected))
      .def("graphs", graphs);
  py::class_<BTagRedraw>(module, "BTagRedraw")
      .def(py::init<const JetBatch&>(), py::call_guard<py::gil_scoped_release>())
      .def("__call__", &BTagRedraw::operator(), py::call_guard<py::gil_scoped_release>());
}

}  // namespace toptag
