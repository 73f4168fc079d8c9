#include "toptag/extract.hpp"

#include <format>

#include "base/pending_output.hpp"
#include "delphes/event_loop.hpp"
#include "formats/jet_columns.hpp"
#include "formats/slices.hpp"
#include "formats/upgrade.hpp"
#include "jobs/jet_file_writer.hpp"
#include "jobs/rows.hpp"

namespace toptag {
namespace {

void check(const ExtractSettings& settings) {
  settings.check();
  if (std::isinf(settings.pt_max))
    throw Error("The pT window has no upper edge. Give a finite one.");
  if (settings.xsec && !(*settings.xsec > 0 && std::isfinite(*settings.xsec))) {
    throw Error(
        std::format("The cross section {} pb is impossible. Give a positive one.", *settings.xsec));
  }
}

/// A view that any file has is needed of all, so that no file loses one unnoticed.
JetDefinition with_views_of(const JetDefinition& asked, std::span<const DelphesFile> files) {
  return asked.with_views(
      std::ranges::any_of(files, [](auto& file) { return file.contents().has_eflow(); }),
      std::ranges::any_of(files, [](auto& file) { return file.contents().has(branches::tower); }));
}

/// A jet file names one b-tag for all its inputs.
BTagSource common_btag(std::span<const JetDefinition> chosen, std::span<const DelphesFile> files) {
  const std::size_t first = std::ranges::find_if(files, &DelphesFile::entries) - files.begin();
  const BTagSource& common = chosen[first].btag;
  for (std::size_t i = first; i < files.size(); ++i) {
    const BTagSource& own = chosen[i].btag;
    if (files[i].entries() == 0 || (own.branch == common.branch && own.bit == common.bit)) continue;
    throw Error(
        files[i].path(),
        std::format("its b-tag is bit {} of {}, but that of {} is bit {} of {}. Extract "
                    "the files of each card by themselves.",
                    own.bit, own.branch, files[first].path().string(), common.bit, common.branch));
  }
  return common;
}

std::string name_of(std::span<const DelphesFile> files) {
  const std::string first = files[0].path();
  return files.size() > 1 ? std::format("{} and {} more", first, files.size() - 1) : first;
}

/// What the weights are multiplied by, to add up to `xsec`.
double scale_to(double xsec, const EventLoop& loop, Progress& progress) {
  double sum = 0;
  for (const DelphesFile& file : loop.files) {
    if (file.entries() == 0) continue;
    EventReader reader(file, loop.of_files[&file - loop.files.data()]);
    for (std::int64_t entry = 0; entry < file.entries(); ++entry) {
      sum += reader.weight(entry);
      progress.check_in();
    }
  }
  if (sum > 0) return xsec / sum;
  throw Error(name_of(loop.files),
              "the event weights have no positive sum to scale. Add more events.");
}

struct Job {
  JetDefinition definition;
  std::int8_t label;
  double scale;
  JetFileWriter& file;
  std::vector<InputYield> inputs;
  CutFlow flow;
  std::vector<std::uint64_t> content_hashes;  // Of the events with a selected jet.
};

class ExtractBlock final : public BlockWork {
 public:
  ExtractBlock(Job& job, std::size_t file) : job_(job), file_(file) {}

  void add(EventReader& reader, std::int64_t entry) override {
    const double weight = reader.weight(entry);
    sum_of_weights_ += weight;
    rows_.add_event(reader, {static_cast<std::int32_t>(file_), entry, 0, job_.scale * weight},
                    job_.definition, job_.label);
  }

  void finish() override {
    jets_ = jet_table(rows_.jets, job_.definition, job_.label);
    tops_ = top_table(rows_.tops);
    for (const JetRow& row : std::exchange(rows_.jets, {})) {
      pt_.push_back(row.jet.momentum.pt);
      weights_.push_back(row.weight / job_.scale);
    }
  }

  void write() override {
    job_.file.fill("jets", jets_);
    job_.file.fill("tops", tops_);
    job_.content_hashes.insert(job_.content_hashes.end(), rows_.content_hashes.begin(),
                               rows_.content_hashes.end());
    job_.flow += rows_.flow;
    job_.inputs[file_].sum_of_weights += sum_of_weights_;
    job_.inputs[file_].add_jets(pt_, weights_);
  }

 private:
  Job& job_;
  std::size_t file_;
  Rows rows_;
  Table jets_, tops_;
  std::vector<float> pt_;
  std::vector<double> weights_;
  double sum_of_weights_ = 0;
};

Json describe(Job& job, const ExtractSettings& settings, std::span<const DelphesFile> files) {
  Json inputs = Json::array(), record = new_description();
  std::int64_t events = 0;
  double sum_of_weights = 0;
  for (std::size_t i = 0; i < files.size(); ++i) {
    inputs.push_back({{"path", files[i].path().string()},
                      {"events", files[i].entries()},
                      {"sum_of_weights", job.inputs[i].sum_of_weights},
                      {"generation", Json::parse(files[i].generation())}});
    events += files[i].entries();
    sum_of_weights += job.inputs[i].sum_of_weights;
  }
  std::ranges::sort(job.content_hashes);
  Json flow{{"events", events},
            {"duplicate_events", std::ranges::unique(job.content_hashes).size()}};
  flow.update(job.flow.describe());
  record.update(jet_file_schema(job.definition));
  record.update({{"label", settings.label},
                 {"xsec", settings.xsec ? Json(*settings.xsec) : Json()},
                 {"sum_of_weights", sum_of_weights * job.scale},
                 {"inputs", inputs},
                 {"cut_flow", flow}});
  return record;
}

}  // namespace

std::string extract(const std::vector<std::string>& events, const ExtractSettings& settings,
                    const std::string& output, const RunOptions& options) {
  const std::int8_t label = class_code(settings.label);
  check(settings);
  require_file_name(output);
  JetFileWriter file(output);
  Progress progress(options);
  const std::vector<DelphesFile> files = open_delphes_files(events, progress);
  if (std::ranges::none_of(files, &DelphesFile::entries)) {
    throw Error(name_of(files), "the input has no events. Check the log of the job that made it.");
  }
  JetDefinition definition = with_views_of(settings, files);
  definition.impact_parameters = definition.eflow;
  EventLoop loop{files, definition, {.truth = true, .small_jets = true}};
  loop.check_files(progress);
  definition.impact_parameters = false;
  for (std::size_t i = 0; i < files.size(); ++i) {
    definition.impact_parameters |= files[i].entries() && loop.of_files[i].impact_parameters;
  }
  definition.btag = common_btag(loop.of_files, files);
  const double scale = settings.xsec ? scale_to(*settings.xsec, loop, progress) : 1;

  file.fill("jets", jet_table({}, definition, label));
  file.fill("tops", top_table({}));
  Job job{definition, label, scale, file};
  for (const DelphesFile& input : files) {
    job.inputs.emplace_back(input.path(), input.entries(), Json::parse(input.generation()));
  }
  loop.run(options.threads, progress,
           [&](std::size_t index) { return std::make_unique<ExtractBlock>(job, index); });
  const Json record = describe(job, settings, files);
  if (job.flow.selected == 0) {
    throw Error(
        name_of(files),
        std::format("none of the {} events has a {}jet with {} <= pT < {} GeV and |eta| < "
                    "{}. Check the pT window.",
                    record["cut_flow"]["events"].dump(), settings.leading_only ? "leading " : "",
                    settings.pt_min, settings.pt_max, max_abs_eta));
  }
  if (settings.xsec) require_one_sample(job.inputs);
  return file.commit(record);
}

}  // namespace toptag
