#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "formats/json.hpp"
#include "toptag/error.hpp"

namespace toptag {
namespace {

template <class Choice>
Choice named(std::string_view name, std::span<const std::string_view> names, const char* what) {
  const std::size_t place = std::ranges::find(names, name) - names.begin();
  if (place < names.size()) return static_cast<Choice>(place);
  std::string choices;
  for (const std::string_view each : names) choices += text(" ", each);
  throw Error(text("Unknown ", what, " '", name, "'. Choose from:", choices, "."));
}

}  // namespace

PileUp pile_up_named(std::string_view name) {
  return named<PileUp>(name, pile_up_names, "treatment of pile-up");
}

TrackResolution track_resolution_named(std::string_view name) {
  return named<TrackResolution>(name, track_resolution_names, "track resolution");
}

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
  if (btag.bit < BTagSource::any_bit || btag.bit > 31) {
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
  if (btag.automatic && other.btag.automatic && btag.exists() == other.btag.exists()) return found;
  compare("--btag-branch", [](auto& jets) { return jets.btag.branch; });
  if (btag.exists()) compare("--btag-bit", [](auto& jets) { return jets.btag.bit; });
  return found;
}

void to_json(Json& json, const JetDefinition& definition) {
  Json views = Json::array();
  for (const View view : all_views) {
    if (definition.has(view)) views.push_back(name_of(view));
  }
  json = {
      {"radius", definition.radius},
      {"pt", {definition.pt_min, definition.pt_max}},  // Infinity becomes null.
      {"leading", definition.leading_only},
      {"views", views},
      {"btag_branch", definition.btag.branch},
      {"btag_bit", definition.btag.bit},
      {"btag_automatic", definition.btag.automatic},
      {"pile_up", pile_up_names[static_cast<int>(definition.pile_up)]},
      {"track_resolution", track_resolution_names[static_cast<int>(definition.track_resolution)]},
      {"impact_parameters", definition.impact_parameters}};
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
  definition.btag = {json.at("btag_branch"), json.at("btag_bit"), json.at("btag_automatic")};
  definition.pile_up = pile_up_named(json.at("pile_up").get<std::string>());
  definition.track_resolution =
      track_resolution_named(json.at("track_resolution").get<std::string>());
  definition.impact_parameters = json.at("impact_parameters");
  definition.check();
}

}  // namespace toptag
