#include "delphes/data_source.hpp"
#include "toptag/dataframe.hpp"
#include "toptag/macros.hpp"

namespace toptag {

ROOT::RDF::RNode delphes_frame(const std::vector<std::string>& files) {
  std::vector<std::string> paths;
  for (const std::string& pattern : files) {
    for (const std::string& path : matching_files(pattern)) {
      paths.push_back(std::filesystem::absolute(path));  // They are read later.
    }
  }
  return ROOT::RDataFrame(std::make_unique<DelphesSource>(paths));
}

}  // namespace toptag
