#include "tagger/loading.hpp"

#include "formats/upgrade.hpp"
#include "tagger/bdt.hpp"
#include "tagger/onnx_network.hpp"

namespace toptag {

std::shared_ptr<Scorer> load_scorer(std::shared_ptr<const TaggerFolder> folder) {
  const Manifest& manifest = folder->manifest();
  std::unique_ptr<OnnxNetwork> runner;
  if (const auto& network = manifest.network) {
    const std::string& model = folder->file(onnx_file);
    try {
      runner = std::make_unique<OnnxNetwork>(model, *network->builder, network->outputs.size());
    } catch (const std::exception& problem) {
      throw damaged(Artifact::tagger, folder->path(), problem.what());
    }
  }
  std::optional<Forest> forest;
  if (!manifest.bdt_inputs.empty()) {
    Bdt bdt = Bdt::parse(folder->file(bdt_file), folder->path() / bdt_file);
    if (bdt.inputs != manifest.bdt_inputs) {
      throw damaged(Artifact::tagger, folder->path(), "its BDT has other inputs than it lists");
    }
    forest = std::move(bdt.forest);
  }
  return std::make_shared<Scorer>(std::move(folder), std::move(runner), std::move(forest));
}

}  // namespace toptag
