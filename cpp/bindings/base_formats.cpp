// Jet definitions, classes, splits, and the upgrade of stored descriptions. JSON passes as text.
#include "base/text.hpp"
#include "conversion.hpp"
#include "formats/classes.hpp"
#include "formats/jet_columns.hpp"
#include "formats/object_names.hpp"
#include "formats/slices.hpp"
#include "formats/splits.hpp"
#include "formats/upgrade.hpp"

namespace toptag {
namespace {

namespace fs = std::filesystem;

std::string as_json(const JetDefinition& definition) { return to_text(definition); }

JetDefinition from_text(const std::string& json) {
  try {
    return Json::parse(json);
  } catch (const Json::exception& problem) {
    throw py::value_error(problem.what());
  }
}

/// A copy with other settings, which are named as in its JSON form.
JetDefinition replaced(const JetDefinition& definition, const py::kwargs& settings) {
  using namespace py::literals;
  const auto json = py::module_::import("json");
  Json fields = definition;
  for (const auto& [name, value] : settings) {
    // NumPy's numbers and arrays become Python's.
    const auto plain = py::module_::import("operator").attr("methodcaller")("tolist");
    const auto written = json.attr("dumps")(value, "default"_a = plain).cast<std::string>();
    const Json given = Json::parse(written, nullptr, false);
    Json& field = fields.at(name.cast<std::string>());
    if (given.is_number() ? !field.is_number() : given.type() != field.type()) {
      throw Error(text(name.cast<std::string>(), " cannot be ", written, "."));
    }
    field = given;
  }
  return fields;
}

void bind_definition(py::module_& module) {
  using Window = std::pair<double, double>;
  py::class_<JetDefinition>(module, "JetDefinition")
      .def(py::init([](const py::kwargs& settings) { return replaced({}, settings); }))
      .def("replace", replaced)
      .def_static("from_json", from_text)
      .def("to_json", as_json)
      .def(py::pickle(&as_json, &from_text))
      .def("__repr__", [](const JetDefinition& jets) { return "JetDefinition" + as_json(jets); })
      .def(
          "__eq__",
          [](const JetDefinition& a, const JetDefinition& b) { return Json(a) == Json(b); },
          py::is_operator())
      .def_readonly("radius", &JetDefinition::radius)
      .def_readonly("leading", &JetDefinition::leading_only)
      .def_property_readonly(
          "pt", [](const JetDefinition& jets) { return Window(jets.pt_min, jets.pt_max); })
      .def_property_readonly("views",
                             [](const JetDefinition& jets) {
                               const std::vector<std::string> names = Json(jets)["views"];
                               return py::tuple(py::cast(names));
                             })
      .def_property_readonly("btag_branch",
                             [](const JetDefinition& jets) { return jets.btag.branch; })
      .def_property_readonly("btag_bit", [](const JetDefinition& jets) { return jets.btag.bit; })
      .def_property_readonly("btag_automatic",
                             [](const JetDefinition& jets) { return jets.btag.automatic; })
      .def_property_readonly(
          "pile_up",
          [](const JetDefinition& jets) { return Json(jets)["pile_up"].get<std::string>(); })
      .def_property_readonly("track_resolution",
                             [](const JetDefinition& jets) {
                               return Json(jets)["track_resolution"].get<std::string>();
                             })
      .def_readonly("impact_parameters", &JetDefinition::impact_parameters)
      .def_property_readonly("constituents",
                             [](const JetDefinition& jets) { return name_of(jets.main_view()); })
      .def("covers", py::vectorize(&JetDefinition::covers))
      .def("differences", [](const JetDefinition& jets, const JetDefinition& other) {
        py::dict found;
        for (const auto& [option, ours, theirs] : jets.differences(other)) {
          found[option.c_str()] = py::make_tuple(ours, theirs);
        }
        return found;
      });
}

void bind_tables(py::module_& module) {
  module.attr("FEATURES") = py::tuple(py::cast(feature_names));
  module.attr("CALO_FEATURE_COUNT") = calo_feature_count;
  module.attr("ORIGINS") = py::tuple(py::cast(origin_names));
  py::dict classes, shares;
  for (const auto& [name, origin, score] : jet_classes) {
    const auto origin_name =
        origin ? py::cast(origin_names[static_cast<int>(*origin)]) : py::none();
    classes[py::cast(name)] = py::make_tuple(origin_name, score);
  }
  module.attr("JET_CLASSES") = classes;
  module.attr("SPLITS") = py::tuple(py::cast(split_names));
  for (std::size_t i = 0; i < split_names.size(); ++i) {
    shares[py::cast(split_names[i])] = split_tenths[i] / 10.0;
  }
  module.attr("SPLIT_SHARES") = shares;
  module.attr("DEFAULT_RADIUS") = JetDefinition{}.radius;
  module.attr("DEFAULT_MIN_PT") = JetDefinition{}.pt_min;
  module.attr("MIN_RADIUS") = subjet_radius;
  module.attr("MAX_RADIUS") = max_radius;
  module.attr("KINDS") = py::tuple(py::cast(kind_names));
  module.attr("PILE_UP_CHOICES") = py::tuple(py::cast(pile_up_names));
  module.attr("TRACK_RESOLUTIONS") = py::tuple(py::cast(track_resolution_names));
  module.attr("MAX_ABS_ETA") = max_abs_eta;
  module.attr("GENERATION_RECORD") = generation_record;
  module.attr("FRIEND_RECORD") = friend_record;
}

}  // namespace

void bind_formats(py::module_& module) {
  bind_definition(module);
  bind_tables(module);
  module.def("split_of", py::vectorize([](std::uint64_t key) {
               return static_cast<std::int8_t>(split_of(key));
             }));
  module.attr("VARYING_WITHIN_A_SAMPLE") = py::tuple(py::cast(varying_within_a_sample));
  module.def("jet_keys", py::vectorize(jet_key));

  py::enum_<Artifact>(module, "Artifact")
      .value("jet_file", Artifact::jet_file)
      .value("tagger", Artifact::tagger)
      .value("friend_file", Artifact::friend_file);
  module.def("new_description", [] { return to_text(new_description()); });
  module.def("jet_file_schema",
             [](const JetDefinition& jets) { return to_text(jet_file_schema(jets)); });
  module.def("upgrade", [](Artifact kind, const std::string& description, const fs::path& origin) {
    return to_text(upgrade(kind, description, origin));
  });
  module.def("damage_message", [](Artifact kind, const fs::path& origin, const std::string& cause) {
    return std::string(damaged(kind, origin, cause).what());
  });

  py::class_<InputYield>(module, "InputYield")
      .def(py::init([](const std::string& path, double events, double sum_of_weights,
                       const std::string& generation, const Array<float>& pt,
                       const Array<double>& weights) {
        InputYield input(path, events, Json::parse(generation));
        input.sum_of_weights = sum_of_weights;
        input.add_jets(as_span(pt), as_span(weights));
        return input;
      }));
  module.def("require_one_sample",
             [](const std::vector<InputYield>& inputs) { require_one_sample(inputs); });
}

}  // namespace toptag
