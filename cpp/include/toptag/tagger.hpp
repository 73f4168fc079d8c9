#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "toptag/event.hpp"

namespace toptag {

inline constexpr int tagger_format = 1;
inline constexpr std::array<std::string_view, 3> working_point_names{"tight", "medium", "loose"};

/// Where an event's b-tagged jets are found.
struct BTagSource {
  std::string branch = "Jet";  ///< With "none", no jet is b-tagged.
  int bit = 0;
};

/// The top probability of each jet.
using Network = std::function<std::vector<float>(std::span<const Jet* const>)>;

/// A tagger folder. Every method is thread-safe, and copies share one loaded model.
class Tagger {
 public:
  /// `network` computes the output of the folder's network, if it has one.
  explicit Tagger(const std::filesystem::path& folder, Network network = {});

  const std::filesystem::path& folder() const;
  /// How its jets are built. The pT window is the range that it was trained on.
  const JetSettings& settings() const;
  const BTagSource& btag_source() const;
  bool has_network() const;
  /// The lowest passing score of each working point; empty until the tagger is calibrated.
  std::span<const float> cuts() const;
  /// The sorted keys of the events that it was trained or calibrated on.
  std::vector<std::uint64_t> seen_events() const;

  bool covers(float pt) const { return settings().pt_min <= pt && pt < settings().pt_max; }
  /// Scores jets of any pT. NaN for a jet that lacks the view which the network reads.
  std::vector<float> score(std::span<const Jet* const> jets) const;

 private:
  struct Model;
  std::shared_ptr<const Model> model_;
};

}  // namespace toptag
