// An upgrade spells out what the old format meant. It must not read today's tables, which move on.
#include "formats/upgrade.hpp"

#include "base/text.hpp"

namespace toptag {
namespace {

constexpr int current_format = 2;

const char* name_of(Artifact kind) {
  return std::array{"jet file", "tagger", "friend file"}[static_cast<int>(kind)];
}

Json take(Json& object, const char* key) {
  const Json value = object.at(key);
  object.erase(key);
  return value;
}

/// The settings that format 1 did not have.
Json later_settings(bool automatic) {
  return {{"btag_automatic", automatic},
          {"pile_up", automatic ? "auto" : "keep"},
          {"track_resolution", "file"},
          {"impact_parameters", false}};
}

void jet_file_from_1(Json& record) {
  const Json views = record.at("views"), momentum = {"pt", "eta", "phi", "mass"};
  Json definition;
  for (const char* key : {"radius", "pt", "leading", "views", "btag_branch", "btag_bit"}) {
    definition[key] = take(record, key);
  }
  definition.update(later_settings(false));
  record["definition"] = definition;
  record["kinds"] = Json::array();
  record["classes"] = Json::array({"qcd", "top"});
  Json& collections = record["collections"];
  for (const std::string view : views) {
    collections[view] = {"pt", "eta", "phi"};
    if (view == "eflow") collections[view].push_back("charge");
    collections[view + "_subjet"] = momentum;
  }
  collections["bjet"] = momentum;
}

void tagger_from_1(Json& manifest) {
  Json views = Json::array({take(manifest.at("jets"), "constituents")});
  if (Json& network = manifest.at("network"); !network.is_null()) {
    const std::string name = manifest.at("name"), view = take(network, "view");
    const char* builder = name.starts_with("cnn")   ? "image"
                          : name.starts_with("gnn") ? "graph"
                                                    : "clusters";
    network["inputs"] = {{"builder", builder}, {"version", 1}, {"view", view}};
    network["outputs"] = Json::array({"top"});
    if (views[0] != view) views.push_back(view);
  }
  manifest["jets"].update({{"leading", false}, {"views", views}});
  manifest["classes"] = Json::array({"qcd", "top"});
  manifest["scores"]["score"] = {{"signal", "top"}, {"background", "qcd"}};
  for (Json& point : manifest.at("working_points")) point["score"] = "score";
  const Json limit = manifest.value("max_ambient_pt", Json());
  manifest.erase("max_ambient_pt");
  // Only the shipped taggers had that limit. They learnt from several cards, and without pile-up.
  manifest["jets"].update(later_settings(!limit.is_null()));
  manifest["rho"] = limit.is_null() ? limit : Json::array({0.0, limit});
}

}  // namespace

Json new_description() { return {{"format", current_format}, {"toptag", TOPTAG_VERSION}}; }

Json upgrade(Artifact kind, std::string_view description, const std::filesystem::path& origin) {
  try {
    Json json = Json::parse(description);
    const int format = json.at("format");
    if (format > current_format) {
      throw Error(origin,
                  text("a newer toptag wrote this ", name_of(kind), ", in format ", format,
                       ". This one reads up to format ", current_format, ". Upgrade toptag."));
    }
    if (format < 1) throw damaged(kind, origin, text("there is no format ", format));
    if (format == 1 && kind == Artifact::jet_file) jet_file_from_1(json);
    if (format == 1 && kind == Artifact::tagger) tagger_from_1(json);
    json["format"] = current_format;
    return json;
  } catch (const Json::exception&) {
    throw damaged(kind, origin, "its description is unreadable");
  }
}

Error damaged(Artifact kind, const std::filesystem::path& origin, const std::string& cause) {
  return {origin, text("the ", name_of(kind), " is damaged (", cause, "). Copy or make it again.")};
}

}  // namespace toptag
