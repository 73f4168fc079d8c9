#pragma once

#include <optional>

#include "io/delphes_file.hpp"
#include "jets/truth.hpp"
#include "toptag/tagger.hpp"

namespace toptag {

/// What to read besides each event's number, weight and key.
struct ReadPlan {
  bool eflow = false, tower = false;
  BTagSource btag{"none"};
  enum class Truth { ignored, if_present, required } truth = Truth::ignored;
};

/// Reads one file's events. Constructing it checks that the file has all that the plan needs.
class EventReader {
 public:
  EventReader(const DelphesFile& file, const ReadPlan& plan);
  EventReader(const EventReader&) = delete;

  std::int64_t number(std::int64_t entry);
  float weight(std::int64_t entry);
  /// A hash of the event's content that is the same under every plan.
  std::uint64_t key(std::int64_t entry);
  /// Lasts until the next call.
  const Event& event(std::int64_t entry);
  /// Nothing if the file has no truth or the plan ignores it.
  std::optional<std::vector<HeavyParticle>> truth(std::int64_t entry);

  /// Entries at which reading can start without unpacking a basket twice.
  const std::vector<std::int64_t>& boundaries() const { return *boundaries_; }
  Error bad_event(std::int64_t entry, const std::string& cause) const;

 private:
  struct Directions {
    LeafReader<float> pt, eta, phi;
  };
  struct Constituents {
    Directions directions;
    std::optional<LeafReader<std::int32_t>> charge;
  };
  struct BJets {
    Directions directions;
    LeafReader<float> mass;
    LeafReader<std::uint32_t> tags;
  };
  struct Particles {
    LeafReader<std::int32_t> pid, d1, d2;
    LeafReader<float> px, py, pz, e;
  };

  template <class T>
  LeafReader<T> open(const BranchSpec& spec, const std::string& member) {
    return {file_.leaf(spec, member), records_};
  }
  Directions open_directions(const BranchSpec& spec);
  Constituents open_constituents(const BranchSpec& spec);
  void read_constituents(View view, std::span<Constituents> sources, std::int64_t entry);
  void read_bjets(std::int64_t entry);
  void require_lengths(std::int64_t entry, std::initializer_list<std::size_t> lengths) const;

  const DelphesFile& file_;
  RecordFile records_;
  int btag_bit_;
  LeafReader<std::int64_t> number_;
  LeafReader<float> weight_;
  std::vector<Directions> key_sources_;
  std::vector<Constituents> eflow_, tower_;
  std::optional<BJets> bjets_;
  std::optional<Particles> particles_;
  const std::vector<std::int64_t>* boundaries_;
  Event event_;
};

}  // namespace toptag
