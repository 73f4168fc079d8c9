#include "toptag/tagger.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>

#include "jets/finder.hpp"
#include "tagger/lineup.hpp"
#include "tagger/onnx_network.hpp"
#include "toptag/bdt.hpp"
#include "toptag/error.hpp"

namespace toptag {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t network_column = feature_names.size();

Error damaged(const fs::path& folder, const std::string& cause) {
  return {folder, "the tagger is damaged (" + cause + "). Copy or train it again."};
}

std::string read_file(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(text).str();
}

}  // namespace

struct Tagger::Model {
  fs::path folder;
  JetSettings settings;
  BTagSource btag;
  std::vector<float> cuts;
  std::optional<double> max_ambient_pt;
  std::optional<OnnxNetwork> network;
  std::optional<Bdt> bdt;
  std::vector<std::size_t> bdt_columns;

  void read(const nlohmann::json& manifest);
  void read_bdt();
};

void Tagger::Model::read(const nlohmann::json& manifest) {
  if (manifest.at("format") != tagger_format) {
    throw Error(folder, "the tagger has format " + manifest.at("format").dump() +
                            ", which this toptag does not know. Upgrade toptag.");
  }
  for (const auto& [name, checksum] : manifest.at("files").items()) {
    const std::string content = read_file(folder / fs::path(name).filename());
    if (libdeflate_crc32(0, content.data(), content.size()) != checksum) {
      throw damaged(folder, name + " is missing or has changed");
    }
  }
  const auto& jets = manifest.at("jets");
  settings.radius = jets.at("radius");
  settings.pt_min = jets.at("pt").at(0);
  settings.pt_max = jets.at("pt").at(1);
  settings.eflow = jets.at("constituents") == "eflow";
  btag = {jets.at("btag_branch"), jets.at("btag_bit")};
  if (const auto& points = manifest.at("working_points"); !points.empty()) {
    for (const auto name : working_point_names) cuts.push_back(points.at(name).at("cut"));
  }
  if (const auto limit = manifest.value("max_ambient_pt", nlohmann::json()); !limit.is_null()) {
    max_ambient_pt = limit.get<double>();
  }
  if (const auto& entry = manifest.at("network"); !entry.is_null()) {
    const View view = view_named(entry.at("view").get<std::string>());
    network.emplace(read_file(folder / "model.onnx"), view, settings.radius);
  }
  settings.tower = !settings.eflow || (network && network->view() == View::tower);
  if (!manifest.at("bdt").is_null()) read_bdt();
  if (!bdt && !network) throw damaged(folder, "it has no model");
}

void Tagger::Model::read_bdt() {
  bdt = Bdt::load(folder / "bdt.xml");
  for (const std::string& input : bdt->inputs) {
    const std::size_t column = std::ranges::find(feature_names, input) - feature_names.begin();
    if (column == network_column && !(input == "score" && network)) {
      throw damaged(folder, "its BDT needs the unknown input " + input);
    }
    bdt_columns.push_back(column);
  }
}

Tagger::Tagger(const std::string& name) {
  const fs::path folder = tagger_folder(name);
  if (!fs::is_regular_file(folder / "tagger.json")) {
    throw Error(folder, "not a tagger (no tagger.json). Give a folder that 'toptag train' wrote.");
  }
  auto model = std::make_shared<Model>();
  model->folder = folder;
  try {
    model->read(nlohmann::json::parse(read_file(folder / "tagger.json")));
  } catch (const Error&) {
    throw;
  } catch (const std::exception& problem) {  // From the JSON parser or from ONNX Runtime.
    throw damaged(folder, problem.what());
  }
  model_ = std::move(model);
}

const fs::path& Tagger::folder() const { return model_->folder; }
const JetSettings& Tagger::settings() const { return model_->settings; }
const BTagSource& Tagger::btag_source() const { return model_->btag; }
bool Tagger::has_network() const { return model_->network.has_value(); }
std::span<const float> Tagger::cuts() const { return model_->cuts; }
std::optional<double> Tagger::max_ambient_pt() const { return model_->max_ambient_pt; }

std::vector<std::uint64_t> Tagger::seen_events() const {
  const std::string bytes = read_file(folder() / "events.u64");
  std::vector<std::uint64_t> keys(bytes.size() / sizeof(std::uint64_t));
  if (!keys.empty()) std::memcpy(keys.data(), bytes.data(), keys.size() * sizeof keys[0]);
  return keys;
}

std::vector<float> Tagger::score(std::span<const Jet* const> jets) const {
  std::vector<float> scores(jets.size());
  if (const auto& network = model_->network) {
    std::vector<OnnxNetwork::Input> inputs;
    for (const Jet* jet : jets) {
      inputs.push_back({&jet->view(network->view())});
      // A network that has never seen a b-tagged jet would answer one at random.
      if (btag_source().branch != "none") inputs.back().bjets = jet->bjets;
    }
    scores = network->probabilities(inputs);
  }
  if (model_->bdt) {
    std::vector<float> inputs;
    for (std::size_t i = 0; i < jets.size(); ++i) {
      for (const std::size_t column : model_->bdt_columns) {
        inputs.push_back(column == network_column ? scores[i] : jets[i]->features[column]);
      }
    }
    model_->bdt->forest.score(inputs, scores);
  }
  return scores;
}

std::vector<TaggedJet> Tagger::tag(const Event& event, const JetChoice& choice) const {
  const auto& [own, other] =
      settings().eflow ? std::tie(event.eflow, event.tower) : std::tie(event.tower, event.eflow);
  if (own.empty() && !other.empty()) {
    throw Error(folder(), std::string("its jets are built from Event::") +
                              (settings().eflow ? "eflow" : "tower") +
                              ", which is empty. Fill that view.");
  }
  const Lineup lineup({this, 1}, choice);
  std::vector<Jet> found;
  try {
    found = search_event(event, lineup.jet_settings(), false).selected;
  } catch (const Error& problem) {
    throw Error(std::string("The event cannot be tagged: ") + problem.what() + ".");
  }
  std::vector<TaggedJet> jets;
  std::vector<TaggedJet*> pointers;
  jets.reserve(found.size());
  for (Jet& jet : found) pointers.push_back(&jets.emplace_back(std::move(jet)));
  lineup.judge(pointers);
  return jets;
}

}  // namespace toptag
