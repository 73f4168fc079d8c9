#include "base/input_files.hpp"
#include "delphes/data_source.hpp"
#include "toptag/dataframe.hpp"

namespace toptag {

ROOT::RDF::RNode delphes_frame(const std::vector<std::string>& files) {
  std::vector<std::string> names;
  for (const std::string& file : input_files(files)) {
    InputName name = InputName::parse(file);
    if (!name.is_remote()) name.path = std::filesystem::absolute(name.path);  // It is read later.
    names.push_back(name.text());
  }
  return ROOT::RDataFrame(std::make_unique<DelphesSource>(names));
}

}  // namespace toptag
