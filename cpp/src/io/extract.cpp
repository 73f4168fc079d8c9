#include "toptag/extract.hpp"

#include <TObjString.h>

#include <format>
#include <nlohmann/json.hpp>

#include "io/event_loop.hpp"
#include "io/rows.hpp"
#include "io/tree_writer.hpp"
#include "toptag/pending_output.hpp"

namespace toptag {
namespace {

using Json = nlohmann::ordered_json;

JetSettings checked(const ExtractSettings& settings) {
  if (settings.label != "top" && settings.label != "qcd") {
    throw Error("Unknown label '" + settings.label + "'. Choose top or qcd.");
  }
  const std::string& views = settings.constituents;
  if (!views.empty() && views != "eflow" && views != "tower" && views != "both") {
    throw Error("Unknown constituents '" + views + "'. Choose eflow, tower or both.");
  }
  if (settings.xsec && !(*settings.xsec > 0 && std::isfinite(*settings.xsec))) {
    throw Error(
        std::format("The cross section {} pb is impossible. Give a positive one.", *settings.xsec));
  }
  const JetSettings jets{settings.radius,       settings.pt_min,  settings.pt_max,
                         settings.leading_only, views != "tower", views != "eflow"};
  check_settings(jets);
  return jets;
}

/// A view that any file has is needed of all, so that no file loses one unnoticed.
void use_available_views(JetSettings& jets, std::span<const DelphesFile> files) {
  jets.tower = std::ranges::any_of(files, [](auto& file) { return file.has(branches::tower); });
  jets.eflow = std::ranges::any_of(files, &DelphesFile::has_eflow) || !jets.tower;
}

struct Inputs {
  Json records = Json::array();
  std::int64_t events = 0;
  double sum_of_weights = 0;
  std::string name;  // For messages.
};

Inputs survey(std::span<const DelphesFile> files, const ReadPlan& plan, Progress& progress) {
  Inputs inputs{.name = files[0].path().string()};
  if (files.size() > 1) inputs.name += std::format(" and {} more", files.size() - 1);
  for (const DelphesFile& file : files) {
    EventReader reader(file, plan);
    if (file.entries() == 0) {
      throw Error(file.path(), "the file has no events. Check the log of the job that made it.");
    }
    double sum = 0;
    for (std::int64_t entry = 0; entry < file.entries(); ++entry) {
      sum += reader.weight(entry);
      progress.check_in();
    }
    inputs.records.push_back({{"path", file.path().string()},
                              {"events", file.entries()},
                              {"sum_of_weights", sum},
                              {"generation", Json::parse(file.generation())}});
    inputs.events += file.entries();
    inputs.sum_of_weights += sum;
  }
  return inputs;
}

void refuse_empty(const Inputs& inputs, const ExtractSettings& settings, const CutFlow& flow) {
  if (flow.selected == 0) {
    throw Error(inputs.name,
                std::format("none of the {} events has a {}jet with {} <= pT < {} GeV and |eta| < "
                            "{}. Check the pT window.",
                            inputs.events, settings.leading_only ? "leading " : "", settings.pt_min,
                            settings.pt_max, max_abs_eta));
  }
}

Json describe(const ExtractSettings& settings, const JetSettings& jets, const Inputs& inputs,
              double scale, const CutFlow& flow, std::int64_t duplicates) {
  Json views = Json::array();
  if (jets.eflow) views.push_back("eflow");
  if (jets.tower) views.push_back("tower");
  return {{"format", jet_file_format},
          {"toptag", TOPTAG_VERSION},
          {"label", settings.label},
          {"radius", jets.radius},
          {"pt", {jets.pt_min, jets.pt_max}},
          {"leading", jets.leading_only},
          {"views", views},
          {"btag_branch", settings.btag.branch},
          {"btag_bit", settings.btag.bit},
          {"xsec", settings.xsec ? Json(*settings.xsec) : Json()},
          {"sum_of_weights", inputs.sum_of_weights * scale},
          {"features", feature_names},
          {"origins", origin_names},
          {"inputs", inputs.records},
          {"cut_flow",
           {{"events", inputs.events},
            {"in_window", flow.in_window},
            {"central", flow.central},
            {"selected", flow.selected},
            {"matched", flow.matched},
            {"contained", flow.contained},
            {"without_towers", flow.without_towers},
            {"hadronic_tops", flow.tops},
            {"duplicate_events", duplicates}}}};
}

}  // namespace

std::string extract(const std::vector<std::string>& events, const ExtractSettings& settings,
                    const std::string& output, const RunOptions& options) {
  JetSettings jets = checked(settings);
  if (std::isinf(jets.pt_max)) throw Error("The pT window has no upper edge. Give a finite one.");
  PendingOutput pending(output);
  Progress progress(options);
  const std::vector<DelphesFile> files = open_delphes_files(events, progress);
  if (settings.constituents.empty()) use_available_views(jets, files);
  const bool is_top = settings.label == "top";
  const ReadPlan plan{jets.eflow, jets.tower, settings.btag,
                      is_top ? ReadPlan::Truth::required : ReadPlan::Truth::if_present};
  const Inputs inputs = survey(files, plan, progress);
  if (settings.xsec && !(inputs.sum_of_weights > 0)) {
    throw Error(inputs.name, "the event weights have no positive sum to scale. Add more events.");
  }
  const double scale = settings.xsec ? *settings.xsec / inputs.sum_of_weights : 1;

  const auto file = RootFile::create(pending.path(), output);
  TreeWriter jet_tree(*file, "jets", jet_table({}, jets, is_top), TreeWriter::Lists::arrays);
  TreeWriter top_tree(*file, "tops", top_table({}), TreeWriter::Lists::arrays);
  CutFlow flow;
  std::vector<std::uint64_t> keys;
  run_event_loop(files, plan, options.threads, progress, [&](const Block& block) {
    Rows rows;
    for (std::int64_t entry = block.begin; entry < block.end; ++entry) {
      progress.check_in();
      const double weight = scale * block.reader->weight(entry);
      rows.add_event(*block.reader, {static_cast<std::int32_t>(block.file), entry, 0, weight},
                     jets);
    }
    return [&, jet_rows = jet_table(rows.jets, jets, is_top), top_rows = top_table(rows.tops),
            block_keys = std::move(rows.keys), block_flow = rows.flow] {
      jet_tree.fill(jet_rows);
      top_tree.fill(top_rows);
      keys.insert(keys.end(), block_keys.begin(), block_keys.end());
      flow += block_flow;
    };
  });
  refuse_empty(inputs, settings, flow);

  std::ranges::sort(keys);
  Json json = describe(settings, jets, inputs, scale, flow, std::ranges::unique(keys).size());
  json["checksums"] = {{"jets", jet_tree.checksums()}, {"tops", top_tree.checksums()}};
  const std::string record = json.dump(-1, ' ', true, Json::error_handler_t::replace);
  const TObjString stored(record.c_str());
  file->WriteTObject(&stored, "toptag");
  file->finish();
  pending.commit();
  return record;
}

}  // namespace toptag
