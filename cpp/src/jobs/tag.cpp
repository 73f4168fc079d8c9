#include "toptag/tag.hpp"

#include "base/pending_output.hpp"
#include "formats/upgrade.hpp"
#include "jobs/friend_files.hpp"
#include "jobs/holdout.hpp"
#include "jobs/pile_up.hpp"
#include "scoring/scorer.hpp"
#include "tagger/tagger_set.hpp"

namespace toptag {
namespace fs = std::filesystem;
namespace {

// LorentzNet can take 20 ms a jet, and the scoring of a block cannot be interrupted.
constexpr std::int64_t network_block = 32, bdt_block = 1000;

struct FriendEvent {
  std::int64_t number;
  double weight;
  std::int32_t jet_count;
};
struct FriendJet : TaggedJet {
  bool withheld;
};

Table friend_table(const std::vector<FriendEvent>& events, const std::vector<FriendJet>& jets,
                   std::span<const TaggedColumn> columns) {
  Table table;
  table.add("number", events, &FriendEvent::number);
  table.add("weight", events, &FriendEvent::weight);
  table.add("n_jets", events, &FriendEvent::jet_count);
  for (const TaggedColumn& column : columns) {
    std::visit([&](const auto& get) { table.add_lists(column.name, "n_jets", jets, get); },
               column.of);
  }
  return table;
}

struct Job {
  const TaggerSet& taggers;
  const std::vector<TaggedColumn>& columns;
  const Holdout& holdout;
  FriendFiles& friends;
  TagSummary& summary;
};

class TagBlock final : public BlockWork {
 public:
  TagBlock(const Job& job, std::size_t file) : job_(job), file_(file) {}

  void add(EventReader& reader, std::int64_t entry) override {
    FoundJets found = reader.jets(entry, false);
    const double weight = job_.holdout.weight(file_, reader, entry, found.selected);
    const std::size_t found_count = found.selected.size();
    std::vector jets = job_.taggers.listed(std::move(found.selected), reader.last_event());
    if (!jets.empty()) set_truth(jets, job_.taggers.definition().radius, reader.truth(entry));
    left_out_ += found_count - jets.size();
    cleaned_ += found.had_pile_up;
    uncleaned_ += found.holds_pile_up;
    events_.push_back({reader.number(entry), weight, static_cast<std::int32_t>(jets.size())});
    for (TaggedJet& jet : jets) jets_.push_back({std::move(jet), weight == 0});
  }

  void finish() override {
    std::vector<TaggedJet*> kept;
    for (FriendJet& jet : jets_) {
      if (!jet.withheld) kept.push_back(&jet);
    }
    job_.taggers.score(kept);
  }

  void write() override {
    job_.friends.fill(file_, friend_table(events_, jets_, job_.columns));
    TagSummary& summary = job_.summary;
    summary.events += events_.size();
    summary.withheld_events += std::ranges::count(events_, 0.0, &FriendEvent::weight);
    summary.cleaned_events += cleaned_;
    summary.uncleaned_events += uncleaned_;
    summary.leptons_and_photons += left_out_;
    summary.jets += jets_.size();
    for (const FriendJet& jet : jets_) {
      summary.scored += jet.scored;
      summary.out_of_range += !jet.withheld && !jet.in_range && !jet.scored;
      summary.without_view += jet.in_range && !jet.scored;
      for (std::size_t i = 0; i < jet.passes.size(); ++i) summary.passed[i] += jet.passes[i];
    }
  }

 private:
  const Job& job_;
  std::size_t file_;
  std::vector<FriendEvent> events_;
  std::vector<FriendJet> jets_;
  std::int64_t cleaned_ = 0, uncleaned_ = 0, left_out_ = 0;
};

/// It names no folder, so that the same events and tagger give the same file anywhere.
Json describe(std::span<const Tagger> taggers, const TagSettings& settings) {
  Json record = new_description();
  record["extrapolate"] = settings.extrapolate;
  for (const Tagger& tagger : taggers) {
    const Json& description = tagger.scorer().folder().description();
    Json entry;
    for (const char* key : {"name", "toptag", "files", "scores"}) entry[key] = description[key];
    entry["pt"] = description["jets"]["pt"];
    entry["cuts"] = Json::object();
    for (const auto& point : tagger.scorer().manifest().working_points) {
      entry["cuts"][point.name] = point.cut;
    }
    record["taggers"].push_back(entry);
  }
  return record;
}

}  // namespace

TagSummary tag(const std::vector<std::string>& events, const std::vector<Tagger>& taggers,
               const std::string& output, const TagSettings& settings, const RunOptions& options) {
  const TaggerSet set(taggers, settings);
  PendingOutput pending(output);
  Progress progress(options);
  const std::vector<DelphesFile> files = open_delphes_files(events, progress);
  const std::vector<fs::path> names = friend_names(events, files, output);
  bool has_network = false;
  for (const Tagger& tagger : taggers) {
    tagger.scorer().folder().check_takes_towers(files[0].path());
    has_network |= tagger.scorer().manifest().network.has_value();
  }
  EventLoop loop{files,
                 set.definition(),
                 {.truth = settings.truth, .fat_jets = true},
                 has_network ? network_block : bdt_block};
  loop.check_files(progress);
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (const Tagger& tagger : taggers)
      tagger.scorer().folder().check_fit(loop.of_files[i], files[i].path());
  }
  const Holdout holdout(loop, taggers, settings.held_out, progress);
  check_pile_up(loop, taggers, progress);

  TagSummary summary{.passed = std::vector<std::int64_t>(taggers[0].cuts().size()),
                     .held_out_weights = holdout.factors()};
  Json record = describe(taggers, settings);
  std::vector<FriendFiles::Destination> destinations;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto within = [&](const fs::path& folder) {
      return names[i].empty() ? folder : folder / names[i];
    };
    const JetDefinition& own = loop.of_files[i];
    const auto reads_btags = [&](const Tagger& tagger) {
      const Manifest& manifest = tagger.scorer().manifest();
      return manifest.needs_btag() || manifest.reads({.btags = own.btag.exists()}).btags;
    };
    summary.btags.push_back(own.btag);
    summary.read_tracks.push_back(own.impact_parameters);
    summary.read_btags.push_back(std::ranges::any_of(taggers, reads_btags));
    record["definition"] = own;
    record["held_out_weight"] = summary.held_out_weights[i];
    destinations.push_back({within(pending.path()), within(output), to_text(record)});
    summary.outputs.push_back(within(output));
  }
  const std::vector columns = set.columns();
  FriendFiles friends(std::move(destinations), friend_table({}, {}, columns));
  const Job job{set, columns, holdout, friends, summary};
  loop.run(options.threads, progress,
           [&](std::size_t file) { return std::make_unique<TagBlock>(job, file); });
  friends.finish();
  pending.commit();
  return summary;
}

}  // namespace toptag
