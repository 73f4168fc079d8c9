#ifndef TOPTAG_TAGGER_HPP
#define TOPTAG_TAGGER_HPP

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "toptag/event.hpp"
#include "toptag/shipped.hpp"

namespace toptag {

class Scorer;
class TaggerFolder;

/// Which jets are listed and scored.
struct JetChoice {
  /// Softer jets are not listed, unless a tagger's range reaches lower.
  double min_pt = JetDefinition{}.pt_min;
  /// Score jets outside the tagger's pT range too.
  bool extrapolate = false;
  /// Each replaces the tagger's own setting. An Event's b-jets are its maker's choice: give the
  /// branch "none" for one that has no b-tagging.
  std::optional<std::string> btag_branch;
  std::optional<int> btag_bit;
  std::optional<PileUp> pile_up;
  std::optional<TrackResolution> track_resolution;
};

struct TaggedJet : Jet {
  static constexpr float unknown = std::numeric_limits<float>::quiet_NaN();

  /// Each is of one class against QCD: `score` of hadronic tops. A tagger may have only that one.
  float score = unknown, score_w = unknown, score_z = unknown, score_h = unknown,
        score_leptonic_top = unknown;
  /// For each score, the share of QCD jets of this pT and soft-drop mass that score higher.
  float pvalue = unknown, pvalue_w = unknown, pvalue_z = unknown, pvalue_h = unknown,
        pvalue_leptonic_top = unknown;
  /// The chance that a QCD jet of this pT and soft-drop mass passes.
  float mistag_tight = unknown, mistag_medium = unknown, mistag_loose = unknown;
  bool scored = false;
  bool in_range = false;  ///< Whether its pT lies in the range that the tagger was trained on.
  /// All false for a tagger without these working points.
  bool tight = false, medium = false, loose = false;
  float tau21 = 0, tau32 = 0;
  bool btag = false;
  /// Truth, where the input has it. `contained` is of the particle that `origin` names.
  Origin origin = Origin::unknown;
  bool contained = false;
  int fat_jet = -1;  ///< Its place among the card's own fat jets, or -1 if none is near.
  /// Every score and working point, in the order of the tagger's names for them.
  std::vector<float> scores;
  std::vector<bool> passes;
  /// The p-value of every score, and then the mistag chance at every working point. Empty for a
  /// tagger that has seen too few QCD jets to know them.
  std::vector<float> qcd_shares;
};

/// A tagger folder, read whole into memory. Every method is thread-safe, and copies share one
/// loaded model.
class Tagger {
 public:
  /// The tagger that comes with toptag, for R = 0.8.
  Tagger() : Tagger(default_tagger()) {}
  /// Throws toptag::Error unless `folder` holds an intact tagger, or is the name of a shipped one,
  /// such as "default" or "default-R1.2".
  explicit Tagger(const std::string& folder);
  explicit Tagger(std::shared_ptr<const Scorer> scorer);

  /// The event's fat jets, hardest first, with their scores. An isolated lepton or photon is none.
  std::vector<TaggedJet> tag(const Event& event, const JetChoice& choice = {}) const;
  /// The main score of jets of any pT. It is NaN for a jet beyond |eta| = 2, or without the view
  /// that the network reads.
  std::vector<float> score(std::span<const Jet* const> jets) const;

  const std::filesystem::path& folder() const;
  /// How its jets are built. The pT window is the range that it was trained on.
  const JetDefinition& settings() const;
  const BTagSource& btag_source() const { return settings().btag; }
  bool covers(float pt) const { return settings().covers(pt); }
  /// The first is "score", the main one.
  std::vector<std::string> score_names() const;
  /// Empty until the tagger is calibrated.
  std::vector<std::string> working_point_names() const;
  /// The lowest passing score of each working point.
  std::vector<float> cuts() const;

  const Scorer& scorer() const { return *scorer_; }

 private:
  std::shared_ptr<const Scorer> scorer_;
};

}  // namespace toptag

#endif
