#include "scoring/scorer.hpp"

#include <algorithm>
#include <cmath>

#include "formats/upgrade.hpp"
#include "scoring/interpolation.hpp"

namespace toptag {
namespace {

double pt_of(std::span<const Constituent> constituents) {
  float px = 0, py = 0;
  for (const Constituent& c : constituents) {
    px += c.pt * std::cos(c.phi);
    py += c.pt * std::sin(c.phi);
  }
  return std::hypot(px, py);
}

}  // namespace

Scorer::Scorer(std::shared_ptr<const TaggerFolder> folder,
               std::unique_ptr<const NetworkRunner> network, std::optional<Forest> forest)
    : folder_(std::move(folder)), network_(std::move(network)), forest_(std::move(forest)) {
  const Json axes = folder_->description().value("qcd_tables", Json());
  if (axes.is_null()) return;
  const std::string& content = folder_->file(qcd_file);
  try {
    qcd_.emplace(axes, content, manifest().scores.size(), manifest().working_points.size());
  } catch (const std::exception& problem) {
    throw damaged(Artifact::tagger, folder_->path(), problem.what());
  }
}

double Scorer::logit(float score) const {
  // As near to 0 and 1 as single precision tells scores apart.
  const bool is_bdt = !manifest().bdt_inputs.empty();
  return logit_of(std::clamp(is_bdt ? (1.0 + score) / 2 : score, is_bdt ? 1e-7 : 1e-35, 1 - 1e-7));
}

std::vector<std::string> Scorer::qcd_share_names() const {
  std::vector<std::string> names;
  if (!qcd_) return names;
  for (const Manifest::Score& score : manifest().scores) {
    const std::string& name = score.name;
    names.push_back("pvalue" + (name.starts_with(network_input) ? name.substr(network_input.size())
                                                                : "_" + name));
  }
  for (const auto& point : manifest().working_points) names.push_back("mistag_" + point.name);
  return names;
}

void Scorer::append_qcd_shares(Offer offered, float pt, float softdrop_mass,
                               std::span<const float> scores, std::vector<float>& shares) const {
  if (!qcd_) return;
  const std::size_t input_case =
      (offered & (manifest().network ? manifest().network->optional : Offer{})).input_case();
  const QcdTables::Place place{input_case, pt, std::isnan(scores[0]) ? NAN : softdrop_mass};
  for (std::size_t i = 0; i < scores.size(); ++i) {
    shares.push_back(qcd_->pvalue(place, i, logit(scores[i])));
  }
  for (std::size_t i = 0; const auto& point : manifest().working_points) {
    shares.push_back(qcd_->mistag(place, point.score, logit(point.cut), i++));
  }
}

std::vector<float> Scorer::probabilities(const JetBatch& jets) const {
  if (!network_) throw Error(folder_->path(), "its network is not loaded.");
  return network_->probabilities(jets);
}

std::vector<std::pair<double, double>> Scorer::rivals(std::span<const float> probabilities) const {
  const std::vector<std::string>& outputs = manifest().network.value().outputs;
  std::vector<std::pair<double, double>> pairs;
  for (std::size_t first = 0; first < probabilities.size(); first += outputs.size()) {
    const std::span given = probabilities.subspan(first, outputs.size());
    const auto probability = [&](const std::string& name) -> double {
      const std::size_t place = std::ranges::find(outputs, name) - outputs.begin();
      if (place < given.size()) return given[place];
      return std::max(1 - std::accumulate(given.begin(), given.end(), 0.0), 0.0);
    };
    for (const Manifest::Score& score : manifest().scores) {
      pairs.emplace_back(probability(score.signal), probability(score.background));
    }
  }
  return pairs;
}

std::vector<float> Scorer::log_ratios(std::span<const float> probabilities) const {
  constexpr double least = std::numeric_limits<float>::min();
  std::vector<float> ratios;
  for (const auto& [signal, background] : rivals(probabilities)) {
    ratios.push_back(std::log((signal + least) / (background + least)));
  }
  return ratios;
}

std::vector<float> Scorer::network_scores(const JetBatch& jets,
                                          std::span<const float> probabilities) const {
  const Manifest::Network& network = manifest().network.value();
  if (probabilities.size() != jets.size() * network.outputs.size()) {
    throw Error(folder_->path(), "its inputs differ in length.");
  }
  std::vector<float> scores;
  if (!network.equalising) {
    for (const auto& [signal, background] : rivals(probabilities)) {
      scores.push_back(signal + background == 0 ? 0 : signal / (signal + background));
    }
    return scores;
  }
  const std::vector ratios = log_ratios(probabilities);
  for (std::size_t row = 0; row < jets.size(); ++row) {
    const Offer offer = manifest().reads(offer_of(jets, row));
    const double pt = pt_of(jets.jet(row).constituents);
    for (std::size_t which = 0; which < manifest().scores.size(); ++which) {
      scores.push_back(network.equalising->score(offer, which, pt, ratios[scores.size()]));
    }
  }
  return scores;
}

// The jets of a batch have b-tags or lack them together.
std::vector<float> Scorer::network_scores(std::span<const Jet* const> jets) const {
  std::vector<float> scores;
  while (!jets.empty()) {
    const bool has_btags = jets[0]->has_btags;
    const std::span alike(jets.begin(), std::ranges::find(jets, !has_btags, &Jet::has_btags));
    const Offer offered{true, has_btags, true}, read = manifest().reads(offered);
    JetBatch batch(manifest().network->view, manifest().definition.radius, alike,
                   manifest().collections(offered));
    if (manifest().network->builder->takes_what_is_offered) {
      batch = with_less(batch, {1.0 - read.tracks, 0, 1.0 - read.kinds});
    }
    std::ranges::copy(network_scores(batch, probabilities(batch)), std::back_inserter(scores));
    jets = jets.subspan(alike.size());
  }
  return scores;
}

std::vector<float> Scorer::final_scores(const Columns& columns,
                                        std::span<const float> of_network) const {
  const std::vector<std::string> names = manifest().columns();
  const auto column = [&](std::string_view name) {
    return columns.at(std::ranges::find(names, name) - names.begin());
  };
  const std::span eta = column("eta");
  const std::size_t count = eta.size(), width = manifest().scores.size();
  if (of_network.size() != (manifest().network ? count * width : 0) ||
      std::ranges::any_of(columns, [&](auto values) { return values.size() != count; })) {
    throw Error(folder_->path(), "its inputs differ in length.");
  }
  std::vector<float> scores(of_network.begin(), of_network.end());
  scores.resize(count * width);
  if (const std::vector<std::string>& inputs = manifest().bdt_inputs; !inputs.empty()) {
    std::vector<float> values(count * inputs.size()), boosted(count);
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      const bool stacked = inputs[input] == network_input;
      const std::span<const float> source = stacked ? scores : column(inputs[input]);
      for (std::size_t jet = 0; jet < count; ++jet) {
        values[jet * inputs.size() + input] = source[stacked ? jet * width : jet];
      }
    }
    forest_.value().score(values, boosted);
    for (std::size_t jet = 0; jet < count; ++jet) scores[jet * width] = boosted[jet];
  }
  // No tagger has learnt from such jets, which reach beyond the tracker.
  for (std::size_t jet = 0; jet < count; ++jet) {
    if (std::abs(eta[jet]) > max_abs_eta) std::fill_n(&scores[jet * width], width, NAN);
  }
  return scores;
}

std::vector<float> Scorer::scores(std::span<const Jet* const> jets) const {
  if (jets.empty()) return {};
  const std::vector of_network = manifest().network ? network_scores(jets) : std::vector<float>();
  const std::vector<std::string> names = manifest().columns();
  std::vector<float> values;
  values.reserve(names.size() * jets.size());
  Columns columns;
  for (const std::string& name : names) {
    const JetColumn& column = *jet_column(name);
    for (const Jet* jet : jets) values.push_back(column.of(*jet));
    columns.push_back(std::span(values).last(jets.size()));
  }
  return final_scores(columns, of_network);
}

}  // namespace toptag
