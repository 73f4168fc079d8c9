#include "tmva/bdt_training.hpp"

#include <TDirectory.h>
#include <TH1.h>
#include <TMVA/Config.h>
#include <TMVA/DataLoader.h>
#include <TMVA/Factory.h>
#include <TMVA/MethodBDT.h>

#include <future>
#include <mutex>

namespace toptag {
namespace {

/// TMVA works through global settings. This puts them back, and lets one training run at a time.
class TmvaSession {
 public:
  TmvaSession() { TMVA::gConfig().SetSilent(true); }
  ~TmvaSession() {
    TMVA::gConfig().SetSilent(silent_);
    TMVA::gConfig().SetUseColor(colour_);
    TMVA::gConfig().SetDrawProgressBar(progress_bar_);
    TH1::AddDirectory(add_directory_);
  }

 private:
  static inline std::mutex mutex_;
  std::lock_guard<std::mutex> lock_{mutex_};
  TDirectory::TContext directory_{nullptr};
  bool silent_ = TMVA::gConfig().IsSilent(), colour_ = TMVA::gConfig().UseColor();
  bool progress_bar_ = TMVA::gConfig().DrawProgressBar();
  bool add_directory_ = TH1::AddDirectoryStatus();
};

/// The public way to choose the folder is a global setting, and writes a C++ class there too.
struct WithWeightFileDir : TMVA::MethodBase {
  using MethodBase::SetWeightFileDir;
};

void load(TMVA::DataLoader& loader, const BdtSample& sample, const RunOptions& options) {
  for (const std::string& input : sample.inputs) loader.AddVariable(input, 'F');
  const std::size_t width = sample.inputs.size();
  // TMVA numbers the classes as it meets them, and scores the first as signal.
  for (const bool signal : {true, false}) {
    const char* name = signal ? "Signal" : "Background";
    for (std::size_t row = 0; row < sample.weights.size(); ++row) {
      if (options.progress && row % 50'000 == 0) options.progress(0, 1);  // It hears Ctrl-C.
      if (sample.is_signal[row] != signal) continue;
      const auto values = sample.values.subspan(row * width, width);
      loader.AddEvent(name, TMVA::Types::kTraining, {values.begin(), values.end()},
                      sample.weights[row]);
    }
    // It insists on a test sample, which nothing here reads.
    loader.AddEvent(name, TMVA::Types::kTesting, std::vector<double>(width), 1);
  }
  loader.PrepareTrainingAndTestTree("", "SplitMode=Block:NormMode=None:!V:!CalcCorrelations");
}

// TMVA has no callback, so it trains on a thread of its own while this one watches.
void train_watched(TMVA::MethodBDT& method, const RunOptions& options) {
  std::future<void> training = std::async(std::launch::async, [&] { method.TrainMethod(); });
  const auto is_running = [&] {
    return training.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready;
  };
  try {
    while (is_running()) {
      if (options.progress) options.progress(method.GetCurrentIter(), method.GetMaxIter());
    }
  } catch (...) {
    do {  // A training that has yet to start forgets the request.
      method.ExitFromTraining();
    } while (is_running());
    throw;
  }
  training.get();
  if (options.progress) options.progress(method.GetMaxIter(), method.GetMaxIter());
}

}  // namespace

std::vector<double> train_bdt(const BdtSample& sample, const std::filesystem::path& xml,
                              const RunOptions& options) {
  const TmvaSession session;
  TMVA::DataLoader loader("toptag");
  TMVA::Factory factory("toptag",
                        "Silent:!V:!DrawProgressBar:!ModelPersistence:AnalysisType=Classification");
  load(loader, sample, options);
  auto& method = dynamic_cast<TMVA::MethodBDT&>(
      *factory.BookMethod(&loader, TMVA::Types::kBDT, "BDT", bdt_settings));
  train_watched(method, options);

  (method.*&WithWeightFileDir::SetWeightFileDir)(xml.parent_path().c_str());
  method.WriteStateToFile();
  std::filesystem::rename(method.GetWeightFileName().Data(), xml);
  return method.GetVariableImportance();
}

}  // namespace toptag
