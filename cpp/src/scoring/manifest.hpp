// What scoring needs of tagger.json.
#pragma once

#include <optional>

#include "formats/json.hpp"
#include "inputs/builders.hpp"
#include "scoring/equalising.hpp"

namespace toptag {

/// What a BDT calls the main score of the network before it.
inline constexpr std::string_view network_input = "score";

struct Manifest {
  struct Network {
    const InputBuilder* builder;
    View view;
    /// The classes whose probabilities it gives. One class may be left out, and has the rest.
    std::vector<std::string> outputs;
    /// What it has learnt to read where a jet offers it, and to do without.
    Offer optional;
    std::optional<Equalising> equalising;
  };
  /// p(signal) / (p(signal) + p(background)). A BDT's output replaces the first, main score.
  struct Score {
    std::string name, signal, background;
  };
  struct WorkingPoint {
    std::string name;
    std::size_t score;  ///< Its place among the scores.
    float cut;          ///< The lowest passing value.
  };

  std::string name;
  JetDefinition definition;
  std::vector<std::string> classes;
  std::vector<Score> scores;
  std::vector<WorkingPoint> working_points;
  std::optional<Network> network;
  std::vector<std::string> bdt_inputs;  ///< Empty without a BDT.
  /// The pile-up densities, in GeV a unit area, that the working points hold for; if known.
  std::optional<std::pair<double, double>> rho;

  /// From a description in the current format. Throws, naming `folder`, if it makes no sense.
  static Manifest parse(const Json& json, const std::filesystem::path& folder);

  /// What its network reads of jets that offer so much.
  Offer reads(Offer offered) const;
  CollectionFields collections(Offer offered) const;
  /// The columns of one value a jet that it reads.
  std::vector<std::string> columns() const;
  bool needs_btag() const;
  /// The range that the median rho of so many events must lie in, if they are not cleaned.
  std::optional<std::pair<double, double>> rho_for(std::int64_t events) const;
  /// How jets of another definition would have to be built for it. Empty if they can be scored.
  std::string remedy_for(const JetDefinition& jets) const;
};

}  // namespace toptag
