#include <cmath>

#include "base/text.hpp"
#include "formats/json.hpp"
#include "toptag/error.hpp"

namespace toptag {

JetDefinition JetDefinition::with_views(bool input_has_eflow, bool input_has_tower) const {
  JetDefinition named = *this;
  if (!eflow && !tower) {
    named.eflow = input_has_eflow || !input_has_tower;
    named.tower = input_has_tower;
  }
  return named;
}

void JetDefinition::check() const {
  if (!(radius >= subjet_radius && radius <= max_radius)) {
    throw Error(text("The jet radius ", radius, " is out of range. Give ", subjet_radius, " to ",
                     max_radius, "."));
  }
  if (!(0 < pt_min && pt_min < pt_max)) {
    throw Error(
        text("The pT window ", pt_min, " to ", pt_max, " GeV is impossible. Give 0 < low < high."));
  }
  if (btag.bit < 0 || btag.bit > 31) {
    throw Error(text("There is no BTag bit ", btag.bit, ". Give 0 to 31."));
  }
}

std::vector<JetDefinition::Difference> JetDefinition::differences(
    const JetDefinition& other) const {
  std::vector<Difference> found;
  const auto compare = [&](const char* option, auto setting) {
    if (setting(*this) == setting(other)) return;
    found.push_back({option, text(setting(*this)), text(setting(other))});
  };
  compare("--radius", [](auto& jets) { return jets.radius; });
  compare("--constituents", [](auto& jets) { return name_of(jets.main_view()); });
  compare("--leading", [](auto& jets) { return text(jets.leading_only ? "on" : "off"); });
  compare("--btag-branch", [](auto& jets) { return jets.btag.branch; });
  compare("--btag-bit", [](auto& jets) { return jets.btag.bit; });
  return found;
}

void to_json(Json& json, const JetDefinition& definition) {
  Json views = Json::array();
  for (const View view : all_views) {
    if (definition.has(view)) views.push_back(name_of(view));
  }
  json = {{"radius", definition.radius},
          {"pt", {definition.pt_min, definition.pt_max}},  // Infinity becomes null.
          {"leading", definition.leading_only},
          {"views", views},
          {"btag_branch", definition.btag.branch}, {"btag_bit", definition.btag.bit}};
}

void from_json(const Json& json, JetDefinition& definition) {
  definition = {};
  definition.radius = json.at("radius");
  definition.pt_min = json.at("pt").at(0);
  if (const Json& high = json.at("pt").at(1); !high.is_null()) definition.pt_max = high;
  definition.leading_only = json.at("leading");
  for (const std::string name : json.at("views")) {
    (view_named(name) == View::eflow ? definition.eflow : definition.tower) = true;
  }
  definition.btag = {json.at("btag_branch"), json.at("btag_bit")};
  definition.check();
}

}  // namespace toptag
