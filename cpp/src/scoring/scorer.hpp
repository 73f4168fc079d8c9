#pragma once

#include "scoring/forest.hpp"
#include "scoring/tagger_folder.hpp"

namespace toptag {

/// What runs a tagger's network. Any thread may call it.
class NetworkRunner {
 public:
  virtual ~NetworkRunner() = default;
  /// The probabilities as [jet][output]. They are NaN for a jet without constituents.
  virtual std::vector<float> probabilities(const JetBatch& jets) const = 0;
};

/// From jets to scores, for every interface. It is thread-safe.
///
/// Scores are laid out as [jet][score]. The steps are public so that stacks can share a network's
/// output, and so that Torch can run the network on a GPU.
class Scorer {
 public:
  using Columns = std::vector<std::span<const float>>;

  /// The build without ROOT has neither a runner nor a forest.
  explicit Scorer(std::shared_ptr<const TaggerFolder> folder,
                  std::unique_ptr<const NetworkRunner> network = nullptr,
                  std::optional<Forest> forest = {})
      : folder_(std::move(folder)), network_(std::move(network)), forest_(std::move(forest)) {}

  const TaggerFolder& folder() const { return *folder_; }
  const Manifest& manifest() const { return folder_->manifest(); }

  /// The network's scores from its probabilities.
  std::vector<float> class_ratios(std::span<const float> probabilities) const;
  std::vector<float> network_scores(const JetBatch& jets) const;
  /// The final scores, from the manifest's `columns` and the network's scores, if it has a network.
  std::vector<float> final_scores(const Columns& columns, std::span<const float> of_network) const;
  /// All the steps.
  std::vector<float> scores(std::span<const Jet* const> jets) const;

 private:
  std::shared_ptr<const TaggerFolder> folder_;
  std::unique_ptr<const NetworkRunner> network_;
  std::optional<Forest> forest_;
};

}  // namespace toptag
