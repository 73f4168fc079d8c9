#include "scoring/manifest.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "formats/upgrade.hpp"

namespace toptag {
namespace {

namespace fs = std::filesystem;

bool contains(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

Error newer(const fs::path& folder, const std::string& part) {
  return {folder, "the tagger needs " + part + ", which this toptag lacks. Upgrade toptag."};
}

Manifest::Network parse_network(const Json& json, std::span<const std::string> scores,
                                const fs::path& folder) {
  const Json& inputs = json.at("inputs");
  const std::string name = inputs.at("builder");
  const int version = inputs.at("version");
  const InputBuilder* builder = find_builder(name, version);
  if (!builder) throw newer(folder, text("version ", version, " of the input builder ", name));
  Manifest::Network network{builder, view_named(inputs.at("view").get<std::string>()),
                            json.at("outputs")};
  try {
    network.optional = Offer::named(json.value("optional", std::vector<std::string>()));
    if (const Json tables = json.value("equalising", Json()); !tables.is_null()) {
      network.equalising.emplace(tables, scores, network.optional);
    }
  } catch (const std::invalid_argument& problem) {
    throw damaged(Artifact::tagger, folder, problem.what());
  }
  return network;
}

/// The first fault, or nothing.
std::string inconsistency(const Manifest& manifest) {
  if (!manifest.network && manifest.bdt_inputs.empty()) return "it has no model";
  if (manifest.scores.empty() || manifest.scores[0].name != network_input) {
    return "its first score is not called score";
  }
  if (!manifest.network && (manifest.scores.size() > 1 || contains(manifest.bdt_inputs, "score"))) {
    return "its scores need a network";
  }
  if (const auto& network = manifest.network) {
    const auto is_left_out = [&](const std::string& name) {
      return !contains(network->outputs, name);
    };
    const std::size_t left_out = std::ranges::count_if(manifest.classes, is_left_out);
    if (left_out > 1 || left_out + network->outputs.size() != manifest.classes.size()) {
      return "its network's outputs are not its classes";
    }
    if (!manifest.definition.has(network->view)) return "its network's view is not built";
  }
  std::vector<std::string> names;
  for (const auto& [name, signal, background] : manifest.scores) {
    if (!contains(manifest.classes, signal) || !contains(manifest.classes, background)) {
      return "the score " + name + " is not of its classes";
    }
    names.push_back(name);
  }
  for (const auto& point : manifest.working_points) {
    if (point.score == manifest.scores.size()) return "the point " + point.name + " has no score";
    names.push_back(point.name);
  }
  // They become the names of branches, and of columns in code that ROOT compiles.
  for (const std::string& name : names) {
    const auto is_letter = [](unsigned char c) { return c < 128 && (std::isalnum(c) || c == '_'); };
    if (name.empty() || !std::ranges::all_of(name, is_letter) || jet_column(name) ||
        std::ranges::count(names, name) > 1) {
      return "a score or working point cannot be called '" + name + "'";
    }
  }
  return "";
}

}  // namespace

Manifest Manifest::parse(const Json& json, const fs::path& folder) {
  Manifest manifest{json.at("name"), json.at("jets"), json.at("classes")};
  std::vector<std::string> score_names;
  for (const auto& [name, score] : json.at("scores").items()) {
    score_names.push_back(name);
    manifest.scores.push_back({name, score.at("signal"), score.at("background")});
  }
  for (const auto& [name, point] : json.at("working_points").items()) {
    const auto score =
        std::ranges::find(manifest.scores, point.at("score").get<std::string>(), &Score::name);
    manifest.working_points.push_back(
        {name, static_cast<std::size_t>(score - manifest.scores.begin()), point.at("cut")});
  }
  if (const Json& entry = json.at("network"); !entry.is_null()) {
    manifest.network = parse_network(entry, score_names, folder);
  }
  if (const Json& entry = json.at("bdt"); !entry.is_null())
    manifest.bdt_inputs = entry.at("inputs");
  if (const Json& range = json.at("rho"); !range.is_null())
    manifest.rho = {range.at(0), range.at(1)};
  for (const std::string& column : manifest.columns()) {
    if (!jet_column(column)) throw newer(folder, "the jet column " + column);
  }
  if (const std::string fault = inconsistency(manifest); !fault.empty()) {
    throw damaged(Artifact::tagger, folder, fault);
  }
  return manifest;
}

// A network that has never seen a b-tagged jet would answer one at random.
Offer Manifest::reads(Offer offered) const {
  if (!network) return {};
  if (network->builder->takes_what_is_offered) return offered & network->optional;
  return {.btags = network->builder->reads_bjets && definition.btag.exists()};
}

CollectionFields Manifest::collections(Offer offered) const {
  return network ? network->builder->collections(network->view, reads(offered))
                 : CollectionFields();
}

std::vector<std::string> Manifest::columns() const {
  std::vector<std::string> names{"eta"};
  std::ranges::copy_if(bdt_inputs, std::back_inserter(names),
                       [](auto& name) { return name != network_input && name != "eta"; });
  return names;
}

std::optional<std::pair<double, double>> Manifest::rho_for(std::int64_t events) const {
  // Single events vary widely: without pile-up, 1 in 50 with MPI has a rho over 6.
  constexpr std::int64_t enough_events = 10;
  constexpr double spread = 9;
  if (!rho || events >= enough_events) return rho;
  return std::pair(std::max(rho->first / 2 - spread, 0.0), 1.5 * rho->second + spread);
}

bool Manifest::needs_btag() const { return contains(bdt_inputs, "btag") || reads({}).btags; }

std::string Manifest::remedy_for(const JetDefinition& jets) const {
  for (const auto& [option, ours, theirs] : definition.differences(jets)) {
    // Cards name their b-tags differently, and a tagger takes jets of any rank.
    if (option.starts_with("--btag") || option == "--leading") continue;
    return text(option, " ", ours, ", not ", theirs);
  }
  if (network && !jets.has(network->view)) return "--constituents both";
  if (needs_btag() && !jets.btag.exists()) return "a --btag-branch, not none";
  return "";
}

}  // namespace toptag
