#ifndef TOPTAG_TAGGER_HPP
#define TOPTAG_TAGGER_HPP

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "toptag/event.hpp"
#include "toptag/shipped.hpp"

namespace toptag {

inline constexpr int tagger_format = 1;
inline constexpr std::array<std::string_view, 3> working_point_names{"tight", "medium", "loose"};

/// Where an event's b-tagged jets are found.
struct BTagSource {
  std::string branch = "Jet";  ///< With "none", no jet is b-tagged.
  int bit = 0;
};

/// Which jets are listed and scored.
struct JetChoice {
  /// Softer jets are not listed, unless a tagger's range reaches lower.
  double min_pt = JetSettings{}.pt_min;
  /// Score jets outside the tagger's pT range too.
  bool extrapolate = false;
};

struct TaggedJet : Jet {
  float score = std::numeric_limits<float>::quiet_NaN();
  bool scored = false;
  bool in_range = false;  ///< Whether its pT lies in the range that the tagger was trained on.
  /// All false for a tagger without working points.
  bool tight = false, medium = false, loose = false;
};
inline constexpr std::array working_point_flags{&TaggedJet::tight, &TaggedJet::medium,
                                                &TaggedJet::loose};

/// A tagger folder. Every method is thread-safe, and copies share one loaded model.
class Tagger {
 public:
  /// The tagger that comes with toptag, for R = 0.8.
  Tagger() : Tagger(default_tagger()) {}
  /// Throws toptag::Error unless `folder` holds an intact tagger, or is "default" or
  /// "default-R1.2".
  explicit Tagger(const std::string& folder);

  /// The event's fat jets, hardest first, with their scores.
  std::vector<TaggedJet> tag(const Event& event, const JetChoice& choice = {}) const;
  /// Scores jets of any pT. NaN for a jet that lacks the view which the network reads.
  std::vector<float> score(std::span<const Jet* const> jets) const;

  const std::filesystem::path& folder() const;
  /// How its jets are built. The pT window is the range that it was trained on.
  const JetSettings& settings() const;
  const BTagSource& btag_source() const;
  bool has_network() const;
  bool covers(float pt) const { return settings().pt_min <= pt && pt < settings().pt_max; }
  /// The lowest passing score of each working point; empty until the tagger is calibrated.
  std::span<const float> cuts() const;
  /// The most soft pT, in GeV a unit area, for which those hold; if it is known.
  std::optional<double> max_ambient_pt() const;
  /// The sorted keys of the events that it was trained or calibrated on.
  std::vector<std::uint64_t> seen_events() const;

 private:
  struct Model;
  std::shared_ptr<const Model> model_;
};

}  // namespace toptag

#endif
