#include "scoring/scorer.hpp"

#include <algorithm>
#include <cmath>

namespace toptag {

std::vector<float> Scorer::class_ratios(std::span<const float> probabilities) const {
  const std::vector<std::string>& outputs = manifest().network.value().outputs;
  std::vector<float> ratios;
  for (std::size_t first = 0; first < probabilities.size(); first += outputs.size()) {
    const std::span given = probabilities.subspan(first, outputs.size());
    const auto probability = [&](const std::string& name) -> double {
      const std::size_t place = std::ranges::find(outputs, name) - outputs.begin();
      if (place < given.size()) return given[place];
      return std::max(1 - std::accumulate(given.begin(), given.end(), 0.0), 0.0);
    };
    for (const Manifest::Score& score : manifest().scores) {
      const double signal = probability(score.signal),
                   both = signal + probability(score.background);
      ratios.push_back(both == 0 ? 0 : signal / both);
    }
  }
  return ratios;
}

std::vector<float> Scorer::network_scores(const JetBatch& jets) const {
  if (!network_) throw Error(folder_->path(), "its network is not loaded.");
  return class_ratios(network_->probabilities(jets));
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
  std::vector<float> of_network;
  if (const auto& network = manifest().network) {
    of_network = network_scores(
        JetBatch(network->view, manifest().definition.radius, jets, manifest().collections()));
  }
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
