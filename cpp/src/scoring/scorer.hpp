#pragma once

#include "scoring/forest.hpp"
#include "scoring/qcd_tables.hpp"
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
                  std::optional<Forest> forest = {});

  const TaggerFolder& folder() const { return *folder_; }
  const Manifest& manifest() const { return folder_->manifest(); }

  /// As [jet][output], of jets that hold no more than the manifest's `collections`.
  std::vector<float> probabilities(const JetBatch& jets) const;
  /// For each score, the logarithm of its signal's probability over its background's.
  std::vector<float> log_ratios(std::span<const float> probabilities) const;
  std::vector<float> network_scores(const JetBatch& jets,
                                    std::span<const float> probabilities) const;
  /// The final scores, from the manifest's `columns` and the network's scores, if it has a network.
  std::vector<float> final_scores(const Columns& columns, std::span<const float> of_network) const;
  /// All the steps.
  std::vector<float> scores(std::span<const Jet* const> jets) const;

  /// The scale on which the tables of QCD jets have a final score.
  double logit(float score) const;
  /// The p-value of each score, then the mistag chance at each working point. Empty without tables.
  std::vector<std::string> qcd_share_names() const;
  /// Those of one jet, from its final scores. They are NaN where it has no score.
  void append_qcd_shares(Offer offered, float pt, float softdrop_mass,
                         std::span<const float> scores, std::vector<float>& shares) const;

 private:
  /// The probabilities of each score's signal and background, as [jet][score].
  std::vector<std::pair<double, double>> rivals(std::span<const float> probabilities) const;
  std::vector<float> network_scores(std::span<const Jet* const> jets) const;

  std::shared_ptr<const TaggerFolder> folder_;
  std::unique_ptr<const NetworkRunner> network_;
  std::optional<Forest> forest_;
  std::optional<QcdTables> qcd_;
};

}  // namespace toptag
