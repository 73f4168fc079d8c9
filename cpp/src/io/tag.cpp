#include "toptag/tag.hpp"

#include "io/holdout.hpp"
#include "io/pile_up.hpp"
#include "io/tree_writer.hpp"
#include "tagger/lineup.hpp"
#include "toptag/pending_output.hpp"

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
                   bool calibrated) {
  Table table;
  table.add("number", events, &FriendEvent::number);
  table.add("weight", events, &FriendEvent::weight);
  table.add("n_jets", events, &FriendEvent::jet_count);
  const auto add = [&](std::string_view name, auto field) {
    table.add_lists(std::string(name), "n_jets", jets, field);
  };
  for (const auto& [name, member] : momentum_fields) {
    add(name, [&](const FriendJet& row) { return row.momentum.*member; });
  }
  add("score", &FriendJet::score);
  add("scored", &FriendJet::scored);
  for (std::size_t point = 0; calibrated && point < working_point_names.size(); ++point) {
    add(working_point_names[point], working_point_flags[point]);
  }
  return table;
}

/// The friends' names keep as much of the inputs' folders as tells them apart.
std::vector<fs::path> friend_names(const std::vector<std::string>& events) {
  std::vector<fs::path> names;
  for (const std::string& path : events) names.push_back(fs::absolute(path).lexically_normal());
  fs::path common = names[0].parent_path();
  for (const fs::path& name : names) {
    while (*name.lexically_relative(common).begin() == "..") common = common.parent_path();
  }
  for (fs::path& name : names) {
    name = name.lexically_relative(common);
    if (name.extension() == ".root") name.replace_extension();
    name += ".toptag.root";
  }
  return names;
}

/// Writes the friend files one after the other.
class FriendFiles {
 public:
  FriendFiles(const std::vector<std::string>& events, const fs::path& output,
              const fs::path& pending, bool calibrated)
      : layout_(friend_table({}, {}, calibrated)) {
    if (events.size() == 1) {
      shown_ = {output};
      written_ = {pending};
      return;
    }
    for (const fs::path& name : friend_names(events)) {
      shown_.push_back(output / name);
      written_.push_back(pending / name);
    }
  }
  const std::vector<std::string>& outputs() const { return shown_; }

  void fill(std::size_t file, const Table& table) {
    while (opened_ <= file) open_next();
    tree_->fill(table);
  }
  void finish() {
    while (opened_ < written_.size()) open_next();
    file_->finish();
  }

 private:
  void open_next() {
    if (file_) file_->finish();
    fs::create_directories(written_[opened_].parent_path());
    file_ = RootFile::create(written_[opened_], shown_[opened_]);
    tree_ = std::make_unique<TreeWriter>(*file_, "toptag", layout_, TreeWriter::Lists::vectors);
    ++opened_;
  }

  Table layout_;
  std::vector<std::string> shown_;
  std::vector<fs::path> written_;
  std::size_t opened_ = 0;
  std::unique_ptr<TreeWriter> tree_;  // Outlives the file, whose branches point into it.
  std::unique_ptr<RootFile> file_;
};

void judge(std::vector<FriendJet>& rows, const Lineup& lineup) {
  std::vector<TaggedJet*> jets;
  for (FriendJet& row : rows) {
    if (!row.withheld) jets.push_back(&row);
  }
  lineup.judge(jets);
}

void count(TagSummary& summary, const std::vector<FriendEvent>& events,
           const std::vector<FriendJet>& jets) {
  summary.events += events.size();
  summary.withheld_events += std::ranges::count(events, 0.0, &FriendEvent::weight);
  summary.jets += jets.size();
  for (const FriendJet& jet : jets) {
    summary.scored += jet.scored;
    summary.out_of_range += !jet.withheld && !jet.in_range && !jet.scored;
    summary.without_view += jet.in_range && !jet.scored;
    for (std::size_t point = 0; point < summary.passed.size(); ++point) {
      summary.passed[point] += jet.*working_point_flags[point];
    }
  }
}

}  // namespace

TagSummary tag(const std::vector<std::string>& events, const std::vector<Tagger>& taggers,
               const std::string& output, const TagSettings& settings, const RunOptions& options) {
  const Lineup lineup(taggers, settings);
  const JetSettings& jet_settings = lineup.jet_settings();
  if (events.size() > 1 && output.ends_with(".root")) {
    throw Error(output, "several inputs give one friend file each. Name a folder for them.");
  }
  PendingOutput pending(output);
  Progress progress(options);
  const std::vector<DelphesFile> files = open_delphes_files(events, progress);
  const Holdout holdout(files, taggers, settings.held_out, progress);
  for (const DelphesFile& file : files) {
    for (const Tagger& tagger : taggers) check_pile_up(file, tagger);
    progress.check_in();
  }
  const BTagSource& btag = taggers[0].btag_source();
  const ReadPlan plan{
      jet_settings.eflow,
      jet_settings.tower,
      {settings.btag_branch.value_or(btag.branch), settings.btag_bit.value_or(btag.bit)}};

  FriendFiles friends(events, output, pending.path(), lineup.calibrated());
  TagSummary summary{.outputs = friends.outputs(),
                     .passed = std::vector<std::int64_t>(taggers[0].cuts().size()),
                     .held_out_weight = holdout.restoring_factor()};
  const auto task = [&](const Block& block) {
    std::vector<FriendEvent> event_rows;
    std::vector<FriendJet> jet_rows;
    for (std::int64_t entry = block.begin; entry < block.end; ++entry) {
      progress.check_in();
      const double weight = holdout.factor(block.file, *block.reader, entry);
      std::vector<Jet> jets = search_entry(*block.reader, entry, jet_settings, false).selected;
      event_rows.push_back(
          {block.reader->number(entry), weight, static_cast<std::int32_t>(jets.size())});
      for (Jet& jet : jets) jet_rows.push_back({{std::move(jet)}, weight == 0});
    }
    judge(jet_rows, lineup);
    return [&, file = block.file, events = std::move(event_rows), jets = std::move(jet_rows)] {
      friends.fill(file, friend_table(events, jets, lineup.calibrated()));
      count(summary, events, jets);
    };
  };
  const bool has_network = std::ranges::any_of(taggers, &Tagger::has_network);
  run_event_loop(files, plan, options.threads, progress, task,
                 has_network ? network_block : bdt_block);
  friends.finish();
  pending.commit();
  return summary;
}

}  // namespace toptag
